/* Faults while contexts and groups are made, used and closed. */
#include "cases.h"

#include <stdio.h>
#include <unistd.h>

static void open_use_and_close(const oriel_context_params_t *params)
{
    oriel_context_t *context = NULL;
    fault_arm(true);
    CHECK(TOGETHER(oriel_context_open(params, &context)));
    job.context = context;
    prove_group(oriel_context_world(context));
    trial_meet();
    fault_arm(true);
    trial_close();
}

static void plain_context(void)
{
    open_use_and_close(NULL);
}

static void a_context_opens_and_closes(void)
{
    sweep(plain_context);
}

static void discard(void *arg, const char *line)
{
    (void)arg;
    (void)line;
}

static void profiled_context(void)
{
    char path[64];
    snprintf(path, sizeof(path), "fault-profile-%d.json", (int)getpid());
    const oriel_setting_t settings[] = {{"profile", job.rank == 0 ? path : "true"},
                                        {"numa", "interleave"}};
    open_use_and_close(&(oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                               ORIEL_CONTEXT_FIELD_LOG,
                                                 .settings = settings,
                                                 .setting_count = COUNT_OF(settings),
                                                 .log = discard});
    unlink(path);
}

static void a_profiled_context_opens_and_closes(void)
{
    sweep(profiled_context);
}

static void hosted_group(void)
{
    const oriel_context_params_t hosted = {.field_mask = ORIEL_CONTEXT_FIELD_HOSTED, .hosted = 1};
    oriel_context_t *context = NULL;
    fault_arm(true);
    CHECK(PERSIST(oriel_context_open(&hosted, &context)));
    job.context = context;
    const oriel_group_params_t params = board_group_params();
    oriel_group_t *group = NULL;
    CHECK(TOGETHER(oriel_group_create_hosted(job.context, &params, &group)));
    prove_group(group);
    trial_close();
}

static void a_hosted_context_is_opened(void)
{
    sweep(hosted_group);
}

static void gather_ranks(oriel_group_t *group)
{
    int mine = oriel_group_rank(group);
    int all[MAX_RANKS] = {-1};
    if (TOGETHER(oriel_group_allgather(group, &mine, sizeof(mine), all))) {
        for (int rank = 0; rank < job.size; rank++) {
            CHECK_EQ(all[rank], rank);
        }
    }
}

/* It is long enough to need memory for its data. */
static void sum_ones(oriel_group_t *group)
{
    int sums[1000] = {1};
    if (TOGETHER(
            oriel_group_allreduce(group, sums, sums, COUNT_OF(sums), ORIEL_INT32, ORIEL_OP_SUM))) {
        CHECK_EQ(sums[0], job.size);
    }
}

static void subset(void)
{
    trial_open(true);
    int reversed[MAX_RANKS];
    for (int i = 0; i < job.size; i++) {
        reversed[i] = job.size - 1 - i;
    }
    oriel_group_t *group = NULL;
    trial_arm();
    CHECK(PERSIST(oriel_group_create_subset(job.world, reversed, (size_t)job.size, 0, &group)));
    gather_ranks(group);
    sum_ones(group);
    ATTEMPT(oriel_group_barrier(group));
    CHECK_OK(oriel_group_free(group));
    trial_close();
}

static void a_subset_gathers(void)
{
    sweep(subset);
}

const test_case_t context_cases[] = {{CASE(a_hosted_context_is_opened)},
                                     {CASE(a_context_opens_and_closes)},
                                     {CASE(a_profiled_context_opens_and_closes)},
                                     {CASE(a_subset_gathers)},
                                     {0}};
