/* Filling and sending staged messages. Calls need the worker's lock, and never wait. */
#ifndef ORIEL_TRANSPORT_PACKET_H
#define ORIEL_TRANSPORT_PACKET_H

#include "transport/peer.h"
#include "transport/wire.h"

/* NULL while the pool, or the peer's share of it, is used up. The endpoint is open. */
oriel_packet_t *oriel_packet_take(oriel_peer_t *peer, oriel_packet_kind_t kind);

/* Gives back a packet that will not be sent. */
void oriel_packet_drop(oriel_packet_t *packet);

/* The bytes that can still be added without UCX having to cut the message. */
static inline size_t oriel_packet_room(const oriel_packet_t *packet)
{
    size_t limit = packet->peer->endpoint->message_max;
    return packet->size < limit ? oriel_align_down(limit - packet->size, sizeof(uint64_t)) : 0;
}

/* Adds `size` bytes, aligned to 8, for the caller to fill. */
static inline void *oriel_packet_append(oriel_packet_t *packet, size_t size)
{
    char *bytes = packet->bytes + packet->size;
    packet->size += oriel_wire_size(size);
    if (size % sizeof(uint64_t) != 0) {
        memset(packet->bytes + packet->size - sizeof(uint64_t), 0, sizeof(uint64_t));
    }
    return bytes;
}

/* Sends the packet and gives it back afterwards. If that fails, the peer has failed. */
void oriel_packet_send(oriel_packet_t *packet, const void *attachment, size_t attachment_size);

#endif
