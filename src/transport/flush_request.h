/* Flushes that finish a request and keep no caller waiting. Calls need the worker's lock. */
#ifndef ORIEL_TRANSPORT_FLUSH_REQUEST_H
#define ORIEL_TRANSPORT_FLUSH_REQUEST_H

#include "transport/link.h"

/* Makes a request that finishes when all that the link has started is complete at its target. */
oriel_status_t oriel_link_request_flush(oriel_link_t *link, oriel_request_t **request_p);

/* Finishes those whose goal has been reached, and returns how many. */
unsigned oriel_flush_requests_advance(oriel_worker_t *worker);

/* Ends a link's requests before the link goes. Takes NULL too. */
void oriel_flush_requests_end(oriel_link_t *link);

#endif
