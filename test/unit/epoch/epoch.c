/* The state machine of epochs, on a window that has nothing else. */
#include "epoch/epoch.h"
#include "unit/unit.h"

enum { RANKS = 3, HELD = 1, UNHELD = 2 };

/* One letter for each state, in the order of oriel_epoch_state_t. */
static const char letters[] = "ndfsla";

/*
 * Where each call leads from (n)one, fence(d), (f)ence, (s)tart, (l)ock and lock-(a)ll; a dot if it
 * is refused.
 */
static const struct {
    oriel_transition_t call;
    const char *unexposed;
    const char *exposed;
} table[] = {
    {ORIEL_DO_FENCE, "nnn...", "nnn..."},    {ORIEL_DO_OPENING_FENCE, "nn....", "nn...."},
    {ORIEL_DO_ACCESS, ".ff...", ".ff..."},   {ORIEL_DO_POST, "nn.sla", "......"},
    {ORIEL_DO_START, "ss....", "ss...."},    {ORIEL_DO_COMPLETE, "...n..", "...n.."},
    {ORIEL_DO_LOCK, "ll..l.", "ll..l."},     {ORIEL_DO_UNLOCK, "....n.", "....n."},
    {ORIEL_DO_LOCK_ALL, "aa....", "aa...."}, {ORIEL_DO_UNLOCK_ALL, ".....n", ".....n"},
    {ORIEL_DO_FREE, "nn....", "......"},
};

static size_t window_size;
static oriel_window_t *window;
static oriel_epoch_t *epoch;

static int set_up(void **state)
{
    (void)state;
    window_size = oriel_align_up(sizeof(*window) + oriel_epoch_size(RANKS), ORIEL_CACHE_LINE);
    window = aligned_alloc(ORIEL_CACHE_LINE, window_size);
    assert_non_null(window);
    epoch = oriel_epoch_of(window);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    free(window);
    return 0;
}

static oriel_status_t advance(oriel_transition_t call, int rank)
{
    return oriel_epoch_advance(window, call, rank);
}

static void lock(int rank)
{
    assert_ok(advance(ORIEL_DO_LOCK, rank));
    epoch->members[rank].rights = ORIEL_LOCKED;
}

static void begin_in(oriel_epoch_state_t state, bool exposed)
{
    memset(window, 0, window_size);
    window->targets.size = RANKS;
    if (exposed) {
        assert_ok(advance(ORIEL_DO_POST, 0));
    }
    if (state == ORIEL_EPOCH_LOCK) {
        lock(HELD);
    }
    oriel_epoch_set(window, state);
    if (state == ORIEL_EPOCH_LOCK_ALL) {
        epoch->rights = ORIEL_LOCKED;
    } else if (state == ORIEL_EPOCH_FENCE) {
        epoch->rights = ORIEL_MAY_ACCESS;
    }
}

static char outcome(oriel_transition_t call, oriel_epoch_state_t from, bool exposed)
{
    begin_in(from, exposed);
    void *before = memcpy(test_malloc(window_size), window, window_size);
    oriel_status_t status = advance(call, call == ORIEL_DO_UNLOCK ? HELD : UNHELD);
    if (status != ORIEL_OK) {
        assert_refused(status, ORIEL_ERR_SYNC, exposed ? "" : oriel_epoch_describe(window));
        assert_memory_equal(window, before, window_size);
    }
    test_free(before);
    if (status != ORIEL_OK) {
        return '.';
    }
    assert_int_equal(epoch->exposed, exposed || call == ORIEL_DO_POST);
    return letters[epoch->state];
}

static void check_row(oriel_transition_t call, bool exposed, const char *expected)
{
    char actual[sizeof(letters)] = "      ";
    for (int from = 0; expected[from] != '\0'; from++) {
        actual[from] = outcome(call, (oriel_epoch_state_t)from, exposed);
    }
    assert_string_equal(actual, expected);
}

static void every_call_in_every_state(void **state)
{
    (void)state;
    for (size_t i = 0; i < ORIEL_COUNT_OF(table); i++) {
        check_row(table[i].call, false, table[i].unexposed);
        check_row(table[i].call, true, table[i].exposed);
    }
}

static unsigned rights_on(int rank)
{
    return (oriel_epoch_allows(window, rank, ORIEL_MAY_ACCESS) ? ORIEL_MAY_ACCESS : 0U) |
           (oriel_epoch_allows(window, rank, ORIEL_MAY_FLUSH) ? ORIEL_MAY_FLUSH : 0U);
}

static void rights_end_with_their_epoch(void **state)
{
    (void)state;
    begin_in(ORIEL_EPOCH_FENCED, false);
    assert_ok(advance(ORIEL_DO_ACCESS, 0));
    assert_int_equal(rights_on(HELD), ORIEL_MAY_ACCESS);
    assert_ok(advance(ORIEL_DO_FENCE, 0));
    assert_int_equal(rights_on(HELD), 0);

    begin_in(ORIEL_EPOCH_LOCK_ALL, false);
    assert_ok(advance(ORIEL_DO_POST, 0));
    assert_int_equal(rights_on(HELD), ORIEL_LOCKED);
    assert_ok(advance(ORIEL_DO_UNLOCK_ALL, 0));
    assert_int_equal(rights_on(HELD), 0);
}

static void the_last_unlock_ends_the_epoch(void **state)
{
    (void)state;
    begin_in(ORIEL_EPOCH_LOCK, false);
    assert_refused(advance(ORIEL_DO_LOCK, HELD), ORIEL_ERR_SYNC, "locked rank 1 already");
    assert_refused(advance(ORIEL_DO_UNLOCK, UNHELD), ORIEL_ERR_SYNC, "not locked rank 2");
    lock(0);
    assert_ok(advance(ORIEL_DO_UNLOCK, HELD));
    assert_refused(advance(ORIEL_DO_UNLOCK, HELD), ORIEL_ERR_SYNC, "not locked rank 1");
    assert_int_equal(epoch->state, ORIEL_EPOCH_LOCK);
    assert_ok(advance(ORIEL_DO_UNLOCK, 0));
    assert_int_equal(epoch->state, ORIEL_EPOCH_NONE);
}

static void a_lock_that_failed_can_be_asked_for_again(void **state)
{
    (void)state;
    begin_in(ORIEL_EPOCH_NONE, false);
    assert_ok(advance(ORIEL_DO_LOCK, HELD));
    oriel_epoch_drop_lock(window, HELD);
    assert_int_equal(epoch->state, ORIEL_EPOCH_NONE);
    lock(HELD);
}

static void no_locks_is_held_to(void **state)
{
    (void)state;
    begin_in(ORIEL_EPOCH_NONE, false);
    window->no_locks = true;
    assert_refused(advance(ORIEL_DO_LOCK, 0), ORIEL_ERR_SYNC, "no_locks");
    assert_refused(advance(ORIEL_DO_LOCK_ALL, 0), ORIEL_ERR_SYNC, "no_locks");
    assert_ok(advance(ORIEL_DO_START, 0));
}

static void an_exposure_must_be_waited_for_once(void **state)
{
    (void)state;
    begin_in(ORIEL_EPOCH_NONE, true);
    assert_refused(advance(ORIEL_DO_FREE, 0), ORIEL_ERR_SYNC, "has not been waited for");
    assert_ok(oriel_epoch_check_exposed(window));
    oriel_epoch_end_exposure(window);
    assert_refused(oriel_epoch_check_exposed(window), ORIEL_ERR_SYNC, "oriel_post");
    assert_ok(advance(ORIEL_DO_FREE, 0));
}

static void a_flush_needs_a_lock_on_its_target(void **state)
{
    (void)state;
    for (int from = ORIEL_EPOCH_NONE; from <= ORIEL_EPOCH_LOCK_ALL; from++) {
        begin_in((oriel_epoch_state_t)from, false);
        bool all = from == ORIEL_EPOCH_LOCK_ALL;
        oriel_status_t on_held = all || from == ORIEL_EPOCH_LOCK ? ORIEL_OK : ORIEL_ERR_SYNC;
        assert_int_equal(oriel_epoch_check_passive(window, -1), on_held);
        assert_int_equal(oriel_epoch_check_passive(window, HELD), on_held);
        assert_int_equal(oriel_epoch_check_passive(window, UNHELD),
                         all ? ORIEL_OK : ORIEL_ERR_SYNC);
    }
}

int test_epoch(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_call_in_every_state),
        TEST(rights_end_with_their_epoch),
        TEST(the_last_unlock_ends_the_epoch),
        TEST(a_lock_that_failed_can_be_asked_for_again),
        TEST(no_locks_is_held_to),
        TEST(an_exposure_must_be_waited_for_once),
        TEST(a_flush_needs_a_lock_on_its_target),
    };
    return RUN_SUITE(tests);
}
