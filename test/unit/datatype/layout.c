/* Regular layouts come out as few runs, and very large ones are sought in, not walked through. */
#include "common.h"

#include <pthread.h>

/* Two arguments: the runs and their number. */
#define RUNS(...) (oriel_run_t[]){__VA_ARGS__}, ORIEL_COUNT_OF(((oriel_run_t[]){__VA_ARGS__}))

static void check_stretch(type_t type, size_t position, size_t length, const oriel_run_t *expected,
                          size_t count)
{
    oriel_run_t runs[8];
    size_t described = 0;
    assert_int_equal(
        oriel_datatype_runs(type, position, length, 1, runs, ORIEL_COUNT_OF(runs), &described),
        count);
    assert_int_equal(described, length);
    for (size_t i = 0; i < count; i++) {
        runs[i].stride = runs[i].rows == 1 ? 0 : runs[i].stride; /* a single row may have any */
    }
    assert_memory_equal(runs, expected, count * sizeof(*runs));
}

static void check_items(type_t type, size_t items, const oriel_run_t *expected, size_t count)
{
    check_stretch(type, 0, items * type->size, expected, count);
}

static void adjoining_blocks_are_one_row(void **state)
{
    (void)state;
    type_t real = of(ORIEL_DOUBLE);
    check_items(vector(5, 3, 24, real), 2, RUNS({0, 240, 1, 0}));
    check_items(indexed(3, LENGTHS(1, 0, 2), OFFSETS(16, 0, 24), real), 1, RUNS({16, 24, 1, 0}));
    check_items(structure(2, LENGTHS(1, 2), OFFSETS(0, 8), ITEMS(real, of(ORIEL_INT32))), 4,
                RUNS({0, 64, 1, 0}));
    check_items(subarray(2, LENGTHS(9, 4), LENGTHS(3, 4), LENGTHS(2, 0), ORIEL_ORDER_C, real), 1,
                RUNS({64, 96, 1, 0}));
}

static void one_stride_is_one_run(void **state)
{
    (void)state;
    type_t real = of(ORIEL_DOUBLE);
    type_t column = resized(vector(4, 2, 64, real), 0, 256);
    check_items(resized(real, 0, -24), 1000, RUNS({0, 8, 1000, -24}));
    check_items(of(ORIEL_DOUBLE_INT), 100, RUNS({0, 12, 100, 16}));
    check_items(column, 10, RUNS({0, 16, 40, 64}));
    check_items(vector(3, 1, 256, vector(4, 2, 64, real)), 1, RUNS({0, 16, 12, 64}));
    check_items(indexed(4, LENGTHS(2, 1, 1, 2), OFFSETS(8, 48, 56, 88), real), 1,
                RUNS({8, 16, 3, 40}));
    check_items(
        subarray(3, LENGTHS(5, 6, 7), LENGTHS(2, 6, 3), LENGTHS(1, 0, 2), ORIEL_ORDER_C, real), 1,
        RUNS({(42 + 2) * 8, 24, 12, 56}));
    check_stretch(column, 20, 100, RUNS({68, 12, 1, 0}, {128, 16, 5, 64}, {448, 8, 1, 0}));
}

static void the_rows_of_neighbouring_items_join(void **state)
{
    (void)state;
    check_items(of(ORIEL_SHORT_INT), 1, RUNS({0, 2, 1, 0}, {4, 4, 1, 0}));
    check_items(of(ORIEL_SHORT_INT), 100, RUNS({0, 2, 1, 0}, {4, 6, 99, 8}, {796, 4, 1, 0}));
}

static void counts_go_past_32_bits(void **state)
{
    (void)state;
    const size_t many = ((size_t)1 << 32) + 5;
    const ptrdiff_t last = (ptrdiff_t)many - 1;
    type_t bytes = contiguous(many, of(ORIEL_BYTE));
    assert_shape(bytes, many, 0, last + 1);
    check_items(vector(3, 1, 2 * last, bytes), 1, RUNS({0, many, 3, 2 * last}));
    type_t column = vector(many, 1, -16, of(ORIEL_DOUBLE));
    check_items(column, 1, RUNS({0, 8, many, -16}));
    check_stretch(column, 8 * many - 12, 12,
                  RUNS({20 - 16 * last, 4, 1, 0}, {-16 * last, 8, 1, 0}));

    /* Only the last pair exists, so the base lies far below it. */
    struct {
        short value;
        int index;
    } pair = {0};
    const char packed[6] = {1, 1, 2, 2, 2, 2};
    oriel_datatype_unpack(contiguous(many, of(ORIEL_SHORT_INT)), oriel_at(&pair, -8 * last),
                          6 * (many - 1), 6, packed);
    assert_int_equal(pair.value, 0x0101);
    assert_int_equal(pair.index, 0x02020202);
}

static void a_child_can_be_used_twice_on_every_level(void **state)
{
    (void)state;
    enum { LEVELS = 60 };
    type_t type = of(ORIEL_BYTE);
    for (int level = 0; level < LEVELS; level++) {
        type = structure(3, LENGTHS(1, 1, 1), OFFSETS(0, type->extent + 1, 2 * type->extent + 3),
                         ITEMS(type, type, of(ORIEL_BYTE)));
    }
    assert_int_equal(type->size, ((size_t)2 << LEVELS) - 1);
    /* It ends with the last byte of each level, which are three apart. */
    check_stretch(type, type->size - 10, 10, RUNS({type->extent - 28, 1, 10, 3}));
}

static void irregular_types_work_at_every_size(void **state)
{
    (void)state;
    enum { MOST = 1 << 17 };
    static size_t lengths[MOST];
    static ptrdiff_t offsets[MOST];
    static uint32_t memory[8 * MOST];
    static uint32_t expected[3 * MOST];
    static uint32_t packed[3 * MOST];
    for (size_t i = 0, filled = 0; i < MOST; i++) {
        size_t hash = i * i * 2654435761U >> 11;
        size_t start = 8 * i + hash / 3 % 5;
        lengths[i] = 1 + hash % 3;
        offsets[i] = (ptrdiff_t)(start * sizeof(*memory));
        for (size_t k = start; k < start + lengths[i]; k++) {
            memory[k] = expected[filled++] = (uint32_t)k + 1;
        }
    }
    for (size_t count = 1; count <= MOST; count *= 2) {
        type_t type = indexed(count, lengths, offsets, of(ORIEL_UINT32));
        memset(packed, 0, type->size);
        for (size_t position = 0; position < type->size; position += 1001) {
            oriel_datatype_pack(type, memory, position, oriel_min(1001, type->size - position),
                                (char *)packed + position);
        }
        assert_int_equal(memcmp(packed, expected, type->size), 0);
    }
}

static void offsets_can_be_addresses(void **state)
{
    (void)state;
    static double far[2] = {1, 2};
    double near = 3;
    double spaced[5] = {0};
    type_t scattered =
        indexed(2, LENGTHS(1, 2), OFFSETS((ptrdiff_t)&near, (ptrdiff_t)far), of(ORIEL_DOUBLE));
    oriel_datatype_copy(vector(3, 1, 16, of(ORIEL_DOUBLE)), spaced, scattered, NULL, 24);
    assert_memory_equal(spaced, ((double[]){3, 0, 1, 0, 2}), sizeof(spaced));
    oriel_datatype_copy(scattered, NULL, of(ORIEL_DOUBLE), (double[]){4, 5, 6}, 24);
    assert_true(near == 4 && far[0] == 5 && far[1] == 6);
}

static void *use_and_release(void *shared)
{
    bool made_all = true;
    for (int i = 0; i < 2000 && made_all; i++) {
        oriel_datatype_t *type = NULL;
        oriel_datatype_retain(shared);
        made_all = oriel_datatype_vector(3, 1, 1000, shared, &type) == ORIEL_OK &&
                   type->size == 3 * 12 && oriel_datatype_free(type) == ORIEL_OK;
        oriel_datatype_release(shared);
    }
    oriel_datatype_release(shared);
    return made_all ? shared : NULL;
}

static void threads_can_use_a_retained_type_after_it_is_freed(void **state)
{
    (void)state;
    oriel_datatype_t *shared = NULL;
    assert_int_equal(oriel_datatype_contiguous(2, of(ORIEL_SHORT_INT), &shared), ORIEL_OK);
    pthread_t threads[4];
    for (size_t i = 0; i < ORIEL_COUNT_OF(threads); i++) {
        oriel_datatype_retain(shared);
        assert_int_equal(pthread_create(&threads[i], NULL, use_and_release, shared), 0);
    }
    assert_int_equal(oriel_datatype_free(shared), ORIEL_OK);
    for (size_t i = 0; i < ORIEL_COUNT_OF(threads); i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(adjoining_blocks_are_one_row),
        TEST(one_stride_is_one_run),
        TEST(the_rows_of_neighbouring_items_join),
        TEST(counts_go_past_32_bits),
        TEST(a_child_can_be_used_twice_on_every_level),
        TEST(irregular_types_work_at_every_size),
        TEST(offsets_can_be_addresses),
        TEST(threads_can_use_a_retained_type_after_it_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
