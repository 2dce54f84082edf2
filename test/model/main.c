/*
 * Runs MODEL_PROGRAMS random programs, with the seeds from MODEL_SEED on. A seed and a number of
 * ranks determine a program and each rank's settings, but not how the ranks interleave.
 * With MODEL_CHECK=1 they run under the race checker, and with MODEL_CHECK=2 they have races too.
 */
#include "../integration/races/findings.h"
#include "program.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_CHOICES = 6 };

typedef enum checking { UNCHECKED, CHECKED, WITH_RACES } checking_t;

typedef struct choice {
    const char *setting;
    bool common; /* to all ranks */
    const char *values[MAX_CHOICES];
} choice_t;

/* Ranks with different settings reach one target by different paths. */
static const choice_t choices[] = {
    {"shared_memory", false, {"1", "1", "1", "1", "0"}},
    {"path", false, {"auto", "auto", "cross-memory", "rdma", "message"}},
    {"progress", false, {"thread", "thread", "off"}},
    {"share_pages", false, {"0", "0", "1"}},
    {"slots", false, {"4096", "4096", "8", "1"}},
    {"staging", false, {"shared", "endpoint"}},
    {"staging_size", false, {"8m", "8m", "0"}},
    {"staging_peer_size", false, {"1m", "1m", "0"}},
    {"fragment_size", true, {"64k", "64k", "4k", "300"}},
    {"exchange", true, {"auto", "pmix", "ucx"}},
};

/*
 * Locks and integer accumulates use a NIC's atomics only if all ranks choose RDMA, which they would
 * seldom do by chance.
 */
static session_t enter_random_context(uint64_t seed, bool all_on_rdma, checking_t checking)
{
    uint64_t common = ~seed;
    uint64_t own = seed + (uint64_t)(job.rank + 1) * 0x9E3779B97F4A7C15U;
    oriel_setting_t settings[COUNT_OF(choices)];
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *value = NULL;
        while (value == NULL) {
            value =
                choices[i].values[random_below(choices[i].common ? &common : &own, MAX_CHOICES)];
        }
        bool forced = all_on_rdma && strcmp(choices[i].setting, "path") == 0;
        settings[i] = (oriel_setting_t){choices[i].setting, forced ? "rdma" : value};
    }
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS,
                                           .settings = settings,
                                           .setting_count = COUNT_OF(settings)};
    return checking == UNCHECKED ? job_enter_context(&params) : checked_enter(params);
}

/* The generator's first numbers would be alike for neighbouring seeds. */
static uint64_t scramble(uint64_t seed)
{
    uint64_t bits = (seed + 1) * 0xD1B54A32D192ED03U;
    return (bits ^ bits >> 29) * 0x9E3779B97F4A7C15U;
}

static void run_seed(uint64_t seed, checking_t checking)
{
    static char name[64];
    snprintf(name, sizeof(name), "MODEL_SEED=%" PRIu64, seed);
    job.case_name = name;
    if (job.rank == 0) {
        printf("case %s on %d ranks\n", name, job.size); /* for a hang or a crash */
    }
    size_t by_path[ORIEL_PATH_MESSAGE + 1] = {0};
    program_t *program = program_generate(scramble(seed), checking == WITH_RACES);
    session_t earlier = enter_random_context(scramble(seed), seed % 4 == 0, checking);
    job.hint = (oriel_setting_t){"mpi_accumulate_granularity", seed % 8 == 0 ? "8" : "0"};
    job.alloc_mem = (seed + (uint64_t)job.rank) % 3 != 0;
    program_run(program, by_path);
    job.alloc_mem = false;
    CHECK_OK(job_leave_context(earlier));

    size_t races = checking != UNCHECKED ? plants_check(program) : 0;
    if (job.rank == 0 && checking == WITH_RACES) {
        printf("passed %zu races\n", races);
    }
    for (size_t path = 0; path < COUNT_OF(by_path); path++) {
        by_path[path] = sum_over_ranks(by_path[path]);
    }
    if (job.rank == 0) {
        printf("passed %zu operations: %zu direct, %zu cross-memory, %zu rdma, %zu message\n",
               program->operation_count, by_path[ORIEL_PATH_DIRECT],
               by_path[ORIEL_PATH_CROSS_MEMORY], by_path[ORIEL_PATH_RDMA],
               by_path[ORIEL_PATH_MESSAGE]);
    }
    program_free(program);
}

static uint64_t number_from(const char *variable, uint64_t fallback)
{
    const char *text = getenv(variable);
    if (text == NULL) {
        return fallback;
    }
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    check_note("%s is not a number", variable);
    CHECK(end != text && *end == '\0');
    return number;
}

static void random_programs_agree_with_the_model(void)
{
    uint64_t first = number_from("MODEL_SEED", 1);
    uint64_t count = number_from("MODEL_PROGRAMS", 1);
    uint64_t checking = number_from("MODEL_CHECK", UNCHECKED);
    CHECK_AT_MOST(checking, WITH_RACES);
    if (checking == WITH_RACES && THREAD_SANITIZED) {
        skip("the sanitizer reports the planted stores too");
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        run_seed(first + i, (checking_t)checking);
    }
}

int main(int argc, char **argv)
{
    static const test_case_t cases[] = {{CASE(random_programs_agree_with_the_model)}, {0}};
    static const topic_t topic = {"model", "model", cases};
    findings_excuse_exit_status();
    return harness_main(argc, argv, &topic, 1);
}
