/* What locks, posts, fences and all-reduces send. */
#include "costs.h"

enum { ROUNDS = 8 };

static oriel_path_t path_of(const window_t *window, int target, oriel_work_t work)
{
    oriel_path_t path = ORIEL_PATH_DIRECT;
    CHECK_OK(oriel_window_path_of(window->handle, target, work, &path));
    return path;
}

static void a_lock_and_its_unlock_are_two_atomics(void)
{
    const int64_t value = 1;
    window_t *window = window_open(sizeof(value));
    check_window_works(window);
    for (int target = 0; job.rank == 0 && target < job.size; target++) {
        CHECK_EQ(path_of(window, target, ORIEL_WORK_LOCK), ORIEL_PATH_RDMA);
        take_costs();
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, target, 0));
        put_word(window, &value, target, 0);
        CHECK_OK(oriel_unlock(window->handle, target));
        costs_t costs = take_costs();
        CHECK_EQ(costs.nic_atomics, 2);
        CHECK_EQ(costs.messages, 0);
    }
    window_close(window);
}

static void a_lock_all_leaves_the_node_to_its_accesses(void)
{
    window_t *window = window_open(sizeof(int64_t));
    take_costs();
    CHECK_OK(oriel_lock_all(window->handle, 0));
    CHECK_OK(oriel_unlock_all(window->handle));
    CHECK_EQ(take_costs().nic_atomics, 2);
    window_close(window);
}

static void a_post_and_a_complete_are_an_atomic_each(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    CHECK_EQ(path_of(window, job.next, ORIEL_WORK_POST), ORIEL_PATH_RDMA);
    take_costs();
    for (int64_t round = 1; round <= ROUNDS; round++) {
        CHECK_OK(oriel_post(window->handle, &job.previous, 1, 0));
        CHECK_OK(oriel_start(window->handle, &job.next, 1, 0));
        put_word(window, &round, job.next, 0);
        CHECK_OK(oriel_complete(window->handle));
        CHECK_OK(oriel_wait(window->handle));
        CHECK_EQ(own_word(window, 0), round);
    }
    CHECK_EQ(take_costs().nic_atomics, 2 * ROUNDS);
    window_close(window);
}

/* Returns how many atomics a sum of `count` elements takes. */
static size_t atomics_for(window_t *window, oriel_element_t element, size_t count)
{
    const int64_t operands[4] = {0};
    take_costs();
    CHECK_OK(oriel_accumulate(window->handle, operands, count, element, ORIEL_OP_SUM, job.next,
                              at(window, job.next, 0)));
    costs_t costs = take_costs();
    CHECK_EQ(costs.polls, 0); /* sums need not wait for each other */
    return costs.nic_atomics;
}

static void check_granularity(const char *granularity, bool on_nic)
{
    window_t *window = window_open_with(
        (window_options_t){.size = KIB, .hint = {"mpi_accumulate_granularity", granularity}});
    CHECK_EQ(path_of(window, job.next, ORIEL_WORK_WORD) == ORIEL_PATH_RDMA, on_nic);
    CHECK_EQ(path_of(window, job.next, ORIEL_WORK_ACCUMULATE), ORIEL_PATH_MESSAGE);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_flush(window->handle, job.next));
    CHECK_EQ(atomics_for(window, ORIEL_INT64, 1), on_nic);
    CHECK_EQ(atomics_for(window, ORIEL_INT64, 4), on_nic ? 4 : 0);
    CHECK_OK(oriel_flush(window->handle, job.next));
    CHECK_EQ(atomics_for(window, ORIEL_DOUBLE, 1) + atomics_for(window, ORIEL_INT16, 1), 0);
    epoch_end(window);
    window_close(window);
}

static void the_standard_hint_gives_words_to_the_nic(void)
{
    check_granularity("1", true);
    check_granularity("8", true);
    check_granularity("0", false);
    check_granularity("4096", false);
    check_granularity(job.rank == 0 ? "0" : "8", false);
}

/* A node's leader is its lowest rank. The fences are too few for any credit to be returned. */
static void a_fence_crosses_the_network_once_for_each_node(void)
{
    window_t *window = window_open(sizeof(int64_t));
    int leader = 0;
    while (path_of(window, leader, ORIEL_WORK_POST) != ORIEL_PATH_DIRECT) {
        leader++;
    }
    int leaders[MAX_RANKS];
    allgather(&leader, sizeof(leader), leaders);
    size_t nodes = 0;
    for (int rank = 0; rank < job.size; rank++) {
        nodes += leaders[rank] == rank;
    }
    CHECK(nodes > 1 && nodes < (size_t)job.size);
    board_barrier(job.context);
    take_costs();
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(oriel_fence(window->handle, 0));
    }
    CHECK_EQ(take_costs().messages, leader == job.rank ? ROUNDS * (nodes - 1) : 0);
    board_barrier(job.context);
    window_close(window);
}

/* The first few go through UCX on a node too, until the ranks have mailboxes. */
static void an_allreduce_crosses_the_network_once_for_each_node(void)
{
    oriel_group_t *node = NULL;
    CHECK_OK(oriel_group_split_node(job.world, 0, &node));
    const int leads = oriel_group_rank(node) == 0;
    int nodes = 0;
    for (int round = 0; round < 3 * ROUNDS; round++) {
        take_costs();
        CHECK_OK(oriel_group_allreduce(job.world, &leads, &nodes, 1, ORIEL_INT32, ORIEL_OP_SUM));
        CHECK(nodes > 1 && nodes < job.size);
        if (round >= 2 * ROUNDS) {
            CHECK_EQ(take_costs().messages, leads ? nodes - 1 : 0);
        }
    }
    CHECK_OK(oriel_group_free(node));
}

const test_case_t nic_cost_cases[] = {
    {CASE(a_lock_and_its_unlock_are_two_atomics), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {CASE(a_post_and_a_complete_are_an_atomic_each), .flavors = ALLOCATE | CREATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {CASE(the_standard_hint_gives_words_to_the_nic), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {0},
};

const test_case_t node_cost_cases[] = {
    {CASE(a_lock_all_leaves_the_node_to_its_accesses), .flavors = ALLOCATE, .min_ranks = 3},
    {CASE(a_fence_crosses_the_network_once_for_each_node), .flavors = ALLOCATE, .min_ranks = 3},
    {CASE(an_allreduce_crosses_the_network_once_for_each_node), .min_ranks = 3},
    {0},
};
