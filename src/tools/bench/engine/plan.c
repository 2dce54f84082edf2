#include "tools/bench/engine/plan.h"

#include "tools/bench/engine/flows.h"
#include "tools/bench/engine/histogram.h"
#include "tools/bench/engine/noise.h"
#include "tools/common/quantity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_FLOWS = 1 << 28, /* an all-to-all of 16,384 ranks */
    MAX_LANES_PER_RANK = 1 << 18,
    MAX_CONTEXTS_PER_RANK = 64,
    MAX_WINDOWS_PER_RANK = 8192,
    LINE = 64, /* buffers that different threads or flows write never share one */
    SENDER_BYTES = sizeof(histogram_t) + 4096,
    PENDING_BYTES = 160, /* about what a sender keeps for an operation in flight */
    EVERY_RANK = -1
};

/* A rank's part in the last zone that it joined. */
typedef struct seat {
    size_t zone;
    size_t context;
    size_t offsets[BLOCK_KINDS];
} seat_t;

typedef struct planner {
    plan_t *plan;
    int rank;
    seat_t *seats; /* by rank */
    zone_t zone;   /* that is being filled, with room for all ranks as members */
    lane_t next;   /* what the lanes of the pattern have in common */
} planner_t;

size_t slot_result_offset(const pattern_t *pattern, const mix_entry_t *entry)
{
    size_t inputs = (size_t)operation_sends(entry->operation) + (entry->operation == OP_CAS);
    return inputs * layout_span(&pattern->layout, SIDE_ORIGIN, entry->size);
}

size_t slot_origin_size(const pattern_t *pattern, const mix_entry_t *entry)
{
    size_t span = layout_span(&pattern->layout, SIDE_ORIGIN, entry->size);
    return slot_result_offset(pattern, entry) + (operation_fetches(entry->operation) ? span : 0);
}

lane_name_t lane_name(const lane_t *lane)
{
    lane_name_t name;
    snprintf(name.text, sizeof(name.text), "%s.%zu%s", lane->pattern->name, lane->flow,
             lane->is_return ? ".back" : "");
    return name;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static size_t slot_size(const pattern_t *pattern, block_kind_t block)
{
    size_t largest = 0;
    for (const mix_entry_t *entry = pattern->mix.at; entry < pattern->mix.at + pattern->mix.count;
         entry++) {
        size_t there = layout_span(&pattern->layout, SIDE_TARGET, entry->size);
        size_t size = block == BLOCK_ORIGIN ? slot_origin_size(pattern, entry)
                                            : there * (block == block_reached_by(entry->operation));
        largest = MAX(largest, size);
    }
    return largest;
}

static lane_t first_lane_of(const pattern_t *pattern, const memory_policy_t *policy)
{
    lane_t lane = {pattern, .slots = policy->slots > 0 ? policy->slots : pattern->depth};
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        slice_t *slice = &lane.slices[block];
        slice->slot_size = round_up(slot_size(pattern, block), policy->slots_adjoin ? 1 : LINE);
        slice->size = lane.slots * slice->slot_size;
        if (block == BLOCK_EXPOSED && pattern->has_doorbells) {
            slice->size = round_up(slice->size, LINE) + LINE;
        }
    }
    return lane;
}

/* The array doubles whenever its count reaches a power of two. */
static void *make_room(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0 && (array = reallocarray(array, 2 * count + 1, size)) == NULL) {
        die("there is no memory for the plan");
    }
    return array;
}

static int compare_ranks(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int member_of(const zone_t *zone, int rank)
{
    const int *at = bsearch(&rank, zone->members, zone->member_count, sizeof(int), compare_ranks);
    return (int)(at - zone->members);
}

/* Keep the zone if it has a lane that was kept. */
static void end_zone(const planner_t *planner)
{
    plan_t *plan = planner->plan;
    if (planner->zone.first_lane == plan->lane_count) {
        return;
    }
    plan->zones = make_room(plan->zones, plan->zone_count, sizeof(zone_t));
    zone_t *zone = &plan->zones[plan->zone_count++];
    *zone = planner->zone;
    zone->end_lane = plan->lane_count;
    zone->members = allocate_or_die(zone->member_count, sizeof(int));
    memcpy(zone->members, planner->zone.members, zone->member_count * sizeof(int));
    qsort(zone->members, zone->member_count, sizeof(int), compare_ranks);
    for (lane_t *lane = plan->lanes + zone->first_lane; lane < plan->lanes + zone->end_lane;
         lane++) {
        lane->members[SIDE_ORIGIN] = member_of(zone, lane->origin);
        lane->members[SIDE_TARGET] = member_of(zone, lane->target);
    }
}

static void enter_zone(planner_t *planner)
{
    const workload_t *workload = planner->plan->workload;
    const memory_policy_t *policy = &workload->memory;
    const size_t scopes[] = {[SCOPE_PROCESS] = 0,
                             [SCOPE_PATTERN] = (size_t)(planner->next.pattern - workload->patterns),
                             [SCOPE_FLOW] = planner->plan->flow_count};
    scope_t scope = policy->registration == REGISTRATION_SHARED ? policy->context : SCOPE_FLOW;
    zone_t *zone = &planner->zone;
    if (zone->member_count > 0 && zone->number == scopes[scope]) {
        return;
    }
    end_zone(planner);
    *zone = (zone_t){.number = scopes[scope],
                     .context = scopes[policy->context],
                     .receives = planner->next.slices[BLOCK_RECEIVE].size > 0,
                     .members = zone->members,
                     .first_lane = planner->plan->lane_count};
    for (size_t i = 0; scope == SCOPE_PROCESS && i < workload->pattern_count; i++) {
        zone->receives = zone->receives || slot_size(&workload->patterns[i], BLOCK_RECEIVE) > 0;
    }
}

/* Count one more lane at this rank, and make the rank a member of the zone. */
static void join(planner_t *planner, int rank)
{
    zone_t *zone = &planner->zone;
    share_t *share = &planner->plan->shares[rank];
    seat_t *seat = &planner->seats[rank];
    if (share->lanes == 0 || seat->zone != zone->number) {
        share->contexts += share->lanes == 0 || seat->context != zone->context;
        share->windows += planner->plan->workload->memory.registrations * (zone->receives ? 2 : 1);
        *seat = (seat_t){zone->number, .context = zone->context};
        for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
            seat->offsets[block] = round_up(share->blocks[block], LINE);
        }
        zone->members[zone->member_count++] = rank;
    }
    share->lanes++;
}

static void cut_slices(planner_t *planner, lane_t *lane)
{
    share_t *origin = &planner->plan->shares[lane->origin];
    bool has_sender = lane->pattern->operations > 0 || lane->pattern->duration_ns > 0;
    size_t bookkeeping = has_sender ? SENDER_BYTES + lane->pattern->depth * PENDING_BYTES : 0;
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        int owner = block == BLOCK_ORIGIN ? lane->origin : lane->target;
        share_t *share = &planner->plan->shares[owner];
        slice_t *slice = &lane->slices[block];
        slice->offset = round_up(share->blocks[block], LINE);
        slice->disp = slice->offset - planner->seats[owner].offsets[block];
        share->blocks[block] = slice->offset + slice->size;
        share->bytes += (double)lane->slots * (double)slice->slot_size;
        if (owner == planner->rank) {
            planner->zone.offsets[block] = slice->offset - slice->disp;
            planner->zone.sizes[block] = slice->disp + slice->size;
        }
        bookkeeping += block != BLOCK_ORIGIN && planner->plan->workload->check ? slice->size : 0;
    }
    origin->bookkeeping += bookkeeping;
    origin->bytes += (double)bookkeeping;
    origin->outgoing++;
}

static bool add_lane(planner_t *planner, uint64_t from, uint64_t to, bool is_return)
{
    plan_t *plan = planner->plan;
    lane_t lane = planner->next;
    lane.number = plan->job_lanes++;
    lane.tag = plan->shares[to].lanes;
    lane.is_return = is_return;
    lane.origin = (int)from;
    lane.target = (int)to;
    lane.seed = noise_word(plan->workload->seed, MAX_PATTERNS + lane.number);
    lane.zone = plan->zone_count;
    join(planner, lane.origin);
    if (to != from) {
        join(planner, lane.target);
    }
    cut_slices(planner, &lane);
    plan->digest = noise_word(plan->digest, (from << 32 | to) ^ lane.seed ^ planner->zone.number);

    if (planner->rank == EVERY_RANK
            ? plan->flow_count < MAX_LISTED_FLOWS
            : planner->rank == lane.origin || planner->rank == lane.target) {
        plan->lanes = make_room(plan->lanes, plan->lane_count, sizeof(lane));
        plan->lanes[plan->lane_count++] = lane;
    }
    return plan->shares[from].lanes <= MAX_LANES_PER_RANK &&
           plan->shares[to].lanes <= MAX_LANES_PER_RANK;
}

static bool add_flow(void *argument, rank_pair_t flow, problem_t *problem)
{
    planner_t *planner = argument;
    enter_zone(planner);
    bool fits = add_lane(planner, flow.from, flow.to, false) &&
                (!planner->next.pattern->two_way || add_lane(planner, flow.to, flow.from, true));
    planner->next.flow++;
    planner->plan->flow_count++;
    return fits || problem_refuse(problem, "the limit is %d directions of flows at one rank",
                                  MAX_LANES_PER_RANK);
}

static bool add_pattern(planner_t *planner, size_t index, problem_t *problem)
{
    plan_t *plan = planner->plan;
    const workload_t *workload = plan->workload;
    const pattern_t *pattern = &workload->patterns[index];
    planner->next = first_lane_of(pattern, &workload->memory);
    plan->digest = noise_digest(noise_word(plan->digest, pattern->kind), planner->next.slices,
                                sizeof(planner->next.slices));
    plan->digest = noise_digest(plan->digest, pattern->name, strlen(pattern->name));
    return flows_expand(pattern, plan->job_size, noise_word(workload->seed, index),
                        (flow_visitor_t){add_flow, planner, MAX_FLOWS - plan->flow_count},
                        problem) ||
           workload_blame(workload, pattern, problem);
}

static bool check_policy(const plan_t *plan, size_t rank, problem_t *problem)
{
    const memory_policy_t *policy = &plan->workload->memory;
    const share_t *share = &plan->shares[rank];
    if (share->contexts > MAX_CONTEXTS_PER_RANK) {
        return problem_refuse(
            problem, "context: one for each %s gives rank %zu %zu of them, and the limit is %d",
            scope_names[policy->context], rank, share->contexts, MAX_CONTEXTS_PER_RANK);
    }
    return share->windows <= MAX_WINDOWS_PER_RANK ||
           problem_refuse(
               problem,
               "registrations: %zu of each, %s, gives rank %zu %zu of them, and the limit is %d",
               (size_t)policy->registrations, registration_names[policy->registration], rank,
               share->windows, MAX_WINDOWS_PER_RANK);
}

static void draw_up(plan_t *plan, const workload_t *workload, size_t job_size, int rank,
                    problem_t *problem)
{
    const memory_policy_t *policy = &workload->memory;
    const uint64_t facts[] = {policy->registrations, policy->context, workload->check};
    *plan = (plan_t){workload, job_size, .digest = noise_digest(0, facts, sizeof(facts)),
                     .shares = allocate_or_die(job_size, sizeof(share_t))};
    planner_t planner = {plan, rank, .seats = allocate_or_die(job_size, sizeof(seat_t)),
                         .zone.members = allocate_or_die(job_size, sizeof(int))};
    bool fits = true;
    for (size_t i = 0; fits && i < workload->pattern_count; i++) {
        fits = add_pattern(&planner, i, problem);
    }
    end_zone(&planner);
    for (size_t i = 0; fits && i < job_size; i++) {
        fits = check_policy(plan, i, problem);
    }
    free(planner.zone.members);
    free(planner.seats);
}

/* Every rank reads its command and its workload file itself, and they can differ. */
static bool check_agreement(const plan_t *plan, const job_t *job, problem_t *problem)
{
    uint64_t digest = plan->digest;
    require(oriel_group_broadcast(job->world, &digest, sizeof(digest), 0));
    if (problem->exit_status == EXIT_SUCCESS && digest != plan->digest) {
        problem_refuse(problem, "ranks 0 and %d were given different workloads", job->rank);
    }
    return job_agree(job, problem);
}

static double bytes_needed(const job_t *job, const share_t *share)
{
    double staging = 0;
    problem_t unknown;
    quantity_read(job_setting(job, "staging_size").text, &dimension_bytes, &staging, &unknown);
    return share->bytes + staging * (double)share->contexts;
}

bool plan_make(plan_t *plan, const workload_t *workload, const job_t *job, problem_t *problem)
{
    draw_up(plan, workload, (size_t)job->size, job->rank, problem);
    return check_agreement(plan, job, problem) &&
           job_can_hold(job, bytes_needed(job, &plan->shares[job->rank]), problem);
}

bool plan_imagine(plan_t *plan, const workload_t *workload, const job_t *job, size_t job_size,
                  problem_t *problem)
{
    draw_up(plan, workload, job_size > 0 ? job_size : (size_t)job->size, EVERY_RANK, problem);

    /* Of a job that is only imagined, the largest rank at least must fit. */
    double bytes = 0;
    for (size_t rank = 0; rank < plan->job_size; rank++) {
        if (job_size > 0 ? job->rank == 0 : rank == (size_t)job->rank) {
            bytes = fmax(bytes, bytes_needed(job, &plan->shares[rank]));
        }
    }
    return check_agreement(plan, job, problem) && job_can_hold(job, bytes, problem);
}

void plan_release(plan_t *plan)
{
    for (size_t i = 0; i < plan->zone_count; i++) {
        free(plan->zones[i].members);
    }
    free(plan->zones);
    free(plan->shares);
    free(plan->lanes);
}
