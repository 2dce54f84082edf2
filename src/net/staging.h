/* Bounded, registered memory in which messages are put together. */
#ifndef ORIEL_NET_STAGING_H
#define ORIEL_NET_STAGING_H

#include "memory/pool.h"
#include "memory/region.h"

/* Replies have a pool of their own, so that a rank's own traffic cannot stop it from answering. */
typedef enum oriel_packet_kind {
    ORIEL_PACKET_BATCH,
    ORIEL_PACKET_REPLY,
    ORIEL_PACKET_KIND_COUNT
} oriel_packet_kind_t;

/* The most bytes in a message that has an attachment, since UCX takes it as its header. */
enum { ORIEL_ATTACHED_HEAD_MAX = 512 };

/* All zero is no staging, which may be destroyed too. */
typedef struct oriel_staging {
    oriel_region_t region;
    oriel_pool_t pools[ORIEL_PACKET_KIND_COUNT];
} oriel_staging_t;

/* The bytes in a packet: a fragment of data, and the headers that go with it. */
size_t oriel_packet_capacity(size_t fragment_size);

/* How many packets of each kind `size` bytes of staging stand for; at least one. */
size_t oriel_staging_packets(size_t size, size_t fragment_size);

oriel_status_t oriel_staging_create(oriel_staging_t *staging, ucp_context_h ucp, size_t size,
                                    size_t fragment_size);
void oriel_staging_destroy(oriel_staging_t *staging);

#endif
