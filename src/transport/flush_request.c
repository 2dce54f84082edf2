#include "transport/flush_request.h"

#include "base/error.h"
#include "transport/completion.h"
#include "transport/rdma.h"
#include "transport/worker.h"

#include <stdlib.h>

typedef struct flush {
    oriel_list_t node; /* in the link, whose goals only grow */
    oriel_goal_t goal;
    oriel_request_t *request;
} flush_t;

static flush_t *flush_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, flush_t, node);
}

oriel_status_t oriel_link_request_flush(oriel_link_t *link, oriel_request_t **request_p)
{
    /* Each has its own flush of UCX's, as sharing the link's would mean waiting for the last. */
    oriel_status_t status =
        link->rdma_writes > link->rdma_flushed ? oriel_rdma_flush(link) : ORIEL_OK;
    if (status != ORIEL_OK) {
        return status;
    }
    flush_t *flush = malloc(sizeof(*flush));
    if (flush == NULL) {
        return oriel_fail_no_memory("a request");
    }
    status = oriel_request_create(link->port, link->rank, &flush->request);
    if (status != ORIEL_OK) {
        free(flush);
        return status;
    }
    flush->goal = (oriel_goal_t){.applied = link->owed, .tickets = link->port->tickets};
    oriel_list_append(&link->flush_requests, &flush->node);
    if (!oriel_list_is_linked(&link->flushing_node)) {
        oriel_list_append(&link->port->worker->flushing_links, &link->flushing_node);
    }
    oriel_link_advance(link, &flush->goal);
    *request_p = flush->request;
    return ORIEL_OK;
}

static void finish(flush_t *flush, oriel_status_t status)
{
    oriel_request_count_down(flush->request, status);
    oriel_list_remove(&flush->node);
    free(flush);
}

static unsigned advance(oriel_link_t *link)
{
    bool failed = oriel_port_is_poisoned(link->port);
    unsigned finished = 0;
    ORIEL_LIST_FOR_EACH (node, &link->flush_requests) {
        oriel_goal_t *goal = &flush_at(node)->goal;
        /* After a failure no acknowledgement comes, but the buffers must still be free. */
        goal->applied = failed ? 0 : goal->applied;
        if (!oriel_link_has_reached(link, goal)) {
            oriel_link_advance(link, goal);
            return finished;
        }
        finish(flush_at(node), failed ? ORIEL_ERR_PEER_FAILED : ORIEL_OK);
        finished++;
    }
    oriel_list_remove(&link->flushing_node);
    oriel_link_clean_if_idle(link);
    return finished;
}

unsigned oriel_flush_requests_advance(oriel_worker_t *worker)
{
    unsigned finished = 0;
    ORIEL_LIST_FOR_EACH (node, &worker->flushing_links) {
        finished += advance(ORIEL_CONTAINER_OF(node, oriel_link_t, flushing_node));
    }
    return finished;
}

void oriel_flush_requests_end(oriel_link_t *link)
{
    if (link == NULL) {
        return;
    }
    bool failed = oriel_port_is_poisoned(link->port);
    ORIEL_LIST_FOR_EACH (node, &link->flush_requests) {
        bool reached = !failed && oriel_link_has_reached(link, &flush_at(node)->goal);
        finish(flush_at(node), reached ? ORIEL_OK : ORIEL_ERR_PEER_FAILED);
    }
    oriel_list_remove(&link->flushing_node);
}
