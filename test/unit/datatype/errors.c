/* Bad input gets its status and a sentence that names the call and the cause, and sets nothing. */
#include "common.h"

static oriel_datatype_t *made;

static void check(oriel_status_t status, oriel_status_t expected, const char *cause)
{
    const char *sentence = oriel_last_error();
    if (status != expected || strstr(sentence, cause) == NULL ||
        strstr(sentence, "oriel_datatype_") != sentence) {
        fail_msg("status %d, \"%s\"; expected %d, \"%s\"", status, sentence, expected, cause);
    }
    assert_null(made);
}

static void check_null(oriel_status_t status, const char *cause)
{
    check(status, ORIEL_ERR_NULL, cause);
}

static void check_overflow(oriel_status_t status)
{
    check(status, ORIEL_ERR_LIMIT, "overflow");
}

static void null_pointers_are_named(void **state)
{
    (void)state;
    type_t real = of(ORIEL_DOUBLE);
    const size_t *one = LENGTHS(1, 1);
    const ptrdiff_t *zero = OFFSETS(0, 0);
    size_t size;
    ptrdiff_t bound;
    check_null(oriel_datatype_contiguous(1, NULL, &made), "contiguous: item is NULL");
    check_null(oriel_datatype_vector(1, 1, 8, real, NULL), "vector: type_p is NULL");
    check_null(oriel_datatype_indexed(1, NULL, zero, real, &made), "indexed: lengths is NULL");
    check_null(oriel_datatype_struct(1, one, NULL, &real, &made), "struct: offsets is NULL");
    check_null(oriel_datatype_struct(1, one, zero, NULL, &made), "items is NULL");
    check_null(oriel_datatype_struct(2, one, zero, ITEMS(real, NULL), &made), "items[1] is NULL");
    check_null(oriel_datatype_struct(1, one, zero, &real, NULL), "type_p is NULL");
    check_null(oriel_datatype_resized(NULL, 0, 8, &made), "resized: item is NULL");
    check_null(oriel_datatype_subarray(1, NULL, one, one, ORIEL_ORDER_C, real, &made), ": sizes");
    check_null(oriel_datatype_subarray(1, one, NULL, one, ORIEL_ORDER_C, real, &made), "subsizes");
    check_null(oriel_datatype_subarray(1, one, one, NULL, ORIEL_ORDER_C, real, &made), "starts");
    check_null(oriel_datatype_free(NULL), "free: type is NULL");
    check_null(oriel_datatype_size(NULL, &size), "size: type is NULL");
    check_null(oriel_datatype_size(real, NULL), "size_p is NULL");
    check_null(oriel_datatype_extent(NULL, &bound, &bound), "extent: type is NULL");
    check_null(oriel_datatype_extent(real, NULL, &bound), "lower_bound_p is NULL");
    check_null(oriel_datatype_extent(real, &bound, NULL), "extent_p is NULL");
}

static void predefined_types_are_finite_and_never_freed(void **state)
{
    (void)state;
    assert_null(of((oriel_element_t)ORIEL_ELEMENT_COUNT));
    assert_null(of((oriel_element_t)-1));
    check(oriel_datatype_free(oriel_pointer((uintptr_t)of(ORIEL_FLOAT))), ORIEL_ERR_TYPE,
          "ORIEL_FLOAT is predefined");
}

static void overflow_is_refused(void **state)
{
    (void)state;
    const ptrdiff_t most = PTRDIFF_MAX;
    const size_t half = (size_t)1 << 59;
    type_t real = of(ORIEL_DOUBLE);
    check_overflow(oriel_datatype_contiguous(2 * half, real, &made));
    check_overflow(oriel_datatype_contiguous(SIZE_MAX, of(ORIEL_BYTE), &made));
    check_overflow(oriel_datatype_vector(half, 2, 0, real, &made));
    check_overflow(oriel_datatype_vector(1, SIZE_MAX, 0, real, &made));
    check_overflow(oriel_datatype_vector(2, 1, most, real, &made));
    check_overflow(oriel_datatype_vector(3, 1, -most, real, &made));
    check_overflow(oriel_datatype_indexed(2, LENGTHS(half, half), OFFSETS(0, 0), real, &made));
    check_overflow(oriel_datatype_indexed(2, LENGTHS(1, 1), OFFSETS(-most, 8), real, &made));
    check_overflow(oriel_datatype_indexed(2, LENGTHS(1, 1), OFFSETS(0, most - 8), real, &made));
    check_overflow(oriel_datatype_resized(real, 1, most, &made));
    check_overflow(oriel_datatype_contiguous(2, resized(real, most - 8, 8), &made));
    check_overflow(oriel_datatype_vector(2, 1, -most / 2, resized(real, 0, most), &made));
    check_overflow(oriel_datatype_subarray(2, LENGTHS(half, 4), LENGTHS(1, 1), LENGTHS(0, 0),
                                           ORIEL_ORDER_C, real, &made));
}

static oriel_status_t make_subarray(size_t dimensions, size_t subsize, size_t start, int order)
{
    return oriel_datatype_subarray(dimensions, LENGTHS(4, 10), LENGTHS(1, subsize),
                                   LENGTHS(0, start), (oriel_order_t)order, of(ORIEL_BYTE), &made);
}

static void a_subarray_lies_within_its_array(void **state)
{
    (void)state;
    check(make_subarray(2, 3, 8, 0), ORIEL_ERR_ARGUMENT, "dimension 1, 3 items from index 8");
    check(make_subarray(2, 11, 0, 0), ORIEL_ERR_ARGUMENT, "within the array's 10");
    check(make_subarray(2, 2, SIZE_MAX, 0), ORIEL_ERR_ARGUMENT, "dimension 1");
    check(make_subarray(2, 1, 0, 2), ORIEL_ERR_ARGUMENT, "order 2");
    check(make_subarray(0, 1, 0, 0), ORIEL_ERR_ARGUMENT, "dimensions, not 0");
    check(make_subarray(ORIEL_SUBARRAY_MAX_DIMENSIONS + 1, 1, 0, 0), ORIEL_ERR_LIMIT, "not 33");
}

static void each_constructor_is_one_level_of_nesting(void **state)
{
    (void)state;
    const size_t *one = LENGTHS(1, 1);
    const size_t *first = LENGTHS(0, 0);
    type_t type = of(ORIEL_BYTE);
    for (int depth = 0; depth < ORIEL_DATATYPE_MAX_DEPTH; depth += 4) {
        type = subarray(2, one, one, first, ORIEL_ORDER_C, vector(1, 1, 0, type));
        type = resized(structure(1, one, OFFSETS(0), &type), 0, 1);
    }
    const char *cause = "at most 64 deep";
    check(oriel_datatype_contiguous(1, type, &made), ORIEL_ERR_LIMIT, cause);
    check(oriel_datatype_indexed(0, NULL, NULL, type, &made), ORIEL_ERR_LIMIT, cause);
    check(oriel_datatype_struct(2, one, OFFSETS(0, 1), ITEMS(type, of(ORIEL_BYTE)), &made),
          ORIEL_ERR_LIMIT, cause);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(null_pointers_are_named),
        TEST(predefined_types_are_finite_and_never_freed),
        TEST(overflow_is_refused),
        TEST(a_subarray_lies_within_its_array),
        TEST(each_constructor_is_one_level_of_nesting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
