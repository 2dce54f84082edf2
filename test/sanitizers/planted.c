/* Faults that a sanitizer must still report, for all that it is told to overlook. */
#include "integration/harness/harness.h"

#include <limits.h>
#include <pmix.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Relaxed, so that it gives the threads an order in time and none in the memory model. */
static atomic_bool first_is_done;

static void *put_first(void *window)
{
    put_word(window, &(int64_t){1}, job.rank, 0);
    atomic_store_explicit(&first_is_done, true, memory_order_relaxed);
    return NULL;
}

static void two_threads_put_to_one_word(void)
{
    window_t *window = window_open_zeroed(sizeof(int64_t));
    pthread_t thread;
    epoch_begin(window, job.rank);
    get_word(window, job.rank, 0);
    CHECK_EQ(pthread_create(&thread, NULL, put_first, window), 0);
    while (!atomic_load_explicit(&first_is_done, memory_order_relaxed)) {
        sched_yield();
    }
    put_word(window, &(int64_t){2}, job.rank, 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    epoch_end(window);
    window_close(window);
}

/* The board orders the processes, and tells Oriel nothing. */
static void a_load_meets_a_peers_put(void)
{
    const int64_t word = 1;
    window_t *window = window_open_zeroed(sizeof(word));
    epoch_begin(window, 0);
    board_barrier(NULL);
    if (job.rank == 1) {
        put_word(window, &word, 0, 0);
        CHECK_OK(oriel_flush(window->handle, 0));
    }
    board_barrier(NULL);
    CHECK(job.rank != 0 || own_word(window, 0) == word);
    epoch_end(window);
    window_close(window);
}

/* Several, since a stale pointer on the stack can hide one. */
enum { LEAKS = 16 };

static void datatypes_are_lost(void)
{
    for (int i = 0; i < LEAKS; i++) {
        oriel_datatype_t *type = NULL;
        CHECK_OK(oriel_datatype_vector(2, 1, 2, oriel_datatype_of(ORIEL_INT64), &type));
    }
}

static void values_from_pmix_are_lost(void)
{
    pmix_proc_t all;
    CHECK_EQ(PMIx_Init(&all, NULL, 0), PMIX_SUCCESS);
    all.rank = PMIX_RANK_WILDCARD;
    for (int i = 0; i < LEAKS; i++) {
        pmix_value_t *size = NULL;
        CHECK_EQ(PMIx_Get(&all, PMIX_JOB_SIZE, NULL, 0, &size), PMIX_SUCCESS);
    }
    CHECK_EQ(PMIx_Finalize(NULL, 0), PMIX_SUCCESS);
}

static void a_put_reads_past_its_source(void)
{
    window_t *window = window_open(100);
    void *source = calloc(1, 99);
    epoch_begin(window, job.rank);
    CHECK_OK(oriel_put(window->handle, source, 100, job.rank, 0));
    epoch_end(window);
    window_close(window);
    free(source);
}

static void an_integer_overflows(void)
{
    static volatile int sum = INT_MAX;
    sum = sum + job.size;
}

int main(int argc, char **argv)
{
    static const test_case_t cases[] = {
        {CASE(two_threads_put_to_one_word), .flavors = ALLOCATE},
        {CASE(a_load_meets_a_peers_put), .flavors = ALLOCATE, .min_ranks = 2},
        {CASE(datatypes_are_lost)},
        {CASE(values_from_pmix_are_lost)},
        {CASE(a_put_reads_past_its_source), .flavors = ALLOCATE},
        {CASE(an_integer_overflows)},
        {0},
    };
    return harness_main(argc, argv, &(topic_t){"planted", "planted", cases}, 1);
}
