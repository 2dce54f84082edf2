/* Evenly spaced rows of bytes in this process, in ascending order and with gaps between them. */
#ifndef ORIEL_CHECK_ROWS_H
#define ORIEL_CHECK_ROWS_H

#include "base/ranges.h"
#include "datatype/run.h"

typedef struct oriel_rows {
    uintptr_t start;
    size_t length;
    size_t count;
    size_t stride; /* at least the length */
} oriel_rows_t;

/* The bytes of a run whose offsets count from `base`. */
oriel_rows_t oriel_rows_of(const oriel_run_t *run, uintptr_t base);

static inline oriel_range_t oriel_rows_hull(const oriel_rows_t *rows)
{
    return (oriel_range_t){rows->start,
                           rows->start + (rows->count - 1) * rows->stride + rows->length};
}

/* The first two rows that overlap. */
typedef struct oriel_overlap {
    oriel_range_t bytes;
    size_t shift; /* between their starts */
} oriel_overlap_t;

bool oriel_rows_overlap(const oriel_rows_t *a, const oriel_rows_t *b, oriel_overlap_t *overlap_p);

/* Whether `outer` plainly holds all of `inner`. */
bool oriel_rows_cover(const oriel_rows_t *outer, const oriel_rows_t *inner);

#endif
