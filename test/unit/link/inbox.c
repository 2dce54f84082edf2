/* The order in which batches are served, and the replies. A batch here is a row of letters. */
#include "link/inbox.h"
#include "link/channels.h"
#include "net/lifecycle.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { RANKS = 2, REPLY_LINK = 77 };

static loopback_t *loopback;
static oriel_peer_t *peers[RANKS];
static oriel_channels_t channels;
static char served[128];
static char stalling; /* the letter that cannot be served yet */

/* Serves the first byte of each word. A '?' asks for a result, and a '!' is malformed. */
static bool serve_letters(oriel_channels_t *own, oriel_inbox_t *inbox, oriel_reader_t *reader)
{
    assert_ptr_equal(own, &channels);
    while (reader->left > 0) {
        char letter = reader->next[0];
        if (letter == stalling || (letter == '?' && !oriel_inbox_reserve(inbox, 200))) {
            return false;
        }
        oriel_reader_take(reader, 1);
        if (letter == '!') {
            oriel_inbox_refuse_malformed(inbox, reader);
        } else if (letter == '?') {
            memset(oriel_inbox_add_result(inbox, 0, 200), 0, 200);
        } else {
            served[strlen(served)] = letter;
        }
    }
    memcpy(served + strlen(served), reader->attachment, reader->attachment_size);
    return true;
}

static void open_port(void)
{
    memset(served, 0, sizeof(served));
    stalling = '\0';
    oriel_port_init(&channels.port, loopback->net, 1, RANKS, peers);
    assert_ok(oriel_channels_open(&channels, &loopback_port_ops, serve_letters));
}

static void reopen_port(void)
{
    oriel_channels_close(&channels);
    open_port();
}

static int set_up(void **state)
{
    loopback_open(state);
    loopback = *state;
    peers[0] = peers[1] = loopback->peer;
    open_port();
    return 0;
}

static int tear_down(void **state)
{
    oriel_channels_close(&channels);
    return loopback_close(state);
}

/* The header's port is the open one, unless it names another. */
static message_t batch_of(oriel_batch_header_t header, const char *letters)
{
    header.port = header.port != 0 ? header.port : channels.port.id;
    header.link = REPLY_LINK;
    message_t batch = {0};
    message_add(&batch, &header, sizeof(header));
    for (; *letters != '\0'; letters++) {
        message_add(&batch, letters, 1);
    }
    return batch;
}

static void deliver_as(oriel_batch_header_t header, const char *letters)
{
    const message_t batch = batch_of(header, letters);
    message_deliver(&batch, loopback->lane, oriel_inbox_receive);
}

static void deliver(uint64_t sequence, const char *letters)
{
    deliver_as((oriel_batch_header_t){.sequence = sequence}, letters);
}

static void expect_served(const char *letters)
{
    assert_true(loopback_is_quiet(loopback));
    assert_string_equal(served, letters);
}

static void a_batch_is_acknowledged_only_if_it_asks(void **state)
{
    (void)state;
    deliver(1, "ab");
    expect_served("ab");
    deliver_as((oriel_batch_header_t){.sequence = 2, .wants_ack = true}, "");
    const oriel_reply_header_t reply = loopback_take_reply(loopback, NULL);
    assert_int_equal(reply.link, REPLY_LINK);
    assert_true(reply.applied == 2 && reply.refusal.count == 0);
}

static void a_first_batch_connects_outside_its_handler(void **state)
{
    (void)state;
    assert_null(loopback->peer->endpoints);
    deliver_as((oriel_batch_header_t){.sequence = 1, .wants_ack = true}, "ab");
    assert_null(loopback->peer->endpoints);
    assert_int_equal(loopback_take_reply(loopback, NULL).applied, 1);
    expect_served("ab");
}

static void a_batch_from_another_lane_waits_for_its_address(void **state)
{
    (void)state;
    oriel_lane_t *other = oriel_lane_of_thread(loopback->net);
    assert_non_null(other);
    loopback_divert(loopback, other, ORIEL_AM_REPLY);
    deliver(1, "a");
    deliver_as(
        (oriel_batch_header_t){.sequence = 2, .lane = (uint16_t)other->index, .wants_ack = true},
        "b");
    expect_served("a");

    /* Only the other lane can catch the reply now. */
    const ucp_am_handler_param_t none = {.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                       UCP_AM_HANDLER_PARAM_FIELD_CB,
                                         .id = ORIEL_AM_REPLY};
    assert_int_equal(ucp_worker_set_am_recv_handler(loopback->lane->ucp, &none), UCS_OK);
    assert_non_null(oriel_lane_connect(other, loopback->peer));
    assert_int_equal(loopback_take_reply(loopback, NULL).applied, 2);
    expect_served("ab");
}

static void a_batch_from_another_lane_is_served_once_its_sender_has_left(void **state)
{
    (void)state;
    deliver(1, "a");
    deliver_as((oriel_batch_header_t){.sequence = 2, .lane = 1}, "b");
    expect_served("a");
    loopback->peer->health.left = true;
    expect_served("ab");
    loopback->peer->health.left = false;
}

static void any_order_of_arrival_is_served_in_sequence(void **state)
{
    (void)state;
    uint64_t seed = 7;
    for (int round = 0; round < 100; round++) {
        reopen_port();
        char expected[ORIEL_CREDITS + 1] = "";
        for (size_t count = 0; count < ORIEL_CREDITS; count++) {
            size_t pick = random_below(&seed, ORIEL_CREDITS);
            while (expected[pick] != '\0') {
                pick = (pick + 1) % ORIEL_CREDITS;
            }
            expected[pick] = (char)('A' + pick);
            deliver(pick + 1, (const char[]){expected[pick], '\0'});
            if (count == ORIEL_CREDITS - 1 || random_below(&seed, 2) == 0) {
                expect_served(expected); /* the string ends at the first gap */
            }
        }
    }
}

static void a_stalled_batch_resumes_and_holds_up_only_its_own_rank(void **state)
{
    (void)state;
    stalling = 'b';
    message_t batch = batch_of((oriel_batch_header_t){.sequence = 1}, "abc");
    message_attach(&batch, "+data", 5);
    message_deliver(&batch, loopback->lane, oriel_inbox_receive);
    deliver(2, "d");
    deliver_as((oriel_batch_header_t){.sequence = 1, .origin = 1}, "X");
    expect_served("aX");
    stalling = '\0';
    expect_served("aXbc+datad");
    assert_true(oriel_list_is_empty(&loopback->lane->retries));
}

static void a_batch_for_no_window_rank_or_lane_is_dropped(void **state)
{
    (void)state;
    uint64_t stale = channels.port.id;
    stalling = 'x';
    deliver(1, "x");
    reopen_port();
    deliver_as((oriel_batch_header_t){.port = stale, .sequence = 1, .wants_ack = true}, "x");
    deliver_as((oriel_batch_header_t){.port = UINT64_MAX, .sequence = 1}, "x");
    deliver_as((oriel_batch_header_t){.sequence = 1, .origin = RANKS}, "x");
    deliver_as((oriel_batch_header_t){.sequence = 1, .origin = UINT32_MAX}, "x");
    deliver_as((oriel_batch_header_t){.sequence = 1, .lane = ORIEL_LANES_MAX}, "x");
    deliver_as((oriel_batch_header_t){.port = loopback->group->port.id, .sequence = 1}, "x");
    message_t stump = batch_of((oriel_batch_header_t){.sequence = 1, .wants_ack = true}, "");
    stump.size--;
    message_deliver(&stump, loopback->lane, oriel_inbox_receive);
    deliver(1, "a");
    expect_served("a");
}

static void a_batch_out_of_turn_fails_its_sender(void **state)
{
    (void)state;
    const uint64_t sequences[] = {0, 1, 2 + ORIEL_CREDITS, UINT64_MAX};
    for (size_t i = 0; i < ORIEL_COUNT_OF(sequences); i++) {
        reopen_port();
        deliver(1, "a");
        expect_served("a");
        deliver(sequences[i], "x");
        deliver(2, "y"); /* a failed rank is served no more */
        loopback_expect_failure(loopback, "out of turn");
        expect_served("a");
    }
}

static void a_held_batch_is_not_retried_after_a_failure(void **state)
{
    (void)state;
    stalling = 'a';
    deliver(1, "a");
    expect_served("");
    stalling = '\0';
    oriel_peer_fail(loopback->peer, "it was told to");
    oriel_lane_run_tasks(loopback->lane);
    assert_true(oriel_list_is_empty(&loopback->lane->retries));
    loopback_expect_failure(loopback, "told to");
    expect_served("");
}

static void a_second_copy_of_a_held_batch_is_out_of_turn(void **state)
{
    (void)state;
    for (uint64_t sequence = 1; sequence <= 3; sequence++) {
        reopen_port();
        stalling = 'a';
        deliver(1, "a");
        deliver(2, "b");
        deliver(3, "c");
        deliver(sequence, "x");
        loopback_expect_failure(loopback, "out of turn");
        stalling = '\0';
        expect_served(""); /* what it held is not tried again */
    }
}

static void a_malformed_batch_is_answered_unasked(void **state)
{
    (void)state;
    deliver(1, "a!b");
    assert_true(loopback_take_reply(loopback, NULL).refusal.size == ORIEL_MALFORMED_SIZE);
    expect_served("a");
}

static void only_the_last_reply_to_a_batch_calls_it_applied(void **state)
{
    (void)state;
    deliver(1, "?????");
    size_t results = 0;
    while (!loopback_is_quiet(loopback)) {
        oriel_reader_t reader;
        const oriel_reply_header_t reply = loopback_take_reply(loopback, &reader);
        assert_true(sizeof(reply) + reader.left <= oriel_packet_capacity(LOOPBACK_FRAGMENT_SIZE));
        results += reader.left / (sizeof(oriel_result_t) + 200);
        assert_int_equal(reply.applied, results == 5);
    }
    assert_int_equal(results, 5);
}

static void an_acknowledgement_waits_for_staging_memory(void **state)
{
    (void)state;
    deliver(1, "a");
    expect_served("a");
    oriel_endpoint_t *endpoint = oriel_endpoint_find(loopback->lane, loopback->peer, 0);
    oriel_packet_t *packets[16];
    size_t count = 0;
    while (count < ORIEL_COUNT_OF(packets) &&
           (packets[count] = oriel_packet_take(endpoint, ORIEL_PACKET_REPLY, false)) != NULL) {
        count++;
    }
    assert_int_equal(endpoint->staged[ORIEL_PACKET_REPLY], endpoint->staged_max);
    deliver_as((oriel_batch_header_t){.sequence = 2, .wants_ack = true}, "b");
    expect_served("ab");
    while (count > 0) {
        oriel_packet_drop(packets[--count]);
    }
    assert_int_equal(loopback_take_reply(loopback, NULL).applied, 2);
    expect_served("ab");
}

int test_inbox(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_batch_is_acknowledged_only_if_it_asks),
        TEST(a_first_batch_connects_outside_its_handler),
        TEST(a_batch_from_another_lane_waits_for_its_address),
        TEST(a_batch_from_another_lane_is_served_once_its_sender_has_left),
        TEST(any_order_of_arrival_is_served_in_sequence),
        TEST(a_stalled_batch_resumes_and_holds_up_only_its_own_rank),
        TEST(a_batch_for_no_window_rank_or_lane_is_dropped),
        TEST(a_batch_out_of_turn_fails_its_sender),
        TEST(a_held_batch_is_not_retried_after_a_failure),
        TEST(a_second_copy_of_a_held_batch_is_out_of_turn),
        TEST(a_malformed_batch_is_answered_unasked),
        TEST(only_the_last_reply_to_a_batch_calls_it_applied),
        TEST(an_acknowledgement_waits_for_staging_memory),
    };
    return RUN_SUITE(tests);
}
