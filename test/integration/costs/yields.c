/* However a program waits, it offers its core to others, although its own job has enough. */
#include "costs.h"

#include <unistd.h>

enum { ATTEMPTS = 1000 };

static void call_flush(window_t *window)
{
    CHECK_OK(oriel_flush(window->handle, job.rank));
}

static void call_flush_local_all(window_t *window)
{
    CHECK_OK(oriel_flush_local_all(window->handle));
}

static void call_sync(window_t *window)
{
    CHECK_OK(oriel_sync(window->handle));
}

static void call_counter_test(window_t *window)
{
    uint64_t value;
    CHECK_OK(oriel_counter_test(window->handle, 0, &value));
}

static void call_notice_test(window_t *window)
{
    oriel_notice_t notice;
    int found;
    CHECK_OK(oriel_notice_test(window->handle, &notice, &found));
}

static void call_progress(window_t *window)
{
    (void)window;
    oriel_progress(job.context);
}

static void a_loop_of_calls_yields(void)
{
    static void (*const calls[])(window_t *) = {call_flush,       call_flush_local_all,
                                                call_sync,        call_counter_test,
                                                call_notice_test, call_progress};
    window_t *window = window_open(sizeof(int64_t));
    epoch_begin(window, EVERY_RANK);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        check_note("call %zu", i);
        take_costs();
        int attempts = 0;
        for (; attempts < ATTEMPTS && take_costs().yields == 0; attempts++) {
            usleep(100);
            calls[i](window);
        }
        CHECK(attempts < ATTEMPTS);
    }
    epoch_end(window);
    window_close(window);
}

const test_case_t yield_cost_cases[] = {
    {CASE(a_loop_of_calls_yields), .flavors = ALLOCATE},
    {0},
};

/* A yield would cost it a whole time slice. The sleeps stand for its computing. */
static void a_rank_that_works_between_flushes_keeps_its_core(void)
{
    if (ranks_have_a_core_each()) {
        skip("it needs more ranks than cores");
        return;
    }
    window_t *window = window_open(sizeof(int64_t));
    epoch_begin(window, EVERY_RANK);
    for (int i = 0; i < 2 * ATTEMPTS; i++) {
        usleep(10);
        call_flush(window);
        /* The first of these rounds may have begun with quicker calls. */
        CHECK(take_costs().yields == 0 || i < ATTEMPTS);
    }
    while (take_costs().yields == 0) {
        call_flush(window);
    }
    epoch_end(window);
    window_close(window);
}

const test_case_t crowded_cases[] = {
    {CASE(a_rank_that_works_between_flushes_keeps_its_core), .flavors = ALLOCATE,
     .needs_progress_thread = true},
    {0},
};
