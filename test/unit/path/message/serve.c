/* What a window does with each record of a batch, and with those that it must refuse. */
#include "link/inbox.h"
#include "path/stripes.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { WORDS = 128, SIZE = WORDS * 8, MARGIN = 64, SLOT = 77 };

static loopback_t *loopback;
static oriel_window_t *window;
static uint64_t memory[MARGIN + WORDS + MARGIN];
static uint64_t *const words = memory + MARGIN;
static message_t batch;
static uint64_t sequence;
static oriel_reader_t results;

static void begin_batch(void)
{
    batch = (message_t){.size = sizeof(oriel_batch_header_t)};
}

static void open_window(bool dynamic)
{
    if (window != NULL) {
        assert_ok(oriel_window_free(window));
    }
    assert_ok(dynamic ? oriel_window_create_dynamic(loopback->group, NULL, &window)
                      : oriel_window_create(loopback->group, words, SIZE, NULL, &window));
    memset(memory, 0, sizeof(memory));
    sequence = 0;
    begin_batch();
}

static int set_up(void **state)
{
    loopback_open(state);
    loopback = *state;
    window = NULL;
    open_window(false);
    return 0;
}

static int tear_down(void **state)
{
    return loopback_close(state);
}

static void add(oriel_record_t record)
{
    record.slot = SLOT;
    record.element = ORIEL_UINT64;
    message_add_record(&batch, record);
}

static void add_with_word(oriel_record_kind_t kind, oriel_op_t op, int64_t offset, uint64_t word)
{
    add((oriel_record_t){.kind = (uint8_t)kind, .op = (uint8_t)op, .size = 8, .offset = offset});
    message_add_word(&batch, word);
}

static void add_put(int64_t offset, uint64_t word)
{
    add_with_word(ORIEL_RECORD_PUT, ORIEL_OP_REPLACE, offset, word);
}

static void deliver(void)
{
    const oriel_batch_header_t header = {
        .port = oriel_window_port(window)->id, .sequence = ++sequence, .wants_ack = true};
    memcpy(batch.bytes, &header, sizeof(header));
    message_deliver(&batch, loopback->lane, oriel_inbox_receive);
    begin_batch();
}

static oriel_refusal_t exchange(void)
{
    deliver();
    const oriel_reply_header_t reply = loopback_take_reply(loopback, &results);
    assert_int_equal(reply.applied, sequence);
    return reply.refusal;
}

static void expect_result(const void *expected, uint32_t size)
{
    oriel_result_t result = {0};
    assert_true(oriel_reader_copy(&results, &result, sizeof(result)));
    assert_int_equal(result.slot, SLOT);
    assert_int_equal(result.size, size);
    if (size > 0) {
        assert_memory_equal(oriel_reader_take_data(&results, size), expected, size);
    }
}

static void expect_word(uint64_t word)
{
    expect_result(&word, sizeof(word));
}

static bool is_zero(const uint64_t *start, size_t count)
{
    return start[0] == 0 && memcmp(start, start + 1, (count - 1) * sizeof(*start)) == 0;
}

static void records_are_applied_in_order(void **state)
{
    (void)state;
    add_put(SIZE - 8, 5);
    add_with_word(ORIEL_RECORD_ACCUMULATE, ORIEL_OP_PROD, SIZE - 8, 3);
    add_with_word(ORIEL_RECORD_FETCH, ORIEL_OP_SUM, SIZE - 8, 1);
    for (uint64_t value = 40; value <= 41; value++) {
        add_with_word(ORIEL_RECORD_SWAP, ORIEL_OP_REPLACE, SIZE - 8, value);
        message_add_word(&batch, 16);
    }
    add((oriel_record_t){.kind = ORIEL_RECORD_GET, .size = 8, .offset = SIZE - 8});
    assert_int_equal(exchange().count, 0);
    expect_word(15);
    expect_word(16);
    expect_word(40);
    expect_word(40);
    assert_int_equal(results.left, 0);
    assert_int_equal(words[WORDS - 1], 40);
}

static void data_may_be_attached_in_both_directions(void **state)
{
    (void)state;
    const uint64_t data[] = {1, 2};
    const oriel_run_t run = {.length = 8, .rows = 2, .stride = -16};
    add((oriel_record_t){.kind = ORIEL_RECORD_PUT, .runs = 1, .size = 16, .offset = 16});
    message_add(&batch, &run, sizeof(run));
    message_attach(&batch, data, sizeof(data));
    assert_int_equal(exchange().count, 0);

    add((oriel_record_t){.kind = ORIEL_RECORD_GET_ATTACHED, .size = 24});
    deliver();
    loopback_take_reply(loopback, &results);
    assert_int_equal(results.attachment_size, 24);
    expect_result((const uint64_t[]){2, 0, 1}, 24);
    assert_int_equal(loopback_take_reply(loopback, NULL).applied, 2);
}

static void an_access_out_of_range_is_refused_alone(void **state)
{
    (void)state;
    const int64_t offsets[] = {-1, -8, SIZE - 7, SIZE, INT64_MAX - 7, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < ORIEL_COUNT_OF(offsets); i++) {
        add_put(offsets[i], UINT64_MAX);
        add_with_word(ORIEL_RECORD_FETCH, ORIEL_OP_SUM, offsets[i], UINT64_MAX);
        add((oriel_record_t){.kind = ORIEL_RECORD_GET_ATTACHED, .size = 8, .offset = offsets[i]});
        add((oriel_record_t){.kind = ORIEL_RECORD_GET, .size = 8});
        const oriel_refusal_t refusal = exchange();
        assert_int_equal(refusal.count, 3 * (i + 1));
        assert_true(refusal.offset == offsets[i] && refusal.size == 8);
        expect_result(NULL, 0);
        expect_result(NULL, 0);
        expect_word(0);
        assert_true(is_zero(memory, ORIEL_COUNT_OF(memory)));
    }
}

static void a_malformed_record_ends_its_batch(void **state)
{
    (void)state;
    const oriel_record_t records[] = {
        {.kind = ORIEL_RECORD_KIND_COUNT, .size = 8},
        {.kind = ORIEL_RECORD_PUT, .size = 512},
        {.kind = ORIEL_RECORD_GET, .size = SIZE}, /* more than a reply holds */
        {.kind = ORIEL_RECORD_UNLOCK},
        {.kind = ORIEL_RECORD_LOCK, .op = ORIEL_LOCK_MODE_COUNT},
        {.kind = ORIEL_RECORD_SIGNAL, .op = ORIEL_SIGNAL_BARRIER, .offset = -1},
        {.kind = ORIEL_RECORD_SIGNAL, .op = ORIEL_SIGNAL_BARRIER, .offset = ORIEL_BARRIER_COUNTERS},
        {.kind = ORIEL_RECORD_SIGNAL, .op = ORIEL_SIGNAL_NOTICE + 1},
    };
    for (size_t i = 0; i < ORIEL_COUNT_OF(records); i++) {
        open_window(false);
        add_put(0, 1);
        add(records[i]);
        add_put(8, 2);
        assert_true(exchange().size == ORIEL_MALFORMED_SIZE);
        assert_true(words[0] == 1 && is_zero(words + 1, WORDS - 1));
    }
}

static void a_batch_that_is_cut_short_is_malformed(void **state)
{
    (void)state;
    for (size_t cut = 1; cut < sizeof(oriel_record_t) + 8; cut++) {
        open_window(false);
        add_put(0, UINT64_MAX);
        batch.size -= cut;
        assert_true(exchange().size == ORIEL_MALFORMED_SIZE);
        assert_int_equal(words[0], 0);
    }
}

static void what_follows_a_lock_request_waits_for_the_grant(void **state)
{
    (void)state;
    oriel_control_t *control = oriel_window_self(window)->control;
    oriel_lock_ticket_t ticket = 0;
    assert_true(oriel_lock_word_try(&control->lock, ORIEL_LOCK_MODE_SHARED, &ticket));
    add((oriel_record_t){.kind = ORIEL_RECORD_LOCK, .op = ORIEL_LOCK_MODE_EXCLUSIVE});
    add_put(0, 1);
    deliver();
    assert_true(loopback_is_quiet(loopback));
    assert_int_equal(words[0], 0);

    oriel_lock_word_release(&control->lock, ORIEL_LOCK_MODE_SHARED);
    assert_int_equal(loopback_take_reply(loopback, NULL).applied, 1);
    assert_int_equal(words[0], 1);
    assert_false(oriel_lock_word_try(&control->lock, ORIEL_LOCK_MODE_SHARED, &ticket));
    add((oriel_record_t){.kind = ORIEL_RECORD_UNLOCK});
    add((oriel_record_t){.kind = ORIEL_RECORD_SIGNAL, .op = ORIEL_SIGNAL_POST});
    assert_int_equal(exchange().count, 0);
    assert_true(oriel_lock_word_try(&control->lock, ORIEL_LOCK_MODE_SHARED, &ticket));
    assert_int_equal(oriel_control_marks(control, 0)->posts, 1);
}

static void an_accumulate_waits_for_its_stripe_and_is_applied_once(void **state)
{
    (void)state;
    oriel_control_t *control = oriel_window_self(window)->control;
    assert_true(oriel_stripes_try(control, 1, 0));
    add_put(0, 10);
    add_with_word(ORIEL_RECORD_FETCH, ORIEL_OP_SUM, 0, 1);
    deliver();
    assert_true(loopback_is_quiet(loopback));
    words[0] *= 2;
    oriel_stripes_release(control, 1);
    assert_int_equal(loopback_take_reply(loopback, &results).applied, 1);
    expect_word(20);
    assert_int_equal(words[0], 21);
    assert_true(oriel_stripes_try(control, 1, 0));
}

static void add_guarded(oriel_record_kind_t kind, uint32_t guard, const uint64_t *at)
{
    add((oriel_record_t){.kind = (uint8_t)kind, .size = 8, .guard = guard, .offset = (intptr_t)at});
    if (kind == ORIEL_RECORD_PUT) {
        message_add_word(&batch, guard);
    }
}

static void a_refused_probe_takes_its_whole_access_with_it(void **state)
{
    (void)state;
    open_window(true);
    assert_ok(oriel_window_attach(window, words, 16));
    add_guarded(ORIEL_RECORD_PROBE, 1, &words[2]);
    add_guarded(ORIEL_RECORD_PROBE, 1, &words[0]);
    add_guarded(ORIEL_RECORD_PUT, 1, &words[0]);
    add_guarded(ORIEL_RECORD_PUT, 1, &words[2]);
    add_guarded(ORIEL_RECORD_PROBE, 2, &words[1]);
    add_guarded(ORIEL_RECORD_PUT, 2, &words[1]);
    const oriel_refusal_t refusal = exchange();
    assert_true(refusal.count == 1 && refusal.offset == (intptr_t)&words[2]);
    assert_memory_equal(words, ((const uint64_t[]){0, 2, 0}), 24);
}

static void add_random_access(uint64_t *seed, int64_t base)
{
    const oriel_run_t run = {.offset = (ptrdiff_t)random_below(seed, 64) - 32,
                             .length = 8 * (1 + random_below(seed, 3)),
                             .rows = 1 + random_below(seed, 3),
                             .stride = (ptrdiff_t)random_below(seed, 256) - 128};
    const oriel_record_t record = {.kind = (uint8_t)random_below(seed, ORIEL_RECORD_PROBE + 1),
                                   .runs = (uint8_t)random_below(seed, 2),
                                   .size = (uint32_t)(run.length * run.rows),
                                   .offset = base + (int64_t)random_below(seed, SIZE + 128) - 64};
    add(record);
    message_add(&batch, &run, record.runs * sizeof(run));
    for (uint32_t size = 0; size < record.size; size += 8) {
        message_add_word(&batch, UINT64_MAX);
    }
}

static void damaged_batches_never_write_outside_the_window(void **state)
{
    (void)state;
    uint64_t seed = 5;
    unsigned writes = 0;
    for (int round = 0; round < 4000; round++) {
        bool dynamic = round % 2 == 0;
        open_window(dynamic);
        assert_ok(dynamic ? oriel_window_attach(window, words, SIZE) : ORIEL_OK);
        size_t start = batch.size;
        add_random_access(&seed, dynamic ? (intptr_t)words : 0);
        size_t at = start + random_below(&seed, batch.size - start);
        batch.bytes[at] = (char)(batch.bytes[at] ^ 1 << random_below(&seed, 8));
        deliver();
        while (!loopback_is_quiet(loopback)) {
            loopback_take(loopback);
        }
        assert_true(is_zero(memory, MARGIN) && is_zero(words + WORDS, MARGIN));
        writes += !is_zero(words, WORDS);
    }
    assert_true(writes > 400);
}

int test_serve(void)
{
    const struct CMUnitTest tests[] = {
        TEST(records_are_applied_in_order),
        TEST(data_may_be_attached_in_both_directions),
        TEST(an_access_out_of_range_is_refused_alone),
        TEST(a_malformed_record_ends_its_batch),
        TEST(a_batch_that_is_cut_short_is_malformed),
        TEST(what_follows_a_lock_request_waits_for_the_grant),
        TEST(an_accumulate_waits_for_its_stripe_and_is_applied_once),
        TEST(a_refused_probe_takes_its_whole_access_with_it),
        TEST(damaged_batches_never_write_outside_the_window),
    };
    return RUN_SUITE(tests);
}
