/*
 * A context of one rank with no progress thread. What it sends goes through UCX to itself, but
 * lands in a queue instead of its handlers, so the test plays the other side and picks the order.
 */
#ifndef TEST_UNIT_LOOPBACK_H
#define TEST_UNIT_LOOPBACK_H

#include "api/context.h"
#include "unit/message.h"

enum { LOOPBACK_SLOTS = 8, LOOPBACK_FRAGMENT_SIZE = 256, LOOPBACK_QUEUE_MAX = 64 };
enum { LOOPBACK_REMOTE_PORT = 99 };

typedef struct loopback {
    oriel_context_t *context;
    oriel_net_t *net;
    oriel_lane_t *lane; /* the first */
    oriel_group_t *group;
    oriel_peer_t *peer; /* itself */
    size_t caught;
    size_t taken;
    message_t queue[LOOPBACK_QUEUE_MAX];
} loopback_t;

/* A cmocka setup and teardown; the state is a loopback_t. The teardown frees any windows. */
int loopback_open(void **state);
int loopback_close(void **state);

/* For a port that belongs to no window. Its id at every other rank is LOOPBACK_REMOTE_PORT. */
extern const oriel_port_ops_t loopback_port_ops;

/* Has the lane's messages for that handler queued too. Batches, replies and data always are. */
void loopback_divert(loopback_t *loopback, oriel_lane_t *lane, unsigned id);

/* Whether every message that was sent has been taken. */
bool loopback_is_quiet(loopback_t *loopback);

/* The oldest message that has not been taken; the test fails if none comes. */
const message_t *loopback_take(loopback_t *loopback);

/* Takes a reply and returns its header. `results`, unless NULL, is left at what follows. */
oriel_reply_header_t loopback_take_reply(loopback_t *loopback, oriel_reader_t *results);

/* Checks that the peer was given up for `reason`, and revives it for the test's next case. */
void loopback_expect_failure(loopback_t *loopback, const char *reason);

#endif
