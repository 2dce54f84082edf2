/* What a flush waits for, and when it starts to. These cases need progress=off. */
#include "cases.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum { EARLY, RECEIPT, LATE_PUT, LATE_GET, WORDS };

static const int64_t one = 1;

static void *flush_target(void *window)
{
    CHECK_OK(oriel_flush(((window_t *)window)->handle, 1));
    return NULL;
}

static void *flush_all(void *window)
{
    CHECK_OK(oriel_flush_all(((window_t *)window)->handle));
    return NULL;
}

/*
 * The origin hears no answer until its later accesses have started, and the target serves none of
 * those until the flush has returned. So a flush that waits for them never does.
 *
 * Over TCP, UCX's own flush also covers what is started during its first round trip. So on the RDMA
 * path it is left to end, and only the news of that is held.
 */
static void overtake(window_t *window, void *(*flush)(void *))
{
    hold_t hold = job_setting_is("path", "rdma") ? HOLD_FLUSHES : HOLD_POLLS;
    pthread_t flusher;
    int64_t fetched = -1;
    put_word(window, &one, 1, EARLY);
    hold_answers(hold);
    CHECK_EQ(pthread_create(&flusher, NULL, flush, window), 0);
    while (!hold_answers(hold)) {
        sched_yield();
    }
    put_word(window, &one, 1, RECEIPT); /* follows all that the flush has sent */
    board_barrier(NULL);

    put_word(window, &one, 1, LATE_PUT);
    CHECK_OK(oriel_get(window->handle, &fetched, sizeof(fetched), 1,
                       at(window, 1, LATE_GET * sizeof(fetched))));
    hold_answers(HOLD_NOTHING);
    CHECK_EQ(pthread_join(flusher, NULL), 0);
    CHECK_EQ(fetched, -1);
    board_barrier(NULL);
    CHECK_OK(oriel_flush(window->handle, 1));
    CHECK_EQ(fetched, 0);
}

static void check_overtaking(void *(*flush)(void *), bool moved)
{
    CHECK(job_setting_is("progress", "off"));
    window_t *window = window_open_zeroed(WORDS * sizeof(int64_t));
    epoch_begin(window, 1);
    if (job.rank == 0 && moved) {
        move_link(window, 1, 0);
    }
    if (job.rank == 0) {
        get_word(window, 1, EARLY);
    }
    board_barrier(job.context);
    if (job.rank == 0) {
        overtake(window, flush);
    } else {
        while (job.rank == 1 && own_word(window, RECEIPT) != one) {
            oriel_progress(job.context);
            sched_yield();
        }
        CHECK(job.rank != 1 || own_word(window, EARLY) == one);
        board_barrier(NULL);
        board_barrier(NULL);
    }
    epoch_end(window);
    CHECK_EQ(own_word(window, LATE_PUT), job.rank == 1);
    window_close(window);
}

static void a_flush_does_not_wait_for_later_accesses(void)
{
    check_overtaking(flush_target, false);
    check_overtaking(flush_target, true);
}

static void flush_all_does_not_wait_for_later_accesses(void)
{
    check_overtaking(flush_all, false);
    check_overtaking(flush_all, true);
}

static void put_to_others(oriel_window_t *handle, int size)
{
    for (int target = 1; target < size; target++) {
        CHECK_OK(oriel_put(handle, &one, sizeof(one), target, 0));
    }
    take_head_start();
}

static void check_head_start(int targets)
{
    head_start_t started = take_head_start();
    CHECK_EQ(job_setting_is("path", "rdma") ? started.flushes : started.messages, targets);
}

/* The first epoch makes the connections. Before the last, links move to lanes of their own. */
static void every_flush_starts_before_any_is_awaited(void)
{
    CHECK(job_setting_is("progress", "off"));
    window_t *window = window_open(sizeof(one));
    for (int round = 0; round < 3; round++) {
        check_note("round %d", round);
        if (round == 2 && job.rank == 0) {
            CHECK_OK(oriel_lock_all(window->handle, ORIEL_MODE_NOCHECK));
            for (int target = 1; target < job.size; target++) {
                move_link_in_thread(window, target, 0);
            }
            CHECK_OK(oriel_unlock_all(window->handle));
        }
        epoch_begin(window, EVERY_RANK);
        bool counts = job.rank == 0 && round > 0;
        if (job.rank == 0 && job.sync == LOCK_ALL) {
            put_to_others(window->handle, job.size);
            CHECK_OK(oriel_flush_all(window->handle));
            put_to_others(window->handle, job.size);
            CHECK_OK(oriel_flush_all(window->handle));
            if (counts) {
                check_head_start(job.size - 1);
            }
        }
        put_to_others(window->handle, job.rank == 0 ? job.size : 0);
        if (job.sync == FENCE) {
            CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOSUCCEED));
        } else {
            epoch_end(window);
        }
        if (counts) {
            check_head_start(job.size - 1);
        }
        window_settle(window);
    }
    window_close(window);
}

const test_case_t flush_cases[] = {
    {CASE(a_flush_does_not_wait_for_later_accesses), .flavors = CREATE, .min_ranks = 2},
    {CASE(flush_all_does_not_wait_for_later_accesses), .flavors = CREATE, .min_ranks = 2},
    {CASE(every_flush_starts_before_any_is_awaited), .flavors = CREATE,
     .syncs = FENCE | POST_START | LOCK_ALL, .min_ranks = 3},
    {0},
};

/* More targets than a flush has room for on its stack. Each rank is a thread with a context. */
enum { CROWD = 35 };

static struct {
    pthread_barrier_t barrier;
    const void *parts[CROWD];
    atomic_int arrivals;
} crowd;

static int gather_crowd(void *rank, const void *mine, size_t size, void *all)
{
    crowd.parts[*(int *)rank] = mine;
    pthread_barrier_wait(&crowd.barrier);
    for (size_t i = 0; i < CROWD; i++) {
        memmove((char *)all + i * size, crowd.parts[i], size);
    }
    pthread_barrier_wait(&crowd.barrier);
    return 0;
}

static void meet_crowd(oriel_context_t *context)
{
    int goal = (crowd.arrivals++ / CROWD + 1) * CROWD;
    while (crowd.arrivals < goal) {
        oriel_progress(context);
        usleep(1000);
    }
}

static void flush_crowd(oriel_window_t *handle)
{
    CHECK_OK(oriel_lock_all(handle, ORIEL_MODE_NOCHECK));
    put_to_others(handle, CROWD);
    CHECK_OK(oriel_flush_all(handle));
    put_to_others(handle, CROWD);
    CHECK_OK(oriel_flush_all(handle));
    check_head_start(CROWD - 1);
    CHECK_OK(oriel_unlock_all(handle));
}

static void *join_crowd(void *argument)
{
    int rank = *(int *)argument;
    const oriel_context_params_t hosted = {.field_mask = ORIEL_CONTEXT_FIELD_HOSTED, .hosted = 1};
    const oriel_group_params_t params = {.field_mask =
                                             ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER,
                                         .rank = rank,
                                         .size = CROWD,
                                         .allgather = gather_crowd,
                                         .allgather_arg = argument};
    oriel_context_t *context = NULL;
    oriel_group_t *group = NULL;
    oriel_window_t *handle = NULL;
    int64_t word = 0;
    CHECK_OK(oriel_context_open(&hosted, &context));
    CHECK_OK(oriel_group_create_hosted(context, &params, &group));
    CHECK_OK(oriel_window_create(group, &word, sizeof(word), NULL, &handle));
    if (rank == 0) {
        flush_crowd(handle);
    }
    meet_crowd(context);
    CHECK_EQ(word, rank > 0);
    CHECK_OK(oriel_window_free(handle));
    CHECK_OK(oriel_group_free(group));
    meet_crowd(context);
    CHECK_OK(oriel_context_close(context));
    return NULL;
}

static void dozens_of_flushes_start_before_any_is_awaited(void)
{
    pthread_t threads[CROWD];
    int ranks[CROWD];
    CHECK_EQ(pthread_barrier_init(&crowd.barrier, NULL, CROWD), 0);
    for (int i = 0; i < CROWD; i++) {
        ranks[i] = i;
        CHECK_EQ(pthread_create(&threads[i], NULL, join_crowd, &ranks[i]), 0);
    }
    for (int i = 0; i < CROWD; i++) {
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
    }
    pthread_barrier_destroy(&crowd.barrier);
}

const test_case_t crowd_cases[] = {
    {CASE(dozens_of_flushes_start_before_any_is_awaited)},
    {0},
};
