/* The message target's seeds. They are built from the wire's own types, so they follow it. */
#include "net/mailbox.h"
#include "net/query.h"
#include "path/message/record.h"
#include "rig.h"
#include "script.h"

static fuzz_sink_t sink;
static fuzz_seed_t seed;
static size_t last_step;
static uint64_t batches;
static int64_t origin; /* the offset of the window's first byte */

#define ADD(type, ...) add(&(type){__VA_ARGS__}, sizeof(type))
#define RECORD(name, ...) ADD(oriel_record_t, .kind = ORIEL_RECORD_##name, __VA_ARGS__)

static void begin(bool dynamic)
{
    seed = (fuzz_seed_t){.size = 1, .bytes = {dynamic ? 1 : 0}};
    origin = dynamic ? RIG_WINDOW : 0;
    batches = 0;
}

static void step(action_t action, unsigned argument)
{
    last_step = seed.size;
    fuzz_seed_add(&seed, &(step_t){(uint8_t)action, (uint8_t)argument, 0, 0}, sizeof(step_t));
}

static void grow_step(size_t size, size_t attached)
{
    step_t header;
    memcpy(&header, seed.bytes + last_step, sizeof(header));
    header.size = (uint16_t)(header.size + size);
    header.attached = (uint16_t)(header.attached + attached);
    memcpy(seed.bytes + last_step, &header, sizeof(header));
}

static void add(const void *bytes, size_t size)
{
    fuzz_seed_add(&seed, bytes, size);
    grow_step(size, 0);
}

static void add_words(size_t count)
{
    for (uint64_t word = 0; word < count; word++) {
        add(&word, sizeof(word));
    }
}

static void attach_words(size_t count)
{
    add_words(count);
    grow_step(0, count * sizeof(uint64_t));
}

static void batch_by(action_t action, uint64_t sequence)
{
    step(action, ORIEL_AM_BATCH);
    ADD(oriel_batch_header_t, .port = RIG_PORT, .sequence = sequence, .wants_ack = true);
}

static void batch(void)
{
    batch_by(DELIVER, ++batches);
}

static void put(int64_t offset)
{
    RECORD(PUT, .size = 8, .offset = origin + offset);
    add_words(1);
}

static void fetch(void)
{
    RECORD(FETCH, .op = ORIEL_OP_SUM, .element = ORIEL_UINT32, .size = 16, .offset = origin);
    add_words(2);
}

static void notify(oriel_signal_kind_t kind, oriel_notice_t notice)
{
    RECORD(SIGNAL, .op = (uint8_t)kind);
    add(&notice, sizeof(notice));
}

static void accesses(bool dynamic)
{
    begin(dynamic);
    batch();
    put(RIG_BLOCK - 8);
    fetch();
    RECORD(SWAP, .element = ORIEL_INT64, .size = 8, .offset = origin + 64);
    add_words(2);
    RECORD(FETCH, .op = ORIEL_OP_NO_OP, .element = ORIEL_DOUBLE, .size = 8, .offset = origin);
    RECORD(GET, .size = 400, .offset = origin);
    RECORD(GET_ATTACHED, .size = 1024, .offset = origin + RIG_BLOCK - 1024);
    RECORD(PUT, .size = 32, .offset = origin + RIG_BLOCK / 2 - 16);
    attach_words(4);
    sink("rows", &seed, true);

    begin(dynamic);
    batch();
    RECORD(PULL, .size = RIG_BLOCK, .offset = origin);
    add_words(1);
    RECORD(PUSH, .size = RIG_BLOCK, .offset = origin);
    add_words(1);
    sink("copies that the target declines", &seed, true);

    begin(dynamic);
    batch();
    RECORD(PUT, .runs = 1, .size = 32, .offset = origin);
    ADD(oriel_run_t, RIG_BLOCK - 8, 8, 4, -64);
    add_words(4);
    RECORD(GET, .runs = 1, .size = 30, .offset = origin);
    ADD(oriel_run_t, 0, 6, 5, 9);
    RECORD(ACCUMULATE, .op = ORIEL_OP_MAXLOC, .element = ORIEL_SHORT_INT, .runs = 2, .size = 24,
           .offset = origin);
    ADD(oriel_run_t, 0, 2, 3, 8);
    ADD(oriel_run_t, 32, 6, 3, 16384);
    add_words(3);
    sink("runs", &seed, true);

    begin(dynamic);
    batch();
    put(RIG_BLOCK - 7);
    put(-1);
    RECORD(GET, .size = 8, .offset = INT64_MAX - 4);
    RECORD(GET_ATTACHED, .size = RIG_BLOCK + 1, .offset = origin);
    sink("just outside", &seed, false);

    begin(dynamic);
    batch();
    notify(ORIEL_SIGNAL_COUNTER, (oriel_notice_t){.tag = ORIEL_COUNTER_COUNT - 1});
    for (int i = 0; i < 3; i++) {
        notify(ORIEL_SIGNAL_NOTICE,
               (oriel_notice_t){.offset = origin + RIG_BLOCK - 8, .length = 8});
    }
    step(TAKE_NOTICE, 0);
    sink("more notices than the queue holds", &seed, true);
}

static void false_notices(void)
{
    const oriel_notice_t notices[] = {{.offset = RIG_BLOCK - 7, .length = 8},
                                      {.offset = -8, .length = 8},
                                      {.offset = 8, .length = SIZE_MAX},
                                      {.offset = 8},
                                      {.is_get = 2}};
    for (size_t i = 0; i < ORIEL_COUNT_OF(notices); i++) {
        begin(false);
        batch();
        notify(ORIEL_SIGNAL_NOTICE, notices[i]);
        sink("a notice of an access that cannot have been", &seed, false);
    }
}

static void probes(void)
{
    for (int64_t beyond = 0; beyond <= 1; beyond++) {
        begin(true);
        batch();
        for (uint8_t kind = 0; kind <= 1; kind++) {
            ADD(oriel_record_t, .kind = kind == 0 ? ORIEL_RECORD_PROBE : ORIEL_RECORD_GET,
                .runs = 1, .size = 16, .guard = 1, .offset = origin);
            ADD(oriel_run_t, RIG_BLOCK - 8, 8, 2, RIG_FAR_REGION - RIG_WINDOW + beyond);
        }
        sink("a probe of rows in two regions", &seed, beyond == 0);
    }
}

static void obstacles(void)
{
    for (unsigned mode = 0; mode < ORIEL_LOCK_MODE_COUNT; mode++) {
        begin(false);
        step(TOGGLE_LOCK, ORIEL_LOCK_MODE_EXCLUSIVE);
        batch();
        RECORD(LOCK, .op = (uint8_t)mode);
        put(0);
        batch();
        RECORD(UNLOCK, .op = 0);
        RECORD(SIGNAL, .op = ORIEL_SIGNAL_COMPLETE);
        sink("a lock that has to wait", &seed, true);
    }
    for (action_t obstacle = TOGGLE_STRIPE; obstacle <= TOGGLE_STAGING; obstacle++) {
        begin(false);
        step(obstacle, 0);
        batch();
        fetch();
        RECORD(PUT, .size = 16);
        attach_words(2);
        step(POLL, 0);
        sink("a batch that is held", &seed, true);
    }
    for (uint64_t last = 1; last <= 2; last++) {
        begin(false);
        batch_by(DELIVER, 3);
        batch_by(DELIVER, 2);
        put(0);
        batch_by(DELIVER, last);
        sink("batches out of order", &seed, last == 1);
    }
}

static void replies(void)
{
    for (uint32_t size = RIG_RESULT_SIZE; size <= RIG_RESULT_SIZE + 8; size += 8) {
        begin(false);
        step(DELIVER, ORIEL_AM_REPLY);
        ADD(oriel_reply_header_t, .link = RIG_LINK, .applied = RIG_BATCHES_SENT);
        ADD(oriel_result_t, 1, RIG_RESULT_SIZE);
        add_words(RIG_RESULT_SIZE / 8);
        ADD(oriel_result_t, 0, size);
        attach_words(size / 8);
        sink("results", &seed, size == RIG_RESULT_SIZE);
    }
    for (uint32_t malformed = 0; malformed <= 1; malformed++) {
        begin(false);
        step(DELIVER, ORIEL_AM_REPLY);
        ADD(oriel_reply_header_t, .link = RIG_LINK, .applied = 1,
            .refusal = {.offset = 8, .size = malformed ? ORIEL_MALFORMED_SIZE : 8, .count = 1});
        ADD(oriel_result_t, 0, 0);
        sink("a refusal", &seed, malformed == 0);
    }
}

static void control(unsigned handler, uint64_t sequence, uint64_t topic)
{
    step(DELIVER, handler);
    ADD(oriel_control_header_t, .sender = RIG_NEIGHBOUR, .sequence = sequence, .topic = topic);
}

static void data(void)
{
    begin(false);
    for (uint64_t i = 0; i < 3; i++) {
        control(ORIEL_AM_DATA, 2 - i, i % 2);
        add_words(i);
    }
    sink("data out of order", &seed, true);

    begin(false);
    for (uint64_t i = 0; i < 3; i++) {
        control(ORIEL_AM_DATA, i / 2, 0);
        add_words(i);
    }
    sink("data whose number comes twice", &seed, true);
}

static void queries(void)
{
    for (uint64_t kind = ORIEL_QUERY_ALIVE; kind <= ORIEL_QUERY_FINISHED; kind++) {
        for (uint64_t port = 0; port <= RIG_PORT; port += RIG_PORT) {
            begin(false);
            control(ORIEL_AM_QUERY, 0, 0);
            ADD(oriel_query_t, (uint32_t)kind, (uint32_t)port, port);
            step(POLL, 0);
            sink("a query", &seed, true);
        }
    }

    begin(false);
    control(ORIEL_AM_QUERY, 0, 0);
    ADD(oriel_query_t, ORIEL_QUERY_GROUP, 0, 0);
    step(POLL, 0);
    sink("a query about a group", &seed, true);

    begin(false);
    control(ORIEL_AM_QUERY, 0, 0);
    ADD(oriel_query_t, ORIEL_QUERY_RETIRED, 0, 0);
    step(POLL, 0);
    sink("a query whether it has retired, which is not answered", &seed, false);

    begin(false);
    step(DELIVER, ORIEL_AM_QUERY);
    ADD(oriel_control_header_t, .sender = RIG_BYSTANDER + 1);
    ADD(oriel_query_t, ORIEL_QUERY_STATUS, 0, RIG_PORT);
    sink("a query from a stranger", &seed, false);
}

static void reports(void)
{
    for (uint64_t subject = RIG_SELF; subject <= RIG_BYSTANDER; subject++) {
        begin(false);
        control(ORIEL_AM_QUERY, 0, 0);
        ADD(oriel_query_t, ORIEL_QUERY_ALIVE, 0, 0);
        step(POLL, 0);
        for (uint64_t topic = ORIEL_REPORT_ALIVE; topic <= ORIEL_REPORT_GOODBYE; topic++) {
            control(ORIEL_AM_REPORT, 0, topic);
            ADD(uint64_t, subject);
            step(POLL, 0);
        }
        sink("every report", &seed, subject == RIG_BYSTANDER);
    }
}

static void lanes(void)
{
    begin(false);
    step(DELIVER, ORIEL_AM_BATCH);
    ADD(oriel_batch_header_t, .port = RIG_PORT, .sequence = 1, .lane = 1, .wants_ack = true);
    put(0);
    control(ORIEL_AM_LANE, 0, 1);
    sink("a batch from a lane with no address", &seed, false);
}

static void offer_and_post(oriel_share_t share)
{
    begin(false);
    control(ORIEL_AM_MAILBOX, 0, ORIEL_MAILBOX_OFFER);
    add(&share, sizeof(share));
    step(POLL, 0);
    batch_by(POST, 1);
    RECORD(PUT, .size = 16);
    attach_words(2);
}

static void rings(void)
{
    const oriel_share_t whole = {.segment_size = RIG_ARENA_SIZE, .pooled = true};
    offer_and_post(whole);
    step(POST, 2 * 127 + 1);
    ADD(oriel_reply_header_t, .link = RIG_LINK + 1);
    add_words(130);
    sink("a ring that wraps around", &seed, true);

    offer_and_post(whole);
    batch_by(POST, 2);
    put(8);
    sink("a batch that takes its route from the one before", &seed, true);

    offer_and_post(whole);
    step(SCRIBBLE, 0);
    ADD(uint64_t, UINT64_MAX << 16 | 1);
    grow_step(0, 2 * (size_t)ORIEL_CACHE_LINE);
    batch();
    sink("an entry longer than its ring is skipped", &seed, true);

    offer_and_post(whole);
    step(SCRIBBLE, 0);
    ADD(uint8_t, 7);
    batch_by(POST, 2);
    sink("a ring that is accepted with another value than 1", &seed, true);

    offer_and_post(whole);
    control(ORIEL_AM_MAILBOX, 0, ORIEL_MAILBOX_REFUSAL);
    sink("a refusal of a ring that was never offered", &seed, true);

    offer_and_post((oriel_share_t){RIG_ARENA_SIZE, RIG_ARENA_SIZE, 0, true});
    sink("a ring beyond the end of the shared memory", &seed, false);
    offer_and_post((oriel_share_t){0, RIG_ARENA_SIZE, 2, true});
    sink("a misaligned ring", &seed, false);
}

void script_make_seeds(fuzz_sink_t to)
{
    sink = to;
    accesses(false);
    accesses(true);
    false_notices();
    probes();
    obstacles();
    replies();
    data();
    queries();
    reports();
    lanes();
    rings();
}
