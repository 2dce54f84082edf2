/* Every operation under a lock. Each rank is the only one to touch its peer's memory. */
#include "program.h"

enum { CELLS = 4, WORD = sizeof(int64_t) };

static void use_atomics(oriel_window_t *window, int peer)
{
    const int64_t values[] = {5, 3, 9, 1};
    int64_t old = 0;
    OK(oriel_lock(window, ORIEL_LOCK_EXCLUSIVE, peer, 0));
    OK(oriel_accumulate(window, &values[0], 1, ORIEL_INT64, ORIEL_OP_REPLACE, peer, 0));
    OK(oriel_get_accumulate(window, &values[1], &old, 1, ORIEL_INT64, ORIEL_OP_PROD, peer, 0));
    OK(oriel_flush_local(window, peer));
    EXPECT(old == 5);
    OK(oriel_fetch_and_op(window, &values[2], &old, ORIEL_INT64, ORIEL_OP_MIN, peer, 0));
    OK(oriel_flush(window, peer));
    EXPECT(old == 15);
    OK(oriel_compare_and_swap(window, &values[3], &values[2], &old, ORIEL_INT64, peer, 0));
    OK(oriel_flush_local_all(window));
    EXPECT(old == 9);
    OK(oriel_fetch_and_op(window, NULL, &old, ORIEL_INT64, ORIEL_OP_NO_OP, peer, 0));
    OK(oriel_unlock(window, peer));
    EXPECT(old == 1);
}

/* The counts are those of use_atomics(). */
static void use_profile(oriel_window_t *window, int peer)
{
    uint64_t operations = 0;
    uint64_t bytes = 0;
    OK(oriel_profile_traffic(window, ORIEL_TRAFFIC_GET_ACCUMULATE, ORIEL_PATH_DIRECT, &operations,
                             &bytes));
    EXPECT(operations == 3 && bytes == operations * WORD);
    OK(oriel_profile_target(window, peer, &operations, &bytes));
    EXPECT(operations == 5 && bytes == operations * WORD);

    uint64_t nanoseconds = 1;
    OK(oriel_profile_waited(window, ORIEL_CAUSE_POST, &nanoseconds));
    EXPECT(nanoseconds == 0);
}

static void use_typed_calls(oriel_window_t *window, int peer, const oriel_datatype_t *word,
                            const oriel_datatype_t *evens)
{
    const int64_t pair[] = {1, 2};
    int64_t got[2] = {0};
    OK(oriel_put_typed(window, pair, 2, word, peer, 0, 1, evens));
    OK(oriel_flush_all(window));
    OK(oriel_accumulate_typed(window, pair, 2, word, peer, 0, 1, evens, ORIEL_OP_SUM));
    OK(oriel_get_accumulate_typed(window, pair, 2, word, got, 2, word, peer, 0, 1, evens,
                                  ORIEL_OP_SUM));
    OK(oriel_flush_all(window));
    EXPECT(got[0] == 2 && got[1] == 4);
    OK(oriel_get_typed(window, got, 1, word, peer, 2 * (ptrdiff_t)WORD, 1, word));
    OK(oriel_flush_all(window));
    EXPECT(got[0] == 6);
}

static void note_finish(void *is_finished, oriel_status_t status)
{
    OK(status);
    *(bool *)is_finished = true;
}

static void use_requests(const job_t *job, oriel_window_t *window, const oriel_datatype_t *word,
                         const oriel_datatype_t *evens)
{
    const int peer = job->peer;
    const int64_t pair[] = {10, 20};
    int64_t got[2] = {0};
    oriel_request_t *request = NULL;
    OK(oriel_rput(window, pair, 2, word, peer, 0, 1, evens, &request));
    OK(oriel_request_wait(request));
    OK(oriel_flush(window, peer));

    OK(oriel_raccumulate(window, pair, 2, word, peer, 0, 1, evens, ORIEL_OP_SUM, &request));
    for (int is_done = 0; !is_done;) {
        OK(oriel_request_test(request, &is_done));
    }
    OK(oriel_rget_accumulate(window, pair, 2, word, got, 2, word, peer, 0, 1, evens, ORIEL_OP_SUM,
                             &request));
    OK(oriel_request_wait(request));
    EXPECT(got[0] == 20 && got[1] == 40);
    OK(oriel_flush(window, peer));

    OK(oriel_rget(window, got, 2, word, peer, 0, 1, evens, &request));
    bool is_finished = false;
    OK(oriel_request_on_finish(request, note_finish, &is_finished));
    while (!is_finished) {
        oriel_progress(job->context);
    }
    EXPECT(got[0] == 30 && got[1] == 60);
}

static void use_counters(oriel_window_t *window, int peer, const int64_t *cells)
{
    const int64_t sent = 77;
    int64_t got = 0;
    uint64_t count = 0;
    OK(oriel_put_count(window, &sent, WORD, peer, WORD, ORIEL_COUNTER_COUNT - 1));
    OK(oriel_flush(window, peer));
    OK(oriel_get_count(window, &got, WORD, peer, WORD, ORIEL_COUNTER_COUNT - 1));
    OK(oriel_flush(window, peer));
    OK(oriel_counter_wait(window, ORIEL_COUNTER_COUNT - 1, 2));
    OK(oriel_counter_test(window, ORIEL_COUNTER_COUNT - 1, &count));
    EXPECT(count == 2 && got == sent && cells[1] == sent);
}

static void use_notices(oriel_window_t *window, int peer, const int64_t *cells)
{
    const int64_t sent = 88;
    int64_t got = 0;
    OK(oriel_put_notify(window, &sent, WORD, peer, 3 * (ptrdiff_t)WORD, UINT64_MAX));
    OK(oriel_get_notify(window, &got, WORD, peer, WORD, 42));
    OK(oriel_flush(window, peer));
    EXPECT(got == 77);

    oriel_notice_t notice;
    OK(oriel_notice_wait(window, &notice));
    EXPECT(notice.source == peer && !notice.is_get && notice.tag == UINT64_MAX);
    EXPECT(notice.offset == 3 * (ptrdiff_t)WORD && notice.length == WORD && cells[3] == sent);
    for (int is_found = 0; !is_found;) {
        OK(oriel_notice_test(window, &notice, &is_found));
    }
    EXPECT(notice.is_get && notice.tag == 42);
}

void use_operations(const job_t *job)
{
    int64_t *cells = NULL;
    oriel_window_t *window = NULL;
    OK(oriel_window_allocate(job->world, (size_t)CELLS * WORD, NULL, &cells, &window));
    use_atomics(window, job->peer);
    use_profile(window, job->peer);

    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_datatype_t *evens = NULL;
    OK(oriel_datatype_vector(2, 1, 2 * (ptrdiff_t)WORD, word, &evens));
    OK(oriel_group_barrier(job->world));
    OK(oriel_lock_all(window, ORIEL_MODE_NOCHECK));
    use_typed_calls(window, job->peer, word, evens);
    use_requests(job, window, word, evens);
    use_counters(window, job->peer, cells);
    use_notices(window, job->peer, cells);
    OK(oriel_unlock_all(window));

    OK(oriel_datatype_free(evens));
    OK(oriel_window_free(window));
}
