#include "sync/flush.h"

#include "sync/epoch.h"
#include "sync/give_way.h"
#include "sync/remote_lock.h"
#include "transport/flush_request.h"

#include <oriel/request.h>
#include <oriel/sync.h>

oriel_status_t oriel_complete_target(oriel_window_t *window, int rank,
                                     oriel_completion_t completion)
{
    if (!oriel_window_is_dirty(window, rank)) {
        return oriel_port_check(&window->port);
    }
    oriel_worker_enter(window->port.worker);
    oriel_status_t status = oriel_link_complete(oriel_window_link_if_any(window, rank), completion);
    oriel_worker_leave(window->port.worker);
    return status;
}

oriel_status_t oriel_complete_window(oriel_window_t *window, oriel_completion_t completion)
{
    if (atomic_load_explicit(&window->port.dirty_count, memory_order_acquire) == 0) {
        return oriel_port_check(&window->port);
    }
    oriel_worker_enter(window->port.worker);
    oriel_status_t status = oriel_port_complete(&window->port, completion);
    oriel_worker_leave(window->port.worker);
    return status;
}

oriel_status_t oriel_complete_unordered(oriel_window_t *window, int rank)
{
    if (!oriel_window_is_dirty(window, rank)) {
        return ORIEL_OK;
    }
    oriel_link_t *link = oriel_window_link_if_any(window, rank);
    oriel_worker_enter(window->port.worker);
    oriel_status_t status =
        oriel_link_has_unordered(link) ? oriel_link_complete(link, ORIEL_COMPLETE_THERE) : ORIEL_OK;
    oriel_worker_leave(window->port.worker);
    return status;
}

static ORIEL_INLINE oriel_status_t finish(oriel_window_t *window, oriel_completion_t completion)
{
    if (completion == ORIEL_COMPLETE_THERE) {
        oriel_window_fence_memory(window);
    } else {
        /* A get of a flag must precede the get of its data. This is no instruction on x86. */
        atomic_thread_fence(memory_order_acq_rel);
    }
    return oriel_window_give_way(window);
}

static ORIEL_NOINLINE oriel_status_t flush_slowly(oriel_window_t *window, int rank,
                                                  oriel_completion_t completion, const char *call)
{
    oriel_call_begin(call);
    oriel_status_t status = oriel_window_check(window, rank);
    if (status == ORIEL_OK) {
        status = oriel_epoch_check_passive(window, rank);
    }
    if (status == ORIEL_OK) {
        status =
            completion == ORIEL_COMPLETE_THERE ? oriel_remote_lock_hasten(window, rank) : ORIEL_OK;
        oriel_keep_first(&status, oriel_complete_target(window, rank, completion));
    }
    return status == ORIEL_OK ? finish(window, completion)
                              : oriel_window_blame(window, call, status);
}

static ORIEL_INLINE oriel_status_t flush(oriel_window_t *window, int rank,
                                         oriel_completion_t completion, const char *call)
{
    if (ORIEL_LIKELY(window != NULL && oriel_window_has_rank(window, rank) &&
                     (oriel_window_rights(window, rank) & ORIEL_MAY_FLUSH) != 0 &&
                     oriel_peek(&window->targets[rank].direct_size) != 0 &&
                     atomic_load_explicit(&window->port.dirty_count, memory_order_acquire) == 0)) {
        return finish(window, completion);
    }
    return flush_slowly(window, rank, completion, call);
}

oriel_status_t oriel_flush(oriel_window_t *window, int target)
{
    return flush(window, target, ORIEL_COMPLETE_THERE, __func__);
}

oriel_status_t oriel_flush_local(oriel_window_t *window, int target)
{
    return flush(window, target, ORIEL_COMPLETE_HERE, __func__);
}

static oriel_status_t flush_all(oriel_window_t *window, oriel_completion_t completion,
                                const char *call)
{
    oriel_call_begin(call);
    oriel_status_t status = oriel_window_check(window, 0);
    if (status == ORIEL_OK) {
        status = oriel_epoch_check_passive(window, -1);
    }
    if (status == ORIEL_OK) {
        status =
            completion == ORIEL_COMPLETE_THERE ? oriel_remote_lock_hasten_all(window) : ORIEL_OK;
        oriel_keep_first(&status, oriel_complete_window(window, completion));
    }
    return status == ORIEL_OK ? finish(window, completion)
                              : oriel_window_blame(window, call, status);
}

oriel_status_t oriel_flush_all(oriel_window_t *window)
{
    return flush_all(window, ORIEL_COMPLETE_THERE, __func__);
}

oriel_status_t oriel_flush_local_all(oriel_window_t *window)
{
    return flush_all(window, ORIEL_COMPLETE_HERE, __func__);
}

static oriel_status_t request_flush(oriel_window_t *window, int rank, oriel_request_t **request_p)
{
    oriel_status_t status =
        request_p != NULL ? oriel_window_check_sound(window, rank) : oriel_fail_null("request_p");
    if (status == ORIEL_OK) {
        status = oriel_epoch_check_passive(window, rank);
    }
    if (status == ORIEL_OK) {
        status = oriel_remote_lock_hasten(window, rank);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_window_fence_memory(window);
    if (!oriel_window_is_dirty(window, rank)) {
        *request_p = NULL;
        return oriel_window_give_way(window);
    }
    oriel_worker_enter(window->port.worker);
    status = oriel_link_request_flush(oriel_window_link_if_any(window, rank), request_p);
    oriel_worker_leave(window->port.worker);
    return status;
}

oriel_status_t oriel_rflush(oriel_window_t *window, int target, oriel_request_t **request_p)
{
    oriel_call_begin(__func__);
    oriel_status_t status = request_flush(window, target, request_p);
    if (status == ORIEL_ERR_PEER_FAILED) {
        /* There will be no request to say that the buffers are free. */
        oriel_complete_target(window, target, ORIEL_COMPLETE_HERE);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_sync(oriel_window_t *window)
{
    if (window == NULL) {
        return oriel_blame(__func__, oriel_fail_null("window"));
    }
    finish(window, ORIEL_COMPLETE_THERE);
    return oriel_window_blame(window, __func__, oriel_port_check(&window->port));
}
