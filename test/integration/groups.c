/* Groups: the world, subsets, and those that a host supplies. */
#include "suite.h"

#include <dlfcn.h>

/* Checks the order of the members by an all-gather, and a window of the variant's flavor. */
void use_group(oriel_group_t *group, const int *world_ranks, int count)
{
    int gathered[MAX_RANKS];
    CHECK_EQ(oriel_group_size(group), count);
    CHECK_EQ(world_ranks[oriel_group_rank(group)], job.rank);
    CHECK_OK(oriel_group_allgather(group, &job.rank, sizeof(int), gathered));
    CHECK_BYTES(gathered, world_ranks, (size_t)count * sizeof(int));

    /*
     * The window is too small to reuse a control block's memory. ThreadSanitizer could not see that
     * a thread's last signal to that block precedes, through the peer, another's put to the window.
     */
    window_t *window = window_open_with((window_options_t){.size = 200, .group = group});
    check_window_works(window);
    window_close(window);
}

static oriel_group_t *make_subset(oriel_group_t *parent, const int *ranks, int count)
{
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_subset(parent, ranks, (size_t)count, 0, &group));
    return group;
}

static void allgather_takes_any_size(void)
{
    static const size_t sizes[] = {0, 1, 13, 1000, 70 * KIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t total = sizes[i] * (size_t)job.size;
        void *mine = pattern_buffer(sizes[i], job.rank);
        unsigned char *all = blank_buffer(total + 1);
        allgather(mine, sizes[i], all);
        for (int rank = 0; rank < job.size; rank++) {
            CHECK_PATTERN(all + (size_t)rank * sizes[i], sizes[i], rank);
        }
        CHECK_BLANK(all + total, 1);
        free(all);
        free(mine);
    }
}

static void disjoint_subsets_work_side_by_side(void)
{
    int ranks[MAX_RANKS] = {0};
    int count = 0;
    for (int rank = job.size - 1; rank >= 0; rank--) {
        if (rank % 2 == job.rank % 2) {
            ranks[count++] = rank;
        }
    }
    oriel_group_t *half = make_subset(job.world, ranks, count);
    use_group(half, ranks, count);
    CHECK_OK(oriel_group_free(half));
}

/* Each rank in turn is left out, and runs ahead to the next group. */
static void overlapping_subsets_keep_their_order(void)
{
    for (int absent = 0; absent < job.size; absent++) {
        int ranks[MAX_RANKS] = {0};
        for (int i = 0; i < job.size - 1; i++) {
            ranks[i] = (absent + 1 + i) % job.size;
        }
        if (job.rank != absent) {
            oriel_group_t *group = make_subset(job.world, ranks, job.size - 1);
            use_group(group, ranks, job.size - 1);
            CHECK_OK(oriel_group_free(group));
        }
    }
}

static void subsets_and_windows_outlive_their_group(void)
{
    int reversed[MAX_RANKS] = {0};
    int straight[MAX_RANKS] = {0};
    for (int rank = 0; rank < job.size; rank++) {
        reversed[rank] = job.size - 1 - rank;
        straight[rank] = rank;
    }
    oriel_group_t *parent = make_subset(job.world, reversed, job.size);
    oriel_group_t *child = make_subset(parent, reversed, job.size);
    CHECK_OK(oriel_group_free(parent));
    use_group(child, straight, job.size);

    window_t *window = window_open_with((window_options_t){.size = 100, .group = child});
    CHECK_OK(oriel_group_free(child));
    window->group = job.world;
    check_window_works(window);
    window_close(window);
}

static void bad_subsets_are_refused(void)
{
    oriel_group_t *group = NULL;
    oriel_group_t *world = job.world;
    int outsider[] = {job.rank, 4242};
    int twice[] = {job.rank, job.rank};
    CHECK_REFUSED(oriel_group_create_subset(world, outsider, 2, 0, &group), ORIEL_ERR_RANK);
    CHECK_SAYS_NUMBER(4242);
    CHECK_REFUSED(oriel_group_create_subset(world, twice, 2, 0, &group), ORIEL_ERR_RANK);
    CHECK_SAYS_NUMBER(job.rank);
    CHECK_REFUSED(oriel_group_create_subset(world, &job.next, job.size > 1, 0, &group),
                  ORIEL_ERR_RANK);
    CHECK_REFUSED(oriel_group_create_subset(world, NULL, 1, 0, &group), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_group_create_subset(NULL, twice, 1, 0, &group), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_group_create_subset(world, twice, 1, 0, NULL), ORIEL_ERR_NULL);
    CHECK(group == NULL);
    CHECK_REFUSED(oriel_group_barrier(NULL), ORIEL_ERR_NULL);
    CHECK_EQ(oriel_group_rank(NULL), -1);
    CHECK_EQ(oriel_group_size(NULL), 0);
    if (job.kind != JOB_HOSTED) {
        CHECK_REFUSED(oriel_group_free(oriel_context_world(job.context)), ORIEL_ERR_ARGUMENT);
    }
}

static int gather_while_allowed(void *allowed, const void *mine, size_t size, void *all)
{
    CHECK(*(bool *)allowed);
    return board_group_params().allgather(NULL, mine, size, all);
}

static void a_made_window_needs_its_host_no_more(void)
{
    bool allowed = true;
    oriel_group_params_t params = board_group_params();
    params.allgather = gather_while_allowed;
    params.allgather_arg = &allowed;
    oriel_group_t *hosted = NULL;
    CHECK_OK(oriel_group_create_hosted(job.context, &params, &hosted));
    CHECK_EQ(oriel_group_rank(hosted), job.rank);
    window_t *window = window_open_with((window_options_t){.size = 100, .group = hosted});

    allowed = false;
    window->group = job.world;
    for (job.sync = FENCE; job.sync <= LOCK_ALL; job.sync <<= 1) {
        check_window_works(window);
    }
    job.sync = NO_SYNC;
    window_close(window);
    CHECK_OK(oriel_group_free(hosted));
}

static int fail_to_gather(void *unused, const void *mine, size_t size, void *all)
{
    (void)unused, (void)mine, (void)all, (void)size;
    return 4242;
}

static void bad_hosted_groups_are_refused(void)
{
    oriel_group_t *group = NULL;
    oriel_group_params_t params = board_group_params();
    params.allgather = fail_to_gather;
    CHECK_REFUSED(oriel_group_create_hosted(job.context, &params, &group), ORIEL_ERR_RUNTIME);
    CHECK_SAYS_NUMBER(4242);
    params.rank = 777;
    CHECK_REFUSED(oriel_group_create_hosted(job.context, &params, &group), ORIEL_ERR_RANK);
    CHECK_SAYS_NUMBER(777);
    CHECK_REFUSED(oriel_group_create_hosted(job.context, NULL, &group), ORIEL_ERR_NULL);
    CHECK(group == NULL);
}

/* PMIx does nothing before it is initialised. The other kinds of job show that the probe works. */
static void only_a_hosted_context_leaves_pmix_alone(void)
{
    int (*is_initialised)(void) = NULL;
    void *symbol = dlsym(RTLD_DEFAULT, "PMIx_Initialized");
    memcpy(&is_initialised, &symbol, sizeof(symbol));
    if (getenv("PMIX_NAMESPACE") != NULL) {
        CHECK_EQ(symbol != NULL && is_initialised() != 0, job.kind != JOB_HOSTED);
    } else {
        skip("without a launcher there is no PMIx server to talk to");
    }

    const int world_sizes[] = {[JOB_LAUNCHED] = job.size, [JOB_HOSTED] = 0, [JOB_JOINED] = 1};
    CHECK_EQ(oriel_group_size(oriel_context_world(job.context)), world_sizes[job.kind]);
}

const test_case_t group_cases[] = {
    {CASE(allgather_takes_any_size)},
    {CASE(disjoint_subsets_work_side_by_side), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(overlapping_subsets_keep_their_order), .flavors = ALL_FLAVORS, .syncs = FENCE,
     .min_ranks = 2},
    {CASE(subsets_and_windows_outlive_their_group), .flavors = ALL_FLAVORS, .syncs = FENCE},
    {CASE(bad_subsets_are_refused)},
    {CASE(a_made_window_needs_its_host_no_more), .flavors = ALL_FLAVORS},
    {CASE(bad_hosted_groups_are_refused)},
    {CASE(only_a_hosted_context_leaves_pmix_alone)},
    {0},
};
