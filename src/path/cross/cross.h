/* The cross-memory path: the kernel copies between two processes, without the target's help. */
#ifndef ORIEL_PATH_CROSS_CROSS_H
#define ORIEL_PATH_CROSS_CROSS_H

#include "path/path.h"

extern const oriel_path_ops_t oriel_cross_path;

#endif
