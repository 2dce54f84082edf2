/* Opening and closing contexts, their settings, and their calls to the host. */
#include "suite.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static oriel_context_params_t with_settings(const oriel_setting_t *settings, size_t count)
{
    return (oriel_context_params_t){
        .field_mask = ORIEL_CONTEXT_FIELD_SETTINGS, .settings = settings, .setting_count = count};
}

static void contexts_live_side_by_side(void)
{
    window_t *first = window_open(5000);
    session_t earlier = job_enter_context_with("path", " Message ");
    CHECK(job_setting_is("path", "message"));
    window_t *second = window_open(5000);
    CHECK_EQ(path_to(second->handle, job.next),
             job.size > 1 ? ORIEL_PATH_MESSAGE : ORIEL_PATH_DIRECT);
    check_window_works(first);
    check_window_works(second);
    window_close(second);
    CHECK_OK(job_leave_context(earlier));
    check_window_works(first);
    window_close(first);
}

static void check_open_fails(const oriel_context_params_t *params, oriel_status_t status)
{
    oriel_context_t *context = NULL;
    CHECK_REFUSED(oriel_context_open(params, &context), status);
    CHECK(context == NULL);
}

static void a_bad_setting_on_one_rank_fails_on_all(void)
{
    static const oriel_setting_t settings[] = {
        {"path", "sideways"}, {"slots", "0"}, {"fragment_size", "255"}, {"no_such_setting", "1"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        oriel_context_params_t params = with_settings(&settings[i], job.rank == (int)i % job.size);
        check_open_fails(&params, ORIEL_ERR_SETTING);
        CHECK_SAYS(settings[i].name);
    }
    check_open_fails(&(oriel_context_params_t){.field_mask = (uint64_t)1 << 40},
                     ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_context_open(NULL, NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_context_close(NULL), ORIEL_ERR_NULL);
    CHECK_OK(job_leave_context(job_enter_context(NULL)));
}

static void settings_that_must_match_are_compared(void)
{
    const oriel_setting_t settings[] = {{"fragment_size", job.rank == 0 ? "4k" : "8k"},
                                        {"exchange", job.rank == 0 ? "pmix" : "ucx"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        oriel_context_params_t params = with_settings(&settings[i], 1);
        check_open_fails(&params, ORIEL_ERR_SETTING);
        CHECK_SAYS(settings[i].name);
    }
}

/* UCX prints its own complaint, which the job's output must be spared. */
static void a_rank_without_a_transport_fails_on_all(void)
{
    const char *usual = getenv("UCX_TLS");
    char restored[128];
    snprintf(restored, sizeof(restored), "%s", usual != NULL ? usual : "");
    int output = dup(STDOUT_FILENO);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    CHECK(output >= 0 && nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0);
    CHECK(job.rank != job.size - 1 || setenv("UCX_TLS", "no_such_transport", 1) == 0);

    check_open_fails(NULL, ORIEL_ERR_TRANSPORT);
    CHECK_SAYS("UCX_TLS");

    CHECK((usual != NULL ? setenv("UCX_TLS", restored, 1) : unsetenv("UCX_TLS")) == 0);
    CHECK(fflush(stdout) == 0 && dup2(output, STDOUT_FILENO) >= 0);
    close(nowhere);
    close(output);
}

static void keep_line(void *kept, const char *line)
{
    snprintf(kept, 256, "%s", line);
}

static void an_unknown_variable_is_logged(void)
{
    char line[256] = "";
    CHECK(setenv("ORIEL_SHARED_MEMROY", "0", 1) == 0);
    session_t earlier = job_enter_context(&(oriel_context_params_t){
        .field_mask = ORIEL_CONTEXT_FIELD_LOG, .log = keep_line, .log_arg = line});
    CHECK(unsetenv("ORIEL_SHARED_MEMROY") == 0);
    CHECK(job.rank != 0 || strstr(line, "ORIEL_SHARED_MEMROY") != NULL);
    CHECK_OK(job_leave_context(earlier));
}

typedef struct host {
    pthread_t thread;
    window_t *outer; /* Its first word is raised on the next rank when this one waits. */
    int depth;
    bool armed;
} host_t;

static void host_progress(void *argument)
{
    host_t *host = argument;
    CHECK(pthread_equal(pthread_self(), host->thread));
    CHECK_EQ(host->depth++, 0);
    if (host->armed) {
        host->armed = false;
        oriel_progress(job.context);
        fetch_word(host->outer, ORIEL_OP_SUM, 1, job.size - 1, 0);
    }
    host->depth--;
}

/* The last rank joins the fence only once every other rank's host has been called from it. */
static void a_wait_keeps_the_host_going(void)
{
    host_t host = {.thread = pthread_self(), .outer = window_open_zeroed(sizeof(int64_t))};
    CHECK_OK(oriel_lock_all(host.outer->handle, 0));
    session_t earlier =
        job_enter_context(&(oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_PROGRESS,
                                                    .progress = host_progress,
                                                    .progress_arg = &host});
    window_t *window = window_open(100);
    host.armed = job.rank != job.size - 1;
    while (job.rank == job.size - 1 &&
           fetch_word(host.outer, ORIEL_OP_NO_OP, 0, job.rank, 0) < job.size - 1) {
        oriel_progress(job.context);
    }
    CHECK_OK(oriel_fence(window->handle, 0));
    CHECK(!host.armed);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
    CHECK_OK(oriel_unlock_all(host.outer->handle));
    window_close(host.outer);
}

enum { PENDING = 37 };

/* Without a progress thread, nothing can finish the gets before the close counts them. */
static void close_in_the_middle_of_things(void)
{
    static const oriel_setting_t settings[] = {
        {"progress", "off"},      {"path", "message"},      {"slots", "4096"},
        {"fragment_size", "64k"}, {"staging_size", "8MiB"}, {"staging_peer_size", "1MiB"}};
    oriel_context_params_t params = with_settings(settings, COUNT_OF(settings));
    session_t earlier = job_enter_context(&params);
    window_t *window = window_open(sizeof(int64_t));
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    int64_t results[PENDING];
    oriel_request_t *request = NULL;
    oriel_memory_t *memory = NULL;
    CHECK_OK(oriel_memory_allocate(job.context, MIB, NULL, &memory));
    group_of_self();

    epoch_begin(window, job.next);
    get_word(window, job.next, 0);
    for (size_t i = 0; i < PENDING; i++) {
        CHECK_OK(oriel_rget(window->handle, &results[i], 1, word, job.next, at(window, job.next, 0),
                            1, word, &request));
    }
    CHECK_REFUSED(job_leave_context(earlier), ORIEL_ERR_LEFT_OPEN);
    CHECK_SAYS(WINDOW_NAME);
    if (job.size > 1) {
        CHECK_SAYS_NUMBER(PENDING);
    }
    window_forget(window);
}

static void close_reports_and_releases_what_was_pending(void)
{
    /* What UCX and PMIx keep for the process comes with the first of these. */
    close_in_the_middle_of_things();
    usage_t before = process_usage();
    size_t files = process_count_mappings("/memfd:oriel-");
    for (job.flavor = ALLOCATE; job.flavor <= DYNAMIC; job.flavor <<= 1) {
        job.sync = job.flavor & (ALLOCATE | DYNAMIC) ? LOCK : LOCK_ALL;
        close_in_the_middle_of_things();
    }
    job.flavor = NO_FLAVOR;
    usage_t after = process_usage();
    CHECK_AT_MOST(after.descriptors, before.descriptors);
    CHECK_AT_MOST(process_count_mappings("/memfd:oriel-"), files);
    /* PMIx keeps each context's addresses. One staging pool would be far more. */
    CHECK_AT_MOST(after.heap, before.heap + 512 * KIB);
}

static void close_names_every_window_left_open(void)
{
    size_t threads = process_usage().threads;
    session_t earlier = job_enter_context(NULL);
    window_t *used = window_open(100 * KIB);
    check_window_works(used);
    oriel_window_t *idle = NULL;
    oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_NAME, .name = "100%s idle"};
    CHECK_OK(oriel_window_create_dynamic(job.world, &params, &idle));

    CHECK_REFUSED(job_leave_context(earlier), ORIEL_ERR_LEFT_OPEN);
    CHECK_SAYS(WINDOW_NAME);
    CHECK_SAYS("100%s idle");
    window_forget(used);
    /* A joined thread leaves the kernel's list a moment later. */
    while (process_usage().threads > threads) {
        dawdle();
    }
}

static void *use_window_without_cross_memory(void *window)
{
    if (process_forbid_cross_memory()) {
        check_window_works(window);
        return window;
    }
    return NULL;
}

/* The ban binds only the thread that sets it, and comes after the path was chosen. */
static void cross_memory_falls_back_when_it_is_forbidden_later(void)
{
    session_t earlier = job_enter_context(NULL);
    window_t *window = window_open(300 * KIB);
    check_window_works(window);
    pthread_t thread;
    void *used = NULL;
    CHECK_EQ(pthread_create(&thread, NULL, use_window_without_cross_memory, window), 0);
    CHECK_EQ(pthread_join(thread, &used), 0);
    if (used == NULL) {
        skip("this kernel has no seccomp filters");
    }
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

static void a_context_describes_itself(void)
{
    static const char *const topics[] = {"ucx_version", "pmix_version", "hwloc_version",
                                         "numa_nodes",  "cpus",         "free_memory"};
    char text[ORIEL_DESCRIPTION_MAX];
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        check_note("%s", topics[i]);
        CHECK_OK(oriel_context_describe(job.context, topics[i], text, sizeof(text)));
        CHECK(strpbrk(text, "0123456789") != NULL);
    }
    CHECK_OK(oriel_context_describe(job.context, "transports", text, sizeof(text)));
    CHECK(strstr(text, "tcp/lo") != NULL);
    CHECK_REFUSED(oriel_context_describe(job.context, "transports", text, 2), ORIEL_ERR_TRUNCATE);
    CHECK_REFUSED(oriel_context_describe(job.context, NULL, text, 2), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_context_describe(job.context, "weather", text, 2), ORIEL_ERR_ARGUMENT);
    CHECK_SAYS("weather");
}

const test_case_t context_cases[] = {
    {CASE(a_context_describes_itself)},
    {CASE(contexts_live_side_by_side), .flavors = ALLOCATE, .syncs = FENCE},
    {CASE(a_bad_setting_on_one_rank_fails_on_all)},
    {CASE(settings_that_must_match_are_compared), .min_ranks = 2},
    {CASE(a_rank_without_a_transport_fails_on_all)},
    {CASE(an_unknown_variable_is_logged)},
    {CASE(a_wait_keeps_the_host_going), .flavors = ALLOCATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {CASE(close_reports_and_releases_what_was_pending), .flavors = CREATE},
    {CASE(close_names_every_window_left_open), .flavors = ALLOCATE | DYNAMIC},
    {0},
};

const test_case_t late_ban_cases[] = {
    {CASE(cross_memory_falls_back_when_it_is_forbidden_later), .flavors = CREATE | DYNAMIC,
     .min_ranks = 2},
    {0},
};
