/* A run is the flat, strided form in which a layout is walked and sent. */
#ifndef ORIEL_DATATYPE_RUN_H
#define ORIEL_DATATYPE_RUN_H

#include "datatype/element.h"

#include <stdbool.h>
#include <stddef.h>

/* `rows` rows of `length` bytes; neither is 0. Row i starts at `offset + i * stride`. */
typedef struct oriel_run {
    ptrdiff_t offset;
    size_t length;
    size_t rows;
    ptrdiff_t stride;
} oriel_run_t;

/* The bytes from `low` up to `high`. */
typedef struct oriel_span {
    ptrdiff_t low;
    ptrdiff_t high;
} oriel_span_t;

static inline oriel_span_t oriel_span_union(oriel_span_t a, oriel_span_t b)
{
    return (oriel_span_t){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

/*
 * Moves one end of a span outwards by `reach`. False on overflow. Picking that end with a pointer
 * would force the span into memory, where a copy of the whole then stalls on the store to its half.
 */
static inline bool oriel_span_widen(oriel_span_t *span, ptrdiff_t reach)
{
    ptrdiff_t end;
    bool overflows = __builtin_add_overflow(reach < 0 ? span->low : span->high, reach, &end);
    *span = reach < 0 ? (oriel_span_t){end, span->high} : (oriel_span_t){span->low, end};
    return !overflows;
}

/*
 * Measures `count` runs, at least one, that may have come from anywhere: the span that holds them
 * and their bytes of data. False if a run is empty or any of the arithmetic overflows.
 */
bool oriel_runs_measure(const oriel_run_t *runs, size_t count, oriel_span_t *span_p,
                        size_t *size_p);

static inline size_t oriel_runs_rows(const oriel_run_t *runs, size_t count)
{
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        rows += runs[i].rows;
    }
    return rows;
}

/* In these, `base` may be NULL if the offsets are addresses. */
void oriel_runs_gather(const oriel_run_t *runs, size_t count, const void *base, void *packed);
void oriel_runs_scatter(const oriel_run_t *runs, size_t count, void *base, const void *packed);

/*
 * Applies `kernel` of `element` to the runs, with operands from `packed`. The runs hold a whole
 * number of elements in all, though an element may lie across rows and runs, as padded pairs do.
 */
void oriel_runs_reduce(const oriel_run_t *runs, size_t count, void *base, const void *packed,
                       oriel_element_t element, oriel_kernel_t kernel);

#endif
