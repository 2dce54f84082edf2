/* The wrapper through which a checked window's operations and notifications reach the checker. */
#ifndef ORIEL_CHECK_WRAPPER_H
#define ORIEL_CHECK_WRAPPER_H

#include "path/path.h"

/* It is the first in its windows' list of paths. */
extern const oriel_path_ops_t oriel_check_wrapper;

#endif
