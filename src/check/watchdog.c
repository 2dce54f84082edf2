#include "check/watchdog.h"

#include "base/clock.h"
#include "base/sanitizer.h"
#include "base/thread.h"
#include "check/courier.h"
#include "check/finding.h"
#include "check/held.h"
#include "check/wording.h"
#include "window/label.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

struct oriel_watchdog {
    pthread_t thread;
    sem_t stop;
};

/* This is no application thread, so the line cannot go to the user's log function. */
static void report(oriel_checker_t *checker, const oriel_held_t *held, uint64_t time)
{
    const oriel_watch_t *watch = held->queue->watch;
    pthread_mutex_lock(&checker->mutex);
    bool is_new = oriel_finding_is_new(checker, oriel_finding_key("held", held->outset.site, NULL),
                                       ORIEL_STAGE_QUEUED);
    pthread_mutex_unlock(&checker->mutex);
    if (is_new) {
        oriel_use_t use = held->outset.use;
        use.kind = ORIEL_USE_PUT;
        fprintf(stderr,
                "oriel: warning: %s on rank %d has not been completed for %g s, and the checker "
                "holds it back until then. If a rank waits for its data from %s at rank %d, call "
                "%s after it.\n",
                held->outset.site->text, use.rank, (double)time / ORIEL_SECOND,
                oriel_window_label(watch->window).text,
                oriel_watch_job_rank(watch, held->queue->rank),
                oriel_completing_call(checker, &use));
    }
}

static void look_at(oriel_watch_t *watch, uint64_t time)
{
    ORIEL_LIST_FOR_EACH (node, &watch->used_queues) {
        const oriel_list_t *held = &oriel_queue_at(node)->held;
        const oriel_held_t *oldest = ORIEL_CONTAINER_OF(held->next, oriel_held_t, to_run);
        if (!oriel_list_is_empty(held) && oriel_now() - oldest->outset.use.began_at >= time) {
            report(watch->checker, oldest, time);
        }
    }
}

static void *run(void *arg)
{
    oriel_checker_t *checker = arg;
    const uint64_t time = oriel_net_settings(checker->net)->stall_time;
    for (;;) {
        const struct timespec next = oriel_timespec(oriel_now() + time / 4 + ORIEL_MILLISECOND);
        if (sem_clockwait(&checker->watchdog->stop, CLOCK_MONOTONIC, &next) == 0) {
            return NULL;
        }
        oriel_sanitizer_pause();
        pthread_mutex_lock(&checker->turn);
        ORIEL_LIST_FOR_EACH (node, &checker->watches) {
            look_at(ORIEL_CONTAINER_OF(node, oriel_watch_t, node), time);
        }
        pthread_mutex_unlock(&checker->turn);
        oriel_sanitizer_resume();
    }
}

/* If the thread cannot be had, the next operation tries again. */
void oriel_watchdog_start(oriel_checker_t *checker)
{
    if (checker->watchdog != NULL || oriel_net_settings(checker->net)->stall_time == 0 ||
        (checker->watchdog = malloc(sizeof(*checker->watchdog))) == NULL) {
        return;
    }
    sem_init(&checker->watchdog->stop, 0, 0);
    if (oriel_thread_start(&checker->watchdog->thread, "oriel-check", run, checker) != 0) {
        free(checker->watchdog);
        checker->watchdog = NULL;
    }
}

void oriel_watchdog_stop(oriel_checker_t *checker)
{
    if (checker->watchdog != NULL) {
        sem_post(&checker->watchdog->stop);
        pthread_join(checker->watchdog->thread, NULL);
        free(checker->watchdog);
        checker->watchdog = NULL;
    }
}
