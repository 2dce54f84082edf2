/* A place in an array of runs, for work that does not keep to their rows. */
#ifndef ORIEL_DATATYPE_CURSOR_H
#define ORIEL_DATATYPE_CURSOR_H

#include "base/bytes.h"
#include "datatype/run.h"

typedef struct oriel_cursor {
    const oriel_run_t *run;
    const oriel_run_t *end;
    size_t row;
    size_t byte;
} oriel_cursor_t;

/* offset + count * stride. It wraps around: only the last of a series of such sums need fit. */
static inline ptrdiff_t oriel_step(ptrdiff_t offset, size_t count, ptrdiff_t stride)
{
    return (ptrdiff_t)((size_t)offset + count * (size_t)stride);
}

static inline ptrdiff_t oriel_distance(ptrdiff_t from, ptrdiff_t to)
{
    return (ptrdiff_t)((size_t)to - (size_t)from);
}

static inline char *oriel_cursor_address(const oriel_cursor_t *cursor, const void *base)
{
    ptrdiff_t row = oriel_step(cursor->run->offset, cursor->row, cursor->run->stride);
    return oriel_at(base, row) + cursor->byte;
}

/* The bytes up to the end of the row. */
static inline size_t oriel_cursor_rest(const oriel_cursor_t *cursor)
{
    return cursor->run->length - cursor->byte;
}

/* Moves from the start of a row past `rows` of the same run. */
static inline void oriel_cursor_skip_rows(oriel_cursor_t *cursor, size_t rows)
{
    cursor->row += rows;
    if (cursor->row == cursor->run->rows) {
        cursor->row = 0;
        cursor->run++;
    }
}

/* Moves past `length` bytes of the same row. */
static inline void oriel_cursor_skip(oriel_cursor_t *cursor, size_t length)
{
    cursor->byte += length;
    if (cursor->byte == cursor->run->length) {
        cursor->byte = 0;
        oriel_cursor_skip_rows(cursor, 1);
    }
}

#endif
