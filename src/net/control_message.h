/*
 * Control messages pass between contexts and belong to no window. Groups are built on them, and so
 * are failure reports and status queries. Calls need the lock of the lane, which is the first one
 * unless an endpoint is given.
 */
#ifndef ORIEL_NET_CONTROL_MESSAGE_H
#define ORIEL_NET_CONTROL_MESSAGE_H

#include "net/endpoint.h"

#include <sys/uio.h>

typedef struct oriel_control_header {
    uint64_t sender;
    uint64_t sequence; /* of ORIEL_AM_DATA: from 0 for each sender, as UCX promises no order */
    uint64_t topic;
} oriel_control_header_t;

/* A body may lie in several places. It ends before the first part that is empty. */
typedef struct oriel_body {
    struct iovec parts[3];
} oriel_body_t;

static inline oriel_body_t oriel_body_of(const void *bytes, size_t size)
{
    return (oriel_body_t){{{oriel_at(bytes, 0), size}}};
}

static inline size_t oriel_body_size(const oriel_body_t *body)
{
    return body->parts[0].iov_len + body->parts[1].iov_len + body->parts[2].iov_len;
}

static inline void oriel_body_pack(const oriel_body_t *body, char *to)
{
    for (size_t i = 0; i < ORIEL_COUNT_OF(body->parts) && body->parts[i].iov_len > 0; i++) {
        memcpy(to, body->parts[i].iov_base, body->parts[i].iov_len);
        to += body->parts[i].iov_len;
    }
}

/*
 * Sends a copy of the body to the handler `id`. Returns false if this rank lacks the resources for
 * that, and may try again; a message to a peer that cannot be reached counts as sent. The thread's
 * error message stays as it is.
 */
bool oriel_control_message_send(oriel_peer_t *peer, unsigned id, uint64_t topic, oriel_body_t body);
bool oriel_control_message_send_on(oriel_endpoint_t *endpoint, unsigned id, uint64_t topic,
                                   oriel_body_t body);

/* Reads the header, and returns the sender, or NULL if it is unknown or the message too short. */
oriel_peer_t *oriel_control_message_open(oriel_lane_t *lane, oriel_reader_t *reader,
                                         oriel_control_header_t *header);

/* Acts on a message. Returns false to be called again at the next poll. */
typedef bool (*oriel_control_action_t)(oriel_peer_t *sender, uint64_t topic, oriel_reader_t body);

/* For a handler whose action may connect or have to wait: keeps the message as a task. */
void oriel_control_message_defer(oriel_lane_t *lane, oriel_reader_t *reader,
                                 oriel_control_action_t action);

/* The handler of ORIEL_AM_DATA, which keeps messages until they are taken. */
void oriel_control_message_keep(oriel_lane_t *lane, oriel_reader_t *reader);

typedef enum oriel_taken { ORIEL_NOT_YET, ORIEL_TAKEN, ORIEL_WRONG_SIZE } oriel_taken_t;

/* Copies the sender's next data on `topic` into `body`. Data is taken in the order sent. */
oriel_taken_t oriel_control_message_take(oriel_peer_t *sender, uint64_t topic, oriel_body_t body);

/* The same for data of any size, which the caller frees. Returns NULL if there is none yet. */
void *oriel_control_message_take_any(oriel_peer_t *sender, uint64_t topic, size_t *size_p);

/* Frees the data that was not taken. */
void oriel_control_messages_drop(oriel_peer_t *sender);

#endif
