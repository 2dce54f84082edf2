/* Requests under the checker. What one stands for is completed only when the user asks about it. */
#ifndef ORIEL_CHECK_TICKET_H
#define ORIEL_CHECK_TICKET_H

#include "check/held.h"

/* These need the turn. The request stands for `held`, or if that is NULL for a flush of `queue`. */
oriel_status_t oriel_ticket_issue(oriel_queue_t *queue, oriel_held_t *held, oriel_site_t *site,
                                  oriel_request_t **request_p);

/* A request may outlive its window. */
void oriel_tickets_detach(oriel_watch_t *watch);

/* Reports and frees those that the user has not completed, once all windows are gone. */
void oriel_tickets_close(oriel_checker_t *checker);

#endif
