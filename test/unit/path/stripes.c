/* Which stripes an accumulate needs, and taking all of them or none. */
#include "path/stripes.h"
#include "unit/loopback.h"
#include "unit/unit.h"

static const ptrdiff_t width = ORIEL_STRIPE_WIDTH;

static void check_span(ptrdiff_t start, ptrdiff_t size)
{
    oriel_stripe_set_t expected = 1U << oriel_stripe_at((size_t)(start + size - 1));
    for (ptrdiff_t at = start; at < start + size; at += width) {
        expected |= 1U << oriel_stripe_at((size_t)at);
    }
    assert_int_equal(oriel_stripes_over(start, (oriel_span_t){.high = size}), expected);
    const oriel_span_t backwards = {.low = -size - 5, .high = -5};
    assert_int_equal(oriel_stripes_over(start + size + 5, backwards), expected);
}

static void a_set_has_the_stripe_of_each_byte_and_no_other(void **state)
{
    (void)state;
    assert_int_equal(oriel_stripes_over(width - 8, (oriel_span_t){.high = 8}), 0x01);
    assert_int_equal(oriel_stripes_over(width - 4, (oriel_span_t){.high = 8}), 0x03);
    assert_int_equal(oriel_stripes_over(8 * width - 4, (oriel_span_t){.high = 8}), 0x81);
    for (ptrdiff_t first = 1; first <= 2 * ORIEL_STRIPE_COUNT; first++) {
        for (ptrdiff_t length = 0; length <= 5 * ORIEL_STRIPE_COUNT; length++) {
            for (ptrdiff_t skew = 0; skew < 9; skew++) {
                check_span(first * width + skew % 3 - 1, length * width + skew / 3 + (length == 0));
            }
        }
    }
}

static oriel_stripe_set_t held_by(const oriel_control_t *control, unsigned rank)
{
    oriel_stripe_set_t set = 0;
    for (unsigned i = 0; i < ORIEL_STRIPE_COUNT; i++) {
        set |= control->stripes[i].holder == rank + 1 ? 1U << i : 0;
    }
    return set;
}

static void a_handler_takes_all_or_none(void **state)
{
    (void)state;
    oriel_control_t control = {0};
    assert_true(oriel_stripes_try(&control, 0x24, 5));
    for (oriel_stripe_set_t set = 1; set < 1U << ORIEL_STRIPE_COUNT; set++) {
        bool taken = oriel_stripes_try(&control, set, 0);
        assert_int_equal(taken, (set & 0x24) == 0);
        assert_int_equal(held_by(&control, 0), taken ? set : 0);
        oriel_stripes_release(&control, taken ? set : 0);
        assert_int_equal(held_by(&control, 5), 0x24);
    }
}

static void a_seat_and_its_stripe_exclude_each_other(void **state)
{
    (void)state;
    oriel_control_t control = {0};
    oriel_seat_t *seat = oriel_seat_try(&control, 2, 5);
    oriel_seat_t *other = oriel_seat_try(&control, 2, 6);
    assert_true(seat != NULL && other != NULL && seat != other);
    assert_null(oriel_seat_try(&control, 3, 5));
    oriel_seat_release(other);
    for (oriel_stripe_set_t set = 1; set < 1U << ORIEL_STRIPE_COUNT; set++) {
        bool taken = oriel_stripes_try(&control, set, 0);
        assert_int_equal(taken, (set & 0x04) == 0);
        assert_int_equal(oriel_stripes_seated(&control, set), taken ? -1 : 5);
        assert_int_equal(held_by(&control, 0), taken ? set : 0);
        oriel_stripes_release(&control, taken ? set : 0);
    }
    oriel_seat_release(seat);

    assert_true(oriel_stripes_try(&control, 0x04, 0));
    assert_null(oriel_seat_try(&control, 2, 5));
    assert_int_equal(oriel_stripes_seated(&control, 0xFF), -1);
    assert_non_null(oriel_seat_try(&control, 3, 5));
}

static void a_wait_for_a_failed_holder_ends_with_nothing_held(void **state)
{
    loopback_open(state);
    loopback_t *loopback = *state;
    oriel_window_t *window;
    assert_ok(oriel_window_create(loopback->group, NULL, 0, NULL, &window));
    oriel_control_t *control = oriel_window_self(window)->control;
    assert_true(oriel_stripes_try(control, 0x10, 5));
    assert_ok(oriel_stripes_take(oriel_window_self(window), 0x81));
    assert_int_equal(held_by(control, 0), 0x81);

    oriel_peer_fail(loopback->peer, "it has died");
    assert_refused(oriel_stripes_take(oriel_window_self(window), 0x36), ORIEL_ERR_PEER_FAILED,
                   "has died");
    assert_non_null(oriel_seat_try(control, 1, 5));
    assert_refused(oriel_stripes_take(oriel_window_self(window), 0x06), ORIEL_ERR_PEER_FAILED,
                   "has died");
    assert_int_equal(held_by(control, 0), 0x81);
    assert_int_equal(held_by(control, 5), 0x10);
    loopback_expect_failure(loopback, "has died");
    loopback_close(state);
}

int test_stripes(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_has_the_stripe_of_each_byte_and_no_other),
        cmocka_unit_test(a_handler_takes_all_or_none),
        cmocka_unit_test(a_seat_and_its_stripe_exclude_each_other),
        cmocka_unit_test(a_wait_for_a_failed_holder_ends_with_nothing_held),
    };
    return RUN_SUITE(tests);
}
