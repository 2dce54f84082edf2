/* A user's request: it counts the operations that one call was cut into. */
#ifndef ORIEL_TRANSPORT_REQUEST_H
#define ORIEL_TRANSPORT_REQUEST_H

#include "transport/port.h"

#include <oriel/request.h>

struct oriel_request {
    oriel_list_t node; /* in the worker's open or finished requests */
    oriel_peer_t *peer;
    int target;
    uint64_t port_id; /* not a pointer, as a request may outlive its window */
    size_t address;   /* in a dynamic window, should the target refuse it */
    size_t pending;   /* one of them is the issuing call's */
    oriel_status_t status;
    int culprit;        /* the rank whose failure ended it */
    const char *reason; /* for that failure, or NULL */
    atomic_bool finished;
    void (*callback)(void *arg, oriel_status_t status);
    void *callback_arg;
};

/* These three need the worker's lock. */
oriel_status_t oriel_request_create(const oriel_port_t *port, int target,
                                    oriel_request_t **request_p);
void oriel_request_count_down(oriel_request_t *request, oriel_status_t status);
void oriel_request_destroy(oriel_request_t *request);

/* Calls back for the finished requests, and returns how many. Must not have the lock. */
unsigned oriel_requests_call_back(oriel_worker_t *worker);

/* Frees every request of a worker that is closing, with no callback. */
void oriel_requests_destroy(oriel_worker_t *worker);

#endif
