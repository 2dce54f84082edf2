#include "scenarios.h"

#include "../integration/lanes/probes.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static const int victim = VICTIM;
static const int64_t one = 1;

/* In use until the window has been freed. */
static unsigned char buffer[SCENARIO_WINDOW_SIZE];

static oriel_status_t fence(window_t *window)
{
    return oriel_fence(window->handle, 0);
}

static oriel_status_t start(window_t *window)
{
    return oriel_start(window->handle, &victim, 1, 0);
}

static oriel_status_t test(window_t *window)
{
    oriel_status_t status = oriel_post(window->handle, &victim, 1, 0);
    for (int done = 0; status == ORIEL_OK && !done;) {
        status = oriel_test(window->handle, &done);
    }
    return status;
}

static oriel_status_t notice(window_t *window)
{
    oriel_notice_t taken;
    return oriel_notice_wait(window->handle, &taken);
}

static oriel_status_t word(window_t *window)
{
    return oriel_word_wait(window->handle, 0, ORIEL_INT64, ORIEL_CMP_EQ, &one, NULL);
}

static oriel_status_t any_counter(window_t *window)
{
    const unsigned counters[] = {0, 1};
    const uint64_t values[] = {1, 1};
    oriel_status_t status = ORIEL_OK;
    size_t index;
    for (int found = 0; status == ORIEL_OK && !found;) {
        status = oriel_counter_test_any(window->handle, counters, values, 2, &index, &found);
    }
    return status;
}

/* Its source is large enough for the call to wait until UCX has sent it. */
static oriel_status_t large_notified(window_t *window)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_status_t status = oriel_lock_all(window->handle, 0);
    while (status == ORIEL_OK) {
        status = oriel_put_typed_notify(window->handle, buffer, sizeof(buffer), byte, VICTIM, 0,
                                        sizeof(buffer), byte, ORIEL_BY_COUNTER, 0);
    }
    return status;
}

static oriel_status_t group_barrier(window_t *window)
{
    return oriel_group_barrier(window->group);
}

static oriel_status_t allreduce(window_t *window)
{
    static double terms[100000];
    return oriel_group_allreduce(window->group, terms, terms, COUNT_OF(terms), ORIEL_DOUBLE,
                                 ORIEL_OP_SUM);
}

static oriel_status_t creation(window_t *window)
{
    window_t *never = NULL;
    return window_try_open(
        (window_options_t){.size = 8, .group = window->group, .flavor = ALLOCATE}, &never);
}

/* If the checker found a race, a rank would exit with 66, and the launcher end the others. */
static ptrdiff_t survivors_word(window_t *window)
{
    return at(window, VICTIM, (size_t)oriel_group_rank(window->group) * sizeof(one));
}

static oriel_status_t put_and_flush(window_t *window, size_t size, ptrdiff_t disp)
{
    oriel_status_t status = oriel_lock_all(window->handle, 0);
    while (status == ORIEL_OK) {
        status = oriel_put(window->handle, buffer, size, VICTIM, disp);
        status = status == ORIEL_OK ? oriel_flush(window->handle, VICTIM) : status;
    }
    return status;
}

static oriel_status_t flush(window_t *window)
{
    return put_and_flush(window, sizeof(one), survivors_word(window));
}

static oriel_status_t large_flush(window_t *window)
{
    return put_and_flush(window, sizeof(buffer), at(window, VICTIM, 0));
}

static void lock_rank_0(window_t *window)
{
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 0, 0));
    get_word(window, 0, 0);
}

static oriel_status_t queue_for_rank_0(window_t *window)
{
    oriel_status_t status = oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, 0, 0);
    return status == ORIEL_OK ? oriel_flush(window->handle, 0) : status;
}

/* Its target is sound, but the victim holds the lock. */
static oriel_status_t request_behind_lock(window_t *window)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_request_t *request = NULL;
    oriel_status_t status = oriel_lock(window->handle, ORIEL_LOCK_SHARED, 0, 0);
    if (status == ORIEL_OK) {
        status =
            oriel_rget(window->handle, buffer, 1, word, 0, at(window, 0, 0), 1, word, &request);
    }
    return status == ORIEL_OK ? oriel_request_wait(request) : status;
}

static oriel_status_t flush_by_request(window_t *window)
{
    oriel_status_t status = oriel_lock_all(window->handle, 0);
    while (status == ORIEL_OK) {
        oriel_request_t *request = NULL;
        status = oriel_put(window->handle, buffer, sizeof(one), VICTIM, survivors_word(window));
        status = status == ORIEL_OK ? oriel_rflush(window->handle, VICTIM, &request) : status;
        status = status == ORIEL_OK ? oriel_request_wait(request) : status;
    }
    return status;
}

static void stay(int signal)
{
    (void)signal;
    for (;;) {
        pause();
    }
}

/* On the direct path, it reads its operand with a seat in hand. */
static void fault_in_an_accumulate(window_t *window)
{
    void *forbidden = mmap(NULL, sizeof(one), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(forbidden != MAP_FAILED && signal(SIGSEGV, stay) != SIG_ERR);
    CHECK_OK(oriel_lock_all(window->handle, 0));
    oriel_accumulate(window->handle, forbidden, 1, ORIEL_INT64, ORIEL_OP_SUM, 0, 0);
    check_fail(PLACE("oriel_accumulate"), "it returned, though it cannot read its operand");
}

/* Two words need the stripe, and so wait for that seat. */
static oriel_status_t accumulate_at_rank_0(window_t *window)
{
    const int64_t ones[] = {1, 1};
    oriel_status_t status = oriel_lock_all(window->handle, 0);
    while (status == ORIEL_OK) {
        status = oriel_accumulate(window->handle, ones, 2, ORIEL_INT64, ORIEL_OP_SUM, 0, 0);
        status = status == ORIEL_OK ? oriel_flush(window->handle, 0) : status;
    }
    return status;
}

static void attach_many(window_t *window)
{
    for (size_t i = 1; i <= 4096; i++) {
        CHECK_OK(oriel_window_attach(window->handle, &buffer[2 * i], 1));
    }
}

/* Its end is likely to come in the middle of a change. */
static void attach_and_detach(window_t *window)
{
    for (;;) {
        CHECK_OK(oriel_window_attach(window->handle, buffer, 1));
        CHECK_OK(oriel_window_detach(window->handle, buffer));
    }
}

/* The other survivors wait for rank 0, and have nothing to do with the victim. */
static oriel_status_t second_hand(window_t *window)
{
    const int first = 0;
    return job.rank == first ? flush(window) : oriel_start(window->handle, &first, 1, 0);
}

static int next_survivor(const window_t *window)
{
    int next = (oriel_group_rank(window->group) + 1) % (SURVIVORS + 1);
    return next + (next == VICTIM);
}

static void spread_links(window_t *window)
{
    CHECK_OK(oriel_lock_all(window->handle, 0));
    move_link_in_thread(window, VICTIM, 0);
    move_link_in_thread(window, next_survivor(window), 0);
}

/* A fetch that gets no answer has to be abandoned, on its own lane. */
static oriel_status_t add_until_failure(window_t *window, int target, bool by_request)
{
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK) {
        oriel_request_t *request = NULL;
        int64_t fetched;
        status = oriel_fetch_and_op(window->handle, &one, &fetched, ORIEL_INT64, ORIEL_OP_SUM,
                                    target, 0);
        if (status == ORIEL_OK) {
            status = by_request ? oriel_rflush(window->handle, target, &request)
                                : oriel_flush(window->handle, target);
        }
        status = status == ORIEL_OK ? oriel_request_wait(request) : status;
    }
    return status;
}

static void *wait_for_victim(void *window)
{
    CHECK_EQ(add_until_failure(window, VICTIM, true), ORIEL_ERR_PEER_FAILED);
    return NULL;
}

static void *wait_for_survivor(void *window)
{
    CHECK_EQ(add_until_failure(window, next_survivor(window), false), ORIEL_ERR_PEER_FAILED);
    return NULL;
}

/* No thread waits on the first lane. */
static oriel_status_t wait_on_extra_lanes(window_t *window)
{
    pthread_t threads[2];
    CHECK_EQ(pthread_create(&threads[0], NULL, wait_for_victim, window), 0);
    CHECK_EQ(pthread_create(&threads[1], NULL, wait_for_survivor, window), 0);
    oriel_status_t status = add_until_failure(window, VICTIM, false);
    CHECK_EQ(pthread_join(threads[0], NULL), 0);
    CHECK_EQ(pthread_join(threads[1], NULL), 0);
    return status;
}

const scenario_t *scenario_find(const char *name)
{
    static const scenario_t scenarios[] = {
        {"fence", ALLOCATE, NULL, NULL, fence, NULL},
        {"start", CREATE, NULL, NULL, start, NULL},
        {"test", ALLOCATE, NULL, NULL, test, NULL},
        {"notice", ALLOCATE, NULL, NULL, notice, NULL},
        {"word", CREATE, NULL, NULL, word, NULL},
        {"any-counter", ALLOCATE, NULL, NULL, any_counter, NULL},
        {"large-notified", CREATE, NULL, NULL, large_notified, NULL},
        {"barrier", ALLOCATE, NULL, NULL, group_barrier, NULL},
        {"allreduce", ALLOCATE, NULL, NULL, allreduce, NULL},
        {"creation", ALLOCATE, NULL, NULL, creation, NULL},
        {"flush", ALLOCATE, NULL, NULL, flush, NULL},
        {"large-flush", CREATE, NULL, NULL, large_flush, NULL},
        {"flush-request", CREATE, NULL, NULL, flush_by_request, NULL},
        {"lock", ALLOCATE, lock_rank_0, NULL, queue_for_rank_0, NULL},
        {"request", CREATE, lock_rank_0, NULL, request_behind_lock, NULL},
        {"stripe", ALLOCATE, NULL, fault_in_an_accumulate, accumulate_at_rank_0, NULL},
        {"attach", DYNAMIC, attach_many, attach_and_detach, flush, NULL},
        {"deferred", DYNAMIC, NULL, NULL, flush_by_request, NULL},
        {"deferred-request", DYNAMIC, lock_rank_0, NULL, request_behind_lock, NULL},
        {"second-hand", ALLOCATE, NULL, NULL, second_hand, NULL},
        {"lanes", CREATE, NULL, NULL, wait_on_extra_lanes, spread_links},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        if (strcmp(scenarios[i].name, name) == 0) {
            return &scenarios[i];
        }
    }
    return NULL;
}
