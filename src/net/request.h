/* A user's request. It counts the operations that one call was cut into. */
#ifndef ORIEL_NET_REQUEST_H
#define ORIEL_NET_REQUEST_H

#include "net/lane.h"
#include "net/port.h"

#include <oriel/request.h>

/* Work that is put off until the user asks for its outcome. */
typedef struct oriel_promise {
    oriel_status_t (*keep)(struct oriel_promise *promise);
} oriel_promise_t;

struct oriel_request {
    oriel_list_t node; /* in the lane's open or finished requests */
    oriel_lane_t *lane;
    oriel_peer_t *peer;
    int own_rank;
    int target;
    uint64_t port_id; /* not a pointer, as a request may outlive its window */
    size_t address;   /* in a dynamic window, should the target refuse it */
    size_t pending;
    oriel_status_t status;
    int culprit;        /* the rank whose failure ended it */
    const char *reason; /* for that failure, or NULL */
    atomic_bool finished;
    unsigned char looks; /* how often a look for stalls has found it unfinished */
    void (*callback)(void *arg, oriel_status_t status);
    void *callback_arg;
    union {
        oriel_task_t *sequel;     /* or NULL */
        oriel_promise_t *promise; /* if the status is ORIEL_FOR_CHECKER */
    };
};

/* These six need the lane's lock. A new request counts one operation: the call that makes it. */
oriel_status_t oriel_request_create(oriel_lane_t *lane, const oriel_port_t *port, int target,
                                    size_t address, oriel_request_t **request_p);

static inline void oriel_request_count_up(oriel_request_t *request)
{
    request->pending++;
}

void oriel_request_count_down(oriel_request_t *request, const oriel_port_t *port,
                              oriel_status_t status);

/*
 * Counts down for the call that made the request. Returns the request for the user, or NULL if the
 * call has failed or has left nothing to wait for.
 */
oriel_request_t *oriel_request_hand_over(oriel_request_t *request, const oriel_port_t *port,
                                         oriel_status_t status);

/* Has the lane run `task` once the request, which has not finished yet, has. */
static inline void oriel_request_then(oriel_request_t *request, oriel_task_t *task)
{
    request->sequel = task;
}

/* Frees a finished request, and returns its status. */
oriel_status_t oriel_request_collect(oriel_request_t *request);

/* The calls below must not have a lane's lock. */

/* Makes a request that has finished, and whose conclusion keeps the promise. */
oriel_status_t oriel_request_promise(const oriel_port_t *port, int target, oriel_promise_t *promise,
                                     oriel_request_t **request_p);

static inline bool oriel_request_is_finished(const oriel_request_t *request)
{
    return atomic_load_explicit(&request->finished, memory_order_acquire);
}

static inline oriel_lane_t *oriel_request_lane(const oriel_request_t *request)
{
    return request->lane;
}

static inline oriel_stall_t oriel_request_stall(const oriel_request_t *request)
{
    return (oriel_stall_t){.port_id = request->port_id,
                           .own_rank = request->own_rank,
                           .cause = ORIEL_CAUSE_FLUSH,
                           .rank = request->target,
                           .for_reply = true};
}

/* Frees a finished request, and returns its status with the thread's error message set. */
oriel_status_t oriel_request_conclude(oriel_request_t *request);

/* Has the callback run when the request finishes, or now if it has. */
void oriel_request_set_callback(oriel_request_t *request,
                                void (*callback)(void *arg, oriel_status_t status), void *arg);

/* Runs the callbacks of the lane's finished requests, and returns how many. */
unsigned oriel_requests_call_back(oriel_lane_t *lane);

/* Frees every request of a lane that is closing, with no callback. */
void oriel_requests_destroy(oriel_lane_t *lane);

#endif
