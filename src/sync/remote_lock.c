#include "sync/remote_lock.h"

#include "window/target.h"

oriel_status_t oriel_remote_lock_request(oriel_window_t *window, oriel_link_t *link)
{
    oriel_target_t *target = &window->targets[link->rank];
    if (ORIEL_LIKELY(!oriel_remote_lock_is_lacking(window, link->rank))) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_link_reserve(link, sizeof(oriel_record_t), 0);
    /* Another thread may have made the request during that wait. */
    if (status != ORIEL_OK || !oriel_remote_lock_is_lacking(window, link->rank)) {
        return status;
    }
    if (target->lock_stage == ORIEL_LOCK_UNTAKEN) {
        oriel_rank_list_t *locked = &window->epoch.targets;
        locked->ranks[locked->count++] = link->rank;
        target->lock_mode = ORIEL_LOCK_MODE_PASSING;
    }
    target->lock_stage = ORIEL_LOCK_REQUESTED;
    oriel_link_append_record(link,
                             &(oriel_record_t){.kind = ORIEL_RECORD_LOCK, .op = target->lock_mode});
    link->gate = link->sent + 1;
    oriel_link_owe(link);
    return ORIEL_OK;
}

static oriel_status_t request(oriel_window_t *window, int rank)
{
    if (!oriel_remote_lock_is_lacking(window, rank)) {
        return ORIEL_OK;
    }
    oriel_link_t *link;
    oriel_status_t status = oriel_target_link(window, rank, &link);
    return status == ORIEL_OK ? oriel_remote_lock_request(window, link) : status;
}

static oriel_status_t acquire(oriel_window_t *window, int rank)
{
    oriel_status_t status = request(window, rank);
    const oriel_link_t *link = oriel_window_link_if_any(window, rank);
    if (status != ORIEL_OK || link == NULL) {
        return status;
    }
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_LOCK);
    for (uint64_t gate = link->gate; status == ORIEL_OK && link->applied < gate;) {
        status = oriel_wait_step_locked(&wait);
    }
    return status;
}

static void forget_lazy(oriel_window_set_t *set, int index)
{
    int last = oriel_peek(&set->lazy_count) - 1;
    set->lazy_locks[index] = set->lazy_locks[last];
    oriel_poke(&set->lazy_count, last);
}

oriel_status_t oriel_remote_lock_want(oriel_window_t *window, int rank, bool now)
{
    oriel_window_set_t *set = window->set;
    oriel_status_t status = ORIEL_OK;
    oriel_worker_enter(set->worker);
    window->targets[rank].lock_stage = ORIEL_LOCK_WANTED;
    int count = oriel_peek(&set->lazy_count);
    if (now || count == (int)ORIEL_COUNT_OF(set->lazy_locks)) {
        status = acquire(window, rank);
    } else {
        set->lazy_locks[count] = (oriel_lazy_lock_t){pthread_self(), window, rank};
        oriel_poke(&set->lazy_count, count + 1);
    }
    if (status != ORIEL_OK) {
        window->targets[rank].lock_stage = ORIEL_LOCK_UNTAKEN;
    }
    oriel_worker_leave(set->worker);
    return status;
}

oriel_status_t oriel_remote_lock_hasten(oriel_window_t *window, int rank)
{
    oriel_status_t status = oriel_target_resolve(window, rank);
    if (status != ORIEL_OK || window->targets[rank].control != NULL) {
        return status;
    }
    oriel_worker_enter(window->port.worker);
    status = request(window, rank);
    oriel_worker_leave(window->port.worker);
    return status;
}

static const oriel_lazy_lock_t *find_wanted(const oriel_window_t *window)
{
    const oriel_window_set_t *set = window->set;
    for (int i = 0; i < oriel_peek(&set->lazy_count); i++) {
        const oriel_lazy_lock_t *lazy = &set->lazy_locks[i];
        if (lazy->window == window && oriel_remote_lock_is_lacking(window, lazy->rank)) {
            return lazy;
        }
    }
    return NULL;
}

oriel_status_t oriel_remote_lock_hasten_all(oriel_window_t *window)
{
    if (oriel_peek(&window->set->lazy_count) == 0) {
        return ORIEL_OK;
    }
    oriel_status_t status = ORIEL_OK;
    const oriel_lazy_lock_t *lazy;
    oriel_worker_enter(window->port.worker);
    while (status == ORIEL_OK && (lazy = find_wanted(window)) != NULL) {
        status = request(window, lazy->rank);
    }
    oriel_worker_leave(window->port.worker);
    return status;
}

oriel_status_t oriel_remote_lock_catch_up(oriel_window_set_t *set)
{
    if (ORIEL_LIKELY(oriel_peek(&set->lazy_count) == 0)) {
        return ORIEL_OK;
    }
    oriel_status_t status = ORIEL_OK;
    oriel_worker_enter(set->worker);
    for (int i = 0; i < oriel_peek(&set->lazy_count); i++) {
        const oriel_lazy_lock_t lazy = set->lazy_locks[i];
        if (pthread_equal(lazy.thread, pthread_self())) {
            forget_lazy(set, i);
            lazy.window->guests++;
            status = acquire(lazy.window, lazy.rank);
            lazy.window->guests--;
            break;
        }
    }
    oriel_worker_leave(set->worker);
    /* The failure belongs to that window, whose next call reports it. */
    return status == ORIEL_ERR_PEER_FAILED ? ORIEL_OK : status;
}

void oriel_remote_lock_forget(oriel_window_t *window, int rank)
{
    oriel_window_set_t *set = window->set;
    for (int i = oriel_peek(&set->lazy_count) - 1; i >= 0; i--) {
        if (set->lazy_locks[i].window == window && set->lazy_locks[i].rank == rank) {
            forget_lazy(set, i);
        }
    }
}

oriel_status_t oriel_remote_lock_release(oriel_window_t *window, int rank)
{
    oriel_window_set_t *set = window->set;
    oriel_target_t *target = &window->targets[rank];
    oriel_worker_enter(set->worker);
    oriel_remote_lock_forget(window, rank);
    bool requested = target->lock_stage == ORIEL_LOCK_REQUESTED;
    target->lock_stage = ORIEL_LOCK_UNTAKEN;
    oriel_status_t status = ORIEL_OK;
    if (requested) {
        status = oriel_link_send_control(oriel_window_link_if_any(window, rank),
                                         (oriel_record_t){.kind = ORIEL_RECORD_UNLOCK});
    }
    oriel_worker_leave(set->worker);
    return status;
}

/* The inbox's lock_state is the mode that its rank holds plus one, or 0. */
oriel_verdict_t oriel_remote_lock_serve(oriel_window_t *window, oriel_inbox_t *inbox,
                                        const oriel_record_t *record)
{
    oriel_control_t *control = oriel_window_self(window)->control;
    _Atomic uint64_t *word = &control->lock;
    atomic_uint *mark = &control->counters[oriel_holder_mark(inbox->rank)];
    bool holds = inbox->lock_state != 0;
    if (holds != (record->kind == ORIEL_RECORD_UNLOCK) || record->op >= ORIEL_LOCK_MODE_COUNT) {
        return ORIEL_MALFORMED;
    }
    if (holds) {
        oriel_poke(mark, 0);
        oriel_lock_word_release(word, (oriel_lock_mode_t)(inbox->lock_state - 1));
        inbox->lock_state = 0;
        return ORIEL_SERVED;
    }
    if (!oriel_lock_word_try(word, record->op, &inbox->lock_ticket)) {
        return ORIEL_STALLED;
    }
    oriel_poke(mark, 1);
    inbox->lock_state = (uint8_t)(record->op + 1);
    return ORIEL_SERVED;
}
