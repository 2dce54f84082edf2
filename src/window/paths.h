/* The paths and wrappers that a window's targets can have. */
#ifndef ORIEL_WINDOW_PATHS_H
#define ORIEL_WINDOW_PATHS_H

#include "path/path.h"

/* From the top of a stack down. It ends with NULL. */
extern const oriel_path_ops_t *const oriel_paths[];

#endif
