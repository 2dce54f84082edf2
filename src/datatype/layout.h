/*
 * A layout says where the data of a datatype lies, in packed order. It is a list of pieces, each a
 * run whose rows are either plain bytes or copies of another, shared layout. It never changes.
 *
 * A level of nesting either at least doubles the size or is the work of one constructor, so no
 * layout is more than a few times ORIEL_DATATYPE_MAX_DEPTH deep, and recursion is safe.
 */
#ifndef ORIEL_DATATYPE_LAYOUT_H
#define ORIEL_DATATYPE_LAYOUT_H

#include "datatype/run.h"

#include <oriel/status.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct oriel_layout oriel_layout_t;

typedef struct oriel_piece {
    oriel_run_t run;
    const oriel_layout_t *child; /* a row's layout, of `run.length` bytes; NULL for plain bytes */
} oriel_piece_t;

/* The pieces are kept as parallel arrays, so that those without children can be used as runs. */
struct oriel_layout {
    size_t size;  /* never 0 */
    size_t count; /* never 0 */
    const oriel_run_t *runs;
    const size_t *starts;                  /* the packed position of each piece */
    const oriel_layout_t *const *children; /* NULL if the layout is flat: no piece has a child */
    atomic_size_t references;              /* 0 in the layouts of predefined types */
};

/* A builder merges pieces into a layout. It starts as all zeros, and borrows their children. */
typedef struct oriel_builder {
    oriel_piece_t *pieces;
    size_t count;
    size_t capacity;
    oriel_piece_t open; /* the latest piece, which may yet grow longer; no rows if there is none */
    bool exhausted;     /* memory ran out, which oriel_builder_finish() reports */
} oriel_builder_t;

/* The slow half of oriel_builder_add(): it moves the open piece to the list. */
void oriel_builder_close_piece(oriel_builder_t *builder);

/* Each of these ends the builder. The layout is NULL if nothing was added. */
oriel_status_t oriel_builder_finish(oriel_builder_t *builder, const oriel_layout_t **layout_p);
void oriel_builder_discard(oriel_builder_t *builder);

/* Both accept NULL. */
void oriel_layout_retain(const oriel_layout_t *layout);
void oriel_layout_release(const oriel_layout_t *layout);

/* The sum wraps around, because only the last of a series of such sums is sure to fit. */
static inline ptrdiff_t oriel_step(ptrdiff_t offset, size_t count, ptrdiff_t stride)
{
    return (ptrdiff_t)((size_t)offset + count * (size_t)stride);
}

static inline ptrdiff_t oriel_distance(ptrdiff_t from, ptrdiff_t to)
{
    return (ptrdiff_t)((size_t)to - (size_t)from);
}

static inline oriel_piece_t oriel_layout_piece(const oriel_layout_t *layout, size_t index)
{
    return (oriel_piece_t){layout->runs[index],
                           layout->children == NULL ? NULL : layout->children[index]};
}

/* Whether it is a single run of plain bytes. */
static inline bool oriel_layout_is_run(const oriel_layout_t *layout)
{
    return layout->count == 1 && layout->children == NULL;
}

/* `count` copies of `layout`, `stride` apart, as one piece that nests only if it has to. */
static inline oriel_piece_t oriel_layout_repeat(const oriel_layout_t *layout, size_t count,
                                                ptrdiff_t stride)
{
    oriel_piece_t piece = oriel_layout_piece(layout, 0);
    oriel_run_t *run = &piece.run;
    bool continues =
        count == 1 || run->rows == 1 || oriel_step(0, run->rows, run->stride) == stride;
    if (layout->count > 1 || !continues) {
        *run = (oriel_run_t){0, layout->size, count, stride};
        piece.child = layout;
    } else if (run->rows > 1) {
        run->rows *= count;
    } else if (piece.child == NULL && stride == (ptrdiff_t)run->length) {
        run->length *= count;
    } else {
        run->rows = count;
        run->stride = stride;
    }
    return piece;
}

/* Lengthens `run` by `next`, if both are single rows and the second starts where the first ends. */
static inline bool oriel_run_adjoin(oriel_run_t *run, const oriel_run_t *next)
{
    if (oriel_step(run->offset, run->length, 1) != next->offset || run->rows > 1 ||
        next->rows > 1) {
        return false;
    }
    run->length += next->length;
    return true;
}

/* Adds the rows of `next` to `run`, if one stride leads through both. */
static inline bool oriel_run_continue(oriel_run_t *run, const oriel_run_t *next)
{
    ptrdiff_t stride = run->rows > 1 ? run->stride : oriel_distance(run->offset, next->offset);
    if (run->length != next->length || oriel_step(run->offset, run->rows, stride) != next->offset ||
        (next->rows > 1 && next->stride != stride)) {
        return false;
    }
    run->rows += next->rows;
    run->stride = stride;
    return true;
}

/* Appends `piece`, moved by `offset`. The caller has checked that the sizes add up. */
static inline void oriel_builder_add(oriel_builder_t *builder, oriel_piece_t piece,
                                     ptrdiff_t offset)
{
    oriel_piece_t *open = &builder->open;
    piece.run.offset = oriel_step(piece.run.offset, 1, offset);
    bool plain = open->run.rows > 0 && open->child == NULL && piece.child == NULL;
    if (!plain || !oriel_run_adjoin(&open->run, &piece.run)) {
        oriel_builder_close_piece(builder);
        *open = piece;
    }
}

#endif
