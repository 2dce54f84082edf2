/*
 * The message path: the target's CPU applies records that the origin sends in batches. It reaches
 * every target and can do everything, so it lies at the bottom of every stack.
 */
#ifndef ORIEL_PATH_MESSAGE_MESSAGE_H
#define ORIEL_PATH_MESSAGE_MESSAGE_H

#include "path/path.h"

extern const oriel_path_ops_t oriel_message_path;

#endif
