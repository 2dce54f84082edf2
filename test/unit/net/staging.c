/* Sharing staging memory among many batches, and leaving them time to fill. */
#include "base/clock.h"
#include "net/packet.h"
#include "net/poll.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { FRAGMENT_SIZE = 64 << 10, WHOLE_CELLS = 8, PACKETS_MAX = 1024 };

static loopback_t *loopback;
static oriel_endpoint_t endpoint;
static oriel_packet_t *packets[PACKETS_MAX];

static int set_up(void **state)
{
    loopback_open(state);
    loopback = *state;
    size_t size = (size_t)ORIEL_PACKET_KIND_COUNT * WHOLE_CELLS * FRAGMENT_SIZE;
    endpoint = (oriel_endpoint_t){.staging = &endpoint.own_staging,
                                  .staged_max = oriel_staging_share(size, FRAGMENT_SIZE),
                                  .limits.message_max = oriel_packet_capacity(FRAGMENT_SIZE)};
    assert_ok(oriel_staging_create(endpoint.staging, oriel_heap_ucp(oriel_net_heap(loopback->net)),
                                   size, FRAGMENT_SIZE));
    return 0;
}

/* All the parts have been joined again. */
static int tear_down(void **state)
{
    for (size_t i = 0; i < PACKETS_MAX; i++) {
        if (packets[i] != NULL) {
            oriel_packet_drop(packets[i]);
            packets[i] = NULL;
        }
    }
    size_t whole = oriel_pool_available(&endpoint.staging->cells[ORIEL_PACKET_BATCH].whole);
    oriel_staging_destroy(endpoint.staging);
    assert_int_equal(whole, WHOLE_CELLS);
    assert_int_equal(endpoint.staged[ORIEL_PACKET_BATCH], 0);
    return loopback_close(state);
}

static void fill(size_t index)
{
    size_t room = oriel_packet_room(packets[index]);
    memset(oriel_packet_append(packets[index], room), (int)(index % 251), room);
}

static void check_filled(size_t index)
{
    const unsigned char *bytes = oriel_packet_bytes(packets[index]);
    assert_int_equal(bytes[0], index % 251);
    assert_memory_equal(bytes, bytes + 1, oriel_packet_size(packets[index]) - 1);
}

static void batches_keep_their_bytes_as_others_come_grow_and_go(void **state)
{
    (void)state;
    size_t grown = 0;
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        size_t index = random_below(&seed, step < 10000 ? 64 : PACKETS_MAX);
        if (packets[index] == NULL) {
            packets[index] = oriel_packet_take(&endpoint, ORIEL_PACKET_BATCH, false);
        } else if (random_below(&seed, 4) != 0 && oriel_packet_grow(&packets[index], false)) {
            grown++;
        } else {
            check_filled(index);
            oriel_packet_drop(packets[index]);
            packets[index] = NULL;
        }
        if (packets[index] != NULL) {
            fill(index);
            assert_true(oriel_packet_size(packets[index]) >= ORIEL_ATTACHED_HEAD_MAX);
        }
    }
    assert_true(grown > 1000);
}

/* Returns the index after the last batch that there was room for. */
static size_t take_all(size_t index, bool waits)
{
    while ((packets[index] = oriel_packet_take(&endpoint, ORIEL_PACKET_BATCH, waits)) != NULL) {
        index++;
    }
    return index;
}

static void batches_that_wait_for_a_lock_leave_half(void **state)
{
    (void)state;
    packets[0] = oriel_packet_take(&endpoint, ORIEL_PACKET_BATCH, true);
    while (oriel_packet_grow(&packets[0], true)) {
    }
    size_t waiting = take_all(1, true);
    assert_true(waiting > 100);
    assert_false(oriel_packet_grow(&packets[1], true));
    assert_true(take_all(waiting, false) - waiting >= waiting);
}

static oriel_task_result_t do_nothing(oriel_task_t *task)
{
    (void)task;
    return ORIEL_TASK_DONE;
}

static void many_batches_are_given_longer_to_fill(void **state)
{
    (void)state;
    static oriel_task_t sends[1000];
    oriel_lane_t *lane = loopback->lane;
    const uint64_t nap = ORIEL_MILLISECOND;
    for (size_t count = 10; count <= ORIEL_COUNT_OF(sends); count *= 10) {
        for (size_t i = 0; i < count; i++) {
            oriel_task_init(&sends[i], do_nothing);
            oriel_lane_schedule_send(lane, &sends[i]);
        }
        size_t naps = 1;
        while (oriel_lane_is_gathering(lane, ORIEL_SECOND + naps * nap, nap)) {
            oriel_lane_answer(lane);
            naps++;
        }
        oriel_lane_serve(lane);
        assert_int_equal(naps, count / 10);
    }
}

int test_staging(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(batches_keep_their_bytes_as_others_come_grow_and_go, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(batches_that_wait_for_a_lock_leave_half, set_up, tear_down),
        cmocka_unit_test_setup_teardown(many_batches_are_given_longer_to_fill, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
