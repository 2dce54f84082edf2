#include "net/query.h"

#include "net/packet.h"

bool oriel_query_send(oriel_peer_t *peer, oriel_query_t query, uint64_t topic)
{
    return oriel_control_message_send(peer, ORIEL_AM_QUERY, topic,
                                      oriel_body_of(&query, sizeof(query)));
}

bool oriel_query_take_answer(oriel_peer_t *peer, uint64_t topic, oriel_port_status_t *status_p)
{
    return oriel_control_message_take(peer, topic, oriel_body_of(status_p, sizeof(*status_p))) ==
           ORIEL_TAKEN;
}

/* With its answer the asker may stop polling, so what is sent from the window must have left. */
static bool has_finished(const oriel_port_t *port, const oriel_peer_t *asker)
{
    return port == NULL || (port->finished && !oriel_packets_have_borrowed(port, asker));
}

static bool answer(oriel_peer_t *sender, uint64_t topic, oriel_reader_t body)
{
    oriel_net_t *net = sender->net;
    oriel_query_t query;
    if (!oriel_reader_copy(&body, &query, sizeof(query)) || oriel_peer_is_severed(sender)) {
        return true;
    }
    if (query.kind == ORIEL_QUERY_ALIVE) {
        return oriel_peer_has_failed(sender) ||
               oriel_report_send(sender, ORIEL_REPORT_ALIVE, sender);
    }
    oriel_port_t *port = oriel_port_find(net, query.port_id);
    if (query.kind == ORIEL_QUERY_FINISHED) {
        if (query.port_id == 0 && !oriel_peer_has_failed(sender)) {
            net->others_closing = true;
        }
        if (query.port_id == 0 ? !net->closing : !has_finished(port, sender)) {
            return false;
        }
    }
    const oriel_port_status_t status =
        port != NULL ? port->ops->describe(port) : (oriel_port_status_t){0};
    return oriel_control_message_send(sender, ORIEL_AM_DATA, topic,
                                      oriel_body_of(&status, sizeof(status)));
}

void oriel_query_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_control_message_defer(lane, reader, answer);
}
