#include "group/agreement.h"

#include "base/hash.h"
#include "net/packet.h"
#include "net/query.h"
#include "net/wait.h"

static uint64_t topic_of(const oriel_port_t *port)
{
    return oriel_hash_number(oriel_net_id(oriel_port_net(port)), oriel_port_id(port));
}

static bool need_not_answer(const oriel_peer_t *peer)
{
    return oriel_peer_is_self(peer) || oriel_peer_has_failed(peer) || oriel_peer_has_left(peer);
}

static bool ask(const oriel_port_t *port, int rank)
{
    oriel_peer_t *peer = oriel_port_peer(port, rank);
    const oriel_query_t query = {.kind = ORIEL_QUERY_FINISHED,
                                 .port_id = oriel_port_remote_id(port, rank)};
    oriel_peer_expect(peer);
    return need_not_answer(peer) || oriel_query_send(peer, query, topic_of(port));
}

/* What is being sent to that member from the window may outlast its answer, or its failure. */
static bool hear(const oriel_port_t *port, int rank)
{
    oriel_peer_t *peer = oriel_port_peer(port, rank);
    oriel_port_status_t status;
    oriel_peer_expect(peer);
    return (oriel_peer_has_left(peer) || !oriel_packets_have_borrowed(port, peer)) &&
           (oriel_query_take_answer(peer, topic_of(port), &status) || need_not_answer(peer));
}

bool oriel_agreement_test(oriel_agreement_t *agreement)
{
    const oriel_port_t *port = agreement->port;
    oriel_lane_t *lane = oriel_net_lane(oriel_port_net(port));
    oriel_lane_enter(lane);
    while (agreement->asked < oriel_port_size(port) && ask(port, agreement->asked)) {
        agreement->asked++;
    }
    while (agreement->heard < agreement->asked && hear(port, agreement->heard)) {
        agreement->heard++;
    }
    oriel_lane_leave(lane);
    return agreement->heard == oriel_port_size(port);
}

/* It asks before it answers, since a member that has all its answers may close its connections. */
void oriel_agreement_begin(oriel_agreement_t *agreement, oriel_port_t *port)
{
    *agreement = (oriel_agreement_t){.port = port};
    oriel_failures_announce(port);
    oriel_agreement_test(agreement);
    oriel_port_finish(port);
}

bool oriel_agreement_await(oriel_agreement_t *agreement)
{
    oriel_port_t *port = agreement->port;
    oriel_wait_t wait = oriel_wait_on(port, ORIEL_CAUSE_FENCE, -1);
    while (!oriel_agreement_test(agreement)) {
        oriel_wait_for_survivor(&wait, agreement->heard);
        oriel_wait_step(&wait);
    }
    atomic_thread_fence(memory_order_acquire);
    bool alone = true;
    for (int rank = 0; rank < oriel_port_size(port); rank++) {
        const oriel_peer_t *peer = oriel_port_peer(port, rank);
        alone &=
            oriel_peer_is_self(peer) || !oriel_peer_has_failed(peer) || oriel_peer_is_gone(peer);
    }
    return alone;
}
