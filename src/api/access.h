/* The way of every put, get and accumulate from its public call to its target's paths. */
#ifndef ORIEL_API_ACCESS_H
#define ORIEL_API_ACCESS_H

#include "api/check.h"
#include "epoch/epoch.h"

/* Describes a contiguous put or get. */
static ORIEL_INLINE oriel_status_t oriel_access_of_bytes(oriel_access_t *access,
                                                         oriel_access_kind_t kind,
                                                         const void *buffer, size_t size, int rank)
{
    if (buffer == NULL && size > 0) {
        return oriel_fail_null(kind == ORIEL_ACCESS_PUT ? "source" : "result");
    }
    if (size > PTRDIFF_MAX) {
        return oriel_fail(ORIEL_ERR_RANGE, "%zu bytes are more than rank %d can expose", size,
                          rank);
    }
    *access = (oriel_access_t){.kind = kind,
                               .source.base = oriel_at(buffer, 0),
                               .result.base = oriel_at(buffer, 0),
                               .span.high = (ptrdiff_t)size,
                               .end = size,
                               .source_end = kind == ORIEL_ACCESS_PUT ? size : 0};
    return ORIEL_OK;
}

/* Checks the rank, range and epoch, and starts the access. Its offset counts from `disp`. */
oriel_status_t oriel_access_start(oriel_window_t *window, int rank, ptrdiff_t disp,
                                  oriel_access_t *access);

/* Whether a call with that right on `rank` is legal so far, and so may try a short cut. */
static ORIEL_INLINE bool oriel_window_allows(oriel_window_t *window, int rank, unsigned right)
{
    return ORIEL_LIKELY(window != NULL && oriel_window_has_unchecked_rank(window, rank) &&
                        oriel_epoch_allows(window, rank, right));
}

#endif
