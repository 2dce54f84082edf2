/*
 * Oriel's waits drive the host, and the host's waits poll Oriel. Oriel sees neither the start nor
 * the end of the latter, so it looks for stalls in them from time to time while it is polled.
 */
#ifndef ORIEL_NET_HOST_H
#define ORIEL_NET_HOST_H

#include "net/port.h"

void oriel_host_enter(const oriel_net_t *net);

/* Calls the host's progress function, if there is one and this thread is not in it. */
static inline void oriel_net_run_host(const oriel_net_t *net)
{
    if (net->config.host_progress != NULL) {
        oriel_host_enter(net);
    }
}

/* A call of the host's all-gather. */
typedef struct oriel_host_gather {
    const oriel_port_t *group;
    struct oriel_host_gather *outer;
    uint64_t since; /* the first look at it, or 0 */
    bool reported;
} oriel_host_gather_t;

/* Between these two, this thread's polls report the all-gather if it lasts too long. */
void oriel_host_gather_begin(oriel_host_gather_t *gather, const oriel_port_t *group);
void oriel_host_gather_end(const oriel_host_gather_t *gather);

ORIEL_COLD void oriel_host_look_for_stalls(oriel_net_t *net);

/* For each poll that comes from outside Oriel. Must not have a lane's lock. */
static inline void oriel_host_note_poll(oriel_net_t *net)
{
    enum { POLLS_PER_LOOK = 64 };
    oriel_lane_t *lane = oriel_net_lane(net);
    unsigned polls = oriel_peek(&lane->host_polls) + 1;
    oriel_poke(&lane->host_polls, polls);
    if (ORIEL_UNLIKELY(polls % POLLS_PER_LOOK == 0)) {
        oriel_host_look_for_stalls(net);
    }
}

#endif
