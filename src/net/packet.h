/* Filling and sending staged messages. Calls need the lane's lock, and never wait. */
#ifndef ORIEL_NET_PACKET_H
#define ORIEL_NET_PACKET_H

#include "memory/pin.h"
#include "net/endpoint.h"

typedef struct oriel_packet {
    oriel_cell_t cell;
    oriel_endpoint_t *endpoint;
    size_t size;
    size_t limit; /* of the size, in this cell and in one piece of UCX's */
    oriel_packet_kind_t kind;
    void (*on_sent)(void *arg, oriel_status_t status); /* or NULL */
    void *on_sent_arg;
    oriel_list_t loan; /* in the endpoint's loans, if it has a lender */
    uint64_t lender;   /* the id of the port whose memory is attached, or 0 */
    ucp_mem_h handle;  /* of the attachment, or NULL */
    oriel_pin_t *pin;  /* that keeps the handle, or NULL */
    alignas(ORIEL_CACHE_LINE) char bytes[];
} oriel_packet_t;

_Static_assert(sizeof(oriel_packet_t) <= ORIEL_CELL_HEAD, "staging leaves no more for this");

/*
 * Returns NULL while staging memory, or the endpoint's share of it, is used up. A reply has room
 * for the longest message. A batch may start with less, but never with less than an attachment's
 * head.
 *
 * A batch that `waits` for a lock cannot be sent to make room, so it leaves half to the others.
 */
oriel_packet_t *oriel_packet_take(oriel_endpoint_t *endpoint, oriel_packet_kind_t kind, bool waits);

/* Moves a batch to a cell of twice the size. Returns false if it had better be sent. */
bool oriel_packet_grow(oriel_packet_t **packet_p, bool waits);

/* Gives back a packet that will not be sent. */
void oriel_packet_drop(oriel_packet_t *packet);

/* Sends the packet and gives it back afterwards. If that fails, the peer has failed. */
void oriel_packet_send(oriel_packet_t *packet, const void *attachment, size_t attachment_size);

/* Asks for a call once the packet's attachment is no longer needed. */
static inline void oriel_packet_on_sent(oriel_packet_t *packet,
                                        void (*on_sent)(void *arg, oriel_status_t status),
                                        void *arg)
{
    packet->on_sent = on_sent;
    packet->on_sent_arg = arg;
}

/* Says that `handle` covers the attachment, and comes from `pin` unless that is NULL. */
static inline void oriel_packet_use_registration(oriel_packet_t *packet, ucp_mem_h handle,
                                                 oriel_pin_t *pin)
{
    packet->handle = handle;
    packet->pin = oriel_pin_retain(pin);
}

/* Says that the packet's attachment will be the port's memory, which is lent until it is sent. */
void oriel_packet_borrow(oriel_packet_t *packet, const oriel_port_t *port);

/*
 * Whether a packet for the peer still needs that port's memory, and may yet be sent or cancelled.
 * Needs the first lane's lock.
 */
bool oriel_packets_have_borrowed(const oriel_port_t *port, const oriel_peer_t *peer);

static inline void *oriel_packet_bytes(oriel_packet_t *packet)
{
    return packet->bytes;
}

static inline size_t oriel_packet_size(const oriel_packet_t *packet)
{
    return packet->size;
}

/* The bytes that can still be added without UCX having to cut the message. */
static inline size_t oriel_packet_room(const oriel_packet_t *packet)
{
    size_t limit = packet->limit;
    return packet->size < limit ? oriel_align_down(limit - packet->size, sizeof(uint64_t)) : 0;
}

/* Adds `size` bytes, padded to 8, for the caller to fill. */
static inline void *oriel_packet_append(oriel_packet_t *packet, size_t size)
{
    char *bytes = packet->bytes + packet->size;
    packet->size += oriel_wire_size(size);
    if (size % sizeof(uint64_t) != 0) {
        memset(packet->bytes + packet->size - sizeof(uint64_t), 0, sizeof(uint64_t));
    }
    return bytes;
}

#endif
