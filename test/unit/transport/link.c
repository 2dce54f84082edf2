/* The origin's side: numbering batches, running out of credits and slots, and taking replies. */
#include "transport/link.h"
#include "transport/completion.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { RANKS = 2, TARGET = 1, REMOTE_PORT = 99 };

static loopback_t *loopback;
static oriel_peer_t *peers[RANKS];
static oriel_port_t port;
static oriel_link_t *origin;

static void open_link(void)
{
    assert_ok(oriel_port_open(&port, loopback->worker, 0, RANKS, peers, NULL));
    assert_ok(oriel_link_open(&port, TARGET, REMOTE_PORT, &origin));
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
    oriel_port_close(&port);
    assert_int_equal(loopback->worker->slots.available, LOOPBACK_SLOTS);
    return loopback_close(state);
}

static bool reserves(unsigned needs)
{
    return oriel_link_try_reserve(origin, sizeof(oriel_record_t), needs);
}

static oriel_batch_header_t send_batch(void)
{
    assert_true(reserves(0));
    oriel_link_send(origin, false);
    oriel_batch_header_t header;
    memcpy(&header, loopback_take(loopback)->bytes, sizeof(header));
    return header;
}

/* Returns the slot in which a word is now awaited. */
static uint32_t await_word(void *word, oriel_request_t *request)
{
    assert_true(reserves(ORIEL_NEED_SLOT));
    return oriel_operation_expect(oriel_operation_begin(origin, request, 0, false),
                                  (oriel_destination_t){.base = word, .size = sizeof(uint64_t)});
}

static message_t reply_of(uint64_t applied, oriel_refusal_t refusal)
{
    const oriel_reply_header_t header = {
        .port = port.id, .applied = applied, .refusal = refusal, .target = TARGET};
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
    message_deliver(&reply, loopback->worker, oriel_link_receive);
}

static oriel_status_t flush(void)
{
    oriel_worker_enter(loopback->worker);
    oriel_status_t status = oriel_port_complete(&port, ORIEL_COMPLETE_THERE);
    oriel_worker_leave(loopback->worker);
    return status;
}

static void credits_are_asked_back_before_they_run_out(void **state)
{
    (void)state;
    for (uint64_t sequence = 1; sequence <= ORIEL_CREDITS; sequence++) {
        const oriel_batch_header_t header = send_batch();
        assert_true(header.port == REMOTE_PORT && header.reply_port == port.id);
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
    origin->gate = 1;
    while (reserves(ORIEL_NEED_SLOT)) {
        await_word(&word, NULL);
    }
    assert_int_equal(loopback->worker->slots.available, LOOPBACK_SLOTS / 2);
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
    assert_false(origin->dirty);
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
    deliver(reply_of(2, (oriel_refusal_t){.count = 0, .size = 4}));
    assert_refused(flush(), ORIEL_ERR_RANGE, "4 bytes");
}

static void a_refused_result_fails_its_request_and_writes_nothing(void **state)
{
    (void)state;
    uint64_t word = 1;
    oriel_request_t *request;
    assert_ok(oriel_request_create(&port, TARGET, &request));
    uint32_t slot = await_word(&word, request);
    oriel_request_count_down(request, ORIEL_OK);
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

    assert_ok(oriel_link_open(&port, 0, REMOTE_PORT, &origin));
    deliver(answer(1, await_word(&word, NULL), 8, 3));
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

static void a_reply_to_a_closed_port_misses_its_successor(void **state)
{
    (void)state;
    uint64_t word = 0;
    uint32_t slot = await_word(&word, NULL);
    send_batch();
    const message_t late = answer(1, slot, 8, 1);
    oriel_port_close(&port);
    open_link();
    assert_int_equal(await_word(&word, NULL), slot);
    send_batch();
    deliver(late);
    message_t stump = acknowledgement(1);
    stump.size--;
    deliver(stump);
    assert_true(word == 0 && origin->applied == 0);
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
        TEST(a_reply_to_a_closed_port_misses_its_successor),
    };
    return RUN_SUITE(tests);
}
