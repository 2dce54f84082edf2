#include "check/ticket.h"

#include "check/clock.h"
#include "check/courier.h"
#include "check/finding.h"
#include "net/request.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct ticket {
    oriel_promise_t promise;
    oriel_list_t node;
    oriel_checker_t *checker;
    oriel_site_t *site;
    int rank;
    oriel_queue_t *queue; /* NULL once its window is gone */
    oriel_held_t *held;   /* NULL once it has been closed */
    uint64_t until;       /* for a flush, and otherwise 0 */
} ticket_t;

static oriel_status_t redeem(oriel_promise_t *promise)
{
    ticket_t *ticket = ORIEL_CONTAINER_OF(promise, ticket_t, promise);
    oriel_checker_t *checker = ticket->checker;
    oriel_status_t status = ORIEL_OK;
    oriel_turn_begin(checker);
    oriel_list_remove(&ticket->node);
    if (ticket->queue != NULL && (ticket->held != NULL || ticket->until != 0)) {
        const oriel_scope_t scope = {ticket->queue, ticket->held, ticket->until, .runs = true,
                                     .closes = true};
        status = oriel_held_complete(ticket->queue->watch, scope);
    }
    oriel_turn_end(checker);
    free(ticket);
    return status;
}

oriel_status_t oriel_ticket_issue(oriel_queue_t *queue, oriel_held_t *held, oriel_site_t *site,
                                  oriel_request_t **request_p)
{
    oriel_checker_t *checker = queue->watch->checker;
    ticket_t *ticket = malloc(sizeof(*ticket));
    if (ticket == NULL) {
        return oriel_fail_no_memory("a request");
    }
    *ticket = (ticket_t){.promise.keep = redeem,
                         .checker = checker,
                         .site = site,
                         .rank = oriel_watch_own_rank(queue->watch),
                         .queue = queue,
                         .held = held,
                         .until = held == NULL ? oriel_clock_end(checker).ended : 0};
    oriel_status_t status = oriel_request_promise(oriel_window_port(queue->watch->window),
                                                  queue->rank, &ticket->promise, request_p);
    if (status != ORIEL_OK) {
        free(ticket);
        return status;
    }
    if (held != NULL) {
        held->referrer = &ticket->held;
    }
    oriel_list_append(&checker->tickets, &ticket->node);
    return ORIEL_OK;
}

void oriel_tickets_detach(oriel_watch_t *watch)
{
    ORIEL_LIST_FOR_EACH (node, &watch->checker->tickets) {
        ticket_t *ticket = ORIEL_CONTAINER_OF(node, ticket_t, node);
        if (ticket->queue != NULL && ticket->queue->watch == watch) {
            ticket->queue = NULL;
        }
    }
}

void oriel_tickets_close(oriel_checker_t *checker)
{
    ORIEL_LIST_FOR_EACH (node, &checker->tickets) {
        ticket_t *ticket = ORIEL_CONTAINER_OF(node, ticket_t, node);
        char text[ORIEL_FINDING_MAX];
        snprintf(text, sizeof(text),
                 "race: %s on rank %d has made a request that is still open at the end. Call %s.",
                 ticket->site->text, ticket->rank,
                 checker->is_hosted ? "MPI_Wait" : "oriel_request_wait");
        oriel_finding_queue(checker, NULL, oriel_finding_key("request", ticket->site, NULL), text);
        oriel_list_remove(node);
        free(ticket);
    }
}
