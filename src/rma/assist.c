#include "rma/assist.h"

#include "base/clock.h"
#include "memory/cross.h"
#include "transport/completion.h"
#include "window/target.h"

/* Below this, a message and a second system call take longer than the copy that they save. */
#define ASSIST_MIN (32 * ORIEL_KIB)

#define UNANSWERED UINT64_MAX

/* The values of oriel_control_t::assisting. */
enum { WILLING, COPYING, FORBIDDEN };

/* A target that was given up for its silence may come back, and must not write here then. */
static bool is_safe(const oriel_window_t *window, const oriel_access_t *access)
{
    return access->kind == ORIEL_RECORD_PUT || window->hints.peer_timeout == 0;
}

/* On a link with something outstanding, the request might wait behind it. */
static bool would_pay(const oriel_window_t *window, int rank, size_t size)
{
    const oriel_peer_t *peer = window->group->peers[rank];
    return size >= ASSIST_MIN && window->hints.path == ORIEL_FORCE_NOTHING &&
           oriel_peek(&peer->attentive) && !oriel_peek(&peer->presence->away) &&
           !oriel_peek(&peer->worker->crowded) && !oriel_window_is_dirty(window, rank);
}

static void send_request(oriel_link_t *link, const oriel_access_t *access, size_t position,
                         size_t size, oriel_assist_t *assist)
{
    bool puts = access->kind == ORIEL_RECORD_PUT;
    const uint64_t address =
        (uintptr_t)(puts ? access->source.base : access->result.base) + position;
    const oriel_destination_t answer = {.base = &assist->answer, .size = sizeof(assist->answer)};
    const oriel_record_t record = {
        .kind = puts ? ORIEL_RECORD_PULL : ORIEL_RECORD_PUSH,
        .size = (uint32_t)size,
        .slot = oriel_operation_expect(oriel_operation_begin(link, NULL, size, false), answer),
        .offset = (int64_t)((uint64_t)access->offset + position)};
    *assist = (oriel_assist_t){oriel_now(), UNANSWERED};
    oriel_link_append_record(link, &record);
    memcpy(oriel_packet_append(link->batch, sizeof(address)), &address, sizeof(address));
    oriel_link_send(link, false);
}

bool oriel_assist_ask(oriel_window_t *window, const oriel_access_t *access, size_t position,
                      size_t size, oriel_assist_t *assist)
{
    if (!would_pay(window, access->rank, size) || !is_safe(window, access)) {
        return false;
    }
    oriel_link_t *link;
    oriel_worker_enter(window->port.worker);
    bool asked =
        oriel_target_link(window, access->rank, &link) == ORIEL_OK &&
        oriel_link_try_reserve(link, sizeof(oriel_record_t) + sizeof(uint64_t), ORIEL_NEED_SLOT);
    if (asked) {
        send_request(link, access, position, size, assist);
    }
    oriel_worker_leave(window->port.worker);
    return asked;
}

/*
 * The window has failed, but the target may not know, and its answer would be dropped. It must not
 * begin the copy now that the caller gets its buffer back, and one that it has begun must end.
 */
static void forbid_copying(oriel_window_t *window, int rank)
{
    const oriel_peer_t *peer = window->group->peers[rank];
    oriel_wait_t wait = oriel_port_wait_for_survivor(&window->port, ORIEL_CAUSE_FLUSH, rank);
    unsigned found = WILLING;
    while (!atomic_compare_exchange_strong(&window->targets[rank].control->assisting, &found,
                                           FORBIDDEN) &&
           found == COPYING && !peer->fate.severed) {
        oriel_wait_step_locked(&wait);
        found = WILLING;
    }
}

oriel_status_t oriel_assist_await(oriel_window_t *window, int rank, oriel_assist_t *assist,
                                  bool *done_p)
{
    /* A target that copies does not poll. It gets as long again as this rank took, unroused. */
    uint64_t due = 2 * oriel_now() - assist->asked_at;
    oriel_wait_t wait = oriel_port_wait(&window->port, ORIEL_CAUSE_FLUSH, rank);
    oriel_worker_enter(window->port.worker);
    while (assist->answer == UNANSWERED && oriel_now() < due &&
           oriel_wait_step_locked(&wait) == ORIEL_OK) {
    }
    oriel_status_t status =
        oriel_link_complete(oriel_window_link_if_any(window, rank), ORIEL_COMPLETE_HERE);
    if (status == ORIEL_ERR_PEER_FAILED) {
        forbid_copying(window, rank);
    }
    oriel_worker_leave(window->port.worker);
    *done_p = assist->answer == 1;
    return status;
}

oriel_verdict_t oriel_assist_serve(oriel_inbox_t *inbox, const oriel_task_t *task, char *base)
{
    uint64_t done = 0;
    if (!oriel_inbox_reserve(inbox, sizeof(done))) {
        return ORIEL_STALLED;
    }
    oriel_peer_t *origin = inbox->peer;
    oriel_peer_visit(origin);
    atomic_uint *assisting = &oriel_window_self(oriel_window_of(inbox->port))->control->assisting;
    if (oriel_peek(&origin->cross_memory) &&
        atomic_compare_exchange_strong(assisting, &(unsigned){WILLING}, COPYING)) {
        uint64_t address;
        memcpy(&address, task->source, sizeof(address));
        size_t size = task->record.size;
        done = (task->record.kind == ORIEL_RECORD_PULL
                    ? oriel_cross_read(origin->arena.pid, base, address, size)
                    : oriel_cross_write(origin->arena.pid, address, base, size)) == ORIEL_OK;
        atomic_store_explicit(assisting, WILLING, memory_order_release);
    }
    memcpy(oriel_inbox_add_result(inbox, task->record.slot, sizeof(done)), &done, sizeof(done));
    return ORIEL_SERVED;
}
