/* Data comes out in the order sent, however it arrives. */
#include "net/control_message.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

static loopback_t *loopback;

static int set_up(void **state)
{
    loopback_open(state);
    loopback = *state;
    return 0;
}

static int tear_down(void **state)
{
    return loopback_close(state);
}

static const message_t *send_letter(uint64_t topic, char letter)
{
    assert_true(oriel_control_message_send(loopback->peer, ORIEL_AM_DATA, topic,
                                           oriel_body_of(&letter, 1)));
    return loopback_take(loopback);
}

static void deliver(const message_t *message)
{
    message_deliver(message, loopback->lane, oriel_control_message_keep);
}

/* Adds the letters of all the messages that can be taken to `text`. */
static const char *take_letters(uint64_t topic, char *text)
{
    size_t length = strlen(text);
    oriel_taken_t taken;
    while ((taken = oriel_control_message_take(loopback->peer, topic,
                                               oriel_body_of(&text[length], 1))) == ORIEL_TAKEN) {
        length++;
    }
    assert_int_equal(taken, ORIEL_NOT_YET);
    text[length] = '\0';
    return text;
}

static void any_order_of_arrival_gives_the_order_sent(void **state)
{
    (void)state;
    enum { COUNT = 12 };
    uint64_t seed = 6;
    for (int round = 0; round < 100; round++) {
        const message_t *pending[COUNT];
        for (int i = 0; i < COUNT; i++) {
            pending[i] = send_letter(i % 3 == 0, (char)('a' + i));
        }
        char texts[2][COUNT + 1] = {"", ""};
        for (size_t left = COUNT; left > 0; left--) {
            size_t pick = random_below(&seed, left);
            deliver(pending[pick]);
            pending[pick] = pending[left - 1];
            size_t topic = random_below(&seed, 2);
            take_letters(topic, texts[topic]);
        }
        assert_string_equal(take_letters(0, texts[0]), "bcefhikl");
        assert_string_equal(take_letters(1, texts[1]), "adgj");
    }
}

static void strangers_and_stumps_are_not_taken_for_the_peers(void **state)
{
    (void)state;
    const oriel_control_header_t header = {.sender = loopback->peer->id + 1};
    message_t stranger = {0};
    message_add(&stranger, &header, sizeof(header));
    deliver(&stranger);
    const message_t *whole = send_letter(0, 'a');
    message_t stump = *whole;
    stump.size = sizeof(header) - 1;
    deliver(&stump);

    char text[4] = "";
    assert_string_equal(take_letters(0, text), "");
    deliver(whole);
    assert_string_equal(take_letters(0, text), "a");
}

static void a_second_copy_is_never_taken(void **state)
{
    (void)state;
    const message_t *first = send_letter(0, 'a');
    const message_t *second = send_letter(0, 'b');
    char text[8] = "";
    deliver(second);
    deliver(second);
    deliver(first);
    assert_string_equal(take_letters(0, text), "ab");
    deliver(first);
    deliver(send_letter(0, 'c'));
    assert_string_equal(take_letters(0, text), "abc");
}

int test_control_message(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_order_of_arrival_gives_the_order_sent),
        TEST(strangers_and_stumps_are_not_taken_for_the_peers),
        TEST(a_second_copy_is_never_taken),
    };
    return RUN_SUITE(tests);
}
