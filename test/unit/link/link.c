/* The origin's side: numbering batches, credits and slots, taking replies, and changing lanes. */
#include "link/entry.h"
#include "path/flush.h"
#include "path/message/message.h"
#include "path/rdma/rdma.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { RANKS = 2, TARGET = 1 };

static loopback_t *loopback;
static oriel_peer_t *peers[RANKS];
static oriel_link_t *origin;

/* As much of a window as a flush needs: targets whose only path is the message path. */
static const oriel_path_ops_t *const paths[] = {&oriel_message_path, NULL};
static oriel_targets_t targets;
static oriel_target_t ranks[RANKS] = {{.all = &targets, .stack = 1},
                                      {.all = &targets, .stack = 1, .rank = TARGET}};
static oriel_channels_t *const channels = &targets.channels;

static void open_link(void)
{
    targets = (oriel_targets_t){.size = RANKS, .of = ranks, .net = loopback->net, .paths = paths};
    oriel_port_init(&channels->port, loopback->net, 0, RANKS, peers);
    assert_ok(oriel_channels_open(channels, &loopback_port_ops, NULL));
    assert_ok(oriel_channels_connect(channels, TARGET, &origin));
}

static int set_up(void **state)
{
    loopback_open(state);
    loopback = *state;
    peers[0] = peers[1] = loopback->peer;
    open_link();
    return 0;
}

static int tear_down(void **state)
{
    oriel_channels_close(channels);
    assert_int_equal(loopback->lane->slots.available, LOOPBACK_SLOTS);
    return loopback_close(state);
}

static bool reserves(unsigned needs)
{
    return oriel_link_try_reserve(origin, sizeof(oriel_record_t), needs);
}

static oriel_batch_header_t send_batch(void)
{
    assert_true(reserves(0));
    oriel_link_send(origin, false, NULL, 0);
    oriel_batch_header_t header;
    memcpy(&header, loopback_take(loopback)->bytes, sizeof(header));
    return header;
}

/* Returns the slot in which a word is now awaited. */
static uint32_t await_word(void *word, oriel_request_t *request)
{
    assert_true(reserves(ORIEL_NEED_SLOT));
    const oriel_destination_t destination = {.base = word, .size = sizeof(uint64_t)};
    return oriel_operation_await_result(origin, request, destination, false);
}

static message_t reply_of(uint64_t applied, oriel_refusal_t refusal)
{
    const oriel_reply_header_t header = {
        .link = origin->id, .applied = applied, .refusal = refusal};
    message_t reply = {0};
    message_add(&reply, &header, sizeof(header));
    return reply;
}

static message_t acknowledgement(uint64_t applied)
{
    return reply_of(applied, (oriel_refusal_t){0});
}

static message_t answer(uint64_t applied, uint32_t slot, uint32_t size, uint64_t word)
{
    message_t reply = acknowledgement(applied);
    message_add(&reply, &(oriel_result_t){.slot = slot, .size = size}, sizeof(oriel_result_t));
    for (uint32_t added = 0; added < size; added += sizeof(word)) {
        message_add_word(&reply, word);
    }
    return reply;
}

static void deliver(message_t reply)
{
    message_deliver(&reply, oriel_link_lane(origin), oriel_link_receive);
}

static oriel_status_t flush(void)
{
    return oriel_targets_flush(&targets, ORIEL_FLUSH_REMOTE);
}

static void credits_are_asked_back_before_they_run_out(void **state)
{
    (void)state;
    for (uint64_t sequence = 1; sequence <= ORIEL_CREDITS; sequence++) {
        const oriel_batch_header_t header = send_batch();
        assert_true(header.port == LOOPBACK_REMOTE_PORT && header.link == origin->id &&
                    header.lane == 0);
        assert_int_equal(header.sequence, sequence);
        assert_int_equal(header.wants_ack, sequence % (ORIEL_CREDITS / 2) == 0);
    }
    assert_false(reserves(ORIEL_NEED_NO_GRANT));
    deliver(acknowledgement(1));
    send_batch();
    assert_false(reserves(0));
}

static void one_batch_and_half_the_slots_go_ahead_of_a_grant(void **state)
{
    (void)state;
    uint64_t word;
    assert_true(reserves(0));
    oriel_link_close_gate(origin);
    while (reserves(ORIEL_NEED_SLOT)) {
        await_word(&word, NULL);
    }
    assert_int_equal(loopback->lane->slots.available, LOOPBACK_SLOTS / 2);
    assert_true(send_batch().wants_ack);
    assert_false(reserves(0));
    deliver(acknowledgement(1));
    assert_true(reserves(ORIEL_NEED_SLOT));
}

static void slots_run_out_and_come_back_in_any_order(void **state)
{
    (void)state;
    uint64_t words[LOOPBACK_SLOTS] = {0};
    uint32_t slots[LOOPBACK_SLOTS];
    for (size_t i = 0; i < LOOPBACK_SLOTS; i++) {
        slots[i] = await_word(&words[i], NULL);
        send_batch();
    }
    assert_false(reserves(ORIEL_NEED_SLOT));
    for (size_t i = LOOPBACK_SLOTS; i-- > 0;) {
        assert_int_equal(words[i], 0);
        deliver(answer(i + 1, slots[i], 8, 100 + i));
        assert_int_equal(words[i], 100 + i);
        assert_int_equal(origin->applied, LOOPBACK_SLOTS);
    }
    assert_ok(flush());
    assert_false(oriel_link_is_busy(origin));
}

static void an_overtaken_refusal_is_not_reported_again(void **state)
{
    (void)state;
    send_batch();
    send_batch();
    const oriel_refusal_t latest = {.count = 2, .offset = 0x20, .size = 16};
    deliver(reply_of(2, latest));
    deliver(reply_of(1, (oriel_refusal_t){.count = 1, .offset = 0x10, .size = 8}));
    assert_refused(flush(), ORIEL_ERR_RANGE, "rank 1 refused an access to 16 bytes at 0x20");
    deliver(reply_of(2, latest));
    assert_ok(flush());

    origin->refusal.count = UINT32_MAX;
    deliver(reply_of(2, (oriel_refusal_t){.count = UINT64_C(1) << 32, .size = 4}));
    assert_refused(flush(), ORIEL_ERR_RANGE, "4 bytes");
    deliver(reply_of(2, latest));
    assert_ok(flush());
}

static void a_refused_result_fails_its_request_and_writes_nothing(void **state)
{
    (void)state;
    uint64_t word = 1;
    oriel_request_t *request;
    assert_ok(oriel_request_create(loopback->lane, &channels->port, TARGET, 0, &request));
    uint32_t slot = await_word(&word, request);
    oriel_request_count_down(request, &channels->port, ORIEL_OK);
    send_batch();
    assert_false(request->finished);
    deliver(answer(1, slot, 0, 0));
    assert_refused(oriel_request_wait(request), ORIEL_ERR_RANGE, "rank 1");
    assert_int_equal(word, 1);
}

static void a_malformed_reply_fails_the_peer_and_writes_nothing(void **state)
{
    (void)state;
    uint64_t words[2] = {0};
    enum { WHOLE = 0, NO_DATA = 8, HALF_A_RESULT = 12 };
    /* Each case awaits 8 bytes in slot 0, after one more batch. */
    static const struct {
        uint64_t ahead;
        uint32_t slot;
        uint32_t size;
        size_t cut;
    } cases[] = {{1, 0, 8, WHOLE},  {0, 1, 8, WHOLE},   {0, UINT32_MAX, 8, WHOLE}, {0, 0, 4, WHOLE},
                 {0, 0, 16, WHOLE}, {0, 0, 8, NO_DATA}, {0, 0, 8, HALF_A_RESULT}};
    for (size_t i = 0; i < ORIEL_COUNT_OF(cases); i++) {
        assert_int_equal(await_word(words, NULL), 0);
        uint64_t applied = send_batch().sequence + cases[i].ahead;
        message_t reply = answer(applied, cases[i].slot, cases[i].size, UINT64_MAX);
        reply.size -= cases[i].cut;
        deliver(reply);
        assert_refused(flush(), ORIEL_ERR_PEER_FAILED, "malformed reply");
        loopback_expect_failure(loopback, "malformed reply");
        assert_true(words[0] == 0 && words[1] == 0 && origin->applied == 0);
    }
}

static void a_slot_takes_one_result_and_only_from_its_own_target(void **state)
{
    (void)state;
    uint64_t word = 0;
    uint32_t slot = await_word(&word, NULL);
    send_batch();
    deliver(answer(1, slot, 8, 1));
    deliver(answer(1, slot, 8, 2));
    loopback_expect_failure(loopback, "malformed reply");

    oriel_link_t *first = origin;
    assert_ok(oriel_channels_connect(channels, 0, &origin));
    slot = await_word(&word, NULL);
    origin = first;
    deliver(answer(1, slot, 8, 3));
    loopback_expect_failure(loopback, "malformed reply");
    assert_int_equal(word, 1);
}

static void a_target_that_found_a_batch_malformed_is_given_up(void **state)
{
    (void)state;
    send_batch();
    deliver(reply_of(1, (oriel_refusal_t){.count = 1, .size = ORIEL_MALFORMED_SIZE}));
    assert_false(reserves(0));
    loopback_expect_failure(loopback, "found a message from this rank malformed");
}

static void a_reply_to_a_closed_link_misses_its_successor(void **state)
{
    (void)state;
    uint64_t word = 0;
    uint32_t slot = await_word(&word, NULL);
    send_batch();
    const message_t late = answer(1, slot, 8, 1);
    oriel_channels_close(channels);
    open_link();
    assert_int_equal(await_word(&word, NULL), slot);
    send_batch();
    deliver(late);
    message_t stump = acknowledgement(1);
    stump.size--;
    deliver(stump);
    assert_true(word == 0 && origin->applied == 0);
}

/* Enters the link as if threads had kept colliding on it, and returns whether it has moved. */
static bool moves(void)
{
    origin->collisions = ORIEL_COLLISIONS_BEFORE_MOVE;
    oriel_link_enter(origin);
    oriel_link_leave(origin);
    return oriel_link_lane(origin) != loopback->lane;
}

static void a_link_moves_only_when_idle_and_with_credits_left(void **state)
{
    (void)state;
    assert_true(reserves(0));
    assert_false(moves());
    uint64_t word;
    uint32_t slot = await_word(&word, NULL);
    send_batch();
    assert_false(moves());
    deliver(answer(1, slot, 8, 1));

    oriel_link_pin(origin);
    assert_false(moves());
    oriel_link_unpin(origin);

    for (int i = 0; i <= ORIEL_CREDITS / 2; i++) {
        send_batch();
    }
    assert_false(moves());
    deliver(acknowledgement(2));
    assert_true(moves());
}

static void a_move_drops_a_late_reply_and_keeps_the_credits(void **state)
{
    (void)state;
    for (int i = 0; i < ORIEL_CREDITS / 2; i++) {
        send_batch();
    }
    const message_t late = acknowledgement(ORIEL_CREDITS / 2);
    assert_true(moves());
    message_deliver(&late, loopback->lane, oriel_link_receive);
    assert_int_equal(origin->applied, 0);

    /* The first batch on the new lane asks again for the acknowledgement that was lost. */
    for (uint64_t sequence = ORIEL_CREDITS / 2 + 1; sequence <= ORIEL_CREDITS; sequence++) {
        const oriel_batch_header_t header = send_batch();
        assert_true(header.link == origin->id && header.lane == oriel_link_lane(origin)->index);
        assert_int_equal(header.sequence, sequence);
        assert_int_equal(header.wants_ack, sequence == ORIEL_CREDITS / 2 + 1);
    }
    assert_false(reserves(0));
    deliver(acknowledgement(ORIEL_CREDITS / 2 + 1));
    for (int i = 0; i <= ORIEL_CREDITS / 2; i++) {
        send_batch();
    }
    assert_false(reserves(0));
}

/* Another thread may be between marking the peer and revoking its windows. */
static void a_flush_gives_no_write_up_before_the_window_is_revoked(void **state)
{
    (void)state;
    origin->writes++;
    loopback->peer->health.failure = "it is just failing";
    oriel_flush_t flush = {.target = &ranks[TARGET], .link = origin, .level = ORIEL_FLUSH_REMOTE};
    for (bool done = oriel_rdma_path.flush_start(&flush); !done;
         done = oriel_rdma_path.flush_test(&flush)) {
        ucp_worker_progress(loopback->lane->ucp);
    }
    loopback->peer->health.failure = NULL;
    assert_int_equal(oriel_link_writes_to_confirm(origin), 0);
}

int test_link(void)
{
    const struct CMUnitTest tests[] = {
        TEST(credits_are_asked_back_before_they_run_out),
        TEST(one_batch_and_half_the_slots_go_ahead_of_a_grant),
        TEST(slots_run_out_and_come_back_in_any_order),
        TEST(an_overtaken_refusal_is_not_reported_again),
        TEST(a_refused_result_fails_its_request_and_writes_nothing),
        TEST(a_malformed_reply_fails_the_peer_and_writes_nothing),
        TEST(a_slot_takes_one_result_and_only_from_its_own_target),
        TEST(a_target_that_found_a_batch_malformed_is_given_up),
        TEST(a_reply_to_a_closed_link_misses_its_successor),
        TEST(a_link_moves_only_when_idle_and_with_credits_left),
        TEST(a_move_drops_a_late_reply_and_keeps_the_credits),
        TEST(a_flush_gives_no_write_up_before_the_window_is_revoked),
    };
    return RUN_SUITE(tests);
}
