/* The reader of received messages. */
#include "net/reader.h"
#include "unit/unit.h"

static const char bytes[] = "0123456789abcdefghijklmn";

static void a_part_is_taken_only_with_all_its_padding(void **state)
{
    (void)state;
    for (size_t left = 0; left <= 20; left++) {
        for (size_t size = 0; size <= 24; size++) {
            size_t padded = (size + 7) / 8 * 8;
            size_t step = padded <= left ? padded : 0;
            oriel_reader_t reader = {.next = bytes + 1, .left = left};
            assert_ptr_equal(oriel_reader_take(&reader, size), padded <= left ? bytes + 1 : NULL);
            assert_ptr_equal(reader.next, bytes + 1 + step);
            assert_int_equal(reader.left, left - step);
        }
    }
    assert_null(oriel_reader_take(&(oriel_reader_t){.next = bytes, .left = 8}, UINT32_MAX));
}

static void a_copy_writes_its_size_or_nothing(void **state)
{
    (void)state;
    char text[] = "........";
    oriel_reader_t reader = {.next = bytes, .left = 12};
    assert_true(oriel_reader_copy(&reader, text, 3));
    assert_false(oriel_reader_copy(&reader, text, 4));
    assert_string_equal(text, "012.....");
}

static void only_data_of_its_size_at_the_very_end_is_the_attachment(void **state)
{
    (void)state;
    const char attachment[] = "data";
    oriel_reader_t reader = {
        .next = bytes, .left = 8, .attachment = attachment, .attachment_size = 5};
    assert_ptr_equal(oriel_reader_take_data(&reader, 5), bytes);
    assert_null(oriel_reader_take(&reader, 5));
    assert_null(oriel_reader_take_data(&reader, 4));
    assert_null(oriel_reader_take_data(&reader, 6));
    assert_ptr_equal(oriel_reader_take_data(&reader, 5), attachment);
}

int test_reader(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_is_taken_only_with_all_its_padding),
        cmocka_unit_test(a_copy_writes_its_size_or_nothing),
        cmocka_unit_test(only_data_of_its_size_at_the_very_end_is_the_attachment),
    };
    return RUN_SUITE(tests);
}
