/*
 * What a rank holds and sends as it meets more of a job. After each stage every rank prints one
 * line for contrib/checks/scale, and fails if it holds state for peers that it had no need of.
 */
#include "../integration/harness/harness.h"
#include "gauges.h"

#include <math.h>
#include <pmix.h>
#include <stdio.h>

enum {
    WINDOWS = 16,
    ROUNDS = 10,
    NEIGHBOURS = 2,
    OWN_FILES = 2,       /* which UCX opens with its first endpoint */
    SOCKETS_PER_PEER = 2 /* one each way, until UCX has settled which to keep */
};

static oriel_window_t *windows[WINDOWS];
static int64_t *slots[WINDOWS]; /* One for each origin. */

/* Oriel's own barrier would connect ranks that have nothing else to say to each other. */
static void meet_outside_oriel(void)
{
    CHECK_EQ(PMIx_Fence(NULL, 0, NULL, 0), PMIX_SUCCESS);
}

static reading_t report(const char *stage)
{
    meet_outside_oriel();
    reading_t now = gauges_read();
    printf("stage %s %zu %zu %zu %zu %zu\n", stage, now.usage.heap, now.usage.resident,
           now.usage.descriptors, now.peers, now.messages);
    meet_outside_oriel();
    return now;
}

static void open_windows(void)
{
    for (int i = 0; i < WINDOWS; i++) {
        size_t size = (size_t)job.size * sizeof(int64_t);
        CHECK_OK(oriel_window_allocate(job.world, size, NULL, &slots[i], &windows[i]));
        memset(slots[i], 0, size);
    }
}

static int64_t greeting(int origin, int target, int round)
{
    return ((int64_t)(round + 1) << 48) + ((int64_t)origin << 24) + target;
}

/* A source must last until the epoch ends, so `sources` has room for every rank. */
static void greet(int window, int target, int round, int64_t *sources)
{
    sources[target] = greeting(job.rank, target, round);
    CHECK_OK(oriel_put(windows[window], &sources[target], sizeof(int64_t), target,
                       job.rank * (ptrdiff_t)sizeof(int64_t)));
}

static void check_greeted(int window, int origin, int round)
{
    CHECK_EQ(slots[window][origin], greeting(origin, job.rank, round));
}

static void ring(int window, int64_t *sources)
{
    const int neighbours[NEIGHBOURS] = {job.previous, job.next};
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(oriel_post(windows[window], neighbours, NEIGHBOURS, 0));
        CHECK_OK(oriel_start(windows[window], neighbours, NEIGHBOURS, 0));
        greet(window, job.previous, round, sources);
        greet(window, job.next, round, sources);
        CHECK_OK(oriel_complete(windows[window]));
        CHECK_OK(oriel_wait(windows[window]));
        check_greeted(window, job.previous, round);
        check_greeted(window, job.next, round);
    }
}

/* A lock-all names every rank, but must cost nothing for untouched ones on other nodes. */
static void locked_ring(int window, int64_t *sources)
{
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(oriel_lock_all(windows[window], 0));
        greet(window, job.next, round, sources);
        CHECK_OK(oriel_unlock_all(windows[window]));
    }
    meet_outside_oriel();
    CHECK_OK(oriel_sync(windows[window]));
    check_greeted(window, job.previous, ROUNDS - 1);
}

/* Greets the `reach` ranks that follow, between fences. */
static void fenced(int window, int reach, int64_t *sources)
{
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(oriel_fence(windows[window], 0));
        for (int step = 1; step <= reach; step++) {
            greet(window, (job.rank + step) % job.size, round, sources);
        }
        CHECK_OK(oriel_fence(windows[window], 0));
        for (int step = 1; step <= reach; step++) {
            check_greeted(window, (job.rank + job.size - step) % job.size, round);
        }
    }
}

static void check_holds_at_most(reading_t now, reading_t idle, size_t peers)
{
    CHECK_AT_MOST(now.peers, peers);
    CHECK_AT_MOST(now.usage.descriptors,
                  idle.usage.descriptors + OWN_FILES + peers * SOCKETS_PER_PEER);
}

/*
 * In each round of a barrier, a rank signals one fewer than the radix and hears from as many. Ranks
 * that are nodes of their own take the rounds that a radix of 16 needs, with the least that will
 * do.
 */
static size_t barrier_partners(void)
{
    size_t rounds;
    size_t radix = 2;
    if (job_setting_is("shared_memory", "true")) {
        rounds = (size_t)ceil(log2(job.size));
    } else {
        rounds = (size_t)ceil(log2(job.size) / 4);
        radix = (size_t)ceil(pow(job.size, 1.0 / (double)rounds) - 1e-9);
    }
    return 2 * rounds * (radix - 1);
}

static void run_stages(int64_t *sources)
{
    reading_t idle = report("context");
    CHECK_EQ(idle.peers, 0);
    open_windows();
    check_holds_at_most(report("windows"), idle, 0);
    ring(0, sources);
    check_holds_at_most(report("ring"), idle, NEIGHBOURS);
    fenced(1, 1, sources);
    check_holds_at_most(report("fenced-ring"), idle, barrier_partners());
    locked_ring(2, sources);
    reading_t locked = report("locked-ring");
    if (job_setting_is("shared_memory", "false")) {
        check_holds_at_most(locked, idle, barrier_partners());
    }
    fenced(3, job.size - 1, sources);
    /* Which also shows that the gauge sees every peer. */
    CHECK_EQ(report("all-to-all").peers, job.size - 1);
    for (int i = 0; i < WINDOWS; i++) {
        CHECK_OK(oriel_window_free(windows[i]));
    }
    report("freed");
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    pmix_proc_t self;
    CHECK_EQ(PMIx_Init(&self, NULL, 0), PMIX_SUCCESS);
    report("pmix-alone");

    job_enter_context(NULL);
    job.case_name = "the footprint";
    job.rank = oriel_group_rank(job.world);
    job.size = oriel_group_size(job.world);
    CHECK(job.size > NEIGHBOURS);
    job.next = (job.rank + 1) % job.size;
    job.previous = (job.rank + job.size - 1) % job.size;

    int64_t *sources = blank_buffer((size_t)job.size * sizeof(*sources));
    run_stages(sources);
    free(sources);
    job_finish();
    CHECK_EQ(PMIx_Finalize(NULL, 0), PMIX_SUCCESS);
    return EXIT_SUCCESS;
}
