/* Which pages of create windows are shared, under the hint oriel_share_pages, and until when. */
#ifndef ORIEL_WINDOW_PAGE_SHARING_H
#define ORIEL_WINDOW_PAGE_SHARING_H

#include "window/publish.h"

/*
 * Shares what it can of the window's memory if the hints ask for that, and says so in `exposure`.
 * The caller holds the set's mutex until the window serves, and so counts as using those pages.
 */
void oriel_pages_share(oriel_window_t *window, oriel_exposure_t *exposure);

/* A window counts as using its memory between these two. The caller holds the set's mutex. */
void oriel_pages_start_use(oriel_window_t *window);
void oriel_pages_stop_use(oriel_window_t *window);

/* Between these two no page is swapped, so that one can be registered and count as used. */
void oriel_pages_hold_still(oriel_window_set_t *set);
void oriel_pages_let_go(oriel_window_set_t *set);

/*
 * Makes private again the shared pages at `range` that no window or registration covers any more.
 * Swapping them under one would lose updates and leave its key stale.
 */
void oriel_pages_reclaim(oriel_window_set_t *set, oriel_range_t range);

/*
 * The same for the memory of a window that has stopped using it. The old pages are not `reusable`
 * if a failed rank may still write to them.
 */
void oriel_pages_release(oriel_window_t *window, bool reusable);

/* After the last window and registration. Pages that cannot be made private stay shared. */
void oriel_pages_close(oriel_window_set_t *set);

#endif
