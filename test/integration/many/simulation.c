/*
 * Memory in a group of which only the first ranks exist. The host's all-gather invents the others,
 * on nodes of 128. Nothing may be sent to them, so windows are left for the context to close.
 */
#include "cases.h"

#include "base/hash.h"

#include <stdio.h>
#include <sys/stat.h>

enum { RANKS_PER_NODE = 128, WINDOWS = 4, UNIT = 8, SIZE = 4096 };

/* The bytes for each member that a rank may keep, and that it may hold during an exchange. */
enum { CONTEXT_MAX = 32, WINDOW_MAX = 16, PEAK_MAX = 128 };

/* And those that a node may keep. A window's are fewer than a descriptor has without its keys. */
enum { NODE_CONTEXT_MAX = 512, NODE_WINDOW_MAX = 96 };

/* Whole pages and fixed state outweigh a small group's allowance, so that has a floor. */
#define SLACK (96 * KIB)

typedef struct holdings {
    long own;    /* private pages and page tables */
    long shared; /* pages in this rank's arena, whoever has them mapped */
} holdings_t;

static struct {
    int size;
    int gathers;
    bool greeted; /* the sizes in a greeting must stay plausible */
    long peak;
} simulation;

static long read_kib(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    CHECK(file != NULL);
    char line[256] = "";
    while (strncmp(line, label, strlen(label)) != 0) {
        CHECK(fgets(line, sizeof(line), file) != NULL);
    }
    fclose(file);
    return strtol(line + strlen(label), NULL, 10) * (long)KIB;
}

static holdings_t measure(void)
{
    struct stat arena;
    CHECK(fstat(job.context->heap.supply.arena.fd, &arena) == 0);
    return (holdings_t){read_kib("/proc/self/smaps_rollup", "Anonymous:") +
                            read_kib("/proc/self/status", "VmPTE:"),
                        arena.st_blocks * 512};
}

/* An id, a secret or an address that differs among the real ranks differs among all. */
static uint64_t invent(uint64_t first, uint64_t second, int rank)
{
    const oriel_location_t *here = &job.context->net.location;
    if (first == here->node || first == here->machine) {
        return oriel_hash_number(first, (uint64_t)(rank / RANKS_PER_NODE));
    }
    return first != second && simulation.greeted ? oriel_hash_number(first, (uint64_t)rank) : first;
}

static int gather(void *unused, const void *mine, size_t size, void *all)
{
    simulation.gathers++;
    board_group_params().allgather(unused, mine, size, all);
    CHECK_EQ(size % sizeof(uint64_t), 0);
    size_t count = size / sizeof(uint64_t);
    uint64_t *words = all;
    for (int rank = job.size; rank < simulation.size; rank++) {
        for (size_t i = 0; i < count; i++) {
            words[(size_t)rank * count + i] = invent(words[i], words[count + i], rank);
        }
    }
    simulation.greeted = true;
    long own = measure().own;
    simulation.peak = own > simulation.peak ? own : simulation.peak;
    return 0;
}

static oriel_group_t *make_group(int size)
{
    oriel_group_params_t params = board_group_params();
    params.size = size;
    params.allgather = gather;
    simulation.size = size;
    simulation.gathers = 0;
    simulation.greeted = false;
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_hosted(job.context, &params, &group));
    return group;
}

static oriel_window_t *make_window(oriel_group_t *group, int64_t **base_p)
{
    const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT,
                                          .disp_unit = UNIT};
    oriel_window_t *window = NULL;
    CHECK_OK(oriel_window_allocate(group, SIZE, &params, base_p, &window));
    return window;
}

static void make_and_use_window(oriel_group_t *group, oriel_window_t **window_p)
{
    int64_t *base = NULL;
    *window_p = make_window(group, &base);
    CHECK_OK(oriel_lock_all(*window_p, 0));
    CHECK_OK(oriel_put(*window_p, &(int64_t){100 + job.rank}, UNIT, job.next, 1));
    CHECK_OK(oriel_unlock_all(*window_p));
    barrier();
    CHECK_EQ(base[1], 100 + job.previous);
}

static void check_knows(oriel_window_t *window, int rank)
{
    size_t size = 1;
    size_t unit = 0;
    void *base = NULL;
    CHECK_OK(oriel_window_shared_query(window, rank, &size, &unit, &base));
    CHECK_EQ(size, 0); /* as it cannot be reached by loads */
    CHECK_EQ(unit, UNIT);
}

/* What the leader has in its arena beyond what another rank has is the node's. */
static void check_growth(const char *what, holdings_t before, int count, long most, long node_most)
{
    barrier();
    holdings_t now = measure();
    holdings_t all[MAX_RANKS];
    allgather(&(holdings_t){now.own - before.own, now.shared - before.shared}, sizeof(now), all);
    long members = (long)count * simulation.size;
    long node = all[0].shared - all[1].shared;
    long kept = all[job.rank].own + all[job.rank].shared - (job.rank == 0 ? node : 0);
    long peak = simulation.peak - before.own;
    if (job.rank < 2) {
        printf("bytes for each of %d members and each %s: rank %d keeps %.1f and peaks at %.1f, "
               "its node keeps %.1f; %d all-gathers\n",
               simulation.size, what, job.rank, (double)kept / (double)members,
               (double)peak / simulation.size, (double)node / (double)members,
               simulation.gathers / count);
    }
    CHECK(node > 0);
    CHECK_AT_MOST(node, node_most * members);
    CHECK_AT_MOST(kept, (long)oriel_max((size_t)(most * members), (size_t)count * SLACK));
    CHECK_AT_MOST(peak, (long)PEAK_MAX * simulation.size + (long)(2 * MIB));
}

static holdings_t start_measuring(void)
{
    barrier();
    simulation.peak = 0;
    return measure();
}

static void simulate(int size)
{
    if (SANITIZED) {
        skip("a sanitizer's own memory would be measured");
        return;
    }
    session_t earlier = job_enter_context(NULL);
    oriel_window_t *windows[WINDOWS];
    make_and_use_window(job.world, &windows[0]); /* which pays for what any first window needs */

    holdings_t before = start_measuring();
    oriel_group_t *group = make_group(size);
    check_growth("context", before, 1, CONTEXT_MAX, NODE_CONTEXT_MAX);

    before = start_measuring();
    simulation.gathers = 0;
    for (int i = 0; i < WINDOWS; i++) {
        make_and_use_window(group, &windows[i]);
    }
    check_growth("window", before, WINDOWS, WINDOW_MAX, NODE_WINDOW_MAX);

    /* The leader closes first, and the others read what they have never read before. */
    if (job.rank != 0) {
        board_barrier(NULL);
        check_knows(windows[0], size - 1);
        CHECK_OK(oriel_group_check_rank(group, size / 2));
    }
    CHECK_REFUSED(oriel_context_close(job.context), ORIEL_ERR_LEFT_OPEN);
    if (job.rank == 0) {
        board_barrier(NULL);
    }
    job.context = earlier.context;
    job.world = earlier.world;
}

static void a_thousand_members_cost_a_few_bytes_each(void)
{
    simulate(1000);
}

static void a_hundred_thousand_members_cost_a_few_bytes_each(void)
{
    simulate(100000);
}

/* As when an MPI program makes a window on one copy of a communicator after another. */
static void equal_groups_leave_one_directory_behind(void)
{
    session_t earlier = job_enter_context(NULL);
    long shared[3];
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        CHECK_OK(oriel_group_free(make_group(10000)));
        barrier();
        shared[i] = measure().shared;
    }
    CHECK_AT_MOST(shared[2], shared[0] + (long)SLACK);
    CHECK_OK(job_leave_context(earlier));
}

static void a_small_window_takes_one_exchange(void)
{
    oriel_group_t *group = make_group(job.size);
    CHECK_EQ(simulation.gathers, 4);
    int64_t *base = NULL;
    CHECK_OK(oriel_window_free(make_window(group, &base)));
    CHECK_EQ(simulation.gathers, 5);
    CHECK_OK(oriel_group_free(group));
}

const test_case_t simulation_cases[] = {
    {CASE(a_thousand_members_cost_a_few_bytes_each), .min_ranks = 2},
    {CASE(a_hundred_thousand_members_cost_a_few_bytes_each), .min_ranks = 2},
    {CASE(equal_groups_leave_one_directory_behind), .min_ranks = 2},
    {CASE(a_small_window_takes_one_exchange), .min_ranks = 2},
    {0},
};
