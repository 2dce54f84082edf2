/* The buffers of an access, and the kinds of memory that they are in. */
#ifndef ORIEL_PATH_DEVICE_SIDE_H
#define ORIEL_PATH_DEVICE_SIDE_H

#include "memory/kind.h"
#include "path/access.h"

typedef struct oriel_side {
    oriel_buffer_t buffer;
    oriel_kind_t kind;
} oriel_side_t;

typedef struct oriel_sides {
    oriel_side_t source;
    oriel_side_t result;
    oriel_side_t expected;
} oriel_sides_t;

/* Cuts the next piece from the buffer's stream. */
static inline void oriel_side_cut(const oriel_side_t *side, size_t position, size_t end,
                                  oriel_piece_t *piece)
{
    if (side->buffer.type == NULL) {
        piece->size = end - position;
        piece->count = 1;
        piece->runs[0] = (oriel_run_t){(ptrdiff_t)position, piece->size, 1, 0};
    } else {
        piece->count = oriel_datatype_runs(side->buffer.type, position, end - position, 1,
                                           piece->runs, ORIEL_RUNS_MAX, &piece->size);
    }
}

#endif
