/*
 * A status query asks another rank about its side of a port. It does not travel over the window's
 * link, which may be the very thing that is stuck. Calls need the first lane's lock.
 */
#ifndef ORIEL_NET_QUERY_H
#define ORIEL_NET_QUERY_H

#include "net/failure.h"

typedef enum oriel_query_kind {
    ORIEL_QUERY_ALIVE,    /* answered with ORIEL_REPORT_ALIVE */
    ORIEL_QUERY_STATUS,   /* answered with an oriel_port_status_t, as data on the query's topic */
    ORIEL_QUERY_FINISHED, /* answered likewise, but only once the port is finished or closed */
    ORIEL_QUERY_WATCH,    /* passed on; it names a group, and its topic is a timeout */
    ORIEL_QUERY_DECLINED, /* a watch that comes back, as that group is absent or revoked there */
    ORIEL_QUERY_GROUP,    /* names a group, and is answered like ORIEL_QUERY_STATUS */
    ORIEL_QUERY_RETIRED   /* only a rank that has retired answers, with empty data on the topic */
} oriel_query_kind_t;

typedef struct oriel_query {
    uint32_t kind;
    uint32_t subject; /* the rank whose lock it asks about, or from whose side a watch comes */
    uint64_t port_id; /* the receiver's, or 0 for its context */
} oriel_query_t;

/* Returns false if it may be tried again. */
bool oriel_query_send(oriel_peer_t *peer, oriel_query_t query, uint64_t topic);

/* Returns whether the answer on `topic` has come. */
bool oriel_query_take_answer(oriel_peer_t *peer, uint64_t topic, oriel_port_status_t *status_p);

/* The time between two liveness checks, for a timeout that may be 0. */
uint64_t oriel_check_period(uint64_t timeout);

/*
 * Has every member of the port watched for silence, although this rank asks only a few. The members
 * form a binomial tree, and each watches its neighbours in it and asks them to do the same. If one
 * declines, its asker does that in its place.
 */
void oriel_query_watch(oriel_port_t *port, uint64_t timeout);

/* The handler of ORIEL_AM_QUERY. */
void oriel_query_receive(oriel_lane_t *lane, oriel_reader_t *reader);

#endif
