#include "tools/bench/engine/engine.h"

#include "tools/bench/engine/crew.h"
#include "tools/common/machine.h"
#include "tools/common/thread.h"

#include <math.h>
#include <unistd.h>

static oriel_status_t lock_all(oriel_window_t *window)
{
    return oriel_lock_all(window, ORIEL_MODE_NOCHECK);
}

bool engine_open(engine_t *engine, fabric_t *fabric, const workload_t *workload, problem_t *problem)
{
    if (!fabric_make(fabric, workload, problem)) {
        return false;
    }
    size_t count = fabric->outgoing_count;
    *engine = (engine_t){fabric, count, .senders = allocate_or_die(count, sizeof(sender_t))};
    fabric_each_window(fabric, lock_all);
    for (size_t i = 0; i < count; i++) {
        sender_init(&engine->senders[i], fabric, fabric->outgoing[i]);
    }
    return true;
}

void engine_close(engine_t *engine)
{
    for (size_t i = 0; i < engine->sender_count; i++) {
        free(engine->senders[i].pending);
    }
    free(engine->senders);
    fabric_each_window(engine->fabric, oriel_unlock_all);
    fabric_close(engine->fabric);
}

/* Polling costs more than a direct operation, so a rank that has only those leaves it out. */
static bool needs_polling(const fabric_t *fabric)
{
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        side_t side = fabric->plan.lanes[i].origin == fabric->job.rank ? SIDE_ORIGIN : SIDE_TARGET;
        if (channel_route(&fabric->channels[i], side).path != ORIEL_PATH_DIRECT) {
            return true;
        }
    }
    return false;
}

/* By the clock, and by the counts of this rank's own senders. */
static double fraction_done(const engine_t *engine)
{
    const workload_t *workload = engine->fabric->plan.workload;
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

/* It has a thread, since a terminal can make its writer wait. */
static void *show_progress(void *argument)
{
    const engine_t *engine = argument;
    for (; engine->is_running; usleep(100000)) {
        report_progress(engine->report, fraction_done(engine));
    }
    return NULL;
}

void engine_run(engine_t *engine, const report_t *report)
{
    bool polls = needs_polling(engine->fabric);
    fabric_meet(engine->fabric);
    engine->report = report;
    engine->is_running = true;
    engine->start_ns = now_ns();
    for (size_t i = 0; i < engine->sender_count; i++) {
        sender_schedule(&engine->senders[i], engine->start_ns);
    }
    bool shows = report != NULL && report->shows_progress;
    pthread_t thread = shows ? thread_start(show_progress, engine) : 0;
    crews_run(engine->senders, engine->sender_count, polls);
    fabric_meet(engine->fabric);
    engine->is_running = false;
    if (shows) {
        pthread_join(thread, NULL);
    }
}
