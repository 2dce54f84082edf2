/* Runs as they may arrive in a message, and the copies of rows behind them. */
#include "common.h"
#include "datatype/pause.h"
#include "datatype/rows.h"

static bool measurable(oriel_run_t run)
{
    oriel_span_t span;
    size_t size;
    return oriel_runs_measure(&run, 1, &span, &size);
}

static void measure_finds_the_span_and_the_size(void **state)
{
    (void)state;
    const oriel_run_t runs[] = {{10, 4, 3, -20}, {100, 8, 2, 16}, {0, 1, 1, PTRDIFF_MIN}};
    oriel_span_t span = {0};
    size_t size = 0;
    assert_true(oriel_runs_measure(runs, ORIEL_COUNT_OF(runs), &span, &size));
    assert_int_equal(span.low, -30);
    assert_int_equal(span.high, 124);
    assert_int_equal(size, 29);
}

static void measure_refuses_what_is_empty_or_overflows(void **state)
{
    (void)state;
    const oriel_run_t largest = {0, PTRDIFF_MAX, 1, 0};
    assert_true(measurable(largest));
    assert_false(measurable((oriel_run_t){0, 0, 1, 0}));
    assert_false(measurable((oriel_run_t){0, 1, 0, 0}));
    assert_false(measurable((oriel_run_t){1, PTRDIFF_MAX, 1, 0}));
    assert_false(measurable((oriel_run_t){8, SIZE_MAX, 1, 0}));
    assert_false(measurable((oriel_run_t){0, 2, SIZE_MAX / 2 + 2, 0}));
    assert_false(measurable((oriel_run_t){0, 1, 5, (ptrdiff_t)1 << 62}));
    assert_false(measurable((oriel_run_t){0, 1, 2, PTRDIFF_MAX}));
    assert_false(measurable((oriel_run_t){-1, 1, 2, PTRDIFF_MIN}));
    oriel_span_t span;
    size_t size;
    assert_false(oriel_runs_measure((oriel_run_t[]){largest, largest}, 2, &span, &size));
}

static void gather_and_scatter_follow_the_runs(void **state)
{
    (void)state;
    const oriel_run_t runs[] = {{8, 1, 5, -2}, {10, 3, 1, 0}, {14, 2, 2, 3}};
    char packed[13] = "";
    oriel_runs_gather(runs, ORIEL_COUNT_OF(runs), "abcdefghijklmnopqrst", packed);
    assert_string_equal(packed, "igecaklmoprs");
    char memory[] = "....................";
    oriel_runs_scatter(runs, ORIEL_COUNT_OF(runs), memory, packed);
    assert_string_equal(memory, "a.c.e.g.i.klm.op.rs.");
}

static void reduce_joins_an_element_from_many_rows(void **state)
{
    (void)state;
    const oriel_run_t runs[] = {{0, 4, 1, 0}, {5, 1, 3, 2}, {11, 7, 1, 0}, {19, 2, 1, 0}};
    oriel_kernel_t lower = oriel_kernels_best()->of[ORIEL_UINT32][ORIEL_OP_BOR];
    char memory[] = "ABCDEFGHIJKLMNOPQRSTUV";
    oriel_runs_reduce(runs, 4, memory, "                ", ORIEL_UINT32, lower);
    assert_string_equal(memory, "abcdEfGhIjKlmnopqrStuV");

    /* Half an element at the end is left alone. */
    char cut_short[] = "ABCDEFGHIJKLMNOPQRSTUV";
    oriel_runs_reduce(runs, 3, cut_short, "              ", ORIEL_UINT32, lower);
    assert_string_equal(cut_short, "abcdEfGhIjKlmnopQRSTUV");
}

static void no_op_does_not_write_to_a_split_element(void **state)
{
    (void)state;
    static const char read_only[8] = "ab..cde";
    const oriel_run_t runs[] = {{0, 2, 1, 0}, {4, 4, 1, 0}};
    oriel_runs_reduce(runs, 2, oriel_at(read_only, 0), NULL, ORIEL_SHORT_INT,
                      oriel_kernels_best()->of[ORIEL_SHORT_INT][ORIEL_OP_NO_OP]);
    assert_string_equal(read_only, "ab..cde");
}

enum { LONGEST = 600, MAX_ROWS = 5, BUFFER = MAX_ROWS * (LONGEST + 8) };

static void check_copy(oriel_rows_copy_t copy, size_t length, size_t rows)
{
    char from[BUFFER];
    char to[BUFFER] = {0};
    char expected[BUFFER] = {0};
    for (size_t i = 0; i < BUFFER; i++) {
        from[i] = (char)(1 + i % 113);
    }
    size_t to_pitch = length + 3;
    size_t from_pitch = length + 5;
    char *last = from + (rows - 1) * from_pitch;
    for (size_t row = 0; row < rows; row++) {
        memcpy(expected + 1 + row * to_pitch, last - row * from_pitch, length);
    }
    copy(to + 1, (ptrdiff_t)to_pitch, last, -(ptrdiff_t)from_pitch, length, rows);
    assert_int_equal(memcmp(to, expected, BUFFER), 0);
}

static void copy_inline(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                        size_t length, size_t rows)
{
    oriel_rows_copy(to, to_stride, from, from_stride, length, rows);
}

static void rows_of_every_length_are_copied(void **state)
{
    (void)state;
    for (size_t length = 1; length <= LONGEST; length++) {
        for (size_t rows = 1; rows <= MAX_ROWS; rows++) {
            check_copy(copy_inline, length, rows);
            for (unsigned isa = 0; isa <= oriel_isa_best(); isa++) {
                check_copy(oriel_rows_copy_for((oriel_isa_t)isa), length, rows);
            }
        }
    }
}

static void only_short_rows_that_overfill_their_sets_pause(void **state)
{
    (void)state;
    assert_int_equal(oriel_pause_cycles(8, 65, 512), 2);
    assert_int_equal(oriel_pause_cycles(64, 33, -3072), 3);
    assert_int_equal(oriel_pause_cycles(1, 9, 4096), 5);
    assert_int_equal(oriel_pause_cycles(8, 9, PTRDIFF_MIN), 5);
    assert_int_equal(oriel_pause_cycles(8, 64, 512), 0);
    assert_int_equal(oriel_pause_cycles(65, 1000, 512), 0);
    assert_int_equal(oriel_pause_cycles(8, 1000, 768), 0);
    assert_int_equal(oriel_pause_cycles(8, 1000, 0), 0);
}

static void check_crowded(size_t length, ptrdiff_t stride)
{
    enum { ROWS = 67, MIDDLE = ROWS * ORIEL_CACHE_WAY_SIZE, WIDEST = ORIEL_CACHE_LINE + 1 };
    static unsigned char memory[2 * MIDDLE];
    static unsigned char expected[sizeof(memory)];
    unsigned char packed[ROWS * WIDEST];
    unsigned char gathered[sizeof(packed)];
    const oriel_run_t run = {MIDDLE, length, ROWS, stride};
    memset(memory, 0, sizeof(memory));
    memset(expected, 0, sizeof(expected));
    for (size_t i = 0; i < ROWS * length; i++) {
        packed[i] = (unsigned char)(1 + i % 113);
        expected[MIDDLE + (ptrdiff_t)(i / length) * stride + (ptrdiff_t)(i % length)] =
            (unsigned char)(2 * packed[i]);
    }
    oriel_runs_scatter(&run, 1, memory, packed);
    oriel_runs_gather(&run, 1, memory, gathered);
    oriel_runs_reduce(&run, 1, memory, gathered, ORIEL_UINT8,
                      oriel_kernels_best()->of[ORIEL_UINT8][ORIEL_OP_SUM]);
    assert_int_equal(memcmp(memory, expected, sizeof(memory)), 0);
}

static void crowded_rows_are_copied_and_reduced(void **state)
{
    (void)state;
    for (size_t length = 1; length <= ORIEL_CACHE_LINE + 1; length++) {
        check_crowded(length, 512);
        check_crowded(length, -2048);
        check_crowded(length, 4096);
    }
}

static void a_single_row_may_overlap_its_source(void **state)
{
    (void)state;
    for (size_t length = 1; length < 100; length++) {
        char memory[128];
        char expected[sizeof(memory)];
        for (size_t i = 0; i < sizeof(memory); i++) {
            memory[i] = expected[i] = (char)i;
        }
        memmove(expected + 3, expected, length);
        oriel_datatype_copy(of(ORIEL_BYTE), memory + 3, of(ORIEL_BYTE), memory, length);
        assert_memory_equal(memory, expected, sizeof(memory));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measure_finds_the_span_and_the_size),
        cmocka_unit_test(measure_refuses_what_is_empty_or_overflows),
        cmocka_unit_test(gather_and_scatter_follow_the_runs),
        cmocka_unit_test(reduce_joins_an_element_from_many_rows),
        cmocka_unit_test(no_op_does_not_write_to_a_split_element),
        cmocka_unit_test(rows_of_every_length_are_copied),
        cmocka_unit_test(only_short_rows_that_overfill_their_sets_pause),
        cmocka_unit_test(crowded_rows_are_copied_and_reduced),
        cmocka_unit_test(a_single_row_may_overlap_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
