#include "sync/give_way.h"

#include "transport/worker.h"

/* Without a progress thread, every call that passes unnoticed keeps other ranks waiting. */
enum { SKIPS_MAX = 255, SKIPS_MAX_WITHOUT_THREAD = 15 };

ORIEL_NOINLINE oriel_status_t oriel_window_give_way_if_due(oriel_window_t *window)
{
    oriel_worker_t *worker = window->port.worker;
    oriel_pace_t *pace = &window->sync_pace;
    /* A tight loop is waiting for an answer, and gives way sooner: whenever the count wraps. */
    if (oriel_pace_look(pace, worker->thread.running ? SKIPS_MAX : SKIPS_MAX_WITHOUT_THREAD) ||
        oriel_peek(&pace->calls) == 0) {
        oriel_worker_give_way(worker);
    }
    return ORIEL_OK;
}

ORIEL_NOINLINE oriel_status_t oriel_window_serve_if_due(oriel_window_t *window)
{
    oriel_worker_t *worker = window->port.worker;
    if (oriel_pace_look(&window->work_pace, SKIPS_MAX_WITHOUT_THREAD) &&
        oriel_worker_try_enter(worker)) {
        oriel_worker_poll(worker);
        oriel_worker_leave(worker);
    }
    return ORIEL_OK;
}
