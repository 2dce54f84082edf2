/*
 * The wrapper for a window of which a member has failed. It refuses whatever would start something.
 * Unlocks and flushes pass, as they give up locks and buffers.
 */
#ifndef ORIEL_PATH_REVOKED_REVOKED_H
#define ORIEL_PATH_REVOKED_REVOKED_H

#include "path/path.h"

extern const oriel_path_ops_t oriel_revoked_wrapper;

#endif
