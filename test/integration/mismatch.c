/* Ranks whose settings differ either work together, or are all told why not at start-up. */
#include "suite.h"

#include <stdio.h>

enum { MAX_VALUES = 4, WORDS = 20000 };

typedef struct variety {
    const char *setting;
    const char *values[MAX_VALUES];
} variety_t;

/* A new setting needs a row. Whether it may differ is what its help text says. */
static const variety_t varieties[] = {
    {"shared_memory", {"true", "false"}},
    {"path", {"auto", "cross-memory", "rdma", "message"}},
    {"exchange", {"auto", "pmix", "ucx"}},
    {"small_group", {"1", "128"}},
    {"progress", {"thread", "off"}},
    {"numa", {"local", "interleave"}},
    {"share_pages", {"true", "false"}},
    {"lanes", {"1", "8"}},
    {"slots", {"1", "4096"}},
    {"staging", {"shared", "endpoint"}},
    {"staging_size", {"0", "8MiB"}},
    {"staging_peer_size", {"0", "1MiB"}},
    {"fragment_size", {"256", "64KiB", "1MiB"}},
    {"stall_seconds", {"0", "0.001", "60"}},
    {"peer_timeout", {"0", "100", "1000"}},
    {"profile", {"true", "false"}},
    {"check", {"true", "false"}},
    {"verbose", {"true", "false"}},

    /* Hints, with a value that is not the default. */
    {"no_locks", {"true"}},
    {"accumulate_ordering", {"none"}},
    {"accumulate_ops", {"same_op"}},
    {"mpi_accumulate_granularity", {"8"}},
    {"same_size", {"true"}},
    {"same_disp_unit", {"true"}},
    {"alloc_shared_noncontig", {"true"}},
    {"mpi_minimum_memory_alignment", {"64KiB"}},
    {"oriel_numa", {"interleave"}},
    {"oriel_share_pages", {"true"}},
    {"oriel_nic_atomics", {"true"}},
    {"oriel_notices", {"1"}},
    {"oriel_memory_kind", {"host"}},
    {"mpi_memory_alloc_kinds", {"system"}},
    {"oriel_map_nonblocking", {"true"}},
    {"mpi_assert_memory_alloc_kinds", {"system"}},
};

static const variety_t *variety_of(const char *setting)
{
    const variety_t *variety = varieties;
    while (strcmp(variety->setting, setting) != 0) {
        variety++;
        CHECK(variety < varieties + COUNT_OF(varieties));
    }
    return variety;
}

static void discard(void *unused, const char *line)
{
    (void)unused;
    (void)line;
}

/* Every rank adds to the same words of every rank, by whatever path its settings give it. */
static void check_sums(window_t *window)
{
    int64_t *words = blank_buffer(WORDS * sizeof(*words));
    for (size_t i = 0; i < WORDS; i++) {
        words[i] = (int64_t)i;
    }
    memset(window->base, 0, window->size);
    epoch_begin(window, EVERY_RANK);
    for (int target = 0; target < job.size; target++) {
        CHECK_OK(oriel_accumulate(window->handle, words, WORDS, ORIEL_INT64, ORIEL_OP_SUM, target,
                                  at(window, target, 0)));
    }
    epoch_end(window);
    for (size_t i = 0; i < WORDS; i++) {
        CHECK_EQ(own_word(window, i), (int64_t)i * job.size);
    }
    free(words);
}

static void check_ranks_work_together(const oriel_context_params_t *params)
{
    session_t earlier = job_enter_context(params);
    for (job.flavor = ALLOCATE; job.flavor <= DYNAMIC; job.flavor <<= 1) {
        window_t *window = window_open(WORDS * sizeof(int64_t));
        for (job.sync = FENCE; job.sync <= LOCK_ALL; job.sync <<= 1) {
            check_window_works(window);
            check_sums(window);
        }
        window_close(window);
    }
    job.flavor = NO_FLAVOR;
    job.sync = NO_SYNC;
    CHECK_OK(job_leave_context(earlier));
}

/* A hosted context meets the others only when it makes a group. */
static void check_group_is_refused(oriel_context_params_t params, const oriel_group_params_t *ranks)
{
    params.field_mask |= ORIEL_CONTEXT_FIELD_HOSTED;
    params.hosted = 1;
    oriel_context_t *context = NULL;
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_context_open(&params, &context));
    CHECK_REFUSED(oriel_group_create_hosted(context, ranks, &group), ORIEL_ERR_SETTING);
    CHECK(group == NULL);
    CHECK_OK(oriel_context_close(context));
}

static void check_refused_by_name(const oriel_context_params_t *params, const char *variable)
{
    oriel_context_t *context = NULL;
    CHECK_REFUSED(oriel_context_open(params, &context), ORIEL_ERR_SETTING);
    CHECK(context == NULL);
    CHECK_SAYS(variable);

    oriel_group_params_t ranks = board_group_params();
    check_group_is_refused(*params, &ranks);
    CHECK_SAYS(variable);
}

static void check_setting(const oriel_setting_info_t *info)
{
    check_note("%s", info->name);
    const variety_t *variety = variety_of(info->name);
    size_t count = 2;
    while (count < MAX_VALUES && variety->values[count] != NULL) {
        count++;
    }
    for (size_t first = 0; first < count; first += (size_t)job.size) {
        const oriel_setting_t setting = {info->name,
                                         variety->values[(first + (size_t)job.rank) % count]};
        const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                             ORIEL_CONTEXT_FIELD_LOG,
                                               .settings = &setting,
                                               .setting_count = 1,
                                               .log = discard};
        if (strstr(info->help, "The same on all ranks") != NULL) {
            check_refused_by_name(&params, info->variable);
        } else {
            check_ranks_work_together(&params);
        }
    }
}

static void each_setting_may_differ_or_is_refused_by_name(void)
{
    const oriel_setting_info_t *info = NULL;
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->name != NULL) {
            check_setting(info);
        }
    }
}

static void each_hint_may_come_from_one_rank_alone(void)
{
    const oriel_setting_info_t *info = NULL;
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->hint == NULL) {
            continue;
        }
        check_note("%s", info->hint);
        window_options_t options = {.size = WORDS * sizeof(int64_t)};
        if (job.rank == job.size - 1) {
            options.hint = (oriel_setting_t){info->hint, variety_of(info->hint)->values[0]};
        }
        window_t *window = window_open_with(options);
        check_window_works(window);
        check_sums(window);
        window_close(window);
    }
}

static void segments_of_tcp_must_match(void)
{
    static const char *const variables[] = {"UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        check_note("%s", variables[i]);
        CHECK(job.rank != job.size - 1 || setenv(variables[i], "32k", 1) == 0);
        check_refused_by_name(&(oriel_context_params_t){0}, variables[i]);
        CHECK(setenv(variables[i], "32k", 1) == 0);
        check_ranks_work_together(NULL);
        CHECK(unsetenv(variables[i]) == 0);
    }
}

/* How the first message of every release begins. */
typedef struct greeting {
    uint64_t vote;
    uint64_t wire_version;
    unsigned char rest[56];
} greeting_t;

enum { FUTURE_VERSION = 987654 };

/* The last rank greets as a later release would, which may have moved all the other fields. */
static int gather_with_a_stranger(void *calls, const void *mine, size_t size, void *all)
{
    greeting_t greeting;
    CHECK_EQ(size, sizeof(greeting));
    CHECK_EQ(++*(int *)calls, 1);
    memcpy(&greeting, mine, size);
    if (job.rank == job.size - 1) {
        greeting.wire_version = FUTURE_VERSION;
        memset(greeting.rest, BLANK, sizeof(greeting.rest));
    }
    return board_group_params().allgather(NULL, &greeting, size, all);
}

static void another_wire_version_is_refused_before_anything_else_is_sent(void)
{
    int calls = 0;
    oriel_group_params_t ranks = board_group_params();
    ranks.allgather = gather_with_a_stranger;
    ranks.allgather_arg = &calls;
    check_group_is_refused((oriel_context_params_t){0}, &ranks);
    CHECK_SAYS("wire version");
    CHECK_SAYS_NUMBER(FUTURE_VERSION);
    CHECK_SAYS_NUMBER(job.size - 1);
}

/* The sockets hold too little for UCX to send it all before the target calls Oriel. */
static void a_counted_put_does_not_wait_for_a_target_with_no_thread(void)
{
    const size_t size = 600 * KIB;
    CHECK(setenv("UCX_TCP_SNDBUF", "32k", 1) == 0 && setenv("UCX_TCP_RCVBUF", "32k", 1) == 0);
    session_t earlier = job_enter_context_with("progress", job.rank == 1 ? "off" : "thread");
    CHECK(unsetenv("UCX_TCP_SNDBUF") == 0 && unsetenv("UCX_TCP_RCVBUF") == 0);
    window_t *window = window_open(size);
    char *source = pattern_buffer(size, 0);
    CHECK_OK(oriel_lock_all(window->handle, ORIEL_MODE_NOCHECK));
    board_barrier(job.context);
    board_barrier(NULL); /* now the target has stopped polling */
    if (job.rank == 0) {
        CHECK_OK(oriel_put_count(window->handle, source, size, 1, at(window, 1, 0), 0));
    }
    board_barrier(NULL);
    if (job.rank == 1) {
        CHECK_OK(oriel_counter_wait(window->handle, 0, 1));
        CHECK_PATTERN(window->base, size, 0);
    }
    CHECK_OK(oriel_unlock_all(window->handle));
    free(source);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t mismatch_cases[] = {
    {CASE(each_setting_may_differ_or_is_refused_by_name), .min_ranks = 2},
    {CASE(each_hint_may_come_from_one_rank_alone), .flavors = ALL_FLAVORS, .syncs = FENCE,
     .min_ranks = 2},
    {CASE(another_wire_version_is_refused_before_anything_else_is_sent), .min_ranks = 2},
    {CASE(segments_of_tcp_must_match), .min_ranks = 2},
    {CASE(a_counted_put_does_not_wait_for_a_target_with_no_thread), .flavors = CREATE,
     .min_ranks = 2},
    {0},
};
