/*
 * A stretch of a piece or of a layout is a partial head, whole members and a partial tail. Only
 * heads and tails divide and search, and there are at most two of them on each level.
 */
#include "datatype/walk.h"

#include "base/bytes.h"

/* A piece without its number of rows. */
typedef struct series {
    const oriel_layout_t *child;
    ptrdiff_t offset;
    size_t length;
    ptrdiff_t stride;
} series_t;

static bool walk_rows(const series_t *series, size_t first, size_t rows, oriel_visitor_t *visitor);
static bool walk_series(const series_t *series, size_t position, size_t length,
                        oriel_visitor_t *visitor);

static series_t series_of(oriel_piece_t piece, ptrdiff_t offset)
{
    return (series_t){piece.child, oriel_step(piece.run.offset, 1, offset), piece.run.length,
                      piece.run.stride};
}

static bool visit_run(oriel_run_t run, oriel_visitor_t *visitor)
{
    return visitor->visit(visitor, &(oriel_tile_t){&run, &run + 1, 0, 1, 0});
}

/* The whole pieces from `first` up to `end`. */
static bool walk_pieces(const oriel_layout_t *layout, size_t first, size_t end, ptrdiff_t offset,
                        oriel_visitor_t *visitor)
{
    if (layout->children == NULL) {
        oriel_tile_t tile = {&layout->runs[first], &layout->runs[end], offset, 1, 0};
        return visitor->visit(visitor, &tile);
    }
    for (size_t i = first; i < end; i++) {
        series_t series = series_of(oriel_layout_piece(layout, i), offset);
        if (!walk_rows(&series, 0, layout->runs[i].rows, visitor)) {
            return false;
        }
    }
    return true;
}

/* Whole rows, at least one. */
static bool walk_rows(const series_t *series, size_t first, size_t rows, oriel_visitor_t *visitor)
{
    const oriel_layout_t *child = series->child;
    ptrdiff_t offset = oriel_step(series->offset, first, series->stride);
    if (child == NULL) {
        return visit_run((oriel_run_t){offset, series->length, rows, series->stride}, visitor);
    }
    if (child->children == NULL) {
        oriel_tile_t tile = {child->runs, child->runs + child->count, offset, rows, series->stride};
        return visitor->visit(visitor, &tile);
    }
    for (size_t row = 0; row < rows; row++) {
        if (!walk_pieces(child, 0, child->count, oriel_step(offset, row, series->stride),
                         visitor)) {
            return false;
        }
    }
    return true;
}

/* The index of the piece that holds the byte at `position`. */
static size_t find_piece(const oriel_layout_t *layout, size_t position)
{
    size_t first = 0;
    for (size_t count = layout->count; count > 1; count -= count / 2) {
        first += layout->starts[first + count / 2] <= position ? count / 2 : 0;
    }
    return first;
}

static bool walk_layout(const oriel_layout_t *layout, ptrdiff_t offset, size_t position,
                        size_t length, oriel_visitor_t *visitor)
{
    size_t end = position + length;
    size_t first = find_piece(layout, position);
    size_t last = find_piece(layout, end - 1);
    size_t skip = position - layout->starts[first];
    series_t head = series_of(oriel_layout_piece(layout, first), offset);
    if (first == last) {
        return walk_series(&head, skip, length, visitor);
    }
    series_t tail = series_of(oriel_layout_piece(layout, last), offset);
    return walk_series(&head, skip, layout->starts[first + 1] - position, visitor) &&
           walk_pieces(layout, first + 1, last, offset, visitor) &&
           walk_series(&tail, 0, end - layout->starts[last], visitor);
}

/* Part of one row. */
static bool walk_row(const series_t *series, size_t row, size_t position, size_t length,
                     oriel_visitor_t *visitor)
{
    ptrdiff_t offset = oriel_step(series->offset, row, series->stride);
    if (series->child != NULL) {
        return walk_layout(series->child, offset, position, length, visitor);
    }
    return visit_run((oriel_run_t){oriel_step(offset, position, 1), length, 1, 0}, visitor);
}

static bool walk_series(const series_t *series, size_t position, size_t length,
                        oriel_visitor_t *visitor)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no row of a layout is empty */
    size_t row = position / series->length;
    size_t skip = position % series->length;
    if (skip > 0) {
        size_t head = oriel_min(length, series->length - skip);
        if (!walk_row(series, row++, skip, head, visitor)) {
            return false;
        }
        length -= head;
    }
    size_t rows = length / series->length;
    size_t tail = length % series->length;
    return (rows == 0 || walk_rows(series, row, rows, visitor)) &&
           (tail == 0 || walk_row(series, row + rows, 0, tail, visitor));
}

bool oriel_walk(const oriel_datatype_t *type, size_t position, size_t length,
                oriel_visitor_t *visitor)
{
    size_t items = (position + length - 1) / type->size + 1;
    series_t stream = series_of(oriel_layout_repeat(type->layout, items, type->extent), 0);
    return walk_series(&stream, position, length, visitor);
}
