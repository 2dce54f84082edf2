#include "tools/bench/engine/crew.h"

#include "tools/common/machine.h"
#include "tools/common/thread.h"

#include <semaphore.h>

enum {
    PATIENCE_NS = 100000, /* a shorter wait is cheaper than a change of threads */
    LONG_WAIT_NS = 2000000,
    NAP_NS = 50000,
    MAX_HELD = 64 /* with more calls than this waiting, it is the whole rank that has no room */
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
    pthread_t threads[MAX_HELD];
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
        oriel_progress(sender->channel->site->context);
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
    fabric_take_notices(crew->fabric);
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
        if (waited >= PATIENCE_NS && crew->working > crew->held + 1 && crew->held < MAX_HELD) {
            relieve(crew);
        }
    } else if (waited < LONG_WAIT_NS) {
        sched_yield();
    } else {
        /* By now a nap adds little to this call's time, and it leaves the core to the others. */
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
}

static void *run_crew(void *argument)
{
    crew_t *crew = argument;
    SCOPED atomic_bool *claimed = allocate_or_die(crew->count, sizeof(*claimed));
    crew->claimed = claimed;
    crew->working = crew->count;
    sem_init(&crew->summons, 0, 0);
    work(crew);
    for (size_t i = 0; i < crew->thread_count; i++) {
        pthread_join(crew->threads[i], NULL);
    }
    sem_destroy(&crew->summons);
    return NULL;
}

void crews_run(sender_t *senders, size_t count, bool polls)
{
    SCOPED crew_t *crews = allocate_or_die(MAX_PATTERNS, sizeof(*crews));
    size_t crew_count = 0;
    for (sender_t *sender = senders; sender < senders + count; sender++) {
        if (sender == senders || sender->lane->pattern != sender[-1].lane->pattern) {
            crews[crew_count++] = (crew_t){sender->fabric, sender, .polls = polls};
        }
        crews[crew_count - 1].count++;
    }

    /* Threads that share a CPU would report each other's time slices as latency. */
    if (crew_count > machine_count_cpus()) {
        crews->count = count;
        crew_count = 1;
    }
    thread_run_each(run_crew, crews, crew_count, sizeof(*crews));
}
