#include "tools/bench/engine/fabric.h"

#include <unistd.h>

static const memory_policy_t *policy_of(const fabric_t *fabric)
{
    return &fabric->plan.workload->memory;
}

static void allocate_block(fabric_t *fabric, block_kind_t block, problem_t *problem)
{
    const memory_policy_t *policy = policy_of(fabric);
    size_t size = fabric->plan.shares[fabric->job.rank].blocks[block];
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    bool is_the_windows = policy->flavor == FLAVOR_ALLOCATE || policy->flavor == FLAVOR_SHARED;
    const oriel_memory_params_t params = {.field_mask = ORIEL_MEMORY_FIELD_ALIGNMENT |
                                                        ORIEL_MEMORY_FIELD_KIND |
                                                        ORIEL_MEMORY_FIELD_NONBLOCKING,
                                          .alignment = page,
                                          .kind = policy->kind,
                                          .nonblocking = policy->nonblocking};
    fabric->blocks[block] = NULL;
    fabric->allocations[block] = NULL;
    if (size == 0 || (block != BLOCK_ORIGIN && is_the_windows)) {
        return;
    }
    if (policy->buffers == BUFFERS_HEAP) {
        if (posix_memalign((void **)&fabric->blocks[block], page, size) != 0) {
            problem_refuse(problem, "there is no memory for a buffer of %zu bytes", size);
        }
    } else if (problem_accept(problem, oriel_memory_allocate(fabric->job.context, size, &params,
                                                             &fabric->allocations[block]))) {
        fabric->blocks[block] = oriel_memory_address(fabric->allocations[block]);
    }
}

static void free_blocks(const fabric_t *fabric)
{
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        if (fabric->allocations[block] != NULL) {
            require(oriel_memory_free(fabric->allocations[block]));
        } else {
            free(fabric->blocks[block]);
        }
    }
}

/* It is hosted by the job's context, so that only the ranks that use it have to open it. */
static oriel_context_t *context_for(fabric_t *fabric, const zone_t *zone)
{
    if (policy_of(fabric)->context == SCOPE_PROCESS) {
        return fabric->job.context;
    }
    if (zone == fabric->plan.zones || zone->context != zone[-1].context) {
        oriel_context_params_t params = fabric->params;
        params.field_mask |= ORIEL_CONTEXT_FIELD_HOSTED;
        params.hosted = 1;
        require(oriel_context_open(&params, &fabric->contexts[fabric->context_count]));
        fabric->context_count++;
    }
    return fabric->contexts[fabric->context_count - 1];
}

static int gather_through(void *group, const void *mine, size_t size, void *all)
{
    return oriel_group_allgather(group, mine, size, all) != ORIEL_OK;
}

static void make_group(const job_t *job, site_t *site)
{
    const zone_t *zone = site->zone;
    if (zone->member_count < (size_t)job->size) {
        require(oriel_group_create_subset(job->world, zone->members, zone->member_count,
                                          zone->number, &site->subset));
    }
    site->group = site->subset != NULL ? site->subset : job->world;
    if (site->context != job->context) {
        oriel_group_params_t params = {.field_mask =
                                           ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER,
                                       .rank = oriel_group_rank(site->group),
                                       .size = oriel_group_size(site->group),
                                       .allgather = gather_through,
                                       .allgather_arg = site->group};
        require(oriel_group_create_hosted(site->context, &params, &site->group));
    }
}

static void open_site(fabric_t *fabric, site_t *site, const zone_t *zone)
{
    const memory_policy_t *policy = policy_of(fabric);
    *site = (site_t){zone, context_for(fabric, zone), .key_count = policy->registrations};
    make_group(&fabric->job, site);
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        char *start = fabric->blocks[block];
        site->memory[block] = start != NULL ? start + zone->offsets[block] : NULL;
    }
    size_t size = policy->buffers == BUFFERS_REGISTERED ? zone->sizes[BLOCK_ORIGIN] : 0;
    for (size_t i = 0; size > 0 && i < site->key_count; i++) {
        require(oriel_memory_register(site->context, site->memory[BLOCK_ORIGIN], size, NULL,
                                      &fabric->registrations[fabric->registration_count++]));
    }
}

static void close_site(const job_t *job, site_t *site)
{
    if (site->context != job->context) {
        require(oriel_group_free(site->group));
    }
    if (site->subset != NULL) {
        require(oriel_group_free(site->subset));
    }
    free(site->addresses[BLOCK_RECEIVE]);
    free(site->addresses[BLOCK_EXPOSED]);
}

static void open_channel(fabric_t *fabric, channel_t *channel, const lane_t *lane)
{
    const pattern_t *pattern = lane->pattern;
    *channel = (channel_t){lane, .site = &fabric->sites[lane->zone]};
    if (lane->origin != fabric->job.rank) {
        return;
    }
    fabric->outgoing[fabric->outgoing_count++] = channel;
    for (side_t side = SIDE_ORIGIN; side <= SIDE_TARGET && pattern->layout.block_count > 0;
         side++) {
        channel->datatypes[side] =
            layout_datatype(&pattern->layout, side, pattern->type, pattern->mix.at->size);
    }
    for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS && fabric->plan.workload->check;
         block++) {
        channel->shadows[block] = allocate_or_die(lane_data_size(lane, block), 1);
    }
}

static void close_channel(channel_t *channel)
{
    for (side_t side = SIDE_ORIGIN; side <= SIDE_TARGET && channel->datatypes[side] != NULL;
         side++) {
        require(oriel_datatype_free(channel->datatypes[side]));
    }
    free(channel->shadows[BLOCK_RECEIVE]);
    free(channel->shadows[BLOCK_EXPOSED]);
}

static bool allocate_blocks(fabric_t *fabric, problem_t *problem)
{
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        allocate_block(fabric, block, problem);
    }
    if (!job_agree(&fabric->job, problem)) {
        free_blocks(fabric);
        return false;
    }
    return true;
}

bool fabric_open(fabric_t *fabric, const workload_t *workload, problem_t *problem)
{
    plan_t *plan = &fabric->plan;
    if (!plan_make(plan, workload, &fabric->job, problem) || !allocate_blocks(fabric, problem)) {
        plan_release(plan);
        return false;
    }
    fabric->sites = allocate_or_die(plan->zone_count, sizeof(site_t));
    fabric->channels = allocate_or_die(plan->lane_count, sizeof(channel_t));
    fabric->outgoing_count = fabric->registration_count = 0;
    fabric->outgoing = allocate_or_die(plan->lane_count, sizeof(channel_t *));
    fabric->contexts = allocate_or_die(plan->zone_count, sizeof(oriel_context_t *));
    size_t windows = plan->shares[fabric->job.rank].windows;
    fabric->queues = allocate_or_die(windows, sizeof(oriel_window_t *));
    fabric->windows = allocate_or_die(windows, sizeof(oriel_window_t *));
    fabric->registrations = allocate_or_die(windows, sizeof(oriel_memory_t *));

    /* All ranks take the zones in one order, so their collective calls cannot deadlock. */
    for (size_t i = 0; i < plan->zone_count; i++) {
        open_site(fabric, &fabric->sites[i], &plan->zones[i]);
    }
    for (size_t i = 0; i < plan->lane_count; i++) {
        open_channel(fabric, &fabric->channels[i], &plan->lanes[i]);
    }
    return true;
}

void fabric_close(fabric_t *fabric)
{
    fabric_withdraw(fabric);
    for (size_t i = 0; i < fabric->registration_count; i++) {
        require(oriel_memory_free(fabric->registrations[i]));
    }
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        close_channel(&fabric->channels[i]);
    }
    for (size_t i = 0; i < fabric->plan.zone_count; i++) {
        close_site(&fabric->job, &fabric->sites[i]);
    }
    require(oriel_group_barrier(fabric->job.world));
    while (fabric->context_count > 0) {
        require(oriel_context_close(fabric->contexts[--fabric->context_count]));
    }
    free(fabric->registrations);
    free(fabric->windows);
    free(fabric->queues);
    free(fabric->contexts);
    free(fabric->outgoing);
    free(fabric->channels);
    free(fabric->sites);
    free_blocks(fabric);
    plan_release(&fabric->plan);
}

bool fabric_make(fabric_t *fabric, const workload_t *workload, problem_t *problem)
{
    if (!fabric_open(fabric, workload, problem)) {
        return false;
    }
    fabric_expose(fabric, problem);
    if (!job_agree(&fabric->job, problem)) {
        fabric_close(fabric);
        return false;
    }
    fabric_reset(fabric);
    return true;
}
