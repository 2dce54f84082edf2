/* A lane as a rank at either end of it has it in a run: its memory, windows and check. */
#ifndef BENCH_CHANNEL_H
#define BENCH_CHANNEL_H

#include "tools/bench/engine/plan.h"

#include <stdatomic.h>

/* A zone as this rank has it. */
typedef struct site {
    const zone_t *zone;
    oriel_context_t *context;
    oriel_group_t *group;
    oriel_group_t *subset;             /* of the job's context; NULL if it would be the world */
    char *memory[BLOCK_KINDS];         /* which may be on a device */
    ptrdiff_t *addresses[BLOCK_KINDS]; /* by member; NULL unless the window is dynamic */
    size_t key_count;                  /* registrations, which its lanes use in turn */
    oriel_window_t **windows;          /* for each, an exposed one; then any that receive */
} site_t;

/* What a lane's notices have said. */
typedef struct receipts {
    _Atomic uint64_t count;
    _Atomic uint64_t sum; /* of a hash of each */
} receipts_t;

typedef struct channel {
    const lane_t *lane;
    const site_t *site;
    oriel_datatype_t *datatypes[2]; /* by side; NULL if both are contiguous */
    char *shadows[BLOCK_KINDS];     /* at the origin of a check: what the target must hold */
    receipts_t sent;
    receipts_t taken;
    char mismatch[160]; /* the first that this rank has found, or empty */
} channel_t;

/* The lane's slice of a block that this rank owns. */
static inline char *channel_slice(const channel_t *channel, block_kind_t block)
{
    return channel->site->memory[block] + channel->lane->slices[block].disp;
}

static inline oriel_window_t *channel_window(const channel_t *channel, block_kind_t block,
                                             size_t turn)
{
    const site_t *site = channel->site;
    return site->windows[turn % site->key_count + (block == BLOCK_RECEIVE ? site->key_count : 0)];
}

/* Where the slice of one of the target's blocks is, in its windows. */
static inline ptrdiff_t channel_disp(const channel_t *channel, block_kind_t block)
{
    const ptrdiff_t *addresses = channel->site->addresses[block];
    return (ptrdiff_t)channel->lane->slices[block].disp +
           (addresses != NULL ? addresses[channel->lane->members[SIDE_TARGET]] : 0);
}

/* From the start of the exposed slice, whose last word it is. */
static inline ptrdiff_t channel_doorbell(const channel_t *channel)
{
    return (ptrdiff_t)(channel->lane->slices[BLOCK_EXPOSED].size - sizeof(uint64_t));
}

/* How the rank at one end reaches the other. */
route_t channel_route(const channel_t *channel, side_t side);

/* Give this rank's slices and shadows their first contents, and forget all notices. */
void channel_reset(channel_t *channel, int rank);

/* The origin sets the doorbell, which takes a passive epoch, and the target reads it. */
void channel_ring(const channel_t *channel, uint64_t value);
uint64_t channel_listen(const channel_t *channel);

/* The same outside any epoch, with the value 1. */
void channel_ring_alone(const channel_t *channel);

/* Load a word of the exposed slice, at the target. It drives no progress. */
uint64_t channel_peek(const channel_t *channel, ptrdiff_t offset);

/* Note a mismatch, unless there is one. */
PRINTF_LIKE(2) void channel_fail(channel_t *channel, const char *format, ...);

void receipts_add(receipts_t *receipts, int source, ptrdiff_t offset, size_t length);

#endif
