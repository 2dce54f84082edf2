/* Locks are granted in the order of asking. The queue is built rank by rank, with no timing. */
#include "suite.h"
#include "waiter.h"

static oriel_lock_type_t type_of(char letter)
{
    return letter == 'W' ? ORIEL_LOCK_EXCLUSIVE : ORIEL_LOCK_SHARED;
}

/* Readers next to each other share the lock; nobody else may pass anybody. */
static void check_order(const char *queue, const int64_t *tickets, int length)
{
    for (int early = 0; early < length; early++) {
        for (int late = early + 1; late < length; late++) {
            bool may_share = strspn(queue + early, "R") > (size_t)(late - early);
            check_note("queue %s, places %d and %d", queue, early, late);
            CHECK(may_share || tickets[early] < tickets[late]);
        }
    }
}

/* Rank i is the reader or writer at place i. Rank 0 holds the lock until all have asked. */
static void run_queue(window_t *window, window_t *side, const char *queue, int target)
{
    int length = job.size < (int)strlen(queue) ? job.size : (int)strlen(queue);
    waiter_t waiter = {.window = window, .target = target};
    int64_t ticket = -1;
    for (int place = 0; place < length; place++) {
        waiter.type = type_of(queue[place]);
        if (place == job.rank && place == 0) {
            CHECK_OK(oriel_lock(window->handle, waiter.type, target, 0));
            get_word(window, target, 1);
        } else if (place == job.rank) {
            waiter_start(&waiter, side);
        }
        barrier();
    }
    if (job.rank == 0) {
        ticket = fetch_word(window, ORIEL_OP_SUM, 1, target, 0);
        CHECK_OK(oriel_unlock(window->handle, target));
    } else if (job.rank < length) {
        ticket = waiter_join(&waiter);
    }
    int64_t tickets[MAX_RANKS];
    allgather(&ticket, sizeof(ticket), tickets);
    check_order(queue, tickets, length);
}

static void nobody_passes_a_waiter(void)
{
    static const char *const queues[] = {"RWRW", "WRWR", "WWWW", "RWWR", "WWRR"};
    session_t earlier = waiters_enter_context();
    for (job.flavor = ALLOCATE; job.flavor <= DYNAMIC; job.flavor <<= 1) {
        if (job_possible_flavors(job.flavor) == NO_FLAVOR) {
            continue;
        }
        window_t *window = window_open_zeroed(2 * sizeof(int64_t));
        window_t *side = window_open_zeroed(sizeof(int64_t));
        for (size_t i = 0; i < COUNT_OF(queues); i++) {
            /* The lock lives at the holder, or at one of the waiters. */
            run_queue(window, side, queues[i], (int)((i + job.flavor) % (size_t)job.size));
        }
        window_close(side);
        window_close(window);
    }
    job.flavor = NO_FLAVOR;
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t fairness_cases[] = {
    {CASE(nobody_passes_a_waiter), .min_ranks = 3},
    {0},
};
