/*
 * The barrier's counters are of no use here: a rank may have passed it before it heard of the
 * failure, and put its control block to other use. So each rank asks each of the others.
 */
#include "sync/survivors.h"

#include "base/clock.h"
#include "base/hash.h"
#include "sync/remote_lock.h"
#include "transport/completion.h"
#include "window/offer.h"

#include <stdlib.h>

#define PAUSE_BETWEEN_INQUIRIES ORIEL_MILLISECOND

void oriel_survivors_withdraw(oriel_window_t *window)
{
    oriel_worker_enter(window->port.worker);
    oriel_failures_settle(window->port.worker);
    for (int rank = 0; rank < window->size; rank++) {
        oriel_remote_lock_forget(window, rank);
    }
    oriel_port_drain(&window->port);
    window->done = true;
    oriel_worker_leave(window->port.worker);
}

static bool says_done(oriel_note_t *answer)
{
    oriel_standing_t standing = {0};
    memcpy(&standing, answer->body, oriel_min(answer->size, sizeof(standing)));
    free(answer);
    return standing.done;
}

static void await_withdrawal(oriel_window_t *window, int rank)
{
    oriel_peer_t *peer = window->group->peers[rank];
    oriel_wait_t wait = oriel_port_wait_for_survivor(&window->port, ORIEL_CAUSE_FENCE, rank);
    uint64_t topic = oriel_hash_number(window->port.id, window->group->id);
    uint64_t ask_at = 0;
    while (!peer->fate.left && oriel_wait_step_locked(&wait) == ORIEL_OK) {
        oriel_note_t *answer = oriel_note_take(peer, topic);
        if (answer != NULL && says_done(answer)) {
            return;
        }
        uint64_t now = oriel_now();
        ask_at = answer != NULL ? now + PAUSE_BETWEEN_INQUIRIES : ask_at;
        if (now >= ask_at &&
            oriel_inquire(&window->port, rank, oriel_window_offer(window, rank)->port, topic)) {
            ask_at = UINT64_MAX;
        }
    }
}

/* That a rank has left is no news until it makes this one break off a barrier. */
static void tell_of_leavers(const oriel_port_t *port)
{
    for (int rank = 0; rank < port->size; rank++) {
        port->peers[rank]->fate.no_news &= !port->peers[rank]->fate.left;
    }
    oriel_failures_spread(port->peers, port->size, port->rank);
}

bool oriel_survivors_await(oriel_window_t *window)
{
    bool all_gone = true;
    oriel_worker_enter(window->port.worker);
    tell_of_leavers(&window->port);
    for (int rank = 0; rank < window->size; rank++) {
        const oriel_fate_t *fate = &window->group->peers[rank]->fate;
        if (rank != window->rank) {
            /* The inquiry also follows whatever this rank was still sending it from the window. */
            await_withdrawal(window, rank);
            all_gone &= fate->failure == NULL || fate->dead || fate->left;
        }
    }
    oriel_worker_leave(window->port.worker);
    return all_gone;
}
