/* Which pages of create windows are shared, under the hint oriel_share_pages, and until when. */
#ifndef ORIEL_WINDOW_LENDING_H
#define ORIEL_WINDOW_LENDING_H

#include "window/offer.h"

static inline bool oriel_window_lends_pages(const oriel_window_t *window)
{
    return window->flavor == ORIEL_FLAVOR_CREATE && window->hints.share_pages &&
           window->hints.shared_memory && window->size > 1 &&
           !oriel_kind_is_device(window->mapping.kind);
}

/*
 * Shares what it can of the memory at window->base, and says so in `exposure`. The caller holds the
 * set's loans_mutex until the window serves, since from then on it counts as using those pages.
 */
void oriel_pages_lend(oriel_window_t *window, oriel_exposure_t *exposure);

/*
 * Gives back the pages that no window or registration covers any more: swapping them under one
 * would lose updates and leave its key stale. Must not have the worker's lock.
 */
void oriel_pages_reclaim(oriel_window_set_t *set);

/* Forgets the pages that could not be given back; they stay valid, but shared. */
void oriel_pages_abandon(oriel_window_set_t *set);

#endif
