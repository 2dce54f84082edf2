/* Which pages of create windows are shared, under the hint oriel_share_pages, and until when. */
#ifndef ORIEL_WINDOW_PAGE_SHARING_H
#define ORIEL_WINDOW_PAGE_SHARING_H

#include "window/publish.h"

/*
 * Shares what it can of the window's memory if the hints ask for that, and says so in `exposure`.
 * The caller holds the set's mutex until the window serves, and so counts as using those pages.
 */
void oriel_pages_share(oriel_window_t *window, oriel_exposure_t *exposure);

/*
 * Makes private again the pages that no window or registration covers any more. Swapping them under
 * one would lose updates and leave its key stale.
 */
void oriel_pages_reclaim(oriel_window_set_t *set);

/* The same where a failed rank may still write to the old pages, which are never used again. */
void oriel_pages_reclaim_from_failed(oriel_window_set_t *set);

/* Forgets what is left. Pages that could not be made private stay valid, but shared. */
void oriel_pages_abandon(oriel_window_set_t *set);

#endif
