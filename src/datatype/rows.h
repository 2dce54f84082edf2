/* These functions copy rows. None needs alignment, and none faults if the two sides overlap. */
#ifndef ORIEL_DATATYPE_ROWS_H
#define ORIEL_DATATYPE_ROWS_H

#include "base/bytes.h"
#include "base/compiler.h"
#include "datatype/element.h"

#include <stddef.h>
#include <string.h>

/* Fewer rows than this are copied one by one, since choosing a loop would cost more. */
enum { ORIEL_MANY_ROWS = 4 };

/* Copies `part` to `2 * part` bytes as two moves that may overlap. `part` is a constant to 16. */
static ORIEL_INLINE void oriel_copy_ends(char *to, const char *from, size_t length, size_t part)
{
    char head[16];
    char tail[16];
    memcpy(head, from, part);
    memcpy(tail, from + length - part, part);
    memcpy(to, head, part);
    memcpy(to + length - part, tail, part);
}

/* memmove, without the call for short rows. */
static ORIEL_INLINE void oriel_row_copy(char *to, const char *from, size_t length)
{
    if (length >= 8) {
        if (length <= 16) {
            oriel_copy_ends(to, from, length, 8);
        } else if (length <= 32) {
            oriel_copy_ends(to, from, length, 16);
        } else {
            memmove(to, from, length);
        }
    } else if (length >= 4) {
        oriel_copy_ends(to, from, length, 4);
    } else if (length >= 2) {
        oriel_copy_ends(to, from, length, 2);
    } else if (length == 1) {
        *to = *from;
    }
}

typedef void (*oriel_rows_copy_t)(char *to, ptrdiff_t to_stride, const char *from,
                                  ptrdiff_t from_stride, size_t length, size_t rows);

/* The copy of many rows, which are not empty. `isa` is at most oriel_isa_best(). */
oriel_rows_copy_t oriel_rows_copy_for(oriel_isa_t isa);

void oriel_rows_copy_many(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                          size_t length, size_t rows);

static ORIEL_INLINE void oriel_rows_copy(char *to, ptrdiff_t to_stride, const char *from,
                                         ptrdiff_t from_stride, size_t length, size_t rows)
{
    if (rows == 1) {
        oriel_row_copy(to, from, length);
        return;
    }
    if (rows >= ORIEL_MANY_ROWS) {
        oriel_rows_copy_many(to, to_stride, from, from_stride, length, rows);
        return;
    }
    for (; rows > 0; rows--) {
        oriel_row_copy(to, from, length);
        to = oriel_at(to, to_stride);
        from = oriel_at(from, from_stride);
    }
}

#endif
