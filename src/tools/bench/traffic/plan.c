#include "tools/bench/traffic/plan.h"

#include "tools/bench/histogram.h"
#include "tools/bench/noise.h"
#include "tools/bench/traffic/flows.h"
#include "tools/bench/traffic/transfer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t slot_size(const mix_t *mix, block_kind_t block)
{
    size_t largest = 0;
    for (const mix_entry_t *entry = mix->at; entry < mix->at + mix->count; entry++) {
        size_t there = block == block_reached_by(entry->operation) ? entry->size : 0;
        size_t size = block == BLOCK_ORIGIN ? transfer_origin_size(entry) : there;
        largest = size > largest ? size : largest;
    }
    return round_to_line(largest);
}

static void cut_slices(plan_t *plan, lane_t *lane)
{
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        size_t *used = &plan->shares[lane_owner(lane, block)].blocks[block];
        slice_t *slice = &lane->slices[block];
        slice->offset = *used;
        slice->slot_size = slot_size(&lane->pattern->mix, block);
        slice->size = lane->slots * slice->slot_size;
        if (block == BLOCK_EXPOSED && lane->pattern->kind == PATTERN_PINGPONG) {
            slice->size += DOORBELL_SIZE;
        }
        *used += slice->size;
    }
}

static void add_lane(plan_t *plan, const pattern_t *pattern, size_t number, rank_pair_t flow,
                     bool is_return)
{
    const workload_t *workload = plan->workload;
    const memory_policy_t *policy = &workload->memory;
    const size_t scopes[] = {[SCOPE_PROCESS] = 0,
                             [SCOPE_PATTERN] = (size_t)(pattern - workload->patterns),
                             [SCOPE_FLOW] = plan->flow_count};
    lane_t *lane = &plan->lanes[plan->lane_count];
    *lane = (lane_t){
        .pattern = pattern,
        .is_return = is_return,
        .origin = (int)(is_return ? flow.to : flow.from),
        .target = (int)(is_return ? flow.from : flow.to),
        .seed = noise_word(workload->seed, MAX_PATTERNS + plan->lane_count),
        .context = scopes[policy->context],
        .zone = scopes[policy->registration == REGISTRATION_SHARED ? policy->context : SCOPE_FLOW],
        .slots = policy->slots > 0 ? policy->slots : pattern->depth};
    snprintf(lane->name, sizeof(lane->name), "%s.%u%s", pattern->name, (unsigned)number,
             is_return ? ".back" : "");
    cut_slices(plan, lane);

    share_t *share = &plan->shares[lane->origin];
    lane->place = share->lanes++;
    share->bookkeeping += sizeof(histogram_t) + pattern->depth * sizeof(transfer_t) +
                          (workload->check ? lane_image_size(lane) : 0);
    plan->lane_count++;
}

static bool add_patterns(plan_t *plan, pair_list_t *flows, problem_t *problem)
{
    const workload_t *workload = plan->workload;
    for (size_t i = 0; i < workload->pattern_count; i++) {
        const pattern_t *pattern = &workload->patterns[i];
        if (!flows_expand(pattern, plan->job_size, noise_word(workload->seed, i), flows, problem)) {
            return workload_blame(workload, pattern, problem);
        }
        for (size_t number = 0; plan->flow_count < flows->count; number++, plan->flow_count++) {
            add_lane(plan, pattern, number, flows->at[plan->flow_count], false);
            if (pattern->two_way) {
                add_lane(plan, pattern, number, flows->at[plan->flow_count], true);
            }
        }
    }
    return true;
}

static void mark_receiving_zones(plan_t *plan)
{
    const lane_t *last = plan->lanes + plan->lane_count;
    for (lane_t *first = plan->lanes, *end = first; first < last;) {
        bool receives = false;
        for (; end < last && end->zone == first->zone; end++) {
            receives = receives || end->slices[BLOCK_RECEIVE].size > 0;
        }
        for (; first < end; first++) {
            first->zone_receives = receives;
        }
    }
}

static void count_contexts_and_windows(plan_t *plan)
{
    /* For each rank, the last lane that it took part in. */
    size_t *last = allocate_or_die(plan->job_size, sizeof(*last));
    for (size_t i = 0; i < plan->lane_count; i++) {
        const lane_t *lane = &plan->lanes[i];
        for (block_kind_t end = 0; end <= BLOCK_EXPOSED; end++) {
            int rank = lane_owner(lane, end);
            share_t *share = &plan->shares[rank];
            const lane_t *before = &plan->lanes[last[rank]];
            share->contexts += share->contexts == 0 || before->context != lane->context;
            if (share->windows == 0 || before->zone != lane->zone) {
                share->windows +=
                    plan->workload->memory.registrations * (lane->zone_receives ? 2 : 1);
            }
            last[rank] = i;
        }
    }
    free(last);
}

static bool check_policy(const plan_t *plan, problem_t *problem)
{
    const memory_policy_t *policy = &plan->workload->memory;
    for (size_t rank = 0; rank < plan->job_size; rank++) {
        const share_t *share = &plan->shares[rank];
        if (share->contexts > MAX_CONTEXTS_PER_RANK) {
            return problem_refuse(problem,
                                  "context: one for each %s gives rank %zu %zu of them, and the "
                                  "limit is %d",
                                  scope_names[policy->context], rank, share->contexts,
                                  MAX_CONTEXTS_PER_RANK);
        }
        if (share->windows > MAX_WINDOWS_PER_RANK) {
            return problem_refuse(problem,
                                  "registrations: %zu of each, %s, gives rank %zu %zu of them, and "
                                  "the limit is %d",
                                  (size_t)policy->registrations,
                                  registration_names[policy->registration], rank, share->windows,
                                  MAX_WINDOWS_PER_RANK);
        }
    }
    return true;
}

bool plan_make(plan_t *plan, const workload_t *workload, size_t job_size, problem_t *problem)
{
    *plan = (plan_t){.workload = workload,
                     .job_size = job_size,
                     .lanes = allocate_or_die(2 * MAX_FLOWS, sizeof(lane_t)),
                     .shares = allocate_or_die(job_size, sizeof(share_t))};
    pair_list_t flows = {0};
    bool added = add_patterns(plan, &flows, problem);
    free(flows.at);
    if (!added) {
        return false;
    }
    mark_receiving_zones(plan);
    count_contexts_and_windows(plan);
    return check_policy(plan, problem);
}

void plan_release(plan_t *plan)
{
    free(plan->shares);
    free(plan->lanes);
}

uint64_t plan_digest(const plan_t *plan)
{
    uint64_t digest = noise_word(plan->workload->memory.registrations, plan->workload->check);
    for (const lane_t *lane = plan->lanes; lane < plan->lanes + plan->lane_count; lane++) {
        const uint64_t facts[] = {
            (uint64_t)lane->origin, (uint64_t)lane->target, lane->seed, lane->context, lane->zone,
            lane->pattern->kind};
        digest = noise_digest(digest, facts, sizeof(facts));
        digest = noise_digest(digest, lane->slices, sizeof(lane->slices));
        digest = noise_digest(digest, lane->name, strlen(lane->name));
    }
    return digest;
}

size_t share_bytes(const share_t *share)
{
    return share->blocks[BLOCK_ORIGIN] + share->blocks[BLOCK_EXPOSED] +
           share->blocks[BLOCK_RECEIVE] + share->bookkeeping;
}
