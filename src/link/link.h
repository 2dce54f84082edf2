/*
 * A link is the origin's side of the network traffic to one rank of one window. It gathers records
 * into numbered batches, which the target applies in order, and it keeps track of all that a flush
 * has to wait for.
 *
 * Unless a call says otherwise, it needs the lock of the link's lane. Calls that return a status
 * may wait, and other threads may use the link meanwhile.
 */
#ifndef ORIEL_LINK_LINK_H
#define ORIEL_LINK_LINK_H

#include "link/footprint.h"
#include "link/wire.h"
#include "net/packet.h"
#include "net/wait.h"

typedef struct oriel_channels oriel_channels_t;
typedef struct oriel_inbox oriel_inbox_t;

/* What a link's key is for. Atomics may have an endpoint of their own. */
typedef enum oriel_key_use {
    ORIEL_KEY_DATA,
    ORIEL_KEY_ATOMICS,
    ORIEL_KEY_CONTROL, /* atomics on the target's control block */
    ORIEL_KEY_COUNT
} oriel_key_use_t;

/* A path's state for the accesses that it starts after their calls. It goes with the link's keys.
 */
typedef struct oriel_deferrer {
    void (*destroy)(struct oriel_deferrer *deferrer);
} oriel_deferrer_t;

typedef struct oriel_link {
    oriel_lane_t *_Atomic lane; /* changes at most once, under the locks of both lanes */
    atomic_bool busy;           /* a flush has something to complete or to report */
    bool stays;                 /* on its present lane */
    bool closing;
    bool barred; /* this rank takes the lock by itself, and no data may leave until it has */
    bool refusal_unreported;
    unsigned users;      /* threads inside it, and flushes in progress */
    unsigned collisions; /* with other threads, on the first lane */
    oriel_endpoint_t *endpoint;
    oriel_channels_t *channels;
    oriel_peer_t *peer;
    int rank;
    uint64_t id; /* in its lane */
    uint64_t remote_port;

    oriel_packet_t *batch; /* being filled; its number will be sent + 1 */
    oriel_task_t sending;  /* sends that batch at the next poll */
    uint64_t sent;         /* this and the next four are numbers of batches */
    uint64_t applied;      /* as far as the target has told */
    uint64_t ack_due;      /* the last that asked for an acknowledgement */
    uint64_t owed;         /* the last that a flush must see applied */
    uint64_t gate;         /* the last with a lock request; no more data goes ahead of its grant */

    oriel_list_t operations; /* in the order of their tickets */
    oriel_list_t background; /* the operations that have none */
    uint64_t tickets;
    size_t held;            /* the operations that wait for the grant */
    oriel_task_t releasing; /* starts them */
    size_t unordered_operations;
    size_t bytes_in_flight;
    uint64_t writes; /* by RDMA, which only a flush of UCX's confirms */
    uint64_t writes_confirmed;
    oriel_deferrer_t *deferrer; /* or NULL */
    uint64_t deferrals_begun;
    uint64_t deferrals_ended; /* in the same order */
    ucp_rkey_h keys[ORIEL_KEY_COUNT];

    oriel_list_t busy_node;
    size_t calls; /* the user's, since it was last idle */
    oriel_refusal_t refusal;
    oriel_footprint_t footprint;
} oriel_link_t;

/* A window's traffic with one rank. Both sides are made on first use. */
typedef struct oriel_channel {
    oriel_link_t *_Atomic link;
    oriel_inbox_t *inbox;
} oriel_channel_t;

/* A window's busy links on one lane. */
typedef struct oriel_busy_links {
    alignas(ORIEL_CACHE_LINE) oriel_list_t list;
    atomic_size_t count;
} oriel_busy_links_t;

/*
 * Applies the records that are left in `reader`. If one cannot be applied yet, it leaves the reader
 * at that record and returns false, to be called again later. It never waits.
 */
typedef bool (*oriel_serve_t)(oriel_channels_t *channels, oriel_inbox_t *inbox,
                              oriel_reader_t *reader);

/* A window's traffic with all its ranks. */
struct oriel_channels {
    oriel_port_t port;
    oriel_serve_t serve;
    oriel_pin_t *pin;    /* of this rank's memory, once a NIC has sent results from it */
    oriel_channel_t *of; /* by rank; sparse */
    int *used; /* the ranks that have a link or an inbox; the first lane's lock guards them */
    int used_count;
    oriel_busy_links_t *busy;    /* by lane */
    atomic_size_t in_background; /* operations, on all its links */
    atomic_uint lanes;           /* a bit for each that has had one of its links */
    atomic_bool any_unordered;   /* one of its links has had an operation that a batch could pass */
};

/* For a caller that makes one side of the channel to `rank`. Needs the first lane's lock. */
static inline oriel_channel_t *oriel_channels_use(oriel_channels_t *channels, int rank)
{
    if (channels->of[rank].link == NULL && channels->of[rank].inbox == NULL) {
        channels->used[channels->used_count++] = rank;
    }
    return &channels->of[rank];
}

static inline bool oriel_channels_are_ordered(const oriel_channels_t *channels)
{
    return !oriel_peek(&channels->any_unordered);
}

static inline void oriel_channels_note_unordered(oriel_channels_t *channels)
{
    if (oriel_channels_are_ordered(channels)) {
        oriel_poke(&channels->any_unordered, true);
    }
}

static inline oriel_port_t *oriel_link_port(const oriel_link_t *link)
{
    return &link->channels->port;
}

static inline int oriel_link_rank(const oriel_link_t *link)
{
    return link->rank;
}

static inline oriel_lane_t *oriel_link_lane(const oriel_link_t *link)
{
    return oriel_peek(&link->lane);
}

static inline oriel_endpoint_t *oriel_link_endpoint(const oriel_link_t *link)
{
    return link->endpoint;
}

static inline oriel_peer_t *oriel_link_peer(const oriel_link_t *link)
{
    return link->peer;
}

/* Filling and sending batches. */

/* What a record needs besides room. */
enum {
    ORIEL_NEED_SLOT = 1 << 0,
    ORIEL_NEED_SHORT_BATCH = 1 << 1, /* the batch will get an attachment */
    ORIEL_NEED_NO_GRANT = 1 << 2,    /* the record is no data, and need not wait for a lock */
    ORIEL_NEED_TO_SEND = 1 << 3      /* the batch will be sent at once, so the link is not barred */
};

/* Tries to have a batch open with `size` bytes of room, and all else that `needs` names. */
bool oriel_link_try_reserve(oriel_link_t *link, size_t size, unsigned needs);

/* The same, with the commonest case inline. */
static inline bool oriel_link_has_room(oriel_link_t *link, size_t size, unsigned needs)
{
    return (needs == 0 && link->batch != NULL && oriel_packet_room(link->batch) >= size) ||
           oriel_link_try_reserve(link, size, needs);
}

/* The same, but it waits until it works. */
oriel_status_t oriel_link_reserve(oriel_link_t *link, size_t size, unsigned needs);

/* Whether the link may begin one more operation. */
bool oriel_link_has_slot(const oriel_link_t *link);

/* The open batch, once room has been reserved in it. */
static inline oriel_packet_t *oriel_link_batch(const oriel_link_t *link)
{
    return link->batch;
}

void oriel_link_mark_busy(oriel_link_t *link);

/* Says that a flush must see the open batch applied. */
static inline void oriel_link_owe(oriel_link_t *link)
{
    if (link->owed <= link->sent) {
        link->owed = link->sent + 1;
        oriel_link_mark_busy(link);
    }
}

/* Says that the open batch requests a lock. */
static inline void oriel_link_close_gate(oriel_link_t *link)
{
    link->gate = link->sent + 1;
    oriel_link_owe(link);
}

/* Until the bar is lifted, transfers are held, and so is the open batch. */
static inline void oriel_link_bar(oriel_link_t *link)
{
    link->barred = true;
    oriel_link_mark_busy(link);
}

/* If the lock has not been `granted`, the window is revoked or closing, and nothing leaves. */
void oriel_link_lift_bar(oriel_link_t *link, bool granted);

static inline bool oriel_link_awaits_grant(const oriel_link_t *link)
{
    return link->gate > link->applied || link->barred;
}

/* Whether something has yet to be started, so that a flush cannot begin. */
static inline bool oriel_link_is_holding(const oriel_link_t *link)
{
    return link->held > 0 || link->barred;
}

/* Whatever else it is for, a wait behind a lock request counts as a wait for the lock. */
static ORIEL_INLINE oriel_wait_t oriel_link_wait(const oriel_link_t *link, oriel_cause_t cause)
{
    return oriel_wait_for_server(oriel_link_port(link),
                                 oriel_link_awaits_grant(link) ? ORIEL_CAUSE_LOCK : cause,
                                 link->rank, link->endpoint);
}

/* Waits for room, while `condition` holds. It fails if the window is revoked, even with room. */
static ORIEL_INLINE oriel_status_t
oriel_link_wait_while(oriel_link_t *link, bool (*condition)(const oriel_link_t *link))
{
    oriel_status_t status = oriel_port_check(oriel_link_port(link));
    if (status == ORIEL_OK && condition(link)) {
        oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
        do {
            status = oriel_wait_step_locked(&wait);
        } while (status == ORIEL_OK && condition(link));
    }
    return status;
}

/* Sends the open batch, if any and unless barred, with `size` bytes of `attachment` or none. */
void oriel_link_send(oriel_link_t *link, bool wants_ack, const void *attachment, size_t size);

/*
 * Sends the open batch for a caller that may now stay away for long. With `wants_ack`, the batch
 * asks for the acknowledgement that a flush would need.
 */
oriel_status_t oriel_link_send_for_good(oriel_link_t *link, bool wants_ack);

/* RDMA. */

/* Returns the count of writes so far, or 0 if all are confirmed. */
static inline uint64_t oriel_link_writes_to_confirm(const oriel_link_t *link)
{
    return link->writes > link->writes_confirmed ? link->writes : 0;
}

static inline void oriel_link_confirm_writes(oriel_link_t *link, uint64_t count)
{
    link->writes_confirmed = oriel_max(link->writes_confirmed, count);
}

/* Deferred accesses. They have no operation yet, so a flush begins after those before it. */

static inline oriel_deferrer_t *oriel_link_deferrer(const oriel_link_t *link)
{
    return link->deferrer;
}

static inline void oriel_link_set_deferrer(oriel_link_t *link, oriel_deferrer_t *deferrer)
{
    link->deferrer = deferrer;
}

static inline void oriel_link_begin_deferral(oriel_link_t *link)
{
    link->deferrals_begun++;
    oriel_channels_note_unordered(link->channels);
    oriel_link_mark_busy(link);
}

static inline void oriel_link_end_deferral(oriel_link_t *link)
{
    link->deferrals_ended++;
}

static inline uint64_t oriel_link_deferrals_begun(const oriel_link_t *link)
{
    return link->deferrals_begun;
}

/* Whether the first `count` have been started or given up, or never will be. */
static inline bool oriel_link_deferrals_have_ended(const oriel_link_t *link, uint64_t count)
{
    return link->deferrals_ended >= count || link->closing;
}

static inline uint64_t oriel_link_deferred(const oriel_link_t *link)
{
    return link->deferrals_begun - link->deferrals_ended;
}

/* Order between paths. */

static inline bool oriel_link_conflicts(const oriel_link_t *link, oriel_way_t way,
                                        oriel_range_t range)
{
    return oriel_footprint_conflicts(&link->footprint, way, range);
}

static inline bool oriel_link_has_outstanding(const oriel_link_t *link, oriel_way_t way,
                                              oriel_range_t range)
{
    return oriel_footprint_touches(&link->footprint, 1U << way, range);
}

/* Records an access of the user's that has been started. */
static inline void oriel_link_add_access(oriel_link_t *link, oriel_way_t way, oriel_range_t range)
{
    if (oriel_peek(&link->busy)) {
        link->calls++;
        oriel_footprint_add(&link->footprint, way, range);
    }
}

static inline size_t oriel_link_accesses(const oriel_link_t *link)
{
    return link->calls;
}

/* Does not need the lock. Whoever finds the link idle may read its results. */
static inline bool oriel_link_is_busy(const oriel_link_t *link)
{
    return atomic_load_explicit(&link->busy, memory_order_acquire);
}

/* Whether its target has failed. The window is revoked a moment later, and a flush must see it. */
static inline bool oriel_link_is_lost(const oriel_link_t *link)
{
    return oriel_peer_has_failed(link->peer) && oriel_port_is_revoked(oriel_link_port(link));
}

/* Whether its window is being closed, so that nothing more will complete. */
static inline bool oriel_link_is_closing(const oriel_link_t *link)
{
    return link->closing;
}

#endif
