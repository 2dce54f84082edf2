#include "tools/bench/traffic/crew.h"

#include "tools/common/machine.h"
#include "tools/common/thread.h"

#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    PATIENCE_NS = 100000, /* a shorter wait is cheaper than a change of threads */
    LONG_WAIT_NS = 2000000,
    NAP_NS = 50000
};

typedef struct crew {
    const fabric_t *fabric;
    sender_t *senders;
    size_t count;
    bool polls;

    atomic_bool *claimed;  /* by sender: a thread is serving it, or it is done */
    atomic_size_t working; /* senders that are not done */
    atomic_size_t held;    /* threads that have been relieved and are still in their call */
    atomic_size_t resting; /* threads that have come back from it */
    sem_t summons;
    size_t thread_count; /* only the thread that has the turns starts another */
    pthread_t *threads;
} crew_t;

/* What a thread knows while it serves one sender. */
typedef struct visit {
    crew_t *crew;
    uint64_t waiting_since; /* 0 until Oriel waits in this step */
    bool is_relieved;
} visit_t;

/* Oriel's callback is the same for all threads. */
static _Thread_local visit_t visit;

/* Returns whether it started anything. */
static bool serve(crew_t *crew, sender_t *sender)
{
    uint64_t steps = 0;
    for (; steps < sender->lane->pattern->depth && !visit.is_relieved; steps++) {
        visit = (visit_t){.crew = crew};
        if (!sender_step(sender)) {
            break;
        }
    }
    visit.crew = NULL;

    /* What it started leaves now, and what has come back meanwhile is timed now. */
    if (steps > 0 && crew->polls) {
        oriel_progress(sender->link->context);
    }
    return steps > 0;
}

static void release(crew_t *crew, size_t index)
{
    if (visit.is_relieved) {
        crew->resting++;
        crew->held--;
    }
    if (sender_is_done(&crew->senders[index])) {
        crew->working--;
    } else {
        atomic_store_explicit(&crew->claimed[index], false, memory_order_release);
    }
}

static void take_turn(crew_t *crew)
{
    bool started = false;
    for (size_t i = 0; i < crew->count && !visit.is_relieved; i++) {
        if (!atomic_exchange_explicit(&crew->claimed[i], true, memory_order_acquire)) {
            started = serve(crew, &crew->senders[i]) || started;
            release(crew, i);
        }
    }
    if (crew->polls || !started) {
        fabric_progress(crew->fabric);
    }
    receiver_poll(&crew->fabric->receiver);
    if (!started || crew->held > 0) {
        sched_yield();
    }
}

static void *work(void *argument)
{
    crew_t *crew = argument;
    while (crew->working > 0) {
        take_turn(crew);
        while (visit.is_relieved) {
            visit.is_relieved = sem_wait(&crew->summons) != 0;
        }
    }
    sem_post(&crew->summons); /* each thread that leaves wakes the next */
    return NULL;
}

static void relieve(crew_t *crew)
{
    visit.is_relieved = true;
    crew->held++;
    if (crew->resting > 0) {
        crew->resting--;
        sem_post(&crew->summons);
    } else {
        pthread_t *thread = &crew->threads[crew->thread_count++];
        *thread = thread_start(work, crew);
    }
}

void crew_attend_wait(void)
{
    crew_t *crew = visit.crew;
    if (crew == NULL) {
        return;
    }
    uint64_t now = now_ns();
    visit.waiting_since = visit.waiting_since > 0 ? visit.waiting_since : now;
    uint64_t waited = now - visit.waiting_since;
    if (!visit.is_relieved) {
        if (waited >= PATIENCE_NS && crew->working > crew->held + 1) {
            relieve(crew);
        }
    } else if (waited < LONG_WAIT_NS) {
        sched_yield();
    } else {
        /* By now a nap adds little to this call's time, and it leaves the core to the others. */
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
}

void crew_run(const fabric_t *fabric, sender_t *senders, size_t count, bool polls)
{
    crew_t crew = {.fabric = fabric,
                   .senders = senders,
                   .count = count,
                   .polls = polls,
                   .claimed = allocate_or_die(count, sizeof(atomic_bool)),
                   .working = count,
                   .threads = allocate_or_die(count + 1, sizeof(pthread_t))};
    sem_init(&crew.summons, 0, 0);
    work(&crew);
    for (size_t i = 0; i < crew.thread_count; i++) {
        pthread_join(crew.threads[i], NULL);
    }
    sem_destroy(&crew.summons);
    free(crew.threads);
    free(crew.claimed);
}
