/* Copies from one layout straight to another. */
#include "base/bytes.h"
#include "datatype/cursor.h"
#include "datatype/rows.h"
#include "datatype/walk.h"

enum { BATCH = 64 };

/* One of the two streams, described a batch of runs at a time. */
typedef struct side {
    const oriel_datatype_t *type;
    size_t described;
    oriel_run_t runs[BATCH];
} side_t;

static oriel_cursor_t next_batch(side_t *side, size_t length)
{
    size_t more = 0;
    size_t count = oriel_datatype_runs(side->type, side->described, length - side->described, 1,
                                       side->runs, BATCH, &more);
    side->described += more;
    return (oriel_cursor_t){.run = side->runs, .end = side->runs + count};
}

/* The next bytes of a side seen as rows of `length`: its own rows, or cuts of a longer one. */
static ORIEL_INLINE size_t rows_ahead(const oriel_cursor_t *cursor, size_t length)
{
    if (cursor->run->length == length) {
        return cursor->run->rows - cursor->row;
    }
    size_t rest = oriel_cursor_rest(cursor);
    return rest / ORIEL_MANY_ROWS < length ? 1 : rest / length;
}

/* Moves past such rows, and returns their stride. */
static ORIEL_INLINE ptrdiff_t take_rows(oriel_cursor_t *cursor, size_t length, size_t rows)
{
    if (cursor->run->length == length) {
        ptrdiff_t stride = cursor->run->stride;
        oriel_cursor_skip_rows(cursor, rows);
        return stride;
    }
    oriel_cursor_skip(cursor, length * rows);
    return (ptrdiff_t)length;
}

static ORIEL_NOINLINE void copy_streams(const oriel_datatype_t *to_type, void *to_base,
                                        const oriel_datatype_t *from_type, const void *from_base,
                                        size_t total)
{
    side_t to_side;
    side_t from_side;
    to_side.type = to_type;
    from_side.type = from_type;
    to_side.described = from_side.described = 0;
    oriel_cursor_t to = {0};
    oriel_cursor_t from = {0};
    for (size_t copied = 0; copied < total;) {
        if (to.run == to.end) {
            to = next_batch(&to_side, total);
        }
        if (from.run == from.end) {
            from = next_batch(&from_side, total);
        }
        size_t length = oriel_min(oriel_cursor_rest(&to), oriel_cursor_rest(&from));
        size_t rows = oriel_min(rows_ahead(&to, length), rows_ahead(&from, length));
        char *to_address = oriel_cursor_address(&to, to_base);
        const char *from_address = oriel_cursor_address(&from, from_base);
        ptrdiff_t to_stride = take_rows(&to, length, rows);
        ptrdiff_t from_stride = take_rows(&from, length, rows);
        oriel_rows_copy(to_address, to_stride, from_address, from_stride, length, rows);
        copied += length * rows;
    }
}

/* With one type on both sides, one walk serves both. */
typedef struct mirror {
    oriel_visitor_t visitor;
    void *to;
    const void *from;
} mirror_t;

static bool mirror_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile)
{
    const mirror_t *mirror = ORIEL_CONTAINER_OF(visitor, mirror_t, visitor);
    for (size_t copy = 0; copy < tile->copies; copy++) {
        char *to = oriel_at(mirror->to, oriel_tile_offset(tile, copy));
        const char *from = oriel_at(mirror->from, oriel_tile_offset(tile, copy));
        for (const oriel_run_t *run = tile->runs; run != tile->end; run++) {
            oriel_rows_copy(oriel_at(to, run->offset), run->stride, oriel_at(from, run->offset),
                            run->stride, run->length, run->rows);
        }
    }
    return true;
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
        mirror_t mirror = {{mirror_tile}, to, from};
        oriel_walk(to_type, 0, length, &mirror.visitor);
    } else {
        copy_streams(to_type, to, from_type, from, length);
    }
}
