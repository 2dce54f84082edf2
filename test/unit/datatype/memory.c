/* How much memory datatypes take, and what happens without it. The linker wraps the allocator. */
#include "common.h"
#include "datatype/layout.h"

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_reallocarray(void *old, size_t count, size_t size) __asm__("__real_reallocarray");
void real_free(void *memory) __asm__("__real_free");
void *watched_malloc(size_t size) __asm__("__wrap_malloc");
void *watched_reallocarray(void *old, size_t count, size_t size) __asm__("__wrap_reallocarray");
void watched_free(void *memory) __asm__("__wrap_free");

enum { MILLION = 1000000, SMALL = 4096 };

static size_t requested_bytes;
static size_t live_blocks;
static size_t requests;
static size_t failing_request = SIZE_MAX;

void *watched_reallocarray(void *old, size_t count, size_t size)
{
    if (requests++ == failing_request) {
        return NULL;
    }
    requested_bytes += count * size;
    live_blocks += old == NULL;
    return old == NULL ? real_malloc(count * size) : real_reallocarray(old, count, size);
}

void *watched_malloc(size_t size)
{
    return watched_reallocarray(NULL, 1, size);
}

void watched_free(void *memory)
{
    live_blocks -= memory != NULL;
    real_free(memory);
}

static size_t lengths[MILLION];
static ptrdiff_t offsets[MILLION];

static void check_small(type_t type, size_t size)
{
    assert_int_equal(type->size, size);
    assert_in_range(requested_bytes, 1, SMALL);
    requested_bytes = 0;
}

static type_t record(void)
{
    return structure(2, LENGTHS(1, 1), OFFSETS(0, 8), ITEMS(of(ORIEL_INT16), of(ORIEL_FLOAT)));
}

static void regular_types_take_constant_memory(void **state)
{
    (void)state;
    for (size_t i = 0; i < MILLION; i++) {
        lengths[i] = 2;
        offsets[i] = 40 * (ptrdiff_t)i;
    }
    requested_bytes = 0;
    check_small(vector(MILLION, 3, 64, of(ORIEL_DOUBLE)), 24 * MILLION);
    check_small(vector(MILLION, 1, 64, record()), 6 * MILLION);
    check_small(vector(MILLION, MILLION, 64 * MILLION, record()), (size_t)6 * MILLION * MILLION);
    check_small(indexed(MILLION, lengths, offsets, of(ORIEL_DOUBLE)), 16 * MILLION);
    check_small(subarray(3, LENGTHS(200, 200, 200), LENGTHS(100, 100, 100), LENGTHS(1, 2, 3),
                         ORIEL_ORDER_C, of(ORIEL_BYTE)),
                MILLION);
    for (size_t i = 0; i < MILLION; i++) {
        lengths[i] = 1;
    }
    check_small(indexed(MILLION, lengths, offsets, record()), 6 * MILLION);
}

static void a_list_that_repeats_a_pattern_is_kept_once(void **state)
{
    (void)state;
    enum { BLOCKS = 300, SHIFT = 100 };
    static char memory[BLOCKS / 3 * SHIFT];
    char expected[2 * BLOCKS];
    char packed[2 * BLOCKS];
    for (size_t i = 0, filled = 0; i < BLOCKS; i++) {
        lengths[i] = 1 + i % 3;
        offsets[i] = (ptrdiff_t)(i / 3 * SHIFT + i % 3 * 7);
        for (size_t k = 0; k < lengths[i]; k++, filled++) {
            memory[(size_t)offsets[i] + k] = expected[filled] = (char)(1 + filled % 127);
        }
    }
    type_t type = indexed(BLOCKS, lengths, offsets, of(ORIEL_BYTE));
    assert_int_equal(type->layout->count, 1);
    oriel_datatype_pack(type, memory, 0, sizeof(packed), packed);
    assert_memory_equal(packed, expected, sizeof(packed));
}

/* Some programs make a type for every call. */
static void a_strided_type_takes_few_allocations(void **state)
{
    (void)state;
    oriel_datatype_t *rows = NULL;
    oriel_datatype_t *wider = NULL;
    requests = 0;
    assert_int_equal(oriel_datatype_vector(5, 3, 100, of(ORIEL_DOUBLE), &rows), ORIEL_OK);
    assert_int_equal(requests, 2);
    assert_int_equal(oriel_datatype_resized(rows, 0, 1000, &wider), ORIEL_OK);
    assert_int_equal(requests, 3);

    size_t live_before = live_blocks;
    assert_int_equal(oriel_datatype_free(rows), ORIEL_OK);
    assert_int_equal(live_blocks, live_before - 1);
    assert_int_equal(oriel_datatype_free(wider), ORIEL_OK);
    assert_int_equal(live_blocks, live_before - 3);
}

static oriel_status_t construct(size_t which, type_t item, oriel_datatype_t **type_p)
{
    switch (which) {
    case 0:
        return oriel_datatype_vector(5, 3, 100, item, type_p);
    case 1:
        return oriel_datatype_indexed(40, lengths, offsets, item, type_p);
    case 2:
        return oriel_datatype_resized(item, 0, 100, type_p);
    case 3:
        return oriel_datatype_vector(5, 3, 100, of(ORIEL_DOUBLE), type_p);
    default:
        return oriel_datatype_subarray(2, LENGTHS(9, 9), LENGTHS(2, 3), LENGTHS(1, 1),
                                       ORIEL_ORDER_C, item, type_p);
    }
}

static void any_failed_allocation_is_reported_and_leaks_nothing(void **state)
{
    (void)state;
    for (size_t i = 0; i < 40; i++) {
        lengths[i] = 1 + i % 2;
        offsets[i] = 100 * (ptrdiff_t)i;
    }
    size_t live_before = live_blocks;
    type_t item = record();
    for (size_t which = 0; which < 5; which++) {
        oriel_datatype_t *type = NULL;
        requests = 0;
        assert_int_equal(construct(which, item, &type), ORIEL_OK);
        assert_int_equal(oriel_datatype_free(type), ORIEL_OK);
        size_t needed = requests;
        assert_true(needed > 0);
        for (failing_request = 0; failing_request < needed; failing_request++) {
            type = NULL;
            requests = 0;
            assert_int_equal(construct(which, item, &type), ORIEL_ERR_NO_MEMORY);
            assert_non_null(strstr(oriel_last_error(), "no memory for a datatype"));
            assert_null(type);
        }
        failing_request = SIZE_MAX;
    }
    free_types(state);
    assert_int_equal(live_blocks, live_before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(regular_types_take_constant_memory),
        TEST(a_list_that_repeats_a_pattern_is_kept_once),
        TEST(a_strided_type_takes_few_allocations),
        TEST(any_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
