/* Sizes, bounds and extents against fixed values that follow from MPI's definitions. */
#include "common.h"

static void elements_are_their_c_types(void **state)
{
    (void)state;
    assert_shape(of(ORIEL_BOOL), sizeof(bool), 0, sizeof(bool));
    assert_shape(of(ORIEL_INTEGER(long)), sizeof(long), 0, sizeof(long));
    assert_shape(of(ORIEL_DOUBLE_COMPLEX), 16, 0, 16);
    assert_shape(of(ORIEL_SHORT_INT), 6, 0, 8);
    assert_shape(of(ORIEL_DOUBLE_INT), 12, 0, 16);
    assert_false(of(ORIEL_SHORT_INT)->contiguous);
    assert_true(of(ORIEL_DOUBLE_INT)->contiguous);
    assert_string_equal(oriel_elements[ORIEL_UINT16].name, "ORIEL_UINT16");
    assert_string_equal(oriel_op_name(ORIEL_OP_MAXLOC), "ORIEL_OP_MAXLOC");
}

static void element_facts_agree_with_their_datatypes(void **state)
{
    (void)state;
    for (unsigned i = 0; i < ORIEL_ELEMENT_COUNT; i++) {
        type_t type = of((oriel_element_t)i);
        assert_ptr_equal(type, oriel_datatype_predefined((oriel_element_t)i));
        assert_int_equal(type->element, i);
        assert_int_equal(type->size, oriel_elements[i].size);
        assert_in_range(type->size, 1, ORIEL_ELEMENT_MAX_SIZE);
        assert_int_equal(oriel_elements[i].padded, !oriel_datatype_is_row(type, 2));
        assert_int_equal(oriel_elements[i].swappable, !oriel_elements[i].padded &&
                                                          i != ORIEL_LONG_DOUBLE &&
                                                          i != ORIEL_LONG_DOUBLE_COMPLEX);
    }
}

/* A double and then a char, as in the standard's examples. */
static type_t double_char(void)
{
    return structure(2, LENGTHS(1, 1), OFFSETS(0, 8), ITEMS(of(ORIEL_DOUBLE), of(ORIEL_INT8)));
}

static void blocks_are_spaced_by_the_padded_extent(void **state)
{
    (void)state;
    type_t item = double_char();
    assert_shape(item, 9, 0, 16);
    assert_shape(contiguous(3, item), 27, 0, 48);
    assert_shape(vector(2, 3, 64, item), 54, 0, 112);
    assert_shape(vector(3, 1, -32, item), 27, -64, 80);
    assert_shape(vector(3, 1, 0, item), 27, 0, 16);
    assert_shape(indexed(2, LENGTHS(3, 1), OFFSETS(64, 0), item), 36, 0, 112);
    assert_shape(structure(3, LENGTHS(2, 1, 3), OFFSETS(0, 16, 26),
                           ITEMS(of(ORIEL_FLOAT), item, of(ORIEL_INT8))),
                 20, 0, 32);
    assert_shape(contiguous(100, of(ORIEL_SHORT_INT)), 600, 0, 800);
}

static void padding_is_counted_from_the_lower_bound(void **state)
{
    (void)state;
    type_t fields[] = {of(ORIEL_INT8), of(ORIEL_DOUBLE)};
    assert_shape(structure(2, LENGTHS(1, 1), OFFSETS(3, 8), fields), 9, 3, 16);
    assert_shape(vector(2, 1, 9, of(ORIEL_DOUBLE)), 16, 0, 24);
}

static void empty_blocks_count_for_nothing(void **state)
{
    (void)state;
    type_t real = of(ORIEL_DOUBLE);
    type_t nothing = contiguous(0, real);
    assert_shape(nothing, 0, 0, 0);
    assert_shape(vector(0, SIZE_MAX, 8, real), 0, 0, 0);
    assert_shape(vector(SIZE_MAX, 0, 8, real), 0, 0, 0);
    assert_shape(indexed(0, NULL, NULL, real), 0, 0, 0);
    assert_shape(structure(0, NULL, NULL, NULL), 0, 0, 0);
    assert_shape(indexed(3, LENGTHS(0, 1, 0), OFFSETS(-80, 24, 800), real), 8, 24, 8);

    type_t one_char = structure(4, LENGTHS(0, 1, 5, 0), OFFSETS(0, 8, 64, 96),
                                ITEMS(real, of(ORIEL_INT8), nothing, resized(real, 0, 40)));
    assert_shape(one_char, 1, 8, 1);
    assert_false(one_char->mixed);
    assert_int_equal(one_char->element, ORIEL_INT8);
}

static void set_bounds_are_sticky(void **state)
{
    (void)state;
    type_t spaced = resized(of(ORIEL_INT32), -3, 9);
    assert_shape(spaced, 4, -3, 9);
    assert_shape(contiguous(2, spaced), 8, -3, 18);
    assert_shape(structure(2, LENGTHS(1, 1), OFFSETS(0, 100), ITEMS(spaced, of(ORIEL_DOUBLE))), 12,
                 -3, 9);
    assert_shape(resized(spaced, 1, 2), 4, 1, 2);

    type_t marker = resized(contiguous(0, spaced), 4, 10);
    assert_shape(contiguous(3, marker), 0, 4, 30);
    assert_shape(structure(2, LENGTHS(1, 1), OFFSETS(0, 1), ITEMS(of(ORIEL_DOUBLE), marker)), 8, 5,
                 10);
}

static void a_negative_extent_lays_items_out_downwards(void **state)
{
    (void)state;
    type_t downwards = contiguous(3, resized(of(ORIEL_INT32), 6, -9));
    assert_shape(downwards, 12, -12, 9);
    assert_int_equal(downwards->span.low, -18);
    assert_int_equal(downwards->span.high, 4);
    assert_false(downwards->contiguous);
}

static void a_subarray_has_the_extent_of_its_array(void **state)
{
    (void)state;
    type_t real = of(ORIEL_DOUBLE);
    type_t c = subarray(2, LENGTHS(10, 20), LENGTHS(2, 3), LENGTHS(4, 5), ORIEL_ORDER_C, real);
    assert_shape(c, 48, 0, 1600);
    assert_int_equal(c->span.low, (4 * 20 + 5) * 8);
    assert_int_equal(c->span.high, (5 * 20 + 8) * 8);
    type_t fortran =
        subarray(2, LENGTHS(10, 20), LENGTHS(2, 3), LENGTHS(4, 5), ORIEL_ORDER_FORTRAN, real);
    assert_shape(fortran, 48, 0, 1600);
    assert_int_equal(fortran->span.low, (5 * 10 + 4) * 8);
    assert_int_equal(fortran->span.high, (7 * 10 + 6) * 8);
    assert_shape(subarray(1, LENGTHS(4), LENGTHS(0), LENGTHS(4), ORIEL_ORDER_C, real), 0, 0, 32);
}

static void measuring_notices_overflow(void **state)
{
    (void)state;
    oriel_span_t span;
    size_t size;
    type_t real = of(ORIEL_DOUBLE);
    assert_true(oriel_datatype_measure(real, PTRDIFF_MAX / 8, &span, &size));
    assert_false(oriel_datatype_measure(real, PTRDIFF_MAX / 8 + 1, &span, &size));
    assert_false(oriel_datatype_measure(resized(real, 0, PTRDIFF_MAX), 2, &span, &size));
    assert_false(oriel_datatype_measure(resized(real, 0, -PTRDIFF_MAX), 3, &span, &size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(elements_are_their_c_types),
        TEST(element_facts_agree_with_their_datatypes),
        TEST(blocks_are_spaced_by_the_padded_extent),
        TEST(padding_is_counted_from_the_lower_bound),
        TEST(empty_blocks_count_for_nothing),
        TEST(set_bounds_are_sticky),
        TEST(a_negative_extent_lays_items_out_downwards),
        TEST(a_subarray_has_the_extent_of_its_array),
        TEST(measuring_notices_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
