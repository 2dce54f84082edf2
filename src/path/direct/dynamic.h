/* The direct path to those regions of a dynamic window that lie in their owner's shared memory. */
#ifndef ORIEL_PATH_DIRECT_DYNAMIC_H
#define ORIEL_PATH_DIRECT_DYNAMIC_H

#include "path/path.h"

extern const oriel_path_ops_t oriel_dynamic_direct_path;

#endif
