/* Lists of ranks, the subsets that they make, and what an exchange tells of a failure. */
#include "group/allgather.h"
#include "unit/loopback.h"
#include "unit/unit.h"

#include <pthread.h>

#define RANKS(...) ((const int[]){__VA_ARGS__})

enum { SIZE = 40 };

/* A subset opens a port, and so needs a context. */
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

static oriel_peer_t *fake_peer(int rank)
{
    static alignas(oriel_peer_t) char room[SIZE][sizeof(oriel_peer_t)];
    return (void *)room[rank];
}

static oriel_group_t *parent_at(int rank)
{
    oriel_group_t *parent;
    assert_ok(oriel_group_new(loopback->net, rank, SIZE, 0, &parent));
    parent->set = &loopback->context->groups;
    for (int i = 0; i < SIZE; i++) {
        parent->peers[i] = fake_peer(i);
    }
    return parent;
}

static uint64_t subset_id(int caller, const int *ranks, size_t count, uint64_t tag)
{
    oriel_group_t *parent = parent_at(caller);
    oriel_group_t *subset;
    assert_ok(oriel_group_subset(parent, ranks, count, tag, &subset));
    oriel_group_release(parent);
    assert_int_equal(subset->size, count);
    assert_int_equal(ranks[subset->rank], caller);
    for (size_t i = 0; i < count; i++) {
        assert_ptr_equal(subset->peers[i], fake_peer(ranks[i]));
    }
    uint64_t id = subset->id;
    oriel_group_drop(subset);
    return id;
}

static void ranks_outside_the_group_are_named(void **state)
{
    (void)state;
    assert_ok(oriel_ranks_check(NULL, 0, 4));
    assert_ok(oriel_ranks_check(RANKS(3, 0), 2, 4));
    assert_refused(oriel_ranks_check(NULL, 1, 4), ORIEL_ERR_NULL, "ranks");
    assert_refused(oriel_ranks_check(RANKS(0, 4), 2, 4), ORIEL_ERR_RANK, "rank 4 is not");
    assert_refused(oriel_ranks_check(RANKS(-1, 0), 2, 4), ORIEL_ERR_RANK, "rank -1 is not");
}

/* Short and long lists are checked in different ways. */
static void a_repeated_rank_is_found_anywhere_in_a_list_of_any_length(void **state)
{
    (void)state;
    int ranks[SIZE];
    for (size_t count = 1; count <= SIZE; count++) {
        ranks[count - 1] = SIZE - (int)count;
        assert_ok(oriel_ranks_check(ranks, count, SIZE));
        for (size_t i = 0; i + 1 < count; i++) {
            int own = ranks[i];
            ranks[i] = ranks[count - 1];
            assert_refused(oriel_ranks_check(ranks, count, SIZE), ORIEL_ERR_RANK, "listed twice");
            ranks[i] = own;
        }
    }
}

static void members_agree_on_an_id_that_other_subsets_lack(void **state)
{
    (void)state;
    uint64_t id = subset_id(5, RANKS(9, 5, 0), 3, 1);
    assert_int_equal(subset_id(9, RANKS(9, 5, 0), 3, 1), id);
    assert_int_equal(subset_id(0, RANKS(9, 5, 0), 3, 1), id);
    assert_int_not_equal(subset_id(5, RANKS(9, 5, 0), 3, 2), id);
    assert_int_not_equal(subset_id(5, RANKS(5, 9, 0), 3, 1), id);
    assert_int_not_equal(subset_id(5, RANKS(9, 5), 2, 1), id);
}

static void a_subset_needs_its_caller_and_a_sound_list(void **state)
{
    (void)state;
    oriel_group_t *parent = parent_at(5);
    oriel_group_t *subset = NULL;
    assert_refused(oriel_group_subset(parent, RANKS(1, 2), 2, 0, &subset), ORIEL_ERR_RANK,
                   "the caller, rank 5");
    assert_refused(oriel_group_subset(parent, NULL, 0, 0, &subset), ORIEL_ERR_RANK, "the caller");
    assert_refused(oriel_group_subset(parent, RANKS(5, 5), 2, 0, &subset), ORIEL_ERR_RANK,
                   "rank 5 is listed twice");
    assert_null(subset);
    oriel_group_release(parent);
}

/* A host's all-gather between two threads. */
static pthread_barrier_t both;

static int gather_between_threads(void *rank, const void *mine, size_t size, void *all)
{
    static char shared[2 * ORIEL_RECORD_MAX];
    memcpy(shared + (size_t)(*(int *)rank) * size, mine, size);
    pthread_barrier_wait(&both);
    memcpy(all, shared, 2 * size);
    pthread_barrier_wait(&both);
    return 0;
}

static oriel_bootstrap_t bootstrap_of(int rank)
{
    static int ranks[] = {0, 1};
    return (oriel_bootstrap_t){.allgather = gather_between_threads, .allgather_arg = &ranks[rank]};
}

static oriel_status_t exchange_as(int rank, oriel_status_t status)
{
    oriel_group_t *group;
    if (oriel_group_new(NULL, rank, 2, 0, &group) != ORIEL_OK) {
        abort();
    }
    group->bootstrap = bootstrap_of(rank);
    status = oriel_group_exchange(group, status, sizeof(oriel_vote_t));
    oriel_group_release(group);
    return status;
}

static void *fail_as_rank_1(void *sentence)
{
    exchange_as(1, oriel_fail(ORIEL_ERR_SETTING, "%s", (const char *)sentence));
    return NULL;
}

static void *decline_as_rank_1(void *sentence)
{
    const oriel_bootstrap_t bootstrap = bootstrap_of(1);
    oriel_group_decline(&bootstrap, 2,
                        oriel_fail(ORIEL_ERR_NO_MEMORY, "%s", (const char *)sentence),
                        sizeof(oriel_vote_t));
    return NULL;
}

static oriel_status_t exchange_with(void *(*rank_1)(void *), char *sentence, oriel_status_t status)
{
    pthread_t thread;
    pthread_barrier_init(&both, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, rank_1, sentence), 0);
    status = exchange_as(0, status);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&both);
    return status;
}

static void a_cause_of_any_length_arrives_whole(void **state)
{
    (void)state;
    static const size_t lengths[] = {1, ORIEL_RECORD_MAX - 1, ORIEL_RECORD_MAX, 700};
    for (size_t i = 0; i < ORIEL_COUNT_OF(lengths); i++) {
        char sentence[ORIEL_ERROR_MAX] = "";
        for (size_t at = 0; at < lengths[i]; at++) {
            sentence[at] = (char)('a' + at % 26);
        }
        assert_int_equal(exchange_with(fail_as_rank_1, sentence, ORIEL_OK), ORIEL_ERR_SETTING);
        assert_string_equal(oriel_last_error() + strlen("rank 1 failed: "), sentence);
    }
}

static void a_long_cause_does_not_wait_for_a_rank_that_declines(void **state)
{
    (void)state;
    char sentence[] = "no memory";
    assert_refused(
        exchange_with(decline_as_rank_1, sentence, oriel_fail(ORIEL_ERR_SETTING, "%500s", "end")),
        ORIEL_ERR_SETTING, "end");
}

int test_group(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_outside_the_group_are_named),
        cmocka_unit_test(a_repeated_rank_is_found_anywhere_in_a_list_of_any_length),
        TEST(members_agree_on_an_id_that_other_subsets_lack),
        TEST(a_subset_needs_its_caller_and_a_sound_list),
        cmocka_unit_test(a_cause_of_any_length_arrives_whole),
        cmocka_unit_test(a_long_cause_does_not_wait_for_a_rank_that_declines),
    };
    return RUN_SUITE(tests);
}
