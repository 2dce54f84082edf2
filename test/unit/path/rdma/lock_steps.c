/* The lock as a NIC takes it, with the steps of several ranks interleaved. */
#include "path/rdma/lock_steps.h"
#include "support/random_type.h"
#include "unit/unit.h"

enum { RANKS = 7, CROWD = 1000 };

typedef struct contender {
    oriel_lock_steps_t steps;
    enum { IDLE, WAITING, HOLDING } stage;
    unsigned joined; /* the queue, as the how-manyeth; or 0 */
} contender_t;

static uint64_t word;

static contender_t asking_for(oriel_lock_mode_t mode)
{
    return (contender_t){oriel_lock_steps_begin(mode), WAITING, 0};
}

static bool steps(contender_t *who)
{
    const oriel_lock_step_t step = who->steps.next;
    uint64_t found = word;
    word = !step.swaps ? found + step.operand : found == step.operand ? step.replacement : found;
    who->stage = oriel_lock_steps_advance(&who->steps, found) ? HOLDING : WAITING;
    return who->stage == HOLDING;
}

static void releases(contender_t *who)
{
    word -= oriel_lock_weight(who->steps.mode);
    *who = (contender_t){.stage = IDLE};
}

static void each_mode_takes_a_free_lock_in_one_step(void)
{
    for (oriel_lock_mode_t mode = 0; mode < ORIEL_LOCK_MODE_COUNT; mode++) {
        contender_t who = asking_for(mode);
        assert_true(steps(&who));
        releases(&who);
    }
}

static void a_crowd_of_readers_never_retries(void **state)
{
    (void)state;
    word = 0;
    for (int i = 0; i < CROWD; i++) {
        contender_t reader = asking_for(ORIEL_LOCK_MODE_SHARED);
        assert_true(steps(&reader));
    }
}

static void writers_know_their_places_and_enter_at_the_first_look(void **state)
{
    (void)state;
    static contender_t all[CROWD];
    /* The tickets wrap around in the middle of the crowd. */
    const uint64_t ticket = ORIEL_LOCK_FIELD_MASK - CROWD / 2;
    word = ticket << ORIEL_LOCK_SERVING_SHIFT | ticket << ORIEL_LOCK_NEXT_SHIFT | ORIEL_LOCK_WRITER;
    for (unsigned i = 0; i < CROWD; i++) {
        all[i] = asking_for(ORIEL_LOCK_MODE_EXCLUSIVE);
        assert_false(steps(&all[i]));
        assert_false(steps(&all[i]));
        assert_int_equal(oriel_lock_steps_place(&all[i].steps), i + 1);
    }
    for (unsigned i = 0; i < CROWD; i++) {
        assert_false(steps(&all[i]));
    }
    word -= ORIEL_LOCK_WRITER;
    for (unsigned i = 0; i < CROWD; i++) {
        assert_true(steps(&all[i]));
        releases(&all[i]);
    }
    each_mode_takes_a_free_lock_in_one_step();
}

static void check_entry(const contender_t *all, const contender_t *who, bool queue_was_empty)
{
    for (const contender_t *other = all; other < all + RANKS; other++) {
        if (other != who && other->stage == HOLDING) {
            assert_int_not_equal(who->steps.mode, ORIEL_LOCK_MODE_EXCLUSIVE);
            assert_int_not_equal(other->steps.mode, ORIEL_LOCK_MODE_EXCLUSIVE);
        } else if (other->stage == WAITING && other->joined != 0 && who->joined != 0) {
            assert_true(who->joined < other->joined);
        }
    }
    assert_true(who->joined != 0 || queue_was_empty || who->steps.mode == ORIEL_LOCK_MODE_PASSING);
}

static bool is_queue_empty(const contender_t *all)
{
    bool empty = true;
    for (int i = 0; i < RANKS; i++) {
        empty &= all[i].stage != WAITING || all[i].joined == 0;
    }
    return empty;
}

static void random_steps_exclude_and_keep_the_queue(void **state)
{
    (void)state;
    word = 0;
    contender_t all[RANKS] = {0};
    unsigned entries[ORIEL_LOCK_MODE_COUNT] = {0};
    unsigned joins = 0;
    uint64_t seed = 14;
    for (unsigned turn = 0; turn < 200000; turn++) {
        contender_t *who = &all[random_below(&seed, RANKS)];
        if (who->stage == HOLDING) {
            releases(who);
        } else if (who->stage == WAITING) {
            bool empty = is_queue_empty(all);
            who->joined = who->steps.stage == ORIEL_LOCK_JOINING ? ++joins : who->joined;
            if (steps(who)) {
                check_entry(all, who, empty);
                entries[who->steps.mode]++;
            }
        } else if (turn < 190000 && random_below(&seed, 4) == 0) {
            *who = asking_for((oriel_lock_mode_t)random_below(&seed, ORIEL_LOCK_MODE_COUNT));
        }
    }
    for (int mode = 0; mode < ORIEL_LOCK_MODE_COUNT; mode++) {
        assert_true(entries[mode] > 1000);
    }
    assert_true(joins > 1000);
    assert_int_equal(word, 0); /* so nobody is left waiting */
}

int test_lock_steps(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_of_readers_never_retries),
        cmocka_unit_test(writers_know_their_places_and_enter_at_the_first_look),
        cmocka_unit_test(random_steps_exclude_and_keep_the_queue),
    };
    return RUN_SUITE(tests);
}
