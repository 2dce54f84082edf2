#include "transport/completion.h"

#include "base/error.h"
#include "transport/worker.h"

#include <inttypes.h>

static oriel_goal_t goal_of(const oriel_link_t *link, oriel_completion_t completion)
{
    if (completion == ORIEL_COMPLETE_HERE) {
        return (oriel_goal_t){.tickets = link->port->tickets};
    }
    return (oriel_goal_t){link->owed, link->port->tickets, link->rdma_writes};
}

bool oriel_link_has_reached(const oriel_link_t *link, const oriel_goal_t *goal)
{
    oriel_list_t *oldest = link->operations.next;
    return link->applied >= goal->applied && link->rdma_flushed >= goal->rdma_writes &&
           (oldest == &link->operations ||
            ORIEL_CONTAINER_OF(oldest, oriel_operation_t, link_node)->ticket >= goal->tickets);
}

static void advance_rdma_flush(oriel_link_t *link)
{
    ucs_status_t status;
    if (link->rdma_flush == NULL) {
        const ucp_request_param_t params = {0};
        link->rdma_flushing = link->rdma_writes;
        ucs_status_ptr_t request = ucp_ep_flush_nbx(link->peer->endpoint->ucp, &params);
        link->rdma_flush = UCS_PTR_IS_PTR(request) ? request : NULL;
        status = link->rdma_flush != NULL ? UCS_INPROGRESS : UCS_PTR_STATUS(request);
    } else if ((status = ucp_request_check_status(link->rdma_flush)) != UCS_INPROGRESS) {
        ucp_request_free(link->rdma_flush);
        link->rdma_flush = NULL;
    }

    if (status == UCS_OK) {
        link->rdma_flushed = oriel_max(link->rdma_flushed, link->rdma_flushing);
    } else if (status != UCS_INPROGRESS) {
        oriel_peer_fail(link->peer, ucs_status_string(status));
    }
}

void oriel_link_advance(oriel_link_t *link, const oriel_goal_t *goal)
{
    bool needs_ack = goal->applied > link->ack_due && goal->applied > link->applied;
    if (needs_ack && link->batch == NULL) {
        oriel_link_try_reserve(link, 0, ORIEL_NEED_NO_GRANT);
    }
    oriel_link_send(link, needs_ack);
    if (link->rdma_flushed < goal->rdma_writes && link->peer->fate.failure == NULL) {
        advance_rdma_flush(link);
    }
}

static oriel_status_t report_refusal(oriel_link_t *link)
{
    if (!link->refusal_unreported) {
        return ORIEL_OK;
    }
    link->refusal_unreported = false;
    link->port->refusals--;
    return oriel_fail(ORIEL_ERR_RANGE,
                      "rank %d refused an access to %" PRIu64 " bytes at 0x%" PRIx64
                      ", which it has not attached",
                      link->rank, link->refusal.size, (uint64_t)link->refusal.offset);
}

/* A local flush ends the reads, but leaves the link dirty if it has writes. */
static void shrink_footprint(oriel_link_t *link)
{
    if (oriel_list_is_empty(&link->operations)) {
        oriel_footprint_keep(
            &link->footprint,
            (link->applied < link->owed ? 1U << ORIEL_WAY_BATCH_WRITE : 0) |
                (link->rdma_flushed < link->rdma_writes ? 1U << ORIEL_WAY_UCX_WRITE : 0));
    }
}

void oriel_link_clean_if_idle(oriel_link_t *link)
{
    shrink_footprint(link);
    const oriel_goal_t everything = goal_of(link, ORIEL_COMPLETE_THERE);
    if (oriel_peek(&link->dirty) && !link->refusal_unreported &&
        oriel_link_has_reached(link, &everything)) {
        oriel_port_t *port = link->port;
        link->calls = 0;
        oriel_list_remove(&link->dirty_node);
        /* Whoever sees these without the lock may read the results. */
        atomic_store_explicit(&link->dirty, false, memory_order_release);
        atomic_store_explicit(&port->dirty_count, oriel_peek(&port->dirty_count) - 1,
                              memory_order_release);
    }
}

/* Waits for a goal that needs no reply, on a port that may be poisoned. */
static void drain(oriel_link_t *link, oriel_goal_t goal)
{
    oriel_wait_t wait = oriel_port_wait_for_survivor(link->port, ORIEL_CAUSE_FLUSH, link->rank);
    for (oriel_link_advance(link, &goal);
         !oriel_peer_is_cut_off(link->peer) && !oriel_link_has_reached(link, &goal);
         oriel_link_advance(link, &goal)) {
        oriel_wait_step_locked(&wait);
        goal.rdma_writes = link->peer->fate.failure == NULL ? goal.rdma_writes : 0;
    }
}

oriel_status_t oriel_link_fail(oriel_link_t *link)
{
    drain(link, (oriel_goal_t){.tickets = link->port->tickets});
    /* Whoever is cut off may still have operations, which this ends. */
    oriel_failures_settle(link->port->worker);
    return oriel_port_check(link->port);
}

static oriel_status_t fail_links(oriel_port_t *port)
{
    while (!oriel_list_is_empty(&port->operations)) {
        oriel_link_fail(
            ORIEL_CONTAINER_OF(port->operations.next, oriel_operation_t, port_node)->link);
    }
    return oriel_port_check(port);
}

oriel_status_t oriel_link_await(oriel_link_t *link, oriel_completion_t completion)
{
    const oriel_goal_t goal = goal_of(link, completion);
    uint64_t begun = link->port->clock++;
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_FLUSH);
    oriel_status_t status = ORIEL_OK;
    for (oriel_link_advance(link, &goal);
         status == ORIEL_OK && !oriel_link_has_reached(link, &goal);
         oriel_link_advance(link, &goal)) {
        status = oriel_wait_step_locked(&wait);
    }
    /* A failure ends operations too, by abandoning them. */
    if (status != ORIEL_OK || oriel_port_is_poisoned(link->port)) {
        return oriel_link_fail(link);
    }
    if (completion == ORIEL_COMPLETE_THERE && begun > link->dirty_since) {
        link->dirty_since = begun;
    }
    oriel_link_clean_if_idle(link);
    return ORIEL_OK;
}

oriel_status_t oriel_link_complete(oriel_link_t *link, oriel_completion_t completion)
{
    oriel_status_t status = oriel_link_await(link, completion);
    if (status == ORIEL_OK && ORIEL_UNLIKELY(link->refusal_unreported)) {
        status = report_refusal(link);
        oriel_link_clean_if_idle(link);
    }
    return status;
}

static oriel_link_t *dirty_link(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_link_t, dirty_node);
}

static oriel_link_t *find_dirty_before(oriel_port_t *port, uint64_t time)
{
    ORIEL_LIST_FOR_EACH (node, &port->dirty_links) {
        if (dirty_link(node)->dirty_since < time) {
            return dirty_link(node);
        }
    }
    return NULL;
}

/* The list changes during each wait, so the next link is looked for afresh. */
static oriel_status_t complete_there(oriel_port_t *port)
{
    uint64_t begun = port->clock++;
    oriel_status_t outcome = ORIEL_OK;
    oriel_link_t *link;
    while ((link = find_dirty_before(port, begun)) != NULL) {
        oriel_status_t status = oriel_link_complete(link, ORIEL_COMPLETE_THERE);
        if (status == ORIEL_ERR_PEER_FAILED) {
            return status;
        }
        outcome = status != ORIEL_OK ? status : outcome;
    }
    return outcome;
}

static oriel_status_t complete_here(oriel_port_t *port)
{
    uint64_t tickets = port->tickets;
    oriel_wait_t wait = oriel_port_wait(port, ORIEL_CAUSE_FLUSH, -1);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && !oriel_list_is_empty(&port->operations)) {
        const oriel_operation_t *oldest =
            ORIEL_CONTAINER_OF(port->operations.next, oriel_operation_t, port_node);
        if (oldest->ticket >= tickets) {
            break;
        }
        wait.server = oldest->link->peer;
        status = oriel_wait_step_locked(&wait);
    }
    status = oriel_wait_check(&wait);
    for (oriel_list_t *node = port->dirty_links.next; status == ORIEL_OK && port->refusals > 0;
         node = node->next) {
        status = report_refusal(dirty_link(node));
    }
    return status;
}

oriel_status_t oriel_port_complete(oriel_port_t *port, oriel_completion_t completion)
{
    /* All the round trips start before the first is waited for. */
    ORIEL_LIST_FOR_EACH (node, &port->dirty_links) {
        const oriel_goal_t goal = goal_of(dirty_link(node), completion);
        oriel_link_advance(dirty_link(node), &goal);
    }
    oriel_status_t status =
        completion == ORIEL_COMPLETE_THERE ? complete_there(port) : complete_here(port);
    return status == ORIEL_ERR_PEER_FAILED ? fail_links(port) : status;
}

void oriel_port_drain(oriel_port_t *port)
{
    for (int rank = 0; rank < port->size; rank++) {
        oriel_link_t *link = port->channels[rank].link;
        if (link != NULL) {
            drain(link, (oriel_goal_t){.tickets = port->tickets, .rdma_writes = link->rdma_writes});
        }
    }
}
