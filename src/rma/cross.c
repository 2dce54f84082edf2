/* The cross-memory path: the kernel copies, and the target need do nothing. */
#include "memory/cross.h"
#include "rma/access.h"
#include "rma/assist.h"
#include "rma/stripes.h"
#include "rma/update.h"
#include "sync/flush.h"
#include "window/offer.h"

enum { BOUNCE_SIZE = 16384 };

/* A target that has polled this often during one system call is sitting in a wait. */
enum { ATTENTIVE_POLLS = 2 };

typedef struct place {
    pid_t pid;
    uintptr_t address;
} place_t;

/* Read, combine and write back; the stripes are held. */
static oriel_status_t update_piece(const oriel_window_t *window, const oriel_access_t *access,
                                   place_t place, size_t position, size_t size)
{
    alignas(ORIEL_CACHE_LINE) char old[BOUNCE_SIZE];
    alignas(ORIEL_CACHE_LINE) char new[BOUNCE_SIZE];
    const char *source = oriel_at(access->source.base, (ptrdiff_t)position);
    uintptr_t address = place.address + position;
    bool fetches = oriel_access_fetches(access);
    if (!fetches && access->op == ORIEL_OP_REPLACE) {
        return oriel_cross_write(place.pid, address, source, size);
    }

    oriel_status_t status = oriel_cross_read(place.pid, new, address, size);
    const oriel_update_t update = {.element = access->element,
                                   .kernel = window->kernels->of[access->element][access->op],
                                   .source = oriel_access_has_source(access) ? source : NULL,
                                   .expected = access->expected,
                                   .result = fetches ? old : NULL};
    if (status == ORIEL_OK && oriel_update_apply(&update, &(oriel_run_t){0, size, 1, 0}, 1, new)) {
        status = oriel_cross_write(place.pid, address, new, size);
    }
    if (status == ORIEL_OK && fetches) {
        oriel_buffer_write(&access->result, position, size, old);
    }
    return status;
}

/* Moves rest->begin past the pieces that are done. */
static oriel_status_t accumulate(oriel_window_t *window, oriel_access_t *rest, place_t place)
{
    oriel_control_t *control = window->targets[rest->rank].control;
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && rest->begin < rest->end) {
        oriel_piece_t piece;
        oriel_access_cut(rest, rest->begin, BOUNCE_SIZE, ORIEL_RECORD_RUNS_MAX, &piece);
        const oriel_span_t span = {(ptrdiff_t)rest->begin, (ptrdiff_t)(rest->begin + piece.size)};
        oriel_stripe_set_t stripes = oriel_stripes_over(rest->offset, span);
        status = oriel_stripes_take(window, rest->rank, stripes);
        if (status == ORIEL_OK) {
            status = update_piece(window, rest, place, rest->begin, piece.size);
            oriel_stripes_release(control, stripes);
        }
        rest->begin += status == ORIEL_OK ? piece.size : 0;
    }
    return status;
}

static oriel_status_t copy_part(const oriel_access_t *access, place_t place, size_t position,
                                size_t size)
{
    ptrdiff_t skipped = (ptrdiff_t)position;
    uintptr_t address = place.address + position;
    return access->kind == ORIEL_RECORD_PUT
               ? oriel_cross_write(place.pid, address, oriel_at(access->source.base, skipped), size)
               : oriel_cross_read(place.pid, oriel_at(access->result.base, skipped), address, size);
}

/* Shares rounds with the target for as long as it is willing, and moves rest->begin past them. */
static oriel_status_t copy_together(oriel_window_t *window, oriel_access_t *rest, place_t place)
{
    oriel_status_t status = ORIEL_OK;
    for (bool done = true; status == ORIEL_OK && done;) {
        size_t size = oriel_min(rest->end - rest->begin, 2 * ORIEL_ASSIST_MAX);
        size_t own = size - size / 2;
        oriel_assist_t assist;
        if (!oriel_assist_ask(window, rest, rest->begin + own, size - own, &assist)) {
            break;
        }
        status = copy_part(rest, place, rest->begin, own);
        oriel_keep_first(&status, oriel_assist_await(window, rest->rank, &assist, &done));
        if (status == ORIEL_OK) {
            rest->begin += done ? size : own;
        }
    }
    return status;
}

/* The target's polls during the calls tell whether a message would have been answered. */
static oriel_status_t finish_alone(oriel_window_t *window, oriel_access_t *rest, place_t place)
{
    oriel_peer_t *peer = window->group->peers[rest->rank];
    unsigned polls = oriel_peek(&peer->presence->polls);
    oriel_status_t status = oriel_access_is_atomic(rest)
                                ? accumulate(window, rest, place)
                                : copy_part(rest, place, rest->begin, rest->end - rest->begin);
    oriel_poke(&peer->attentive, oriel_peek(&peer->presence->polls) - polls >= ATTENTIVE_POLLS);
    return status;
}

/* The kernel has withdrawn its permission, as when the program enters a sandbox. */
static oriel_status_t fall_back(oriel_window_t *window, oriel_access_t *rest)
{
    oriel_poke(&window->group->peers[rest->rank]->cross_memory, false);
    oriel_status_t status = oriel_access_route(window, rest, NULL);
    return status == ORIEL_OK ? oriel_complete_target(window, rest->rank, ORIEL_COMPLETE_HERE)
                              : status;
}

/* Unless another rank's failure ended the wait for a stripe, the kernel found no such process. */
static oriel_status_t blame_failure(oriel_window_t *window, oriel_peer_t *peer)
{
    oriel_worker_enter(peer->worker);
    if (!oriel_port_is_poisoned(&window->port)) {
        oriel_peer_die(peer);
    }
    oriel_worker_leave(peer->worker);
    return oriel_port_check(&window->port);
}

oriel_status_t oriel_cross_access(oriel_window_t *window, const oriel_access_t *access)
{
    oriel_peer_t *peer = window->group->peers[access->rank];
    const place_t place = {peer->arena.pid, oriel_window_offer(window, access->rank)->base +
                                                (uintptr_t)access->offset};
    oriel_access_t rest = *access;
    oriel_status_t status =
        oriel_access_is_atomic(access) ? ORIEL_OK : copy_together(window, &rest, place);
    if (status == ORIEL_OK && rest.begin < rest.end) {
        status = finish_alone(window, &rest, place);
    }
    if (status == ORIEL_ERR_SYSTEM) {
        return fall_back(window, &rest);
    }
    if (status == ORIEL_ERR_PEER_FAILED) {
        return blame_failure(window, peer);
    }
    return status == ORIEL_OK
               ? ORIEL_OK
               : oriel_fail(status, "cannot access rank %d: %s", access->rank, oriel_last_error());
}
