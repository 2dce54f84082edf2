/* With no ORIEL_PEER_TIMEOUT, a cut link is only a slow one. */
#include "cases.h"
#include "cut.h"

#include <pthread.h>
#include <unistd.h>

static void *mend_later(void *delay)
{
    usleep((useconds_t)(*(const double *)delay * 1e6));
    mend_link();
    return NULL;
}

/* Each rank sends more than the sockets hold, into a cut that lasts `duration` seconds. */
static void check_nothing_is_lost(double duration)
{
    const size_t size = 8 * MIB;
    const int64_t one = 1;
    const int sums = 1000;
    const ptrdiff_t counter = (ptrdiff_t)size;
    window_t *window = window_open_zeroed(size + sizeof(int64_t));
    void *source = pattern_buffer(size, job.rank);
    epoch_begin(window, opposite());

    cut_link();
    pthread_t mender = 0;
    CHECK(job.rank != 0 || pthread_create(&mender, NULL, mend_later, &duration) == 0);
    for (int i = 0; i < sums; i++) {
        CHECK_OK(oriel_accumulate(window->handle, &one, 1, ORIEL_INT64, ORIEL_OP_SUM, opposite(),
                                  counter));
    }
    CHECK_OK(oriel_put(window->handle, source, size, opposite(), 0));
    CHECK_OK(oriel_flush(window->handle, opposite()));
    CHECK(seconds_since_cut() >= duration);
    CHECK(job.rank != 0 || pthread_join(mender, NULL) == 0);

    epoch_end(window);
    CHECK_PATTERN(window->base, size, opposite());
    CHECK_EQ(own_word(window, size / sizeof(int64_t)), sums);
    free(source);
    window_close(window);
}

static void a_short_cut_loses_nothing(void)
{
    check_nothing_is_lost(0.5);
}

/* Longer than UCX's default for TCP's keepalive, and than ARP remembers a neighbour. */
static void a_long_cut_loses_nothing(void)
{
    check_nothing_is_lost(45);
}

const test_case_t outage_cases[] = {
    {CASE(a_short_cut_loses_nothing), .flavors = ALLOCATE},
    {CASE(a_long_cut_loses_nothing), .flavors = ALLOCATE},
    {0},
};
