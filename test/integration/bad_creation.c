/* A creation that fails on one rank fails on all, says why on all, and leaves nothing behind. */
#include "suite.h"

#include <sys/resource.h>

/* More than any machine has, though an address space could hold it. */
static const size_t too_much = (size_t)1 << 46;

static void check_next_window_works(void)
{
    window_t *window = window_open(1000);
    check_window_works(window);
    window_close(window);
}

/* Only `culprit` gives the bad options. */
static void fail_on(int culprit, window_options_t bad, oriel_status_t status)
{
    window_t *window = NULL;
    check_note("rank %d errs", culprit);
    CHECK_REFUSED(
        window_try_open(job.rank == culprit ? bad : (window_options_t){.size = MIB}, &window),
        status);
    CHECK_SAYS("oriel_window_");
    /* What a shared window lacks is memory for the sum of the sizes, which is no one rank's. */
    if (job.rank != culprit && !(job.flavor == SHARED && status == ORIEL_ERR_NO_MEMORY)) {
        CHECK_SAYS_NUMBER(culprit);
    }
}

static void a_window_too_large_for_memory_fails_everywhere(void)
{
    fail_on(0, (window_options_t){.size = too_much}, ORIEL_ERR_NO_MEMORY);
    CHECK_SAYS("memory");
    fail_on(job.size - 1, (window_options_t){.size = SIZE_MAX}, ORIEL_ERR_NO_MEMORY);
    fail_on(job.size - 1, (window_options_t){.size = SIZE_MAX - 4096}, ORIEL_ERR_NO_MEMORY);
    check_next_window_works();
}

static void a_bad_hint_fails_everywhere(void)
{
    static const oriel_setting_t hints[] = {{"no_locks", "perhaps"},
                                            {"accumulate_ordering", "rar,wow"},
                                            {"mpi_minimum_memory_alignment", "48"},
                                            {"oriel_numa", "yonder"}};
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        fail_on((int)i % job.size, (window_options_t){.size = 8, .hint = hints[i]},
                ORIEL_ERR_SETTING);
        CHECK_SAYS(hints[i].name);
        CHECK_SAYS(hints[i].value);
    }
    check_next_window_works();
}

static void a_missing_numa_node_fails_everywhere(void)
{
    fail_on(0, (window_options_t){.size = MIB, .hint = {"oriel_numa", "1000"}}, ORIEL_ERR_SETTING);
    CHECK_SAYS_NUMBER(1000);
    check_next_window_works();
}

static void bad_arguments_on_one_rank_fail_everywhere(void)
{
    bool errs = job.rank == job.size - 1;
    char memory[8];
    void *base = memory;
    oriel_window_t *handle = NULL;
    oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT, .disp_unit = !errs};
    CHECK_REFUSED(oriel_window_allocate(job.world, 8, &params, &base, &handle), ORIEL_ERR_ARGUMENT);
    CHECK_SAYS("unit");
    params.field_mask = errs ? (uint64_t)1 << 40 : 0;
    CHECK_REFUSED(oriel_window_create_dynamic(job.world, &params, &handle), ORIEL_ERR_ARGUMENT);
    CHECK_SAYS("field_mask");

    CHECK_REFUSED(oriel_window_create(job.world, errs ? NULL : memory, 8, NULL, &handle),
                  ORIEL_ERR_NULL);
    CHECK_SAYS("base");
    CHECK_REFUSED(oriel_window_allocate_shared(job.world, 8, NULL, errs ? NULL : &base, &handle),
                  ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_window_allocate(job.world, 8, NULL, &base, errs ? NULL : &handle),
                  ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_window_create(NULL, memory, 8, NULL, &handle), ORIEL_ERR_NULL);
    CHECK(handle == NULL && base == memory);
    check_next_window_works();
}

static void ranks_that_differ_in_flavor_all_fail(void)
{
    window_t *window = NULL;
    for (flavor_t other = ALLOCATE; other <= DYNAMIC; other <<= 1) {
        window_options_t options = {.size = 8, .flavor = job.rank == 0 ? other : job.flavor};
        if (other != job.flavor) {
            CHECK_REFUSED(window_try_open(options, &window), ORIEL_ERR_FLAVOR);
            CHECK_SAYS(flavor_name(other));
            CHECK_SAYS(flavor_name(job.flavor));
        }
    }
    check_next_window_works();
}

/* Were the good ranks to keep their megabyte, or only its records, it would add up. */
static void failed_creations_leave_nothing_behind(void)
{
    window_options_t bad = {.size = too_much};
    fail_on(0, bad, ORIEL_ERR_NO_MEMORY);
    check_next_window_works();
    usage_t before = process_usage();
    for (int round = 0; round < 12; round++) {
        fail_on(0, bad, ORIEL_ERR_NO_MEMORY);
    }
    usage_t after = process_usage();
    CHECK_AT_MOST(after.descriptors, before.descriptors);
    CHECK_AT_MOST(after.mappings, before.mappings + 4);
    CHECK_AT_MOST(after.resident, before.resident + 4 * MIB);
}

/* The limit on file size stands in for a small shared-memory file system. */
static void lack_of_shared_memory_is_an_error_and_no_signal(void)
{
    session_t earlier = job_enter_context(NULL);
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    struct rlimit tight = {.rlim_cur = 64 * MIB, .rlim_max = usual.rlim_max};
    CHECK(setrlimit(RLIMIT_FSIZE, &tight) == 0);

    window_t *window = NULL;
    window_options_t options = {.size = job.rank == job.size - 1 ? 96 * MIB : KIB};
    oriel_status_t status = window_try_open(options, &window);
    /* Memory that no other rank maps need not be shared; opening it has written every page. */
    if (status == ORIEL_OK) {
        CHECK(job.flavor == ALLOCATE && !on_all_ranks(job_setting_is("shared_memory", "true")));
        window_close(window);
    } else {
        CHECK_REFUSED(status, ORIEL_ERR_SHARED_MEMORY);
        CHECK_SAYS("shared memory");
        CHECK_SAYS("ulimit -f");
    }
    CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    check_next_window_works();
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t bad_creation_cases[] = {
    {CASE(a_window_too_large_for_memory_fails_everywhere), .flavors = ALLOCATE | SHARED},
    {CASE(a_bad_hint_fails_everywhere), .flavors = ALL_FLAVORS},
    {CASE(a_missing_numa_node_fails_everywhere), .flavors = ALLOCATE | SHARED},
    {CASE(bad_arguments_on_one_rank_fail_everywhere), .flavors = ALLOCATE},
    {CASE(ranks_that_differ_in_flavor_all_fail), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(failed_creations_leave_nothing_behind), .flavors = ALLOCATE | SHARED},
    {CASE(lack_of_shared_memory_is_an_error_and_no_signal), .flavors = ALLOCATE | SHARED},
    {0},
};
