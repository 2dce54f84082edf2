/* Making and destroying windows. */
#ifndef ORIEL_WINDOW_LIFECYCLE_H
#define ORIEL_WINDOW_LIFECYCLE_H

#include "window/window.h"

void oriel_window_set_init(oriel_window_set_t *set, oriel_net_t *net, oriel_registry_t *registry,
                           const oriel_path_ops_t *const *paths);

/* Gives the window to the race checker and its wrapper, or with NULL takes it back at its end. */
void oriel_window_set_watch(oriel_window_t *window, struct oriel_watch *watch,
                            const oriel_path_ops_t *wrapper);

typedef struct oriel_window_spec {
    oriel_flavor_t flavor;
    void *base; /* of a create window */
    size_t size;
    size_t disp_unit;
    const char *name; /* or NULL */
    const oriel_setting_t *hints;
    size_t hint_count;
    size_t epoch_size; /* the bytes that the layer above needs */
} oriel_window_spec_t;

/* Collective. `status` is the verdict on the caller's other arguments, and a failure fails all. */
oriel_status_t oriel_window_make(oriel_window_set_t *set, oriel_group_t *group,
                                 const oriel_window_spec_t *spec, oriel_status_t status,
                                 oriel_window_t **window_p);

/* Stops serving and drops what is outstanding. The memory stays until the window is destroyed. */
void oriel_window_stop(oriel_window_t *window);

/* Stops a window that its user is done with, but to which other ranks may still write. */
void oriel_window_abandon(oriel_window_t *window);

/* Local. No other rank will touch the window any more. */
void oriel_window_destroy(oriel_window_t *window);

#endif
