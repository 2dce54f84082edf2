/* Every flow and every slice of memory, worked out alike on all ranks before any allocation. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "tools/bench/traffic/workload.h"

enum { MAX_CONTEXTS_PER_RANK = 64, MAX_WINDOWS_PER_RANK = 8192, DOORBELL_SIZE = 64 };

/* Notified puts land in the receive block, and all other operations in the exposed one. */
typedef enum block_kind { BLOCK_ORIGIN, BLOCK_EXPOSED, BLOCK_RECEIVE, BLOCK_KINDS } block_kind_t;

/* A lane's part of a block: its slots, and after them the doorbell of a ping-pong. */
typedef struct slice {
    size_t offset;
    size_t slot_size;
    size_t size;
} slice_t;

/* One direction of a flow. Those of a two-way flow are neighbours in the plan. */
typedef struct lane {
    char name[PATTERN_NAME_SIZE + 16];
    const pattern_t *pattern;
    bool is_return;
    int origin;
    int target;
    size_t place; /* among the lanes of its origin */
    uint64_t seed;

    /* Lanes with the same number share a context, or registrations. The numbers never fall. */
    size_t context;
    size_t zone;
    bool zone_receives; /* some lane of the zone has receive slots */

    size_t slots;
    slice_t slices[BLOCK_KINDS]; /* each in the block of lane_owner() */
} lane_t;

/* What one rank has to provide. */
typedef struct share {
    size_t blocks[BLOCK_KINDS];
    size_t bookkeeping; /* histograms, and the check's copy of remote memory */
    size_t lanes;
    size_t contexts;
    size_t windows;
} share_t;

typedef struct plan {
    const workload_t *workload;
    size_t job_size;
    size_t flow_count;
    size_t lane_count;
    lane_t *lanes;
    share_t *shares; /* by rank */
} plan_t;

/* The workload must be settled, and outlive the plan. Release the plan even if this fails. */
bool plan_make(plan_t *plan, const workload_t *workload, size_t job_size, problem_t *problem);
void plan_release(plan_t *plan);

/* Equal for plans that work together. */
uint64_t plan_digest(const plan_t *plan);

size_t share_bytes(const share_t *share);

static inline int lane_owner(const lane_t *lane, block_kind_t block)
{
    return block == BLOCK_ORIGIN ? lane->origin : lane->target;
}

static inline block_kind_t block_reached_by(operation_t operation)
{
    return operation == OP_NOTIFY ? BLOCK_RECEIVE : BLOCK_EXPOSED;
}

/* The bytes of a slice that hold data. */
static inline size_t lane_data_size(const lane_t *lane, block_kind_t block)
{
    return lane->slots * lane->slices[block].slot_size;
}

/* A lane's image is all its data at the target: the exposed slots, then the receive slots. */
static inline size_t lane_image_offset(const lane_t *lane, block_kind_t block)
{
    return block == BLOCK_RECEIVE ? lane_data_size(lane, BLOCK_EXPOSED) : 0;
}

static inline size_t lane_image_size(const lane_t *lane)
{
    return lane_data_size(lane, BLOCK_EXPOSED) + lane_data_size(lane, BLOCK_RECEIVE);
}

/* Where the lane's operations go; the exposed block if to both. */
static inline block_kind_t lane_main_block(const lane_t *lane)
{
    return lane_data_size(lane, BLOCK_EXPOSED) > 0 ? BLOCK_EXPOSED : BLOCK_RECEIVE;
}

#endif
