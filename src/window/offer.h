/* What each rank publishes about its part of a window. */
#ifndef ORIEL_WINDOW_OFFER_H
#define ORIEL_WINDOW_OFFER_H

#include "window/window.h"

/* What else concerns other ranks. */
enum {
    ORIEL_OFFER_SAME_SIZE = 1 << 0,
    ORIEL_OFFER_SAME_DISP_UNIT = 1 << 1,
    ORIEL_OFFER_NONCONTIGUOUS = 1 << 2,
    ORIEL_OFFER_NIC_ATOMICS = 1 << 3,
    ORIEL_OFFER_ON_DEVICE = 1 << 4
};

typedef struct oriel_offer {
    oriel_vote_t vote;
    uint8_t flavor;
    uint8_t flags;
    uint32_t key_size; /* 0 if there is no key */
    uint64_t port;
    uint64_t base;
    uint64_t size;
    uint64_t disp_unit;
    uint64_t alignment;
    oriel_share_t control;
    oriel_share_t memory;  /* of a dynamic window: its first table of regions */
    uint64_t shared_start; /* the part of the window that `memory` leads to */
    uint64_t shared_size;
    char key[]; /* if every rank's fits; see oriel_window_key() */
} oriel_offer_t;

_Static_assert(sizeof(oriel_offer_t) <= ORIEL_RECORD_MAX, "an offer must fit in an exchange");

static inline size_t oriel_offer_size(const oriel_group_t *group)
{
    return sizeof(oriel_offer_t) + group->key_max;
}

static inline const oriel_offer_t *oriel_window_offer(const oriel_window_t *window, int rank)
{
    return (const void *)(window->offers + (size_t)rank * oriel_offer_size(window->group));
}

static inline const void *oriel_window_key(const oriel_window_t *window, int rank)
{
    return window->long_keys != NULL ? window->long_keys + (size_t)rank * window->long_key_size
                                     : oriel_window_offer(window, rank)->key;
}

/* What this rank exposes. */
typedef struct oriel_exposure {
    oriel_share_t share;
    size_t shared_start; /* both 0 if all of it is shared, or nothing */
    size_t shared_size;
    const oriel_region_t *region; /* NULL if nothing is registered */
} oriel_exposure_t;

/*
 * Publishes this rank's offer, and takes in the others'. Collective. A rank whose `status` is a
 * failure takes part too, perhaps with no window, and then all fail.
 */
oriel_status_t oriel_window_publish(oriel_group_t *group, oriel_window_t *window,
                                    const oriel_exposure_t *exposure, oriel_status_t status);

#endif
