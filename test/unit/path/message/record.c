/* The decoder of records, which trusts nothing. */
#include "path/message/record.h"
#include "unit/message.h"
#include "unit/unit.h"

static const oriel_run_t two_rows = {.offset = 8, .length = 8, .rows = 2, .stride = -24};
static oriel_parsed_record_t parsed;
static oriel_reader_t reader;

/* The record is followed by `run`, as often as it says, and by `data_size` bytes. */
static bool decodes(oriel_record_t record, const oriel_run_t *run, size_t data_size)
{
    static message_t message;
    message = (message_t){0};
    for (int i = 0; run != NULL && i < record.runs; i++) {
        message_add(&message, run, sizeof(*run));
    }
    message.size += data_size;
    reader = message_reader(&message);
    parsed.record = record;
    return oriel_record_parse(&parsed, &reader, oriel_kernels_best());
}

static oriel_record_t update(oriel_record_kind_t kind, int op, int element, uint32_t size)
{
    return (oriel_record_t){
        .kind = (uint8_t)kind, .op = (uint8_t)op, .element = (uint8_t)element, .size = size};
}

static void each_kind_takes_its_own_data_and_no_less(void **state)
{
    (void)state;
    static const struct {
        oriel_record_kind_t kind;
        oriel_op_t op;
        size_t data_size;
        bool fetches;
        bool updates;
    } cases[] = {
        {ORIEL_RECORD_PUT, ORIEL_OP_REPLACE, 8, false, false},
        {ORIEL_RECORD_GET, ORIEL_OP_REPLACE, 0, true, false},
        {ORIEL_RECORD_GET_ATTACHED, ORIEL_OP_REPLACE, 0, true, false},
        {ORIEL_RECORD_PROBE, ORIEL_OP_REPLACE, 0, false, false},
        {ORIEL_RECORD_ACCUMULATE, ORIEL_OP_SUM, 8, false, true},
        {ORIEL_RECORD_FETCH, ORIEL_OP_SUM, 8, true, true},
        {ORIEL_RECORD_FETCH, ORIEL_OP_NO_OP, 0, true, true},
        {ORIEL_RECORD_SWAP, ORIEL_OP_REPLACE, 16, true, true},
    };
    for (size_t i = 0; i < ORIEL_COUNT_OF(cases); i++) {
        const oriel_record_t record = update(cases[i].kind, (int)cases[i].op, ORIEL_INT32, 4);
        for (size_t size = 0; size < cases[i].data_size; size++) {
            assert_false(decodes(record, NULL, size));
        }
        assert_true(decodes(record, NULL, cases[i].data_size + 24));
        assert_int_equal(reader.left, 24);
        assert_int_equal(parsed.fetches, cases[i].fetches);
        assert_int_equal(parsed.kernel != NULL, cases[i].updates);
        assert_int_equal(parsed.source != NULL, cases[i].data_size > 0);
        assert_int_equal(parsed.expected != NULL, cases[i].kind == ORIEL_RECORD_SWAP);
        assert_true(parsed.count == 1 && parsed.span.low == 0 && parsed.span.high == 4);
    }
}

static void unknown_kinds_and_impossible_sizes_are_malformed(void **state)
{
    (void)state;
    for (int kind = ORIEL_RECORD_KIND_COUNT; kind <= UINT8_MAX; kind++) {
        assert_false(decodes((oriel_record_t){.kind = (uint8_t)kind, .size = 8}, NULL, 8));
    }
    assert_false(decodes((oriel_record_t){.kind = ORIEL_RECORD_GET}, NULL, 0));
    assert_false(decodes((oriel_record_t){.kind = ORIEL_RECORD_PUT, .size = UINT32_MAX}, NULL, 8));
}

static void an_update_needs_a_kernel_and_whole_elements(void **state)
{
    (void)state;
    const oriel_record_kind_t kind = ORIEL_RECORD_ACCUMULATE;
    assert_true(decodes(update(kind, ORIEL_OP_SUM, ORIEL_DOUBLE, 16), NULL, 16));
    assert_ptr_equal(parsed.kernel, oriel_kernels_best()->of[ORIEL_DOUBLE][ORIEL_OP_SUM]);
    assert_false(decodes(update(kind, ORIEL_OP_SUM, ORIEL_DOUBLE, 12), NULL, 16));
    assert_false(decodes(update(kind, ORIEL_OP_BXOR, ORIEL_DOUBLE, 16), NULL, 16));
    assert_false(decodes(update(kind, ORIEL_OP_COUNT, ORIEL_DOUBLE, 16), NULL, 16));
    assert_false(decodes(update(kind, ORIEL_OP_SUM, ORIEL_ELEMENT_COUNT, 16), NULL, 16));
    assert_false(decodes(update(ORIEL_RECORD_SWAP, ORIEL_OP_REPLACE, ORIEL_INT64, 16), NULL, 32));
}

static void runs_must_add_up_to_the_size(void **state)
{
    (void)state;
    oriel_record_t record = {.kind = ORIEL_RECORD_GET, .runs = 1, .size = 16};
    assert_true(decodes(record, &two_rows, 0));
    assert_true(parsed.span.low == -16 && parsed.span.high == 16);
    assert_false(decodes(record, NULL, sizeof(oriel_run_t) - 1));
    record.kind = ORIEL_RECORD_GET_ATTACHED;
    assert_false(decodes(record, &two_rows, 0));
    for (record.size = 15; record.size <= 17; record.size += 2) {
        record.kind = ORIEL_RECORD_GET;
        assert_false(decodes(record, &two_rows, 0));
        record.kind = ORIEL_RECORD_PROBE;
        assert_true(decodes(record, &two_rows, 0));
    }
}

static void a_swap_has_no_runs(void **state)
{
    (void)state;
    const oriel_run_t one_row = {.length = 8, .rows = 1};
    oriel_record_t record = update(ORIEL_RECORD_SWAP, ORIEL_OP_REPLACE, ORIEL_INT64, 8);
    assert_true(decodes(record, &one_row, 16));
    record.runs = 1;
    assert_false(decodes(record, &one_row, 16));
}

static void the_number_of_runs_is_bounded(void **state)
{
    (void)state;
    oriel_record_t record = {.kind = ORIEL_RECORD_PROBE, .runs = ORIEL_RUNS_MAX};
    assert_true(decodes(record, &two_rows, 0));
    record.runs++;
    assert_false(decodes(record, &two_rows, 0));
}

static void empty_and_overflowing_runs_are_malformed(void **state)
{
    (void)state;
    static const oriel_run_t runs[] = {
        {.length = 0, .rows = 1},
        {.length = 8, .rows = 0},
        {.length = SIZE_MAX, .rows = 1},
        {.length = 8, .rows = ((size_t)1 << 61) + 1}, /* 8 bytes, if the product wraps */
        {.length = 8, .rows = 1, .offset = PTRDIFF_MAX - 4},
        {.length = 2, .rows = 4, .stride = PTRDIFF_MAX / 2},
        {.length = 4, .rows = 2, .offset = -1, .stride = PTRDIFF_MIN},
    };
    const oriel_record_t record = {.kind = ORIEL_RECORD_PROBE, .runs = 1};
    for (size_t i = 0; i < ORIEL_COUNT_OF(runs); i++) {
        assert_false(decodes(record, &runs[i], 0));
    }
}

int test_record(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_takes_its_own_data_and_no_less),
        cmocka_unit_test(unknown_kinds_and_impossible_sizes_are_malformed),
        cmocka_unit_test(an_update_needs_a_kernel_and_whole_elements),
        cmocka_unit_test(runs_must_add_up_to_the_size),
        cmocka_unit_test(a_swap_has_no_runs),
        cmocka_unit_test(the_number_of_runs_is_bounded),
        cmocka_unit_test(empty_and_overflowing_runs_are_malformed),
    };
    return RUN_SUITE(tests);
}
