/* The fair reader-writer lock, driven one call at a time. */
#include "path/lock_word.h"
#include "support/random_type.h"
#include "unit/unit.h"

enum { RANKS = 7, TICKET_PERIOD = 1 << 21 };

typedef struct contender {
    oriel_lock_mode_t mode;
    oriel_lock_ticket_t ticket;
    enum { IDLE, WAITING, HOLDING } stage;
    unsigned arrival;
} contender_t;

static _Atomic uint64_t word;

static bool tries(contender_t *who)
{
    bool entered = oriel_lock_word_try(&word, who->mode, &who->ticket);
    assert_int_equal(who->ticket == 0, entered);
    who->stage = entered ? HOLDING : WAITING;
    return entered;
}

static void releases(contender_t *who)
{
    oriel_lock_word_release(&word, who->mode);
    who->stage = IDLE;
}

static void check_that_a_writer_is_not_starved(void)
{
    contender_t early = {.mode = ORIEL_LOCK_MODE_SHARED};
    contender_t writer = {.mode = ORIEL_LOCK_MODE_EXCLUSIVE};
    contender_t late[] = {{.mode = ORIEL_LOCK_MODE_SHARED}, {.mode = ORIEL_LOCK_MODE_SHARED}};
    assert_true(tries(&early));
    assert_false(tries(&writer) || tries(&late[0]) || tries(&late[1]));
    releases(&early);
    assert_false(tries(&late[0]));
    assert_true(tries(&writer));
    assert_false(tries(&late[0]));
    releases(&writer);
    assert_false(tries(&late[1]));
    assert_true(tries(&late[0]) && tries(&late[1]));
    releases(&late[0]);
    releases(&late[1]);
}

static void readers_queue_behind_a_waiting_writer(void **state)
{
    (void)state;
    word = 0;
    check_that_a_writer_is_not_starved();
}

static void a_passing_reader_waits_only_for_the_writer_inside(void **state)
{
    (void)state;
    word = 0;
    contender_t inside = {.mode = ORIEL_LOCK_MODE_EXCLUSIVE};
    contender_t next = {.mode = ORIEL_LOCK_MODE_EXCLUSIVE};
    contender_t passers[] = {{.mode = ORIEL_LOCK_MODE_PASSING}, {.mode = ORIEL_LOCK_MODE_PASSING}};
    assert_true(tries(&inside));
    assert_false(tries(&next) || tries(&passers[0]) || tries(&passers[0]));
    releases(&inside);
    assert_false(tries(&next));
    assert_true(tries(&passers[0]) && tries(&passers[1]));
    releases(&passers[0]);
    assert_false(tries(&next));
    releases(&passers[1]);
    assert_true(tries(&next));
}

static void tickets_wrap_around(void **state)
{
    (void)state;
    word = 0;
    contender_t pair[] = {{.mode = ORIEL_LOCK_MODE_EXCLUSIVE}, {.mode = ORIEL_LOCK_MODE_EXCLUSIVE}};
    assert_true(tries(&pair[0]));
    for (int turn = 0; turn < TICKET_PERIOD - 2; turn++) {
        assert_false(tries(&pair[1 - turn % 2]));
        releases(&pair[turn % 2]);
        assert_true(tries(&pair[1 - turn % 2]));
    }
    releases(&pair[0]);
    check_that_a_writer_is_not_starved();
    assert_int_equal(oriel_lock_field(word, ORIEL_LOCK_SERVING_SHIFT), 1);
    check_that_a_writer_is_not_starved();
}

static bool stands_in_the_way(const contender_t *other, const contender_t *who)
{
    bool exclusive = who->mode == ORIEL_LOCK_MODE_EXCLUSIVE;
    if (other->stage == HOLDING) {
        return exclusive || other->mode == ORIEL_LOCK_MODE_EXCLUSIVE;
    }
    if (other == who || other->stage == IDLE || who->mode == ORIEL_LOCK_MODE_PASSING) {
        return false;
    }
    return other->mode == ORIEL_LOCK_MODE_PASSING ? exclusive : other->arrival < who->arrival;
}

static void random_calls_agree_with_a_queue(void **state)
{
    (void)state;
    word = 0;
    contender_t all[RANKS] = {0};
    unsigned entries[ORIEL_LOCK_MODE_COUNT] = {0};
    uint64_t seed = 4;
    for (unsigned step = 0; step < 100000; step++) {
        contender_t *who = &all[random_below(&seed, RANKS)];
        if (who->stage == HOLDING) {
            releases(who);
            continue;
        }
        if (who->stage == IDLE) {
            who->mode = (oriel_lock_mode_t)random_below(&seed, ORIEL_LOCK_MODE_COUNT);
            who->arrival = step;
        }
        bool blocked = false;
        for (int i = 0; i < RANKS; i++) {
            blocked |= stands_in_the_way(&all[i], who);
        }
        assert_int_equal(tries(who), !blocked);
        entries[who->mode] += !blocked;
    }
    for (int mode = 0; mode < ORIEL_LOCK_MODE_COUNT; mode++) {
        assert_true(entries[mode] > 1000);
    }
}

int test_lock_word(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_queue_behind_a_waiting_writer),
        cmocka_unit_test(a_passing_reader_waits_only_for_the_writer_inside),
        cmocka_unit_test(tickets_wrap_around),
        cmocka_unit_test(random_calls_agree_with_a_queue),
    };
    return RUN_SUITE(tests);
}
