/* Notes come out in the order sent, however they arrive. */
#include "transport/note.h"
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
    oriel_note_t *note = oriel_note_create(topic, 1);
    note->body[0] = letter;
    assert_ok(oriel_note_send(loopback->peer, note));
    return loopback_take(loopback);
}

static void deliver(const message_t *message)
{
    message_deliver(message, loopback->worker, oriel_note_receive);
}

/* Adds the letters of all the notes that can be taken to `text`. */
static const char *take_letters(uint64_t topic, char *text)
{
    size_t length = strlen(text);
    for (oriel_note_t *note; (note = oriel_note_take(loopback->peer, topic)) != NULL; free(note)) {
        assert_int_equal(note->size, 1);
        text[length++] = note->body[0];
    }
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
    const oriel_note_header_t header = {.sender = loopback->peer->id + 1};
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

int test_note(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_order_of_arrival_gives_the_order_sent),
        TEST(strangers_and_stumps_are_not_taken_for_the_peers),
    };
    return RUN_SUITE(tests);
}
