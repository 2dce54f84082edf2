/* The regions attached to a dynamic window. */
#ifndef ORIEL_WINDOW_REGIONS_H
#define ORIEL_WINDOW_REGIONS_H

#include "datatype/run.h"
#include "window/window.h"

/* Makes this rank's first table, and tells how peers map it. */
oriel_status_t oriel_regions_create(oriel_window_t *window, oriel_share_t *share_p);
void oriel_regions_destroy(oriel_window_t *window);

/* The caller holds the window's attach_mutex. */
oriel_status_t oriel_regions_add(oriel_window_t *window, uintptr_t start, size_t size);
oriel_status_t oriel_regions_remove(oriel_window_t *window, uintptr_t start);

/*
 * Brings targets[rank].regions up to date, which must not be NULL. For another rank, the caller
 * must not have the worker's lock.
 */
oriel_status_t oriel_regions_refresh(oriel_window_t *window, int rank);

/* Whether the target has attached every byte from `offset + span.low` to `offset + span.high`. */
bool oriel_regions_cover(const oriel_target_t *target, ptrdiff_t offset, oriel_span_t span);

/* The same for each row of some runs, which may lie in different regions. */
bool oriel_regions_cover_runs(const oriel_target_t *target, ptrdiff_t offset,
                              const oriel_run_t *runs, size_t count);

/* For a row, without a refresh: false too if the table that is mapped here is out of date. */
bool oriel_regions_cover_now(const oriel_target_t *target, ptrdiff_t offset, size_t size);

/* Whether it has attached any byte from `start` up to `end`. */
bool oriel_regions_touch(const oriel_target_t *target, uintptr_t start, uintptr_t end);

#endif
