/* How the cross-memory path carries out an access. */
#ifndef ORIEL_PATH_CROSS_COPY_H
#define ORIEL_PATH_CROSS_COPY_H

#include "path/path.h"

/* Both move access->begin past what they have done. */

/* Does as much of a contiguous put or get as the target is willing to share. */
oriel_status_t oriel_cross_copy_together(oriel_target_t *target, oriel_access_t *access);

/* Does the rest of any access. */
oriel_status_t oriel_cross_copy_alone(const oriel_target_t *target, oriel_access_t *access);

#endif
