/*
 * The relay takes a collective call's data once through the group's schedule. Each message bears
 * the call's signature. A rank that finds a difference, or cannot do its part, goes on with the
 * schedule but sends the cause in place of data. So the call fails on all ranks, and none hangs.
 */
#ifndef ORIEL_GROUP_RELAY_H
#define ORIEL_GROUP_RELAY_H

#include "group/group.h"

/* The data of one message. */
typedef struct oriel_piece {
    const char *bytes;
    size_t size;
    oriel_rank_span_t
        wanted; /* in an all-gather, the ranks whose records the sender's tree wants */
} oriel_piece_t;

/* What a kind of call does with its data. It embeds this in its own state. */
typedef struct oriel_payload {
    oriel_signature_t signature;
    oriel_piece_t (*give)(struct oriel_payload *payload, const oriel_step_t *step);
    /*
     * Returns false if the piece is malformed. It is NULL where the step names this rank. The bytes
     * that a rank hears from its parent stay until it has answered its children.
     */
    bool (*take)(struct oriel_payload *payload, const oriel_step_t *step,
                 const oriel_piece_t *piece);
} oriel_payload_t;

/* If `status` is a failure, the payload is not used, and all ranks fail with it and its cause. */
oriel_status_t oriel_group_relay(oriel_group_t *group, oriel_status_t status,
                                 oriel_payload_t *payload);

/* For a rank that leaves a collective call early: the others must not go on waiting for it. */
oriel_status_t oriel_group_break_off(oriel_group_t *group, oriel_status_t status);

#endif
