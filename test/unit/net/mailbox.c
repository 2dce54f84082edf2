/* Offering a mailbox, and refusing one. The rank is both its sender and its receiver. */
#include "net/mailbox.h"
#include "net/control_message.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { MANY_SENDS = 100 };

static loopback_t *loopback;
static oriel_endpoint_t *endpoint;

static int set_up(void **state)
{
    loopback_open(state);
    loopback = *state;
    loopback_divert(loopback, loopback->lane, ORIEL_AM_MAILBOX);
    assert_ok(oriel_endpoint_open(loopback->lane, loopback->peer, &endpoint));
    return 0;
}

static int tear_down(void **state)
{
    return loopback_close(state);
}

/* With no progress thread the receiver never counts as polling, so all is left to UCX. */
static void send_many(void)
{
    for (int i = 0; i < MANY_SENDS; i++) {
        assert_false(oriel_mailbox_send(endpoint, ORIEL_AM_REPLY, &(oriel_reader_t){.next = ""}));
    }
}

static const message_t *take_only(uint64_t topic)
{
    const message_t *message = loopback_take(loopback);
    oriel_control_header_t header;
    memcpy(&header, message->bytes, sizeof(header));
    assert_int_equal(header.topic, topic);
    assert_true(loopback_is_quiet(loopback));
    return message;
}

static const message_t *provoke_offer(void)
{
    send_many();
    assert_non_null(endpoint->mailbox);
    return take_only(ORIEL_MAILBOX_OFFER);
}

static void deliver(const message_t *message)
{
    message_deliver(message, loopback->lane, oriel_mailbox_receive);
}

static unsigned accepted(void)
{
    return loopback->lane->mailboxes != NULL ? loopback->lane->mailboxes->count : 0;
}

static void an_offer_is_accepted_at_the_next_poll_and_not_answered(void **state)
{
    (void)state;
    deliver(provoke_offer());
    assert_int_equal(accepted(), 0);
    assert_true(loopback_is_quiet(loopback));
    assert_int_equal(accepted(), 1);
    assert_non_null(endpoint->mailbox);
}

static void a_receiver_refuses_a_far_sender_and_one_too_many(void **state)
{
    (void)state;
    const message_t *offer = provoke_offer();
    loopback->peer->near = false;
    deliver(offer);
    take_only(ORIEL_MAILBOX_REFUSAL);
    assert_int_equal(accepted(), 0);

    loopback->peer->near = true;
    for (int i = 0; i <= ORIEL_MAILBOXES_MAX; i++) {
        assert_true(loopback_is_quiet(loopback));
        deliver(offer);
    }
    take_only(ORIEL_MAILBOX_REFUSAL);
    assert_int_equal(accepted(), ORIEL_MAILBOXES_MAX);
}

static void a_sender_frees_a_refused_mailbox_and_offers_no_other(void **state)
{
    (void)state;
    const message_t *offer = provoke_offer();
    const void *ring = endpoint->mailbox->end.ring;
    loopback->peer->near = false;
    deliver(offer);
    const message_t *refusal = take_only(ORIEL_MAILBOX_REFUSAL);
    loopback->peer->near = true;
    for (int copy = 0; copy < 2; copy++) {
        deliver(refusal);
        assert_true(loopback_is_quiet(loopback));
        assert_null(endpoint->mailbox);
    }
    send_many();
    assert_true(loopback_is_quiet(loopback));
    assert_null(endpoint->mailbox);

    /* The heap has the ring back, since it hands it out again. */
    endpoint->sends_without_mailbox = 0;
    provoke_offer();
    assert_ptr_equal(endpoint->mailbox->end.ring, ring);
}

int test_mailbox(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_offer_is_accepted_at_the_next_poll_and_not_answered),
        TEST(a_receiver_refuses_a_far_sender_and_one_too_many),
        TEST(a_sender_frees_a_refused_mailbox_and_offers_no_other),
    };
    return RUN_SUITE(tests);
}
