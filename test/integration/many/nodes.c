/* Real ranks that are told that they are on several machines, in a group that counts as large. */
#include "cases.h"

#include "../harness/interpose.h"
#include "base/hash.h"
#include "group/allgather.h"
#include "net/wait.h"

#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { RANKS = 8 };

/* Nodes differ in size, and their ranks are not adjacent. Ranks 0, 1, 3, 6 and 7 lead them. */
static const int mixed[RANKS] = {0, 1, 0, 2, 1, 0, 3, 4};
static const int together[RANKS] = {0};
static const int two[RANKS] = {0, 0, 1, 0, 0, 0, 1, 0};
static const int apart[RANKS] = {0, 1, 2, 3, 4, 5, 6, 7};

enum { MIXED_NODES = 5 };

static atomic_bool out_of_memory;

void *tsearch(const void *key, void **rootp, int (*compar)(const void *, const void *))
{
    FIND_REAL(tsearch);
    return out_of_memory ? NULL : real(key, rootp, compar);
}

static session_t enter_machines(const int *machines, const char *timeout)
{
    CHECK_EQ(job.size, RANKS);
    session_t earlier = {job.context, job.world};
    const oriel_setting_t settings[] = {{"small_group", "1"}, {"peer_timeout", timeout}};
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_HOSTED |
                                                         ORIEL_CONTEXT_FIELD_SETTINGS,
                                           .hosted = 1,
                                           .settings = settings,
                                           .setting_count = COUNT_OF(settings)};
    CHECK_OK(oriel_context_open(&params, &job.context));
    oriel_net_t *net = &job.context->net;
    net->location.node = oriel_hash_number(net->location.node, (uint64_t)machines[job.rank]);
    net->location.machine = oriel_hash_number(net->location.machine, (uint64_t)machines[job.rank]);
    const oriel_group_params_t ranks = board_group_params();
    CHECK_OK(oriel_group_create_hosted(job.context, &ranks, &job.world));
    net->crowded = true; /* which they still are */
    return earlier;
}

/* A subset has no host, and so uses Oriel's own all-gather. */
static oriel_group_t *subset_of_all(bool reversed)
{
    int ranks[RANKS];
    for (int i = 0; i < RANKS; i++) {
        ranks[i] = reversed ? RANKS - 1 - i : i;
    }
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_subset(job.world, ranks, RANKS, 0, &group));
    return group;
}

static int messages_to_other_nodes(void)
{
    uint64_t count = 0;
    ORIEL_FOR_EACH_PEER (peer, &job.context->net) {
        count += oriel_peer_is_on_node(peer) ? 0 : peer->data_sent;
    }
    return (int)count;
}

static int count_endpoints(void)
{
    int count = 0;
    ORIEL_FOR_EACH_PEER (peer, &job.context->net) {
        count += peer->endpoints != NULL;
    }
    return count;
}

static void check_gathers(oriel_group_t *group, size_t size)
{
    void *mine = pattern_buffer(size, job.rank);
    unsigned char *all = blank_buffer(RANKS * size + 1);
    CHECK_OK(oriel_group_allgather(group, mine, size, all));
    for (int rank = 0; rank < RANKS; rank++) {
        CHECK_PATTERN(all + (size_t)rank * size, size, rank);
    }
    CHECK_BLANK(all + RANKS * size, 1);
    free(all);
    free(mine);
}

static void check_reductions(oriel_group_t *group)
{
    const double term = (job.rank % 3 == 0 ? 1e15 : -1.0) / (3 + job.rank);
    double sums[] = {term, 1 << job.rank};
    CHECK_OK(oriel_group_allreduce(group, sums, sums, 2, ORIEL_DOUBLE, ORIEL_OP_SUM));
    CHECK_EQ(sums[1], (1 << RANKS) - 1);
    for (int root = 0; root < RANKS; root++) {
        double roots = job.rank == root ? sums[0] : 0;
        CHECK_OK(oriel_group_broadcast(group, &roots, sizeof(roots), root));
        CHECK_BYTES(&roots, &sums[0], sizeof(roots));
    }
}

/* Several rounds otherwise take more than 16 nodes, and a deep tree more than 8 ranks on one. */
static void set_radices(oriel_group_t *group, int near, int far)
{
    group->nodes.near.radix = near;
    group->nodes.leaders.radix = far;
    oriel_port_close(&group->port);
    oriel_schedule_destroy(&group->schedule);
    CHECK_OK(oriel_group_open(group));
}

static void only_leaders_use_the_network(void)
{
    static const struct {
        int radix;
        int messages[RANKS];
    } plans[] = {{MIXED_NODES, {4, 4, 0, 4, 0, 0, 4, 4}},
                 {3, {4, 3, 0, 2, 0, 0, 3, 2}},
                 {2, {2, 3, 0, 3, 0, 0, 3, 1}}};
    enum { CALLS = 4 + RANKS };
    session_t earlier = enter_machines(mixed, "0");
    oriel_group_t *group = subset_of_all(false);
    CHECK_EQ(group->nodes.leaders.radix, plans[0].radix);
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        set_radices(group, group->nodes.near.radix, plans[i].radix);
        int before = messages_to_other_nodes();
        CHECK_OK(oriel_group_barrier(group));
        check_gathers(group, 13);
        check_gathers(group, 70 * KIB);
        check_reductions(group);
        CHECK_EQ(messages_to_other_nodes() - before, CALLS * plans[i].messages[job.rank]);
    }
    CHECK(plans[0].messages[job.rank] > 0 || count_endpoints() == 1);
    CHECK_OK(job_leave_context(earlier));
}

/* Ranks want different records, or none, as they do when a large group makes a window. */
static void check_wanted_records(oriel_group_t *group)
{
    int records[] = {-1, -1, -1};
    const oriel_wanted_t wanted = {job.rank * 5 % (RANKS - 1), job.rank % 3, (char *)records};
    CHECK_OK(oriel_group_gather_some(group, &job.rank, sizeof(int), wanted));
    for (int i = 0; i < (int)COUNT_OF(records); i++) {
        CHECK_EQ(records[i], i < wanted.count ? wanted.first + i : -1);
    }
}

static void check_all_hear_of_misfits(oriel_group_t *group)
{
    for (int misfit = 0; misfit < RANKS; misfit++) {
        char all[2 * RANKS];
        CHECK_REFUSED(oriel_group_allgather(group, "ab", job.rank == misfit ? 2 : 1, all),
                      ORIEL_ERR_ARGUMENT);
        CHECK_SAYS("an all-gather of 2 bytes");
        CHECK_SAYS_NUMBER(misfit);
        CHECK_EQ(job.rank == misfit ? oriel_group_barrier(group)
                                    : oriel_group_broadcast(group, all, 1, 0),
                 ORIEL_ERR_ARGUMENT);
        CHECK_SAYS("a barrier");
        check_gathers(group, 1);
    }
}

static void deep_trees_carry_data_and_failures(void)
{
    const int *const layouts[] = {together, two, mixed};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        session_t earlier = enter_machines(layouts[i], "0");
        oriel_group_t *group = subset_of_all(false);
        set_radices(group, 2, 2);
        check_all_hear_of_misfits(group);
        check_wanted_records(group);
        check_reductions(group);
        CHECK_OK(job_leave_context(earlier));
    }
}

static bool is_stopped(pid_t pid)
{
    char path[64];
    char state = 0;
    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    CHECK(file != NULL && fscanf(file, "%*s %*s %c", &state) == 1);
    fclose(file);
    return state == 'T';
}

static bool has_data_from(oriel_peer_t *peer)
{
    oriel_lane_t *lane = oriel_net_lane(&job.context->net);
    oriel_progress(job.context);
    oriel_lane_enter(lane);
    bool has_data = !oriel_list_is_empty(&peer->data);
    oriel_lane_leave(lane);
    return has_data;
}

static void sum_ranks(oriel_group_t *pair)
{
    int sum = 100 + job.rank;
    CHECK_OK(oriel_group_allreduce(pair, &sum, &sum, 1, ORIEL_INT32, ORIEL_OP_SUM));
    CHECK_EQ(sum, 201);
}

/* The mailbox is the sender's memory. Rank 1 is stopped once it has sent its own term. */
static void a_message_outlives_its_senders_context(void)
{
    session_t earlier = enter_machines(together, "0");
    pid_t pids[RANKS];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);
    oriel_group_t *pair = NULL;
    if (job.rank < 2) {
        CHECK_OK(oriel_group_create_subset(job.world, (int[]){0, 1}, 2, 0, &pair));
    }
    for (int i = 0; pair != NULL && i < 20; i++) {
        sum_ranks(pair);
    }
    if (pair != NULL && job.rank == 0) {
        while (!has_data_from(pair->peers[1])) {
        }
        CHECK_EQ(kill(pids[1], SIGSTOP), 0);
        while (!is_stopped(pids[1])) {
        }
    }
    if (pair != NULL) {
        sum_ranks(pair);
    }
    CHECK_OK(oriel_context_close(job.context));
    CHECK(job.rank != 0 || kill(pids[1], SIGCONT) == 0);
    job.context = earlier.context;
    job.world = earlier.world;
    board_barrier(NULL);
}

static void members_are_met_at_their_first_use(void)
{
    session_t earlier = enter_machines(mixed, "0");
    ORIEL_FOR_EACH_PEER (peer, &job.context->net) {
        CHECK(oriel_peer_is_on_node(peer));
    }
    barrier();
    oriel_group_t *groups[] = {subset_of_all(true), job.world};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        window_t *window = window_open_with((window_options_t){.size = 3000, .group = groups[i]});
        check_window_works(window);
        window_close(window);
    }
    CHECK_OK(job_leave_context(earlier));
}

/* UCX 1.13 may abort if a context is closed while a report's connection is still being made. */
static void await_reports(void)
{
    oriel_lane_t *lane = oriel_net_lane(&job.context->net);
    oriel_wait_t wait = oriel_wait_briefly(&job.context->net);
    oriel_lane_enter(lane);
    ORIEL_FOR_EACH_PEER (peer, &job.context->net) {
        CHECK(peer->endpoints == NULL || oriel_wait_for_sends(&wait, peer->endpoints) == ORIEL_OK);
    }
    oriel_lane_leave(lane);
}

static void a_rank_without_memory_to_meet_a_member_fails(void)
{
    session_t earlier = enter_machines(mixed, "0");
    oriel_group_t *group = subset_of_all(true);
    if (job.rank == 5) { /* which leads its node in that order */
        out_of_memory = true;
        CHECK_REFUSED(oriel_group_check_rank(group, 0), ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("no memory");
        out_of_memory = false;
    }
    barrier();
    CHECK_REFUSED(oriel_group_barrier(group), ORIEL_ERR_PEER_FAILED);
    CHECK_SAYS("rank 2 has failed");
    await_reports();
    CHECK_OK(job_leave_context(earlier));
}

static void a_rank_that_has_met_nobody_reports_once_it_has_memory(void)
{
    session_t earlier = enter_machines(apart, "0");
    oriel_group_t *group = subset_of_all(false);
    if (job.rank == 5) {
        out_of_memory = true;
        CHECK_REFUSED(oriel_group_barrier(group), ORIEL_ERR_PEER_FAILED);
        out_of_memory = false;
    }
    barrier();
    if (job.rank != 5) {
        CHECK_REFUSED(oriel_group_barrier(group), ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("rank 5 has failed");
    }
    await_reports();
    CHECK_OK(job_leave_context(earlier));
}

/* In the tree, 5 hangs on 4, 4 and 2 on 0, and 3 on 2. Only the rank that waits has a timeout. */
static void a_timeout_finds_a_silent_rank_over_few_connections(void)
{
    enum { WAITER = 5, SILENT = 3 };
    session_t earlier = enter_machines(apart, job.rank == WAITER ? "2" : "0");
    window_t *window = window_open(8);
    pid_t pids[RANKS];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);
    oriel_notice_t notice;
    int found = 0;
    for (long end = clock_milliseconds() + 1000;
         job.rank == WAITER && clock_milliseconds() < end;) {
        CHECK_OK(oriel_notice_test(window->handle, &notice, &found));
    }
    board_barrier(NULL);
    CHECK_AT_MOST(count_endpoints(), job.rank == WAITER ? 1 : 3);
    barrier();

    if (job.rank == SILENT) {
        CHECK_EQ(raise(SIGSTOP), 0);
    } else {
        CHECK_REFUSED(oriel_notice_wait(window->handle, &notice), ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("rank 3 has failed");
        CHECK_OK(oriel_window_free(window->handle));
        CHECK(job.rank != WAITER || kill(pids[SILENT], SIGCONT) == 0);
    }
    window_forget(window);
    CHECK_EQ(job_leave_context(earlier), job.rank == SILENT ? ORIEL_ERR_LEFT_OPEN : ORIEL_OK);
}

/* The waiter sends only to its leader, 0. Of the ranks between it and 3, only 2 has the subset. */
static void a_timeout_finds_a_silent_rank_behind_ranks_that_lack_the_subset(void)
{
    enum { WAITER = 5, EARLY = 2, SILENT = 3 };
    session_t earlier = enter_machines(mixed, job.rank == WAITER ? "2" : "0");
    oriel_group_t *group = job.rank == WAITER || job.rank == EARLY ? subset_of_all(false) : NULL;
    pid_t pids[RANKS];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);
    if (job.rank == SILENT) {
        CHECK_EQ(raise(SIGSTOP), 0);
    } else if (job.rank == WAITER) {
        CHECK_REFUSED(oriel_group_barrier(group), ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("rank 3 has failed");
        CHECK_EQ(kill(pids[SILENT], SIGCONT), 0);
    }
    board_barrier(NULL);
    CHECK_OK(job_leave_context(earlier));
}

/* Polls check by themselves only every 256th time, and this rank does not make that many. */
static void a_rank_that_seldom_polls_watches_for_another(void)
{
    enum { WAITER = 0, WATCHER = 2, SILENT = 3, POLLS_MAX = 200 };
    CHECK(job.rank != WATCHER || setenv("ORIEL_PROGRESS", "off", 1) == 0);
    session_t earlier = enter_machines(apart, job.rank == WAITER ? "2" : "0");
    CHECK_EQ(unsetenv("ORIEL_PROGRESS"), 0);
    window_t *window = window_open(8);
    pid_t pids[RANKS];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);
    if (job.rank == SILENT) {
        CHECK_EQ(raise(SIGSTOP), 0);
    } else if (job.rank == WAITER) {
        CHECK_REFUSED(oriel_notice_wait(window->handle, &(oriel_notice_t){0}),
                      ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("rank 3 has failed");
        CHECK_EQ(kill(pids[SILENT], SIGCONT), 0);
    }
    for (int polls = 0; job.rank == WATCHER && !oriel_port_is_revoked(&job.world->port); polls++) {
        CHECK_AT_MOST(polls, POLLS_MAX);
        oriel_progress(job.context);
        usleep(50 * 1000);
    }
    window_forget(window);
    CHECK_EQ(job_leave_context(earlier), ORIEL_ERR_LEFT_OPEN);
}

/* Rank 2 has had its goodbye, and so does not report it. */
static void a_timeout_finds_a_rank_that_has_closed_its_context(void)
{
    enum { WAITER = 5, NEIGHBOUR = 2, LEAVER = 3 };
    session_t earlier = enter_machines(apart, job.rank == WAITER ? "2" : "0");
    window_t *window = window_open(8);
    if (job.rank == LEAVER) {
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, NEIGHBOUR, 0));
        CHECK_OK(oriel_get(window->handle, &(char){0}, 1, NEIGHBOUR, 0));
        CHECK_OK(oriel_unlock(window->handle, NEIGHBOUR));
        CHECK_REFUSED(oriel_context_close(job.context), ORIEL_ERR_LEFT_OPEN);
    }
    board_barrier(NULL);
    if (job.rank == WAITER) {
        CHECK_REFUSED(oriel_notice_wait(window->handle, &(oriel_notice_t){0}),
                      ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("rank 3 has failed");
    }
    board_barrier(NULL);
    if (job.rank != LEAVER) {
        CHECK_OK(oriel_window_free(window->handle));
        CHECK_OK(oriel_context_close(job.context));
    }
    window_forget(window);
    job.context = earlier.context;
    job.world = earlier.world;
}

const test_case_t node_cases[] = {
    {CASE(only_leaders_use_the_network), .min_ranks = RANKS},
    {CASE(deep_trees_carry_data_and_failures), .min_ranks = RANKS},
    {CASE(a_message_outlives_its_senders_context), .min_ranks = RANKS},
    {CASE(members_are_met_at_their_first_use), .flavors = ALLOCATE | DYNAMIC,
     .syncs = FENCE | LOCK_ALL, .min_ranks = RANKS},
    {0},
};

const test_case_t failure_cases[] = {
    {CASE(a_rank_without_memory_to_meet_a_member_fails), .min_ranks = RANKS},
    {CASE(a_rank_that_has_met_nobody_reports_once_it_has_memory), .min_ranks = RANKS},
    {CASE(a_timeout_finds_a_silent_rank_over_few_connections), .flavors = ALLOCATE,
     .min_ranks = RANKS, .needs_progress_thread = true},
    {CASE(a_timeout_finds_a_silent_rank_behind_ranks_that_lack_the_subset), .min_ranks = RANKS,
     .needs_progress_thread = true},
    {CASE(a_rank_that_seldom_polls_watches_for_another), .flavors = ALLOCATE, .min_ranks = RANKS,
     .needs_progress_thread = true},
    {CASE(a_timeout_finds_a_rank_that_has_closed_its_context), .flavors = ALLOCATE,
     .min_ranks = RANKS, .needs_progress_thread = true},
    {0},
};
