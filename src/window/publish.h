/* The exchange of window descriptors. */
#ifndef ORIEL_WINDOW_PUBLISH_H
#define ORIEL_WINDOW_PUBLISH_H

#include "window/window.h"

/* How other ranks reach this rank's memory. */
typedef struct oriel_exposure {
    oriel_share_t share;
    size_t shared_start; /* both are 0 if all of it is shared, or nothing */
    size_t shared_size;
    const oriel_region_t *region; /* NULL if nothing is registered */
} oriel_exposure_t;

/*
 * Publishes this rank's descriptor, and takes in the others'. Collective. A rank whose `status` is
 * a failure takes part too, perhaps with no window, and then all fail.
 */
oriel_status_t oriel_window_publish(oriel_group_t *group, oriel_window_t *window,
                                    const oriel_exposure_t *exposure, oriel_status_t status);

static inline const oriel_descriptor_t *oriel_window_descriptor(const oriel_window_t *window,
                                                                int rank)
{
    return oriel_target_descriptor(oriel_window_target(window, rank));
}

#endif
