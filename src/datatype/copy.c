/* Moves data from a layout to packed bytes, back again, or straight to another layout. */
#include "base/bytes.h"
#include "datatype/rows.h"
#include "datatype/walk.h"

/* Which side of a move is packed. A side that is not has the layout that is being walked. */
typedef enum packing { TO_PACKED, FROM_PACKED, NONE_PACKED } packing_t;

typedef struct mover {
    oriel_visitor_t visitor;
    char *to;
    const char *from;
} mover_t;

/* `packing` is a constant. The packed side moves on past the run. */
static ORIEL_INLINE void move_run(mover_t *mover, oriel_run_t run, packing_t packing)
{
    char *to = oriel_at(mover->to, run.offset);
    const char *from = oriel_at(mover->from, run.offset);
    ptrdiff_t adjoining = (ptrdiff_t)run.length;
    if (packing == TO_PACKED) {
        oriel_rows_copy(mover->to, adjoining, from, run.stride, run.length, run.rows);
        mover->to += run.length * run.rows;
    } else if (packing == FROM_PACKED) {
        oriel_rows_copy(to, run.stride, mover->from, adjoining, run.length, run.rows);
        mover->from += run.length * run.rows;
    } else {
        oriel_rows_copy(to, run.stride, from, run.stride, run.length, run.rows);
    }
}

static ORIEL_INLINE bool move_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile,
                                   packing_t packing)
{
    mover_t *shared = ORIEL_CONTAINER_OF(visitor, mover_t, visitor);
    mover_t mover = *shared; /* a local copy stays in registers while data is stored */
    for (size_t copy = 0; copy < tile->copies; copy++) {
        ptrdiff_t offset = oriel_tile_offset(tile, copy);
        mover.to = packing == TO_PACKED ? mover.to : oriel_at(shared->to, offset);
        mover.from = packing == FROM_PACKED ? mover.from : oriel_at(shared->from, offset);
        for (const oriel_run_t *run = tile->runs; run != tile->end; run++) {
            move_run(&mover, *run, packing);
        }
    }
    if (packing == TO_PACKED) {
        shared->to = mover.to;
    } else if (packing == FROM_PACKED) {
        shared->from = mover.from;
    }
    return true;
}

static bool pack_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile)
{
    return move_tile(visitor, tile, TO_PACKED);
}

static bool unpack_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile)
{
    return move_tile(visitor, tile, FROM_PACKED);
}

static bool mirror_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile)
{
    return move_tile(visitor, tile, NONE_PACKED);
}

static ORIEL_INLINE void move_stream(const oriel_datatype_t *type, size_t position, size_t length,
                                     mover_t mover, packing_t packing)
{
    if (length == 0) {
        return;
    }
    oriel_run_t run;
    if (oriel_walk_shortcut(type, position, length, &run)) {
        move_run(&mover, run, packing);
    } else {
        mover_t walker = mover;
        oriel_walk(type, position, length, &walker.visitor);
    }
}

void oriel_datatype_pack(const oriel_datatype_t *type, const void *base, size_t position,
                         size_t length, void *packed)
{
    move_stream(type, position, length, (mover_t){{pack_tile}, packed, base}, TO_PACKED);
}

void oriel_datatype_unpack(const oriel_datatype_t *type, void *base, size_t position, size_t length,
                           const void *packed)
{
    move_stream(type, position, length, (mover_t){{unpack_tile}, base, packed}, FROM_PACKED);
}

enum { BATCH = 64 };

/* One side of a copy between two layouts. Its stream is described a batch of runs at a time. */
typedef struct side {
    const oriel_datatype_t *type;
    const oriel_run_t *run;
    const oriel_run_t *end;
    size_t row;
    size_t byte;
} side_t;

/* Returns how many bytes are left in the row. `position` is the side's place in the stream. */
static ORIEL_INLINE size_t look_ahead(side_t *side, oriel_run_t *batch, size_t position,
                                      size_t total)
{
    if (side->run == side->end) {
        size_t length;
        side->run = batch;
        side->end = batch + oriel_datatype_runs(side->type, position, total - position, 1, batch,
                                                BATCH, &length);
    }
    return side->run->length - side->byte;
}

/* Counts the rows of `length` that come next: the side's own rows, or cuts of a longer one. */
static ORIEL_INLINE size_t rows_ahead(const side_t *side, size_t length)
{
    if (side->run->length == length) {
        return side->run->rows - side->row;
    }
    size_t rest = side->run->length - side->byte;
    return rest / ORIEL_MANY_ROWS < length ? 1 : rest / length;
}

/* Moves past such rows, and returns them as a run. */
static ORIEL_INLINE oriel_run_t take_rows(side_t *side, size_t length, size_t rows)
{
    const oriel_run_t *run = side->run;
    ptrdiff_t offset = oriel_step(run->offset, side->row, run->stride) + (ptrdiff_t)side->byte;
    oriel_run_t taken = {offset, length, rows, run->stride};
    if (run->length == length) {
        side->row += rows;
    } else {
        taken.stride = (ptrdiff_t)length;
        side->byte += length * rows;
        if (side->byte < run->length) {
            return taken;
        }
        side->byte = 0;
        side->row++;
    }
    if (side->row == run->rows) {
        side->row = 0;
        side->run++;
    }
    return taken;
}

static ORIEL_NOINLINE void copy_streams(const oriel_datatype_t *to_type, void *to_base,
                                        const oriel_datatype_t *from_type, const void *from_base,
                                        size_t total)
{
    oriel_run_t to_batch[BATCH];
    oriel_run_t from_batch[BATCH];
    side_t to = {.type = to_type};
    side_t from = {.type = from_type};
    for (size_t copied = 0; copied < total;) {
        size_t length = oriel_min(look_ahead(&to, to_batch, copied, total),
                                  look_ahead(&from, from_batch, copied, total));
        size_t rows = oriel_min(rows_ahead(&to, length), rows_ahead(&from, length));
        const oriel_run_t to_run = take_rows(&to, length, rows);
        const oriel_run_t from_run = take_rows(&from, length, rows);
        oriel_rows_copy(oriel_at(to_base, to_run.offset), to_run.stride,
                        oriel_at(from_base, from_run.offset), from_run.stride, length, rows);
        copied += length * rows;
    }
}

static bool is_row(const oriel_datatype_t *type, size_t length)
{
    return oriel_datatype_is_row(type, length <= type->size ? 1 : 2);
}

void oriel_datatype_copy(const oriel_datatype_t *to_type, void *to,
                         const oriel_datatype_t *from_type, const void *from, size_t length)
{
    if (length == 0) {
        return;
    }
    if (is_row(from_type, length)) {
        oriel_datatype_unpack(to_type, to, 0, length, oriel_at(from, from_type->span.low));
        return;
    }
    if (is_row(to_type, length)) {
        oriel_datatype_pack(from_type, from, 0, length, oriel_at(to, to_type->span.low));
        return;
    }
    oriel_run_t to_run;
    oriel_run_t from_run;
    if (oriel_walk_shortcut(to_type, 0, length, &to_run) &&
        oriel_walk_shortcut(from_type, 0, length, &from_run) && to_run.rows == from_run.rows) {
        oriel_rows_copy_many(oriel_at(to, to_run.offset), to_run.stride,
                             oriel_at(from, from_run.offset), from_run.stride, to_run.length,
                             to_run.rows);
    } else if (to_type == from_type) {
        /* One walk serves both sides, which saves up to seven instructions in eight. */
        mover_t mirror = {{mirror_tile}, to, from};
        oriel_walk(to_type, 0, length, &mirror.visitor);
    } else {
        copy_streams(to_type, to, from_type, from, length);
    }
}
