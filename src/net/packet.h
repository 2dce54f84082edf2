/* Filling and sending staged messages. Calls need the lane's lock, and never wait. */
#ifndef ORIEL_NET_PACKET_H
#define ORIEL_NET_PACKET_H

#include "net/endpoint.h"

typedef struct oriel_packet {
    oriel_endpoint_t *endpoint;
    void (*on_sent)(void *arg, oriel_status_t status); /* or NULL */
    void *on_sent_arg;
    oriel_list_t loan; /* in the endpoint's loans, if it has a lender */
    uint64_t lender;   /* the id of the port whose memory is attached, or 0 */
    oriel_packet_kind_t kind;
    size_t size;
    char bytes[];
} oriel_packet_t;

_Static_assert(sizeof(oriel_packet_t) <= ORIEL_CACHE_LINE, "staging leaves one line for this");

/* Returns NULL while the pool, or the endpoint's share of it, is used up. */
oriel_packet_t *oriel_packet_take(oriel_endpoint_t *endpoint, oriel_packet_kind_t kind);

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
    size_t limit = packet->endpoint->limits.message_max;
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
