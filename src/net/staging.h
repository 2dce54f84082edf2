/*
 * Bounded, registered memory in which messages are put together. It is cut into cells that hold the
 * longest message. A cell can be halved again and again, so that many short ones fit too.
 */
#ifndef ORIEL_NET_STAGING_H
#define ORIEL_NET_STAGING_H

#include "base/list.h"
#include "memory/pool.h"
#include "memory/region.h"

/* Replies have a pool of their own, so that a rank's own traffic cannot stop it from answering. */
typedef enum oriel_packet_kind {
    ORIEL_PACKET_BATCH,
    ORIEL_PACKET_REPLY,
    ORIEL_PACKET_KIND_COUNT
} oriel_packet_kind_t;

enum {
    /* The most bytes in a message that has an attachment, since UCX takes it as its header. */
    ORIEL_ATTACHED_HEAD_MAX = 512,
    /* The start of a cell, which is no part of its message. */
    ORIEL_CELL_HEAD = 128,
    ORIEL_HALVINGS_MAX = 10
};

typedef struct oriel_cell {
    oriel_list_t node; /* while it is free */
    bool free;
    uint8_t halvings;
    uint16_t upper; /* bit n is set if it lies in the upper half at the nth halving */
} oriel_cell_t;

/* The cells of one kind. */
typedef struct oriel_cells {
    oriel_pool_t whole;
    oriel_list_t parts[ORIEL_HALVINGS_MAX + 1]; /* the free ones, by their halvings */
    size_t sizes[ORIEL_HALVINGS_MAX + 1];
    unsigned halvings_max;
    size_t size;
    size_t used;
    size_t taken; /* cells */
} oriel_cells_t;

/* All zero is no staging, which may be destroyed too. */
typedef struct oriel_staging {
    oriel_region_t region;
    oriel_cells_t cells[ORIEL_PACKET_KIND_COUNT];
} oriel_staging_t;

/* The bytes in a packet: a fragment of data, and the headers that go with it. */
size_t oriel_packet_capacity(size_t fragment_size);

/* The memory for each kind that a setting of `size` stands for: whole cells, and at least one. */
size_t oriel_staging_share(size_t size, size_t fragment_size);

oriel_status_t oriel_staging_create(oriel_staging_t *staging, ucp_context_h ucp, size_t size,
                                    size_t fragment_size);
void oriel_staging_destroy(oriel_staging_t *staging);

/* Returns NULL if no cell of that size, or larger, is free. */
oriel_cell_t *oriel_cell_take(oriel_cells_t *cells, unsigned halvings);
void oriel_cell_give(oriel_cells_t *cells, oriel_cell_t *cell);

#endif
