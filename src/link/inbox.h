/*
 * An inbox is the target's side of a link. It puts the batches from one origin in order, keeps
 * those that cannot be applied yet, and answers them. Calls need the first lane's lock, and never
 * wait.
 */
#ifndef ORIEL_LINK_INBOX_H
#define ORIEL_LINK_INBOX_H

#include "link/link.h"

enum { ORIEL_SERVER_STATE_SIZE = 24 };

struct oriel_inbox {
    oriel_task_t retry; /* scheduled while the next batch is held */
    oriel_channels_t *channels;
    int rank; /* of the origin */
    oriel_peer_t *peer;
    alignas(uint64_t) char server_state[ORIEL_SERVER_STATE_SIZE];
    uint64_t applied;
    oriel_list_t held; /* copies of batches, by number */
    oriel_refusal_t refusal;
    size_t turn_bytes; /* applied and answered in the present turn */

    /* Where the replies to the present batch go. */
    oriel_endpoint_t *endpoint;
    unsigned reply_lane;
    uint64_t reply_link;
    oriel_packet_t *reply; /* being filled */
};

static inline int oriel_inbox_rank(const oriel_inbox_t *inbox)
{
    return inbox->rank;
}

static inline oriel_peer_t *oriel_inbox_peer(const oriel_inbox_t *inbox)
{
    return inbox->peer;
}

/* Room for what the function that serves the window remembers about this origin. It starts as 0. */
static inline void *oriel_inbox_server_state(oriel_inbox_t *inbox)
{
    return inbox->server_state;
}

/* The handler of ORIEL_AM_BATCH. */
void oriel_inbox_receive(oriel_lane_t *lane, oriel_reader_t *reader);

/* Takes NULL too. */
void oriel_inbox_destroy(oriel_inbox_t *inbox);

/* The most bytes in a result that is not attached. */
size_t oriel_inbox_result_max(const oriel_inbox_t *inbox);

/* Makes room in the reply for a result. Returns false if it must wait for a later turn. */
bool oriel_inbox_reserve(oriel_inbox_t *inbox, size_t size);

/* Adds the result that was reserved, and returns its bytes for the caller to fill. */
void *oriel_inbox_add_result(oriel_inbox_t *inbox, uint32_t slot, uint32_t size);

/*
 * Sends a result from where it lies. Returns false if it must wait for a later turn. Unless
 * `window_size` is 0, all such results lie in that memory, which is registered once for them.
 */
bool oriel_inbox_send_attached(oriel_inbox_t *inbox, uint32_t slot, const void *data, uint32_t size,
                               const void *window, size_t window_size);

/* Tells the origin, with the next reply, that an access was not made. */
void oriel_inbox_refuse(oriel_inbox_t *inbox, int64_t offset, uint64_t size);

/* Drops the rest of a batch that makes no sense. The origin then gives this rank up. */
void oriel_inbox_refuse_malformed(oriel_inbox_t *inbox, oriel_reader_t *reader);

#endif
