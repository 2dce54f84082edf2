/* Jobs that go wrong part of the way, and neither hang nor damage memory. */
#include "suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static size_t address_space_used(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    CHECK(file != NULL && fgets(line, sizeof(line), file) != NULL);
    fclose(file);
    return strtoul(line, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static void memory_that_cannot_be_mapped_takes_a_slower_path(void)
{
    if (SANITIZED) {
        skip("sanitizers do not bear a limit on address space");
        return;
    }
    const int64_t word = 5;
    const size_t size = 96 * MIB;
    window_t window = {.group = job.world};
    CHECK_OK(oriel_window_allocate(job.world, job.rank == 1 ? size : 8, NULL, &window.base,
                                   &window.handle));
    struct rlimit usual;
    CHECK_EQ(getrlimit(RLIMIT_AS, &usual), 0);
    if (job.rank == 0) {
        const struct rlimit tight = {address_space_used() + size / 2, usual.rlim_max};
        CHECK_EQ(setrlimit(RLIMIT_AS, &tight), 0);
        CHECK(path_to(window.handle, 1) != ORIEL_PATH_DIRECT);
        CHECK_EQ(setrlimit(RLIMIT_AS, &usual), 0);
    }
    epoch_begin(&window, job.next);
    put_word(&window, &word, job.next, 0);
    epoch_end(&window);
    CHECK_EQ(own_word(&window, 0), word);
    CHECK_OK(oriel_window_free(window.handle));
}

static const int leaver = 0;

static oriel_status_t fence(oriel_window_t *handle)
{
    return oriel_fence(handle, 0);
}

static oriel_status_t start_and_complete(oriel_window_t *handle)
{
    oriel_status_t status = oriel_start(handle, &leaver, 1, 0);
    return status != ORIEL_OK ? status : oriel_complete(handle);
}

static oriel_status_t post_and_wait(oriel_window_t *handle)
{
    oriel_status_t status = oriel_post(handle, &leaver, 1, 0);
    return status != ORIEL_OK ? status : oriel_wait(handle);
}

static oriel_status_t fence_twice(oriel_window_t *handle)
{
    CHECK_EQ(fence(handle), ORIEL_ERR_PEER_FAILED);
    return fence(handle);
}

static oriel_status_t post_and_test(oriel_window_t *handle)
{
    oriel_status_t status = oriel_post(handle, &leaver, 1, 0);
    for (int done = 0; status == ORIEL_OK && !done;) {
        status = oriel_test(handle, &done);
    }
    return status;
}

/* More notices than the queue holds, and nobody to take them. */
static void notify_the_leaver(window_t *window)
{
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, leaver, 0));
    for (uint64_t tag = 0; tag < 200; tag++) {
        CHECK_OK(oriel_put_notify(window->handle, NULL, 0, leaver, 0, tag));
    }
    CHECK_OK(oriel_unlock(window->handle, leaver));
}

/* Rank 1 frees at once, and must go on serving rank 2. */
static void use_and_free(window_t *window)
{
    const int64_t word = 1;
    notify_the_leaver(window);
    if (job.rank == 2) {
        dawdle();
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 1, 0));
        put_word(window, &word, 1, 0);
        CHECK_OK(oriel_unlock(window->handle, 1));
    }
    CHECK_OK(oriel_window_free(window->handle));
}

static void nobody_waits_for_a_rank_that_has_closed(void)
{
    oriel_status_t (*const calls[])(oriel_window_t *) = {fence, fence_twice, start_and_complete,
                                                         post_and_wait, post_and_test};
    window_t *windows[COUNT_OF(calls)];
    session_t earlier = job_enter_context(NULL);
    window_t *freed = window_open(8);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        windows[i] = window_open(8);
    }
    for (size_t i = 0; job.rank != leaver && i < COUNT_OF(calls); i++) {
        check_note("call %zu", i);
        CHECK_EQ(calls[i](windows[i]->handle), ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("closed its context");
    }
    if (job.rank != leaver) {
        use_and_free(freed);
    }
    CHECK_EQ(job_leave_context(earlier), ORIEL_ERR_LEFT_OPEN);
    window_forget(freed);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        window_forget(windows[i]);
    }
}

static void a_barrier_fails_if_a_member_closes_instead(void)
{
    session_t earlier = job_enter_context(NULL);
    if (job.rank != leaver) {
        CHECK_EQ(oriel_group_barrier(job.world), ORIEL_ERR_PEER_FAILED);
        CHECK_SAYS("rank 0 has closed its context");
    }
    CHECK_OK(job_leave_context(earlier));
}

/* A hosted context closes at once, so nobody is left there to answer a query. */
static void an_allreduce_fails_if_a_hosted_member_closes_instead(void)
{
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_HOSTED, .hosted = 1};
    const oriel_group_params_t members = board_group_params();
    oriel_context_t *context = NULL;
    oriel_group_t *group = NULL;
    int sum = 1;
    CHECK_OK(oriel_context_open(&params, &context));
    CHECK_OK(oriel_group_create_hosted(context, &members, &group));
    CHECK_OK(oriel_group_allreduce(group, &sum, &sum, 1, ORIEL_INT32, ORIEL_OP_SUM));
    board_barrier(context);
    if (job.rank == leaver) {
        dawdle(); /* a rank that has heard its goodbye would fail without waiting */
    } else {
        CHECK_EQ(oriel_group_allreduce(group, &sum, &sum, 1, ORIEL_INT32, ORIEL_OP_SUM),
                 ORIEL_ERR_PEER_FAILED);
    }
    CHECK_OK(oriel_context_close(context));
    board_barrier(NULL);
}

static void exchanges_of_two_contexts_that_cross_are_refused(void)
{
    session_t outer = job_enter_context_with("exchange", "pmix");
    session_t inner = job_enter_context_with("exchange", "pmix");
    oriel_group_t *group = job.rank == 0 ? inner.world : job.world;
    window_t *window = NULL;
    CHECK_EQ(window_try_open((window_options_t){.size = 8, .group = group}, &window),
             ORIEL_ERR_RUNTIME);
    CHECK_SAYS("context");
    CHECK_OK(job_leave_context(inner));
    CHECK_OK(job_leave_context(outer));
}

const test_case_t mishap_cases[] = {
    {CASE(memory_that_cannot_be_mapped_takes_a_slower_path), .min_ranks = 2},
    {CASE(nobody_waits_for_a_rank_that_has_closed), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_barrier_fails_if_a_member_closes_instead), .min_ranks = 2},
    {CASE(an_allreduce_fails_if_a_hosted_member_closes_instead), .min_ranks = 2},
    {CASE(exchanges_of_two_contexts_that_cross_are_refused), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};

/* The origin may see the fault at once, or the target later. */
static void check_refused_in_the_end(window_t *window, oriel_status_t early)
{
    oriel_status_t late = epoch_try_end(window);
    CHECK_EQ(early != ORIEL_OK ? early : late, ORIEL_ERR_RANGE);
    CHECK_BLANK(window->base, window->size);
}

static void a_refused_fetch_with_a_short_source_writes_nothing(void)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    const int64_t source[] = {5, 5};
    int64_t result[64];
    window_t *window = window_open(sizeof(source));
    epoch_begin(window, job.next);
    check_refused_in_the_end(window, oriel_get_accumulate_typed(
                                         window->handle, source, COUNT_OF(source), word, result,
                                         COUNT_OF(result), word, job.next, at(window, job.next, 0),
                                         COUNT_OF(result), word, ORIEL_OP_SUM));
    window_close(window);
}

typedef struct chatter {
    window_t *window;
    unsigned char blanks[256]; /* Too many for the target to take without a check ahead. */
    atomic_bool started;
    atomic_bool stop;
} chatter_t;

static void *put_blanks(void *argument)
{
    chatter_t *chatter = argument;
    while (!chatter->stop) {
        CHECK_OK(oriel_put(chatter->window->handle, chatter->blanks, sizeof(chatter->blanks),
                           job.next, at(chatter->window, job.next, 0)));
        chatter->started = true;
    }
    return NULL;
}

/* Only its last bytes are out of range, and another thread's puts come between its fragments. */
static void a_refused_put_among_others_writes_nothing(void)
{
    window_t *window = window_open(16 * MIB);
    void *source = calloc(1, window->size);
    chatter_t chatter = {.window = window};
    memset(chatter.blanks, BLANK, sizeof(chatter.blanks));
    pthread_t thread;
    epoch_begin(window, job.next);
    CHECK_EQ(pthread_create(&thread, NULL, put_blanks, &chatter), 0);
    while (!chatter.started) {
        sched_yield();
    }
    oriel_status_t early =
        oriel_put(window->handle, source, window->size, job.next, at(window, job.next, 8));
    chatter.stop = true;
    CHECK_EQ(pthread_join(thread, NULL), 0);
    check_refused_in_the_end(window, early);
    window_close(window);
    free(source);
}

const test_case_t overrun_cases[] = {
    {CASE(a_refused_fetch_with_a_short_source_writes_nothing), .flavors = DYNAMIC},
    {CASE(a_refused_put_among_others_writes_nothing), .flavors = DYNAMIC},
    {0},
};
