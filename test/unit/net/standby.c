/* The progress thread stands by for as long as that pays, and a wait can mute its descriptor. */
#include "net/standby.h"

#include "base/clock.h"
#include "net/poll.h"
#include "unit/loopback.h"
#include "unit/unit.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A descriptor that is always ready stands in for UCX's. */
static oriel_standby_t begin(const loopback_t *loopback)
{
    oriel_standby_t standby = {0};
    assert_int_equal(oriel_standby_open(&standby, loopback->lane->ucp, eventfd(1, 0)), 0);
    oriel_standby_begin(&standby);
    assert_false(oriel_standby_is_on(&standby));
    standby.wanted = true;
    oriel_standby_begin(&standby);
    assert_true(oriel_standby_is_on(&standby));
    return standby;
}

static void end(oriel_standby_t *standby)
{
    close(standby->ucx_fd);
    oriel_standby_close(standby);
}

static bool would_wake(const oriel_standby_t *standby)
{
    return poll(&(struct pollfd){.fd = standby->fd, .events = POLLIN}, 1, 0) == 1;
}

static unsigned events_until_off(oriel_standby_t *standby)
{
    unsigned events = 0;
    for (; oriel_standby_is_on(standby) && events < 1000; events++) {
        oriel_standby_note_event(standby);
    }
    return events;
}

static void a_muted_descriptor_wakes_nobody_and_its_events_are_free(void **state)
{
    oriel_standby_t standby = begin(*state);
    assert_true(would_wake(&standby));
    oriel_standby_mute(&standby);
    assert_false(would_wake(&standby));
    assert_int_equal(events_until_off(&standby), 1000);
    oriel_standby_unmute(&standby);
    assert_true(would_wake(&standby));
    assert_in_range(events_until_off(&standby), 1, 999);
    assert_true(oriel_standby_is_due(&standby));
    end(&standby);
}

static void a_wake_up_earns_the_time_until_the_application_returns(void **state)
{
    oriel_standby_t standby = begin(*state);
    events_until_off(&standby);
    oriel_standby_begin(&standby);
    oriel_standby_note_wake(&standby, oriel_now(), true);
    standby.spent = 0;
    standby.served_at -= ORIEL_SECOND;
    oriel_standby_note_return(&standby);
    assert_in_range(events_until_off(&standby), 100, 999); /* what it can save up is limited */

    oriel_standby_begin(&standby);
    for (int wakes = 0; wakes < 1000; wakes++) {
        oriel_standby_note_wake(&standby, oriel_now() - ORIEL_SECOND, false);
    }
    oriel_standby_note_return(&standby);
    assert_false(oriel_standby_is_on(&standby));
    end(&standby);
}

/* It sends no open batch, so the thread must still take over. */
static void attending_shows_to_peers_but_is_no_poll(void **state)
{
    oriel_lane_t *lane = ((loopback_t *)*state)->lane;
    unsigned polls = lane->polling->polls;
    unsigned stirs = lane->polling->stirs;
    oriel_lane_attend(lane);
    assert_int_equal(lane->polling->polls, polls);
    assert_int_equal(lane->polling->stirs, stirs + 1);
}

int test_standby(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_muted_descriptor_wakes_nobody_and_its_events_are_free,
                                        loopback_open, loopback_close),
        cmocka_unit_test_setup_teardown(a_wake_up_earns_the_time_until_the_application_returns,
                                        loopback_open, loopback_close),
        cmocka_unit_test_setup_teardown(attending_shows_to_peers_but_is_no_poll, loopback_open,
                                        loopback_close),
    };
    return RUN_SUITE(tests);
}
