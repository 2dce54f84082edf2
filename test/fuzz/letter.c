/*
 * The race checker's letters. An input is one letter, which a context of one rank sends to itself,
 * for a fresh window. It is accepted if a use has been recorded.
 */
#include "api/context.h"
#include "check/state.h"
#include "fuzz.h"
#include "net/control_message.h"
#include "net/poll.h"

#include <oriel/clock.h>
#include <stdlib.h>

enum { WINDOW_SIZE = 4096, CLOCK_LENGTH = 2, TOPIC = 1 };

static oriel_context_t *context;
static oriel_group_t *group;
static oriel_window_t *window;

static int gather(void *arg, const void *mine, size_t size, void *all)
{
    memcpy(all, mine, size);
    return arg != NULL;
}

static void close_at_exit(void)
{
    /* libFuzzer may have been interrupted within an input. */
    REQUIRE(window != NULL || oriel_context_close(context) == ORIEL_OK);
}

static void open_context(void)
{
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                         ORIEL_CONTEXT_FIELD_HOSTED,
                                           .settings = &(oriel_setting_t){"check", "true"},
                                           .setting_count = 1,
                                           .hosted = 1};
    const oriel_group_params_t one = {.field_mask =
                                          ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER,
                                      .size = 1,
                                      .allgather = gather};
    setenv("UCX_TLS", "self,tcp", 1);
    setenv("UCX_NET_DEVICES", "lo", 1);
    REQUIRE(oriel_context_open(&params, &context) == ORIEL_OK);
    REQUIRE(oriel_clock_length(context) == CLOCK_LENGTH);
    REQUIRE(oriel_group_create_hosted(context, &one, &group) == ORIEL_OK);
    atexit(close_at_exit);
}

/* Every letter gets an answer, as its sender waits for one. */
static void send_and_await_answer(char *letter, size_t size)
{
    oriel_lane_t *lane = oriel_net_lane(&context->net);
    oriel_peer_t *self = oriel_port_peer(oriel_window_port(window), 0);
    oriel_lane_enter(lane);
    REQUIRE(oriel_control_message_send(self, ORIEL_AM_CHECK, TOPIC, oriel_body_of(letter, size)));
    void *answer;
    while ((answer = oriel_control_message_take_any(self, TOPIC, &size)) == NULL) {
        oriel_lane_serve(lane);
    }
    oriel_lane_leave(lane);
    REQUIRE(size == 0 || size >= sizeof(oriel_answer_t) + CLOCK_LENGTH * sizeof(uint64_t));
    free(answer);
}

/* An input gives its port as the difference from the window's. */
static bool run(const char *input, size_t size)
{
    static char memory[WINDOW_SIZE];
    if (context == NULL) {
        open_context();
    }
    REQUIRE(oriel_window_create(group, memory, sizeof(memory), NULL, &window) == ORIEL_OK);
    char *letter = fuzz_copy(input, size);
    if (size >= sizeof(oriel_letter_t)) {
        ((oriel_letter_t *)(void *)letter)->port_id += oriel_window_port(window)->id;
    }
    send_and_await_answer(letter, size);
    free(letter);
    const oriel_history_t *history = &context->checker->history;
    bool accepted = history->count > 0;
    REQUIRE(oriel_window_free(window) == ORIEL_OK && history->count == 0);
    window = NULL;
    return accepted;
}

#define ADD(seed, type, ...) fuzz_seed_add(seed, &(type){__VA_ARGS__}, sizeof(type))

static void add_clock(fuzz_seed_t *seed, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ADD(seed, uint64_t, 0);
    }
}

/* Two origins make the same use, so that a use that writes is a race. */
static fuzz_seed_t letter_of(oriel_letter_t head, oriel_item_t item, oriel_run_t run)
{
    fuzz_seed_t seed = {0};
    const size_t length = oriel_min(head.clock_length, 8);
    fuzz_seed_add(&seed, &head, sizeof(head));
    add_clock(&seed, length);
    item.use.began = 1;
    item.use.ended = 2;
    item.has_clock = true;
    for (item.use.origin = 1; item.use.origin <= 2; item.use.origin++) {
        item.site = item.use.origin;
        fuzz_seed_add(&seed, &item, sizeof(item));
        add_clock(&seed, length);
        fuzz_seed_add(&seed, "a at b:1", item.text_length > 0 ? 8 : 0);
        fuzz_seed_add(&seed, &run, sizeof(run));
    }
    return seed;
}

static const oriel_letter_t good_head = {
    .clock_length = CLOCK_LENGTH, .releases = ORIEL_ALL_FLAGS, .acquires = 1, .claim = 1};
static const oriel_item_t good_item = {.use.kind = ORIEL_USE_PUT, .runs = 1, .text_length = 8};
static const oriel_run_t good_run = {.offset = 8, .length = 8, .rows = 3, .stride = 16};

/* The good letter, but for one assignment to `head`, `item` or `run`. */
#define SEED(name, change, accepted)                                                               \
    do {                                                                                           \
        oriel_letter_t head = good_head;                                                           \
        oriel_item_t item = good_item;                                                             \
        oriel_run_t run = good_run;                                                                \
        (change);                                                                                  \
        const fuzz_seed_t seed = letter_of(head, item, run);                                       \
        sink(name, &seed, accepted);                                                               \
    } while (0)

static void make_sound_seeds(fuzz_sink_t sink)
{
    SEED("puts", item.use.kind = ORIEL_USE_PUT, true);
    SEED("updates", item.use.kind = ORIEL_USE_UPDATE, true);
    SEED("locks", item.use.kind = ORIEL_USE_EXCLUSIVE_LOCK, true);
    SEED("a longer clock, from another job", head.clock_length = 5, true);
}

static void make_seeds(fuzz_sink_t sink)
{
    make_sound_seeds(sink);
    SEED("another port", head.port_id = 1, false);
    SEED("an endless clock", head.clock_length = UINT64_MAX / 8 + 2, false);
    SEED("an unknown kind", item.use.kind = ORIEL_USE_KINDS, false);
    SEED("an unknown element", item.use.element = ORIEL_ELEMENT_COUNT, false);
    SEED("an unknown operation", item.use.op = ORIEL_OP_COUNT, false);
    SEED("a place beyond the clock", item.use.place = CLOCK_LENGTH, false);
    SEED("an endless text", item.text_length = UINT32_MAX, false);
    SEED("endless runs", item.runs = UINT64_MAX / sizeof(run) + 2, false);
    SEED("no rows", run.rows = 0, false);
    SEED("empty rows", run.length = 0, false);
    SEED("rows before the window", run.stride = -16, false);
    SEED("rows beyond the window", run.offset = WINDOW_SIZE - 8, false);
}

const fuzz_target_t fuzz_letter = {"letter", run, make_seeds};
