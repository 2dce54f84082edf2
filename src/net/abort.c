#include "net/abort.h"

#include "base/clock.h"
#include "base/last_act.h"
#include "net/control_message.h"
#include "runtime/abort.h"

#include <unistd.h>

/* The others get this long to hear of the abort, before they could take the exit for a failure. */
#define FIRST_LINGER (100 * ORIEL_MILLISECOND)

/*
 * With its option `recoverable`, prterun ends them at that first exit. PRRTE 3.0 may deadlock if
 * they exit by themselves just then, so they stay for longer.
 */
#define LATER_LINGER ORIEL_SECOND

#define SEND_PATIENCE (2 * ORIEL_SECOND)

static void tell_members(const oriel_port_t *group, int exit_status)
{
    for (int64_t distance = 1; distance < group->size; distance *= 2) {
        for (int64_t step = distance; step < 2 * distance && step < group->size; step++) {
            oriel_peer_t *peer = oriel_port_peer(group, (int)((group->rank + step) % group->size));
            if (!oriel_peer_has_failed(peer) && !oriel_peer_is_gone(peer)) {
                oriel_control_message_send(peer, ORIEL_AM_ABORT, (uint64_t)exit_status,
                                           (oriel_body_t){0});
                break;
            }
        }
    }
}

static bool is_sending(oriel_lane_t *lane)
{
    ORIEL_LIST_FOR_EACH (node, &lane->endpoints) {
        const oriel_endpoint_t *endpoint = oriel_endpoint_at(node);
        if (endpoint->sends_ended < endpoint->sends_begun) {
            return true;
        }
    }
    return false;
}

/* It keeps the first lane's lock, so no collective call of the application's returns meanwhile. */
static _Noreturn void pass_on_and_exit(oriel_net_t *net, int exit_status, uint64_t linger)
{
    const oriel_port_t *port;
    for (uint32_t cursor = 0; (port = oriel_table_next(&net->ports, &cursor)) != NULL;) {
        if (port->ops == NULL) {
            tell_members(port, exit_status);
        }
    }
    oriel_lane_t *lane = net->lanes[0];
    uint64_t start = oriel_now();
    const struct timespec nap = oriel_timespec(100 * ORIEL_MICROSECOND);
    while (!oriel_list_is_empty(&lane->endpoints) &&
           oriel_now() - start < (is_sending(lane) ? SEND_PATIENCE : linger)) {
        if (ucp_worker_progress(lane->ucp) == 0) {
            nanosleep(&nap, NULL);
        }
    }
    _exit(exit_status);
}

void oriel_net_abort(oriel_net_t *net, int exit_status)
{
    oriel_lane_enter(net->lanes[0]);
    pass_on_and_exit(net, exit_status, FIRST_LINGER);
}

static bool obey(oriel_peer_t *sender, uint64_t topic, oriel_reader_t body)
{
    (void)body;
    if (topic >= 1 && topic <= UINT8_MAX) {
        oriel_abort_begin((int)topic);
        oriel_last_acts_run();
        pass_on_and_exit(sender->net, (int)topic, LATER_LINGER);
    }
    return true;
}

void oriel_abort_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_control_message_defer(lane, reader, obey);
}
