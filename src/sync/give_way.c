#include "sync/give_way.h"

#include "transport/worker.h"

/*
 * A tight loop is waiting for something, and gives way each time that its count wraps. Calls that
 * are far apart do work, and need to give way only if no thread serves the others.
 */
ORIEL_NOINLINE oriel_status_t oriel_window_give_way_if_due(oriel_window_t *window)
{
    oriel_worker_t *worker = window->port.worker;
    oriel_pace_t *pace = &window->sync_pace;
    bool due = oriel_peek(&pace->calls) == 0;
    if (worker->thread.running) {
        oriel_pace_stop_looking(pace);
    } else {
        due |= oriel_pace_look(pace);
    }
    if (due) {
        oriel_worker_give_way(worker);
    }
    return ORIEL_OK;
}

ORIEL_NOINLINE oriel_status_t oriel_window_serve_if_due(oriel_window_t *window)
{
    oriel_worker_t *worker = window->port.worker;
    if (oriel_pace_look(&window->work_pace) && oriel_worker_try_enter(worker)) {
        oriel_worker_poll(worker);
        oriel_worker_leave(worker);
    }
    return ORIEL_OK;
}
