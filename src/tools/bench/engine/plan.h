/*
 * Where every flow's memory lies, worked out alike on all ranks before any allocation. A rank keeps
 * only the flows that it takes part in.
 */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "tools/bench/engine/workload.h"
#include "tools/common/job.h"

/* Results give each flow a row of its own up to this many. */
enum { MAX_LISTED_FLOWS = 16384 };

/* Notified puts land in the receive block, and all other operations in the exposed one. */
typedef enum block_kind { BLOCK_ORIGIN, BLOCK_EXPOSED, BLOCK_RECEIVE, BLOCK_KINDS } block_kind_t;

/* A lane's part of a block: its slots, and after them perhaps a doorbell. */
typedef struct slice {
    size_t offset; /* in the block */
    size_t disp;   /* in the zone's part of the block */
    size_t slot_size;
    size_t size;
} slice_t;

/* One direction of a flow. Those of a two-way flow are neighbours in the plan. */
typedef struct lane {
    const pattern_t *pattern;
    size_t flow;   /* its number in the pattern */
    size_t number; /* among all lanes of the job */
    size_t tag;    /* its place in the plan of its target */
    bool is_return;
    int origin;
    int target;
    int members[2]; /* by side: the same two, as ranks of the zone */
    uint64_t seed;
    size_t zone; /* its place in this plan */
    size_t slots;
    slice_t slices[BLOCK_KINDS]; /* the first is the origin's, and the others are the target's */
} lane_t;

/* Lanes that share their windows and registrations, and the ranks at their ends. */
typedef struct zone {
    size_t number;
    size_t context; /* zones with the same number share one; the numbers never fall */
    bool receives;  /* some lane has receive slots */
    size_t member_count;
    int *members;
    size_t first_lane; /* in this plan, as is the next */
    size_t end_lane;
    size_t offsets[BLOCK_KINDS]; /* of this rank's slices, which adjoin */
    size_t sizes[BLOCK_KINDS];
} zone_t;

/* What one rank has to provide. */
typedef struct share {
    size_t blocks[BLOCK_KINDS];
    size_t bookkeeping; /* histograms, and the check's copy of remote memory */
    double bytes;       /* of all these, which is right even if they have overflowed */
    size_t lanes;       /* at either end of which it is */
    size_t outgoing;
    size_t contexts;
    size_t windows;
} share_t;

typedef struct plan {
    const workload_t *workload;
    size_t job_size;
    size_t flow_count; /* in the job, as is the next */
    size_t job_lanes;
    uint64_t digest; /* equal for plans that work together */
    share_t *shares; /* by rank */
    size_t lane_count;
    lane_t *lanes;
    size_t zone_count;
    zone_t *zones;
} plan_t;

/*
 * Collective. Plan this rank's part of a workload, which must outlive the plan, and check that all
 * ranks have the same one and that their hosts can hold it. Release the plan even if this fails.
 */
bool plan_make(plan_t *plan, const workload_t *workload, const job_t *job, problem_t *problem);

/* The same for a dry run, which keeps the listed flows of all ranks. Its job may be imagined. */
bool plan_imagine(plan_t *plan, const workload_t *workload, const job_t *job, size_t job_size,
                  problem_t *problem);

void plan_release(plan_t *plan);

typedef struct lane_name {
    char text[PATTERN_NAME_SIZE + 32];
} lane_name_t;

lane_name_t lane_name(const lane_t *lane);

/* An origin's slot holds the source, then what a swap expects, then the result. */
size_t slot_result_offset(const pattern_t *pattern, const mix_entry_t *entry);
size_t slot_origin_size(const pattern_t *pattern, const mix_entry_t *entry);

static inline block_kind_t block_reached_by(operation_t operation)
{
    return operation == OP_NOTIFY ? BLOCK_RECEIVE : BLOCK_EXPOSED;
}

/* The bytes of a slice that hold data. */
static inline size_t lane_data_size(const lane_t *lane, block_kind_t block)
{
    return lane->slots * lane->slices[block].slot_size;
}

/* Where the lane's operations go; the exposed block if to both. */
static inline block_kind_t lane_main_block(const lane_t *lane)
{
    bool only_notifies =
        lane_data_size(lane, BLOCK_EXPOSED) == 0 && lane_data_size(lane, BLOCK_RECEIVE) > 0;
    return only_notifies ? BLOCK_RECEIVE : BLOCK_EXPOSED;
}

#endif
