/* Every rank works at once. With more ranks than cores, one that spins holds up the others. */
#include <stdint.h>

#include "growth.h"

static const int64_t ONE = 1;

typedef struct member {
    MPI_Win win;
    int next;
} member_t;

static void put_flush(void *state)
{
    const member_t *member = state;
    MPI_Put(&ONE, 1, MPI_INT64_T, member->next, 0, 1, MPI_INT64_T, member->win);
    MPI_Win_flush(member->next, member->win);
}

static void put_fence(void *state)
{
    const member_t *member = state;
    MPI_Put(&ONE, 1, MPI_INT64_T, member->next, 0, 1, MPI_INT64_T, member->win);
    MPI_Win_fence(0, member->win);
}

static void add_under_lock(void *state)
{
    const member_t *member = state;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, member->win);
    MPI_Accumulate(&ONE, 1, MPI_INT64_T, 0, 0, 1, MPI_INT64_T, MPI_SUM, member->win);
    MPI_Win_unlock(0, member->win);
}

static void fetch_add(void *state)
{
    const member_t *member = state;
    int64_t old;
    MPI_Fetch_and_op(&ONE, &old, MPI_INT64_T, 0, 0, MPI_SUM, member->win);
    MPI_Win_flush(0, member->win);
}

typedef struct crowd_case {
    const char *name;
    void (*step)(void *state);
    enum { LOCK_ALL, FENCE, OWN_LOCK } epoch;
    bool counts; /* Every step adds one on rank 0. Otherwise it stores one on the next rank. */
} crowd_case_t;

static timed_t time_in_epoch(const crowd_case_t *c, member_t *member)
{
    if (c->epoch == LOCK_ALL) {
        MPI_Win_lock_all(0, member->win);
    } else if (c->epoch == FENCE) {
        MPI_Win_fence(0, member->win);
    }
    timed_t timed = growth_time(c->step, member);
    if (c->epoch == LOCK_ALL) {
        MPI_Win_unlock_all(member->win);
    } else if (c->epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, member->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return timed;
}

static void report_case(growth_t *growth, const crowd_case_t *c)
{
    window_t window;
    growth_open(growth, &window, 4096);
    member_t member = {.win = window.win, .next = (growth->rank + 1) % growth->size};
    timed_t timed = time_in_epoch(c, &member);

    int64_t expected = ONE;
    if (c->counts) {
        expected = growth->rank == 0 ? timed.steps * growth->size : 0;
    }
    int64_t found;
    growth_read(growth, &window, &found, sizeof(found));
    window_close(&window);
    growth->failed |= job_report(c->name, timed.ns, found != expected);
}

void growth_crowd(growth_t *growth)
{
    static const crowd_case_t cases[] = {
        {"flush", put_flush, LOCK_ALL, false},
        {"lock", add_under_lock, OWN_LOCK, true},
        {"fence", put_fence, FENCE, false},
        {"counter", fetch_add, LOCK_ALL, true},
    };
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        report_case(growth, &cases[i]);
    }
}
