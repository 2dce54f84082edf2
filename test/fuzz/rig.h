/*
 * What the message target works on: a context of one rank, and for each input a fresh window with
 * the same ids. All memory that messages may touch lies at fixed addresses, between pages that
 * fault.
 */
#ifndef TEST_FUZZ_RIG_H
#define TEST_FUZZ_RIG_H

#include "api/context.h"

enum {
    RIG_BLOCK = 64 * 1024,
    RIG_WINDOW = 0x20000000,                     /* a block; two regions if it is dynamic */
    RIG_FAR_REGION = RIG_WINDOW + 2 * RIG_BLOCK, /* a block, only of a dynamic window */
    RIG_RESULTS = RIG_WINDOW + 4 * RIG_BLOCK,
    RIG_ARENA_SIZE = 2 * RIG_BLOCK,
    RIG_SELF = 6, /* ids of contexts; the other two are on the node, and in no window */
    RIG_NEIGHBOUR = 7,
    RIG_BYSTANDER = 8,
    RIG_PORT = 1, /* ids without their generations */
    RIG_LINK = 0,
    RIG_BATCHES_SENT = 2,
    RIG_RESULT_SIZE = 24 /* awaited in slot 0 as a row, and in slot 1 with gaps */
};

typedef struct rig {
    oriel_context_t *context;
    oriel_net_t *net;
    oriel_lane_t *lane;
    oriel_group_t *group;
    oriel_peer_t *self;
    oriel_peer_t *neighbour;
    char *arena; /* the neighbour's shared memory */
    oriel_datatype_t *gapped;

    /* For one input. */
    oriel_window_t *window;
    oriel_link_t *link;
    bool arena_used;
    uint64_t acknowledged;
    bool refused;     /* a reply said so, or a mailbox was refused */
    unsigned answers; /* replies, data and reports that the library sent */
} rig_t;

/* Takes the lane's lock, which rig_end() releases. */
rig_t *rig_begin(bool dynamic);

/* Checks that results went only where they belong, and that nothing stays taken. */
void rig_end(rig_t *rig);

/* The inbox of the window, or NULL if no batch has reached it. */
oriel_inbox_t *rig_inbox(const rig_t *rig);

/* Whether the window has those bytes. */
bool rig_exposes(const rig_t *rig, ptrdiff_t offset, size_t size);

/* Writes a message into a ring at the start of the neighbour's memory, if that has room. */
void rig_post(rig_t *rig, unsigned handler, const oriel_reader_t *message);

#endif
