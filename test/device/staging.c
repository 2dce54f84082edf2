/* Device buffers that pass through host memory complete like any others. */
#include "fixture.h"

#include <malloc.h>

enum { ORIGIN, TARGET };

/* More than one chunk. */
#define LARGE (300 * KIB)

static void start_get(window_t *window, buffer_t result, size_t size, oriel_request_t **request_p)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_datatype_t *halves = NULL;
    CHECK_OK(oriel_datatype_vector(2, size / 2, (ptrdiff_t)size, byte, &halves));
    CHECK_OK(oriel_rget(window->handle, result.address, 1, halves, TARGET, at(window, TARGET, 0),
                        size, byte, request_p));
    CHECK_OK(oriel_datatype_free(halves));
}

static void check_halves(buffer_t result, const char *wanted, size_t size)
{
    const char *bytes = seen(result.address, 2 * size);
    CHECK_BYTES(bytes, wanted, size / 2);
    CHECK_BLANK(bytes + size / 2, size / 2);
    CHECK_BYTES(bytes + size, wanted + size / 2, size / 2);
}

/* The target serves nothing until all the calls have returned. */
static void call_silent_target(window_t *window, const char *pattern)
{
    const int64_t seven = 7;
    buffer_t source = buffer_new(UNREGISTERED, &seven, sizeof(seven));
    buffer_t fetched = buffer_new(UNREGISTERED, NULL, sizeof(seven));
    buffer_t requested = buffer_new(UNREGISTERED, NULL, 2 * LARGE);
    buffer_t flushed = buffer_new(MANAGED, NULL, LARGE);
    ptrdiff_t word = at(window, TARGET, LARGE);
    oriel_request_t *request = NULL;
    int done = 1;
    start_get(window, requested, LARGE, &request);
    CHECK_OK(oriel_get(window->handle, flushed.address, LARGE, TARGET, at(window, TARGET, 0)));
    CHECK_OK(oriel_put(window->handle, source.address, sizeof(seven), TARGET, word));
    CHECK_OK(oriel_fetch_and_op(window->handle, source.address, fetched.address, ORIEL_INT64,
                                ORIEL_OP_SUM, TARGET, word));
    CHECK_OK(oriel_request_test(request, &done));
    CHECK(!done);
    board_barrier(NULL);

    CHECK_OK(oriel_request_wait(request));
    check_halves(requested, pattern, LARGE);
    CHECK_OK(oriel_flush_local(window->handle, TARGET));
    CHECK_BYTES(seen(flushed.address, LARGE), pattern, LARGE);
    CHECK_BYTES(seen(fetched.address, sizeof(seven)), &seven, sizeof(seven));
    buffer_free(flushed);
    buffer_free(requested);
    buffer_free(fetched);
    buffer_free(source);
}

static void calls_do_not_wait_for_the_target(void)
{
    session_t earlier = job_enter_context_with("progress", "off");
    site_t site = site_open(ALL_RANKS, LARGE + sizeof(int64_t));
    char *pattern = pattern_buffer(LARGE, 0);
    gpu_copy(site.window.base, pattern, LARGE);
    epoch_begin(&site.window, TARGET);
    get_word(&site.window, TARGET, 0); /* connects, and has the lock granted */
    board_barrier(job.context);
    board_barrier(NULL);
    if (job.rank == ORIGIN) {
        call_silent_target(&site.window, pattern);
    } else {
        board_barrier(NULL);
    }
    epoch_end(&site.window);
    free(pattern);
    site_close(&site);
    CHECK_OK(job_leave_context(earlier));
}

static void staging_is_bounded(void)
{
    enum { GETS = 24 };
    session_t earlier = job_enter_context_with("staging_size", "1MiB");
    site_t site = site_open(ALL_RANKS, LARGE);
    window_t *window = &site.window;
    buffer_t result = buffer_new(MANAGED, NULL, GETS * LARGE);
    site_fill(&site, 1);
    epoch_begin(window, TARGET);
    get_word(window, TARGET, 0);
    size_t before = process_usage().heap;
    for (size_t i = 0; job.rank == ORIGIN && i < GETS; i++) {
        CHECK_OK(oriel_get(window->handle, result.address + i * LARGE, LARGE, TARGET,
                           at(window, TARGET, 0)));
        CHECK_AT_MOST(process_usage().heap, before + 2 * MIB);
    }
    epoch_end(window);
    CHECK(job.rank != ORIGIN ||
          memchr(seen(result.address, GETS * LARGE), BLANK, GETS * LARGE) == NULL);
    buffer_free(result);
    site_close(&site);
    CHECK_OK(job_leave_context(earlier));
}

/* The call or the flush reports it, and only one of them. */
static void check_refusal(window_t *window, oriel_status_t called)
{
    oriel_status_t flushed = oriel_flush(window->handle, job.next);
    CHECK_EQ(called != ORIEL_OK ? called : flushed, ORIEL_ERR_RANGE);
    CHECK(called == ORIEL_OK || flushed == ORIEL_OK);
}

/* The first size is staged in one piece, and the second only after the target has checked it. */
static void refused_access_moves_nothing(void)
{
    session_t earlier = job_enter_context_with("staging_size", "1MiB");
    for (size_t size = LARGE; size <= 2 * LARGE; size += LARGE) {
        site_t site = site_open(NO_RANK, size - 1);
        window_t *window = &site.window;
        char *pattern = pattern_buffer(size, 0);
        buffer_t buffer = buffer_new(MANAGED, pattern, size);
        ptrdiff_t disp = at(window, job.next, 0);
        epoch_begin(window, job.next);
        check_refusal(window, oriel_put(window->handle, buffer.address, size, job.next, disp));
        check_refusal(window, oriel_get(window->handle, buffer.address, size, job.next, disp));
        epoch_end(window);
        CHECK_BLANK(window->base, window->size);
        CHECK_BYTES(seen(buffer.address, size), pattern, size);
        buffer_free(buffer);
        free(pattern);
        site_close(&site);
    }
    CHECK_OK(job_leave_context(earlier));
}

static session_t enter_rdma_context_with(const char *name, const char *value)
{
    const oriel_setting_t settings[] = {{"path", "rdma"}, {name, value}};
    return job_enter_context(&(oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS,
                                                       .settings = settings,
                                                       .setting_count = COUNT_OF(settings)});
}

static void add_words_by_nic(const char *staging_size)
{
    enum { ROUNDS = 20 };
    const int64_t ones[] = {1, 1};
    session_t earlier = enter_rdma_context_with("staging_size", staging_size);
    window_t *window = window_open_with(
        (window_options_t){.size = KIB, .hint = {"mpi_accumulate_granularity", "8"}});
    buffer_t source = buffer_new(MANAGED, ones, sizeof(ones));
    buffer_t result = buffer_new(MANAGED, NULL, sizeof(ones));
    memset(window->base, 0, window->size);
    window_settle(window);
    epoch_begin(window, job.next);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(
            oriel_accumulate(window->handle, ones, 1, ORIEL_INT8, ORIEL_OP_SUM, job.next, KIB / 2));
        CHECK_OK(oriel_get_accumulate(window->handle, source.address, result.address, 2,
                                      ORIEL_INT64, ORIEL_OP_SUM, job.next, 0));
    }
    epoch_end(window);
    const int64_t before_last[] = {ROUNDS - 1, ROUNDS - 1};
    CHECK_BYTES(seen(result.address, sizeof(ones)), before_last, sizeof(ones));
    CHECK_EQ(own_word(window, 1), ROUNDS);
    buffer_free(result);
    buffer_free(source);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

/* The request for several NIC atomics waits for the message too. A sanitizer sees an early free. */
static void words_beyond_the_bound(void)
{
    add_words_by_nic("0");
}

/* That request begins only at the grant, by when the chunk that waits for it is on the link. */
static void words_behind_a_lock(void)
{
    add_words_by_nic("1MiB");
}

/* A hosted close waits for nobody, so the target answers only while the connections close. */
static void close_with_a_chunk_on_its_way(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGE / 2); /* so that a chunk faults once it has been freed */
    job_kind_t kind = job.kind;
    job.kind = JOB_HOSTED;
    session_t earlier = enter_rdma_context_with("progress", "off");
    job.kind = kind;
    window_t *window = window_open(LARGE);
    buffer_t result = buffer_new(UNREGISTERED, NULL, LARGE);
    check_window_works(window);
    CHECK_OK(oriel_fence(window->handle, 0));
    board_barrier(job.context);
    board_barrier(NULL);
    if (job.rank == ORIGIN) {
        CHECK_OK(oriel_get(window->handle, result.address, LARGE, TARGET, 0));
    }
    board_barrier(NULL);
    if (job.rank != ORIGIN) {
        dawdle();
        board_barrier(job.context);
    }
    CHECK_REFUSED(job_leave_context(earlier), ORIEL_ERR_LEFT_OPEN);
    if (job.rank == ORIGIN) {
        board_barrier(NULL);
    }
    CHECK_BLANK(seen(result.address, LARGE), LARGE);
    buffer_free(result);
    window_forget(window);
}

const test_case_t staging_cases[] = {
    {CASE(calls_do_not_wait_for_the_target), .flavors = ALLOCATE | DYNAMIC, .min_ranks = 2},
    {CASE(staging_is_bounded), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(refused_access_moves_nothing), .flavors = DYNAMIC, .min_ranks = 2},
    {CASE(words_beyond_the_bound), .flavors = CREATE, .min_ranks = 2},
    {CASE(words_behind_a_lock), .flavors = CREATE, .syncs = LOCK, .min_ranks = 2},
    {CASE(close_with_a_chunk_on_its_way), .flavors = CREATE, .min_ranks = 2},
    {0},
};
