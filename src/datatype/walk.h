/* Visits a stretch of a datatype's stream, in packed order and in portions as large as may be. */
#ifndef ORIEL_DATATYPE_WALK_H
#define ORIEL_DATATYPE_WALK_H

#include "base/compiler.h"
#include "datatype/datatype.h"
#include "datatype/layout.h"

/* `copies` copies of the runs up to `end`, `stride` apart from `offset` on. */
typedef struct oriel_tile {
    const oriel_run_t *runs;
    const oriel_run_t *end;
    ptrdiff_t offset;
    size_t copies;
    ptrdiff_t stride;
} oriel_tile_t;

static inline ptrdiff_t oriel_tile_offset(const oriel_tile_t *tile, size_t copy)
{
    return oriel_step(tile->offset, copy, tile->stride);
}

/* A visitor embeds this in its own state. `visit` returns false to end the walk. */
typedef struct oriel_visitor {
    bool (*visit)(struct oriel_visitor *visitor, const oriel_tile_t *tile);
} oriel_visitor_t;

/* `length` is not 0. Returns false if the visitor did. */
bool oriel_walk(const oriel_datatype_t *type, size_t position, size_t length,
                oriel_visitor_t *visitor);

/*
 * Describes the bytes as one run without a walk, in the common cases: any part of a stream
 * without gaps, and whole rows of one with a single stride. `length` is not 0.
 */
static ORIEL_INLINE bool oriel_walk_shortcut(const oriel_datatype_t *type, size_t position,
                                             size_t length, oriel_run_t *run_p)
{
    if (!oriel_layout_is_run(type->layout)) {
        return false;
    }
    const oriel_run_t *item = type->layout->runs;
    if (position == 0 && length == type->size) {
        *run_p = *item;
        return true;
    }
    size_t items = position + length <= type->size ? 1 : 2; /* any count above 1 acts like 2 */
    if (oriel_datatype_is_row(type, items)) {
        *run_p = (oriel_run_t){oriel_step(item->offset, position, 1), length, 1, 0};
        return true;
    }
    ptrdiff_t stride = item->rows > 1 ? item->stride : type->extent;
    if ((items > 1 && oriel_step(0, item->rows, stride) != type->extent) ||
        position % item->length != 0 || length % item->length != 0) {
        return false;
    }
    *run_p = (oriel_run_t){oriel_step(item->offset, position / item->length, stride), item->length,
                           length / item->length, stride};
    return true;
}

#endif
