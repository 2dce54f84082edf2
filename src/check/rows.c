#include "check/rows.h"

oriel_rows_t oriel_rows_of(const oriel_run_t *run, uintptr_t base)
{
    size_t stride = run->stride < 0 ? -(size_t)run->stride : (size_t)run->stride;
    size_t reach = (run->rows - 1) * stride;
    uintptr_t start = base + (uintptr_t)run->offset - (run->stride < 0 ? reach : 0);
    if (run->rows == 1 || stride <= run->length) {
        return (oriel_rows_t){start, reach + run->length, 1, reach + run->length};
    }
    return (oriel_rows_t){start, run->length, run->rows, stride};
}

/* The first row that ends after `address`, which may be past the last. */
static size_t first_after(const oriel_rows_t *rows, uintptr_t address)
{
    uintptr_t end = rows->start + rows->length;
    return address < end ? 0 : (address - end) / rows->stride + 1;
}

static oriel_range_t row_at(const oriel_rows_t *rows, size_t index)
{
    uintptr_t start = rows->start + index * rows->stride;
    return (oriel_range_t){start, start + rows->length};
}

bool oriel_rows_overlap(const oriel_rows_t *a, const oriel_rows_t *b, oriel_overlap_t *overlap_p)
{
    const oriel_rows_t *few = a->count <= b->count ? a : b;
    const oriel_rows_t *many = few == a ? b : a;
    for (size_t i = first_after(few, many->start); i < few->count; i++) {
        const oriel_range_t one = row_at(few, i);
        size_t j = first_after(many, one.low);
        if (j >= many->count) {
            return false;
        }
        const oriel_range_t other = row_at(many, j);
        if (oriel_range_overlaps(one, other)) {
            size_t low = oriel_max(one.low, other.low);
            *overlap_p = (oriel_overlap_t){{low, oriel_min(one.high, other.high)},
                                           low - oriel_min(one.low, other.low)};
            return true;
        }
        if (few->stride == many->stride) {
            return false; /* every later row lies in a gap too, as a matrix's columns do */
        }
    }
    return false;
}

bool oriel_rows_cover(const oriel_rows_t *outer, const oriel_rows_t *inner)
{
    const oriel_range_t hull = oriel_rows_hull(inner);
    if (hull.low < outer->start || hull.high > oriel_rows_hull(outer).high) {
        return false;
    }
    return outer->count == 1 ||
           ((inner->count == 1 || inner->stride == outer->stride) &&
            (hull.low - outer->start) % outer->stride + inner->length <= outer->length);
}
