#include "tools/bench/traffic/engine.h"

#include "tools/bench/traffic/crew.h"
#include "tools/common/machine.h"
#include "tools/common/thread.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>

/* What a crew is to run. */
typedef struct duty {
    pthread_t thread;
    const fabric_t *fabric;
    sender_t *first;
    size_t count;
    bool polls;
} duty_t;

typedef struct ticker {
    pthread_t thread;
    sem_t stop;
    const engine_t *engine;
    const report_t *report;
} ticker_t;

void engine_init(engine_t *engine, const fabric_t *fabric)
{
    const plan_t *plan = fabric->plan;
    size_t count = plan->shares[fabric->job->rank].lanes;
    *engine = (engine_t){fabric, count, .senders = allocate_or_die(count, sizeof(sender_t))};
    for (const lane_t *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        if (lane->origin == fabric->job->rank) {
            sender_init(&engine->senders[lane->place], fabric, lane);
        }
    }
}

void engine_release(engine_t *engine)
{
    for (size_t i = 0; i < engine->sender_count; i++) {
        sender_release(&engine->senders[i]);
    }
    free(engine->senders);
}

static void *run_crew(void *argument)
{
    const duty_t *duty = argument;
    crew_run(duty->fabric, duty->first, duty->count, duty->polls);
    return NULL;
}

/* Polling costs more than a direct operation, so a rank that has only those leaves it out. */
static bool needs_polling(const fabric_t *fabric)
{
    const plan_t *plan = fabric->plan;
    int rank = fabric->job->rank;
    for (size_t i = 0; i < plan->lane_count; i++) {
        const lane_t *lane = &plan->lanes[i];
        const link_t *link = &fabric->links[i];
        if ((lane->origin == rank || lane->target == rank) &&
            route_find(link->keys->windows[lane_main_block(lane)],
                       lane->origin == rank ? link->target : link->origin)
                    .path != ORIEL_PATH_DIRECT) {
            return true;
        }
    }
    return false;
}

static size_t form_crews(const engine_t *engine, duty_t *crews)
{
    bool polls = needs_polling(engine->fabric);
    size_t count = 0;
    for (size_t i = 0; i < engine->sender_count; i++) {
        sender_t *sender = &engine->senders[i];
        if (i == 0 || sender->lane->pattern != sender[-1].lane->pattern) {
            crews[count++] = (duty_t){.fabric = engine->fabric, .first = sender, .polls = polls};
        }
        crews[count - 1].count++;
    }

    /* Threads that share a CPU would report each other's time slices as latency. */
    if (count > machine_count_cpus()) {
        crews[0].count = engine->sender_count;
        return 1;
    }
    return count;
}

/* By the clock, and by the counts of this rank's own senders. */
static double fraction_done(const engine_t *engine)
{
    const workload_t *workload = engine->fabric->plan->workload;
    double longest = 0;
    for (size_t i = 0; i < workload->pattern_count; i++) {
        const pattern_t *pattern = &workload->patterns[i];
        longest = fmax(longest, (double)(pattern->delay_ns + pattern->duration_ns));
    }
    double least = longest > 0 ? (double)(now_ns() - engine->start_ns) / longest : INFINITY;
    for (size_t i = 0; i < engine->sender_count; i++) {
        const sender_t *sender = &engine->senders[i];
        if (sender->lane->pattern->duration_ns == 0) {
            least =
                fmin(least, (double)sender->completed / (double)sender->lane->pattern->operations);
        }
    }
    return isfinite(least) ? least : 0;
}

static void *run_ticker(void *argument)
{
    ticker_t *ticker = argument;
    struct timespec next;
    clock_gettime(CLOCK_REALTIME, &next);
    do {
        report_progress(ticker->report, fraction_done(ticker->engine));
        next.tv_nsec += 200000000;
        next.tv_sec += next.tv_nsec / 1000000000;
        next.tv_nsec %= 1000000000;
    } while (sem_timedwait(&ticker->stop, &next) != 0);
    return NULL;
}

static void run_crews(duty_t *crews, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        crews[i].thread = thread_start(run_crew, &crews[i]);
    }
    if (count > 0) {
        run_crew(&crews[0]);
    }
    for (size_t i = 1; i < count; i++) {
        pthread_join(crews[i].thread, NULL);
    }
}

void engine_run(engine_t *engine, const report_t *report)
{
    duty_t crews[MAX_PATTERNS];
    size_t crew_count = form_crews(engine, crews);
    fabric_meet(engine->fabric);
    engine->start_ns = now_ns();
    for (size_t i = 0; i < engine->sender_count; i++) {
        sender_schedule(&engine->senders[i], engine->start_ns);
    }

    const bool ticks = report->shows_progress;
    ticker_t ticker = {.engine = engine, .report = report};
    if (ticks) {
        sem_init(&ticker.stop, 0, 0);
        ticker.thread = thread_start(run_ticker, &ticker);
    }
    run_crews(crews, crew_count);
    fabric_meet(engine->fabric);
    while (receiver_poll(&engine->fabric->receiver) > 0) {
    }
    if (ticks) {
        sem_post(&ticker.stop);
        pthread_join(ticker.thread, NULL);
        sem_destroy(&ticker.stop);
    }
}
