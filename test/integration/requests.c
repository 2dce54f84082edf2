/* Requests and their callbacks. */
#include "shapes.h"
#include "suite.h"

#include <pthread.h>

static void a_finished_request_has_all_its_data(void)
{
    shape_t dense = shape_of_rows(1, 1200, 0);
    shape_t strided = shape_of_rows(400, 3, 5);
    check_all_transfers(&dense, &dense, true);
    check_all_transfers(&dense, &strided, true);
    check_all_transfers(&strided, &dense, true);
    check_all_transfers(&strided, &strided, true);
    shape_free(&strided);
    shape_free(&dense);
}

/* Starts a transfer of one word to or from word `index` of the next rank. */
static oriel_request_t *start_word(window_t *window, transfer_t transfer, const int64_t *source,
                                   int64_t *result, size_t index)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_window_t *handle = window->handle;
    ptrdiff_t disp = at(window, job.next, index * sizeof(int64_t));
    oriel_request_t *request = NULL;
    if (transfer == PUT) {
        CHECK_OK(oriel_rput(handle, source, 1, word, job.next, disp, 1, word, &request));
    } else if (transfer == GET) {
        CHECK_OK(oriel_rget(handle, result, 1, word, job.next, disp, 1, word, &request));
    } else if (transfer == ACCUMULATE) {
        CHECK_OK(oriel_raccumulate(handle, source, 1, word, job.next, disp, 1, word, ORIEL_OP_SUM,
                                   &request));
    } else {
        CHECK_OK(oriel_rget_accumulate(handle, source, 1, word, result, 1, word, job.next, disp, 1,
                                       word, ORIEL_OP_SUM, &request));
    }
    return request;
}

/* Word i is put as i, read, raised by i, and raised again while it is read. */
void use_many_requests(size_t count)
{
    static const int64_t fetched_multiple[TRANSFER_COUNT] = {[GET] = 1, [GET_ACCUMULATE] = 2};
    window_t *window = window_open(count * sizeof(int64_t));
    int64_t *sources = blank_buffer(window->size);
    int64_t *results = blank_buffer(window->size);
    oriel_request_t **requests = blank_buffer(count * sizeof(oriel_request_t *));
    epoch_begin(window, job.next);
    for (transfer_t transfer = PUT; transfer < TRANSFER_COUNT; transfer++) {
        check_note("%zu requests of transfer %d", count, transfer);
        for (size_t i = 0; i < count; i++) {
            sources[i] = (int64_t)i;
            results[i] = 0;
            requests[i] = start_word(window, transfer, &sources[i], &results[i], i);
        }
        for (size_t i = count; i-- > 0;) {
            CHECK_OK(oriel_request_wait(requests[i]));
            CHECK_EQ(results[i], fetched_multiple[transfer] * (int64_t)i);
            sources[i] = -1;
        }
        CHECK_OK(oriel_flush(window->handle, job.next));
    }
    epoch_end(window);
    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(own_word(window, i), 3 * i);
    }
    free(requests);
    free(results);
    free(sources);
    window_close(window);
}

static void hundreds_of_requests_are_open_at_once(void)
{
    use_many_requests(257);
}

static void testing_alone_finishes_a_request(void)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    window_t *window = window_open(100 * KIB);
    void *result = blank_buffer(window->size);
    pattern_fill(window->base, window->size, job.rank);
    epoch_begin(window, job.next);
    for (size_t size = 1; size <= window->size; size *= 320) {
        oriel_request_t *request = NULL;
        CHECK_OK(oriel_rget(window->handle, result, size, byte, job.next, at(window, job.next, 0),
                            size, byte, &request));
        for (int done = 0; !done;) {
            CHECK_OK(oriel_request_test(request, &done));
        }
        CHECK_PATTERN(result, size, job.next);
    }
    epoch_end(window);
    free(result);
    window_close(window);
}

static void a_request_outlives_its_epoch_and_its_window(void)
{
    window_t *window = window_open_zeroed(2 * sizeof(int64_t));
    int64_t results[] = {-1, -1};
    epoch_begin(window, job.next);
    oriel_request_t *first = start_word(window, GET, NULL, &results[0], 0);
    oriel_request_t *second = start_word(window, GET, NULL, &results[1], 1);
    epoch_end(window);
    int done = 0;
    CHECK_OK(oriel_request_test(first, &done));
    CHECK_EQ(done, 1);
    window_close(window);
    CHECK_OK(oriel_request_wait(second));
    CHECK(results[0] == 0 && results[1] == 0);
}

typedef struct watch {
    pthread_t thread;
    int64_t result;
    int64_t wanted;
    int calls;
} watch_t;

static void note_finish(void *argument, oriel_status_t status)
{
    watch_t *watch = argument;
    CHECK_OK(status);
    CHECK(pthread_equal(pthread_self(), watch->thread));
    CHECK_EQ(watch->result, watch->wanted);
    watch->calls++;
    /* This would deadlock if Oriel held a lock. */
    oriel_progress(job.context);
}

static void callbacks_run_once_on_the_callers_thread(void)
{
    watch_t watches[40];
    const int64_t one = 1;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    epoch_begin(window, job.next);
    for (size_t i = 0; i < COUNT_OF(watches); i++) {
        watches[i] = (watch_t){.thread = pthread_self(), .result = -1, .wanted = (int64_t)i};
        oriel_request_t *request = start_word(window, GET_ACCUMULATE, &one, &watches[i].result, 0);
        CHECK_OK(oriel_request_on_finish(request, note_finish, &watches[i]));
    }
    /* The progress thread may get the replies now, but must leave the callbacks alone. */
    dawdle();
    dawdle();
    for (size_t i = 0; i < COUNT_OF(watches); i++) {
        while (watches[i].calls == 0) {
            oriel_progress(job.context);
        }
    }
    epoch_end(window);
    window_close(window);
    for (size_t i = 0; i < COUNT_OF(watches); i++) {
        CHECK_EQ(watches[i].calls, 1);
    }
}

/* No other flush comes before the barrier, which the ranks pass behind Oriel's back. */
static void a_finished_flush_request_means_delivery(void)
{
    enum { PARTS = 6 };
    const size_t part = 20 * KIB;
    window_t *window = window_open(PARTS * part);
    unsigned char *source = pattern_buffer(window->size, 5);
    oriel_request_t *requests[PARTS];
    CHECK_REFUSED(oriel_rflush(window->handle, job.next, requests), ORIEL_ERR_SYNC);
    epoch_begin(window, job.next);
    CHECK_REFUSED(oriel_rflush(window->handle, job.size, requests), ORIEL_ERR_RANK);
    CHECK_REFUSED(oriel_rflush(window->handle, job.next, NULL), ORIEL_ERR_NULL);
    for (size_t i = 0; i < PARTS; i++) {
        ptrdiff_t disp = at(window, job.next, i * part);
        CHECK_OK(i % 2 == 0 ? oriel_put(window->handle, source + i * part, part, job.next, disp)
                            : oriel_accumulate(window->handle, source + i * part, part, ORIEL_BYTE,
                                               ORIEL_OP_REPLACE, job.next, disp));
        CHECK_OK(oriel_rflush(window->handle, job.next, &requests[i]));
    }
    CHECK_OK(oriel_request_wait(requests[PARTS - 1]));
    board_barrier(job.context);
    CHECK_OK(oriel_sync(window->handle));
    CHECK_PATTERN(window->base, window->size, 5);
    epoch_end(window);
    window_close(window);
    for (size_t i = 0; i < PARTS - 1; i++) {
        CHECK_OK(oriel_request_wait(requests[i]));
    }
    free(source);
}

static void null_is_a_finished_request(void)
{
    watch_t watch = {.thread = pthread_self()};
    int done = 0;
    CHECK_OK(oriel_request_wait(NULL));
    CHECK_OK(oriel_request_test(NULL, &done));
    CHECK_EQ(done, 1);
    CHECK_OK(oriel_request_on_finish(NULL, note_finish, &watch));
    CHECK_EQ(watch.calls, 1);
}

static void a_request_reports_unattached_memory(void)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    window_t *window = window_open(sizeof(int64_t));
    ptrdiff_t address = at(window, job.next, 16);
    int64_t result = -1;
    oriel_request_t *request = NULL;
    epoch_begin(window, job.next);
    oriel_status_t status =
        oriel_rget(window->handle, &result, 1, word, job.next, address, 1, word, &request);
    CHECK_REFUSED(status == ORIEL_OK ? oriel_request_wait(request) : status, ORIEL_ERR_RANGE);
    CHECK_SAYS_ADDRESS(address);
    CHECK_EQ(result, -1);
    /* The end of the epoch completes the operation too, and so may repeat the refusal. */
    status = epoch_try_end(window);
    CHECK(status == ORIEL_OK || status == ORIEL_ERR_RANGE);
    check_window_works(window);
    window_close(window);
}

const test_case_t request_cases[] = {
    {CASE(a_finished_request_has_all_its_data), .flavors = ALL_FLAVORS},
    {CASE(hundreds_of_requests_are_open_at_once), .flavors = ALL_FLAVORS, .syncs = LOCK},
    {CASE(testing_alone_finishes_a_request), .flavors = ALL_FLAVORS, .syncs = PASSIVE_SYNCS},
    {CASE(a_request_outlives_its_epoch_and_its_window), .flavors = ALL_FLAVORS},
    {CASE(callbacks_run_once_on_the_callers_thread), .flavors = ALL_FLAVORS},
    {CASE(a_finished_flush_request_means_delivery), .flavors = ALL_FLAVORS, .syncs = PASSIVE_SYNCS},
    {CASE(null_is_a_finished_request)},
    {CASE(a_request_reports_unattached_memory), .flavors = DYNAMIC},
    {0},
};
