/* The queue of notices, in a control block of its own. */
#include "path/signal.h"
#include "unit/unit.h"

#include <pthread.h>
#include <sched.h>

enum { RANKS = 3, THREADS = 3, EACH = 500 };

static oriel_control_t *make_control(unsigned shift)
{
    size_t size = oriel_align_up(oriel_control_size(RANKS, (size_t)1 << shift), ORIEL_CACHE_LINE);
    oriel_control_t *control = aligned_alloc(ORIEL_CACHE_LINE, size);
    assert_non_null(control);
    return oriel_control_init(control, size, RANKS, shift);
}

static bool push(oriel_control_t *control, oriel_notice_t notice, uint64_t *ticket)
{
    const oriel_signal_t signal = {.kind = ORIEL_SIGNAL_NOTICE, .notice = notice};
    return oriel_signal_deliver(control, &signal, ticket);
}

static void it_holds_its_capacity_in_order_lap_after_lap(void **state)
{
    (void)state;
    for (unsigned shift = 0; shift < 4; shift++) {
        oriel_control_t *control = make_control(shift);
        uint64_t pushed = 0;
        uint64_t popped = 0;
        uint64_t ticket = 0;
        for (int lap = 0; lap < 5; lap++) {
            while (push(control, (oriel_notice_t){.tag = pushed}, &ticket)) {
                assert_in_range(++pushed - popped, 1, 1U << shift);
            }
            assert_int_equal(pushed - popped, 1U << shift);
            oriel_notice_t notice;
            /* Odd laps take only one, so that the next does not start at the first cell. */
            do {
                assert_true(oriel_notices_pop(control, &notice));
                assert_int_equal(notice.tag, popped++);
            } while (lap % 2 == 0 && popped < pushed);
        }
        assert_false(oriel_notices_pop(control, &(oriel_notice_t){0}));
        free(control);
    }
}

static void a_sender_that_waits_is_not_passed(void **state)
{
    (void)state;
    oriel_control_t *control = make_control(0);
    oriel_notice_t notice = {0};
    uint64_t early = 0;
    uint64_t late = 0;
    assert_true(push(control, notice, &late));
    assert_false(push(control, notice, &early));
    assert_true(oriel_notices_pop(control, &notice));
    assert_false(push(control, notice, &late));
    assert_true(push(control, notice, &early));
    free(control);
}

typedef struct party {
    pthread_t thread;
    oriel_control_t *control;
    int source;
    int taken[THREADS * EACH];
} party_t;

static void *push_and_pop(void *argument)
{
    party_t *party = argument;
    for (int i = 0; i < EACH; i++) {
        oriel_notice_t notice = {.source = party->source, .tag = (uint64_t)i};
        uint64_t ticket = 0;
        while (!push(party->control, notice, &ticket)) {
            sched_yield();
        }
        while (!oriel_notices_pop(party->control, &notice)) {
            sched_yield();
        }
        party->taken[notice.source * EACH + (int)notice.tag]++;
    }
    return NULL;
}

static void threads_take_each_notice_once(void **state)
{
    (void)state;
    static party_t parties[THREADS];
    oriel_control_t *control = make_control(1);
    for (int i = 0; i < THREADS; i++) {
        parties[i] = (party_t){.control = control, .source = i};
        assert_int_equal(pthread_create(&parties[i].thread, NULL, push_and_pop, &parties[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(parties[i].thread, NULL), 0);
    }
    for (int notice = 0; notice < THREADS * EACH; notice++) {
        int taken = 0;
        for (int i = 0; i < THREADS; i++) {
            taken += parties[i].taken[notice];
        }
        assert_int_equal(taken, 1);
    }
    free(control);
}

int test_signal(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_holds_its_capacity_in_order_lap_after_lap),
        cmocka_unit_test(a_sender_that_waits_is_not_passed),
        cmocka_unit_test(threads_take_each_notice_once),
    };
    return RUN_SUITE(tests);
}
