/*
 * Faults in operations and epochs. Rank 0 is the origin and the last rank the target, and they have
 * not spoken before. Whatever fails, each goes on with its calls, and none may wait for ever.
 */
#include "access.h"
#include "cases.h"

#include <sched.h>

/* The larger is cut into fragments, and attached to messages. */
enum { FEW_WORDS = 8, MANY_WORDS = 10000 };

static struct {
    unsigned kinds; /* a bit for each */
    size_t words;
    oriel_setting_t hint;
} plan;

static access_t accesses[ACCESS_KINDS];
static size_t access_count;

static bool is_passive(void)
{
    return (job.sync & PASSIVE_SYNCS) != 0;
}

/* Returns the words that the window needs. */
static size_t plan_accesses(void)
{
    size_t words = 0;
    access_count = 0;
    for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
        if ((plan.kinds >> kind & 1) != 0 && (is_passive() || (REQUEST_CALLS >> kind & 1) == 0)) {
            accesses[access_count++] = access_plan(kind, plan.words, &words);
        }
    }
    return words;
}

static void note_finish(void *arg, oriel_status_t status)
{
    *(oriel_status_t *)arg = status;
}

/* By each of the three means in turn. */
static void finish_request(access_t *access)
{
    if (access->kind == CALL_RPUT) {
        const oriel_status_t pending = ORIEL_ERR_NULL;
        oriel_status_t status = pending;
        CHECK_OK(oriel_request_on_finish(access->request, note_finish, &status));
        while (status == pending) {
            oriel_progress(job.context);
            sched_yield();
        }
        ATTEMPT(status);
    } else if (access->kind == CALL_RGET) {
        for (int done = 0; !done; sched_yield()) {
            ATTEMPT(oriel_request_test(access->request, &done));
        }
    } else {
        ATTEMPT(oriel_request_wait(access->request));
    }
}

static void flush(oriel_window_t *window, size_t turn)
{
    switch (turn % 4) {
    case 0:
        PERSIST(oriel_flush(window, job.size - 1));
        break;
    case 1:
        PERSIST(oriel_flush_local(window, job.size - 1));
        break;
    case 2:
        PERSIST(oriel_flush_all(window));
        break;
    default:
        PERSIST(oriel_flush_local_all(window));
    }
}

/* A call that claims to have completed a fetch must have, so results are checked at once. */
static void access_all(window_t *window)
{
    for (size_t i = 0; i < access_count; i++) {
        access_t *access = &accesses[i];
        access_start(access, window);
        if (access_has_request(access)) {
            finish_request(access);
        } else if (job.sync == LOCK_ALL) {
            flush(window->handle, i);
        } else {
            continue;
        }
        if (trial_is_unharmed()) {
            access_check_result(access);
        }
    }
}

static void as_origin(window_t *window)
{
    oriel_window_t *handle = window->handle;
    int target = job.size - 1;
    if (job.sync == FENCE) {
        ATTEMPT(oriel_fence(handle, 0));
        access_all(window);
        ATTEMPT(oriel_fence(handle, 0));
    } else if (job.sync == POST_START) {
        PERSIST(oriel_start(handle, &target, 1, 0));
        access_all(window);
        ATTEMPT(oriel_complete(handle));
    } else if (job.sync == LOCK) {
        PERSIST(oriel_lock(handle, ORIEL_LOCK_EXCLUSIVE, target, 0));
        access_all(window);
        ATTEMPT(oriel_unlock(handle, target));
    } else {
        PERSIST(oriel_lock_all(handle, 0));
        access_all(window);
        ATTEMPT(oriel_unlock_all(handle));
    }
    for (size_t i = 0; trial_is_unharmed() && i < access_count; i++) {
        access_check_result(&accesses[i]);
    }
}

static void end_exposure(oriel_window_t *window)
{
    if (job.flavor != CREATE) {
        ATTEMPT(oriel_wait(window));
        return;
    }
    for (int done = 0; !done && ATTEMPT(oriel_test(window, &done));) {
        sched_yield();
    }
}

/* Under a lock it is the progress thread that serves, until the first notified access. */
static void as_target(window_t *window)
{
    const int origin = 0;
    if (job.sync == FENCE) {
        ATTEMPT(oriel_fence(window->handle, 0));
    } else if (job.sync == POST_START) {
        ATTEMPT(oriel_post(window->handle, &origin, 1, 0));
    } else if (job.sync == LOCK) {
        trial_meet();
    }
    for (size_t i = 0; i < access_count; i++) {
        access_await(&accesses[i], window);
    }
    if (job.sync == FENCE) {
        ATTEMPT(oriel_fence(window->handle, 0));
    } else if (job.sync == POST_START) {
        end_exposure(window->handle);
    }
}

static void take_part(window_t *window)
{
    if (job.rank == job.size - 1) {
        as_target(window);
        return;
    }
    if (job.rank == 0) {
        as_origin(window);
    } else if (job.sync == FENCE) {
        ATTEMPT(oriel_fence(window->handle, 0));
        ATTEMPT(oriel_fence(window->handle, 0));
    }
    if (job.sync == LOCK) {
        trial_meet();
    }
}

static void epoch(void)
{
    trial_open(true);
    size_t words = plan_accesses();
    window_t *window =
        window_open_with((window_options_t){.size = words * sizeof(int64_t), .hint = plan.hint});
    access_prepare(window->base, words);
    window_settle(window);

    trial_arm();
    take_part(window);
    /* Success promises the data: under a lock the origin's, and otherwise the target's own. */
    bool promised = trial_on_rank(is_passive() ? 0 : job.size - 1, trial_is_unharmed());
    ATTEMPT(oriel_sync(window->handle));
    for (size_t i = 0; promised && job.rank == job.size - 1 && i < access_count; i++) {
        access_check_effect(&accesses[i], window);
    }
    ATTEMPT(oriel_window_free(window->handle));
    trial_close();
    window_forget(window);
    for (size_t i = 0; i < access_count; i++) {
        access_forget(&accesses[i]);
    }
}

static void sweep_epoch(unsigned kinds, size_t words, oriel_setting_t hint)
{
    plan.kinds = kinds;
    plan.words = words;
    plan.hint = hint;
    sweep(epoch);
}

static void all_calls_in_each_mode(void)
{
    sweep_epoch(~0U, FEW_WORDS, (oriel_setting_t){0});
}

static void all_calls_in_each_flavor(void)
{
    sweep_epoch(~0U, FEW_WORDS, (oriel_setting_t){0});
}

static void large_calls(void)
{
    sweep_epoch(1U << CALL_PUT | 1U << CALL_GET | 1U << CALL_GET_ACCUMULATE_TYPED |
                    1U << CALL_RACCUMULATE | 1U << PUT_NOTIFY,
                MANY_WORDS, (oriel_setting_t){0});
}

static void nic_atomics(void)
{
    sweep_epoch(SINGLE_CALLS, 1, (oriel_setting_t){"oriel_nic_atomics", "true"});
}

/* The first call on a target is the one that maps it or connects to it. */
static void each_call_comes_first(void)
{
    for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
        sweep_epoch(1U << kind, FEW_WORDS, (oriel_setting_t){0});
    }
}

const test_case_t operation_cases[] = {
    {CASE(all_calls_in_each_mode), .flavors = CREATE, .syncs = ALL_SYNCS, .min_ranks = 2},
    {CASE(all_calls_in_each_flavor), .flavors = ALLOCATE | SHARED | DYNAMIC, .syncs = LOCK,
     .min_ranks = 2},
    {CASE(large_calls), .flavors = CREATE | DYNAMIC, .syncs = LOCK, .min_ranks = 2},
    {CASE(nic_atomics), .flavors = ALLOCATE, .syncs = LOCK, .min_ranks = 2},
    {CASE(each_call_comes_first), .flavors = CREATE, .syncs = LOCK, .min_ranks = 2},
    {0}};
