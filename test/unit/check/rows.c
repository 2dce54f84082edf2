/* Rows of bytes, against a flag for each byte. */
#include "check/rows.h"

#include "support/random_type.h"
#include "unit/unit.h"

enum { BASE = 1000, SPACE = 2 * BASE, TRIALS = 20000 };

typedef struct shape {
    oriel_rows_t rows;
    bool has[SPACE];
} shape_t;

/* Rows may go backwards, touch or overlap. Few strides are drawn, so that two are often equal. */
static void draw(uint64_t *seed, shape_t *shape)
{
    static const ptrdiff_t strides[] = {0, 3, 7, 8, 12, 12, 24, -3, -12, -24};
    oriel_run_t run = {.offset = (ptrdiff_t)random_below(seed, 60) - 30};
    run.length = 1 + random_below(seed, random_below(seed, 4) == 0 ? 80 : 6);
    run.rows = 1 + random_below(seed, 8);
    run.stride = strides[random_below(seed, ORIEL_COUNT_OF(strides))];
    *shape = (shape_t){.rows = oriel_rows_of(&run, BASE)};
    for (ptrdiff_t row = 0; row < (ptrdiff_t)run.rows; row++) {
        memset(&shape->has[BASE + run.offset + row * run.stride], true, run.length);
    }
}

static void rows_have_the_bytes_of_their_run(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        shape_t shape;
        bool has[SPACE] = {false};
        draw(&seed, &shape);
        const oriel_rows_t *rows = &shape.rows;
        assert_true(rows->count == 1 || rows->stride > rows->length);
        for (size_t row = 0; row < rows->count; row++) {
            memset(&has[rows->start + row * rows->stride], true, rows->length);
        }
        assert_int_equal(memcmp(has, shape.has, SPACE), 0);
        const oriel_range_t hull = oriel_rows_hull(rows);
        assert_ptr_equal(memchr(has, true, SPACE), &has[hull.low]);
        assert_ptr_equal(memrchr(has, true, SPACE), &has[hull.high - 1]);
    }
}

static size_t start_of_row(const shape_t *shape, size_t byte)
{
    while (shape->has[byte - 1]) {
        byte--;
    }
    return byte;
}

static bool check_overlap(const shape_t *a, const shape_t *b)
{
    size_t low = 0;
    while (low < SPACE && !(a->has[low] && b->has[low])) {
        low++;
    }
    oriel_overlap_t overlap;
    assert_int_equal(oriel_rows_overlap(&a->rows, &b->rows, &overlap), low < SPACE);
    if (low == SPACE) {
        return false;
    }
    size_t high = low;
    while (a->has[high] && b->has[high]) {
        high++;
    }
    assert_int_equal(overlap.bytes.low, low);
    assert_int_equal(overlap.bytes.high, high);
    assert_int_equal(overlap.shift, low - oriel_min(start_of_row(a, low), start_of_row(b, low)));
    return true;
}

static void the_first_overlap_is_found(void **state)
{
    (void)state;
    uint64_t seed = 2;
    int overlaps = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        shape_t a;
        shape_t b;
        draw(&seed, &a);
        draw(&seed, &b);
        overlaps += check_overlap(&a, &b);
    }
    assert_in_range(overlaps, TRIALS / 4, TRIALS * 3 / 4);
}

/* It may miss a cover by rows of another stride, which only keeps an entry in the history. */
static void what_is_covered_lies_within(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        shape_t outer;
        shape_t inner;
        draw(&seed, &outer);
        draw(&seed, &inner);
        bool within = true;
        for (size_t byte = 0; byte < SPACE; byte++) {
            within &= outer.has[byte] || !inner.has[byte];
        }
        bool is_plain = outer.rows.count == 1 || inner.rows.count == 1 ||
                        outer.rows.stride == inner.rows.stride;
        bool covers = oriel_rows_cover(&outer.rows, &inner.rows);
        assert_true(is_plain ? covers == within : within || !covers);
    }
}

int test_rows(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_have_the_bytes_of_their_run),
                                       cmocka_unit_test(the_first_overlap_is_found),
                                       cmocka_unit_test(what_is_covered_lies_within)};
    return RUN_SUITE(tests);
}
