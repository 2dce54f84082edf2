/* Calls outside their epoch: each is refused, and the epoch goes on as if it had not been made. */
#include "calls.h"
#include "suite.h"

#define CHECK_ILLEGAL(call) (CHECK_REFUSED(call, ORIEL_ERR_SYNC), CHECK_SAYS(WINDOW_NAME))

static void check_no_access(window_t *window, unsigned calls, int target)
{
    arguments_t arguments = good_arguments(window->handle, target, at(window, target, 0));
    check_calls_refused(calls, &arguments, ORIEL_ERR_SYNC, WINDOW_NAME, NULL);
}

static void check_no_flush(oriel_window_t *handle)
{
    CHECK_ILLEGAL(oriel_flush(handle, job.next));
    CHECK_ILLEGAL(oriel_flush_local(handle, job.next));
    CHECK_ILLEGAL(oriel_flush_all(handle));
    CHECK_ILLEGAL(oriel_flush_local_all(handle));
}

/* Tries to end each kind of epoch but the one that is open. */
static void check_no_other_end(oriel_window_t *handle, sync_mode_t open)
{
    if (open != LOCK) {
        CHECK_ILLEGAL(oriel_unlock(handle, job.next));
        CHECK_SAYS_NUMBER(job.next);
    }
    if (open != LOCK_ALL) {
        CHECK_ILLEGAL(oriel_unlock_all(handle));
    }
    if (open != POST_START) {
        int done = -1;
        CHECK_ILLEGAL(oriel_complete(handle));
        CHECK_ILLEGAL(oriel_wait(handle));
        CHECK_ILLEGAL(oriel_test(handle, &done));
        CHECK_EQ(done, -1);
    }
}

static void check_no_epoch(window_t *window)
{
    check_no_access(window, ALL_CALLS, job.next);
    CHECK_SAYS_NUMBER(job.next);
    check_no_access(window, ALL_CALLS, job.rank);
    check_no_flush(window->handle);
    check_no_other_end(window->handle, NO_SYNC);
    window_settle(window);
    CHECK_BLANK(window->base, window->size);
}

static void nothing_is_legal_before_or_after_an_epoch(void)
{
    window_t *window = window_open(64);
    check_no_epoch(window);
    check_window_works(window);
    if (job.sync == FENCE) {
        CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOSUCCEED));
    }
    check_no_epoch(window);
    check_window_works(window);
    window_close(window);
}

static void check_no_second_epoch(oriel_window_t *handle)
{
    CHECK_ILLEGAL(oriel_lock(handle, ORIEL_LOCK_SHARED, job.next, 0));
    CHECK_ILLEGAL(oriel_lock(handle, ORIEL_LOCK_EXCLUSIVE, job.next, 0));
    CHECK_ILLEGAL(oriel_lock_all(handle, 0));
    CHECK_ILLEGAL(oriel_start(handle, &job.next, 1, 0));
    if (job.sync != FENCE) {
        CHECK_ILLEGAL(oriel_fence(handle, 0));
    }
    if (job.sync == POST_START) {
        CHECK_ILLEGAL(oriel_post(handle, &job.previous, 1, 0));
    }
}

static void an_open_epoch_excludes_others_and_free(void)
{
    window_t *window = window_open(2 * sizeof(int64_t));
    int64_t value = job.rank;
    epoch_begin(window, job.next);
    put_word(window, &value, job.next, 0);

    check_no_second_epoch(window->handle);
    check_no_other_end(window->handle, job.sync);
    CHECK_ILLEGAL(oriel_window_free(window->handle));
    if ((job.sync & PASSIVE_SYNCS) == 0) {
        check_no_flush(window->handle);
    }

    put_word(window, &value, job.next, 1);
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), job.previous);
    CHECK_EQ(own_word(window, 1), job.previous);
    window_close(window);
}

static void an_epoch_covers_only_its_targets(void)
{
    window_t *window = window_open(64);
    oriel_window_t *handle = window->handle;
    CHECK_OK(oriel_lock(handle, ORIEL_LOCK_SHARED, job.rank, 0));
    check_no_access(window, ALL_CALLS, job.next);
    CHECK_ILLEGAL(oriel_flush(handle, job.next));
    CHECK_ILLEGAL(oriel_unlock(handle, job.next));
    CHECK_OK(oriel_unlock(handle, job.rank));
    barrier();

    CHECK_OK(oriel_post(handle, &job.previous, 1, 0));
    check_no_access(window, ALL_CALLS, job.previous);
    CHECK_ILLEGAL(oriel_window_free(handle));
    CHECK_OK(oriel_start(handle, &job.next, 1, 0));
    check_no_access(window, ALL_CALLS, job.rank);
    CHECK_OK(oriel_complete(handle));
    CHECK_OK(oriel_wait(handle));
    CHECK_BLANK(window->base, window->size);
    window_close(window);
}

/* Only rank 0 errs, while the others already wait in their free. */
static void a_refused_free_may_be_repeated(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    if (job.rank == 0) {
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, job.next, 0));
        CHECK_ILLEGAL(oriel_window_free(window->handle));
        CHECK_EQ(fetch_word(window, ORIEL_OP_SUM, 5, job.next, 0), 0);
        CHECK_EQ(get_word(window, job.next, 0), 5);
        CHECK_OK(oriel_unlock(window->handle, job.next));
    }
    window_close(window);
}

static void ending_the_epochs_completes_requests_and_allows_a_free(void)
{
    window_t *window = window_open(sizeof(int64_t));
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    int64_t value = job.rank;
    oriel_request_t *request = NULL;
    epoch_begin(window, job.next);
    CHECK_OK(oriel_rput(window->handle, &value, 1, word, job.next, at(window, job.next, 0), 1, word,
                        &request));
    CHECK_OK(oriel_request_wait(request));
    value = -1;
    CHECK_OK(oriel_end_epochs(window->handle));
    CHECK_OK(oriel_end_epochs(window->handle));
    check_no_access(window, ALL_CALLS, job.next);
    window_settle(window);
    CHECK_EQ(own_word(window, 0), job.previous);
    window_close(window);
}

static void a_fence_that_completes_operations_cannot_deny_them(void)
{
    window_t *window = window_open(sizeof(int64_t));
    int64_t value = job.rank;
    epoch_begin(window, job.next);
    put_word(window, &value, job.next, 0);
    CHECK_ILLEGAL(oriel_fence(window->handle, ORIEL_MODE_NOPRECEDE));
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), job.previous);
    window_close(window);
}

static void check_bad_rank_list(oriel_window_t *handle, const int *ranks, size_t count)
{
    CHECK_REFUSED(oriel_post(handle, ranks, count, 0), ORIEL_ERR_RANK);
    CHECK_SAYS_NUMBER(ranks[count - 1]);
    CHECK_REFUSED(oriel_start(handle, ranks, count, 0), ORIEL_ERR_RANK);
    CHECK_SAYS_NUMBER(ranks[count - 1]);
}

static void bad_arguments_open_no_epoch(void)
{
    window_t *window = window_open(64);
    oriel_window_t *handle = window->handle;
    CHECK_REFUSED(oriel_lock(handle, ORIEL_LOCK_SHARED, 4242, 0), ORIEL_ERR_RANK);
    CHECK_SAYS_NUMBER(4242);
    CHECK_REFUSED(oriel_lock(handle, ORIEL_LOCK_SHARED, -1, 0), ORIEL_ERR_RANK);
    CHECK_REFUSED(oriel_unlock(handle, job.size), ORIEL_ERR_RANK);
    CHECK_REFUSED(oriel_lock(handle, (oriel_lock_type_t)77, 0, 0), ORIEL_ERR_ARGUMENT);
    CHECK_SAYS_NUMBER(77);

    check_bad_rank_list(handle, (int[]){job.next, 4242}, 2);
    check_bad_rank_list(handle, (int[]){job.next, job.next}, 2);
    check_bad_rank_list(handle, (int[]){-1}, 1);
    CHECK_REFUSED(oriel_post(handle, NULL, 1, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_start(handle, NULL, 1, 0), ORIEL_ERR_NULL);

    CHECK_REFUSED(oriel_fence(handle, ORIEL_MODE_NOCHECK), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_fence(handle, 1U << 20), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_post(handle, NULL, 0, ORIEL_MODE_NOSUCCEED), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_start(handle, NULL, 0, ORIEL_MODE_NOPUT), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_lock(handle, ORIEL_LOCK_SHARED, 0, ORIEL_MODE_NOSTORE), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_lock_all(handle, ORIEL_MODE_NOPRECEDE), ORIEL_ERR_ARGUMENT);

    check_no_epoch(window);
    check_window_works(window);
    window_close(window);
}

static void a_null_window_is_refused(void)
{
    int done = 0;
    CHECK_REFUSED(oriel_fence(NULL, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_post(NULL, NULL, 0, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_start(NULL, NULL, 0, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_complete(NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_wait(NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_test(NULL, &done), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_lock(NULL, ORIEL_LOCK_SHARED, 0, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_unlock(NULL, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_lock_all(NULL, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_unlock_all(NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_flush(NULL, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_flush_all(NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_flush_local(NULL, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_flush_local_all(NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_sync(NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_end_epochs(NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_window_attach(NULL, &done, sizeof(done)), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_window_detach(NULL, &done), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_window_set_hint(NULL, "no_locks", "true"), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_window_free(NULL), ORIEL_ERR_NULL);
    CHECK_SAYS("window");
}

const test_case_t bad_sync_cases[] = {
    {CASE(nothing_is_legal_before_or_after_an_epoch), .flavors = ALLOCATE | DYNAMIC,
     .syncs = ALL_SYNCS},
    {CASE(an_open_epoch_excludes_others_and_free), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(an_epoch_covers_only_its_targets), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_refused_free_may_be_repeated), .flavors = ALL_FLAVORS},
    {CASE(ending_the_epochs_completes_requests_and_allows_a_free), .flavors = ALL_FLAVORS,
     .syncs = ALL_SYNCS},
    {CASE(a_fence_that_completes_operations_cannot_deny_them), .flavors = ALLOCATE | CREATE,
     .syncs = FENCE},
    {CASE(bad_arguments_open_no_epoch), .flavors = CREATE, .syncs = ALL_SYNCS},
    {CASE(a_null_window_is_refused)},
    {0},
};
