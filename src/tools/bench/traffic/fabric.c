#include "tools/bench/traffic/fabric.h"

#include "tools/bench/noise.h"
#include "tools/common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUEUE = 1 << 20, WINDOW_NAME_SIZE = 64 };

/* The lanes that share registrations, and the ranks at their ends. */
typedef struct zone {
    const lane_t *first;
    const lane_t *end;
    size_t member_count;
    int *members;
    int *member_of;                /* by rank in the job; -1 for a stranger */
    size_t (*starts)[BLOCK_KINDS]; /* by member: where the zone begins in each of its blocks */
} zone_t;

void fabric_progress(const fabric_t *fabric)
{
    oriel_progress(fabric->job->context);
    for (size_t i = 0; i < fabric->context_count; i++) {
        oriel_progress(fabric->contexts[i]);
    }
}

/* A rank that waits must serve its other contexts and empty its queues of notices, or two ranks
 * could wait forever. */
static void serve_all(void *argument)
{
    const fabric_t *fabric = argument;
    if (fabric->context_count > 0) {
        fabric_progress(fabric);
    }
    receiver_poll(&fabric->receiver);
    fabric->on_wait();
}

const oriel_context_params_t *fabric_init(fabric_t *fabric, const memory_policy_t *policy,
                                          void (*on_wait)(void))
{
    size_t count = 0;
    *fabric = (fabric_t){.on_wait = on_wait};
    if (policy->staging != STAGING_UNSET) {
        fabric->settings[count++] = (oriel_setting_t){"staging", staging_names[policy->staging]};
    }
    if (policy->numa[0] != '\0') {
        fabric->settings[count++] = (oriel_setting_t){"numa", policy->numa};
    }
    fabric->params = (oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                            ORIEL_CONTEXT_FIELD_PROGRESS,
                                              .settings = fabric->settings,
                                              .setting_count = count,
                                              .progress = serve_all,
                                              .progress_arg = fabric};
    return &fabric->params;
}

char *fabric_slice(const fabric_t *fabric, const lane_t *lane, block_kind_t block)
{
    if (lane->slices[block].size == 0) {
        return NULL;
    }
    return (char *)oriel_memory_address(fabric->blocks[block]) + lane->slices[block].offset;
}

static void free_blocks(fabric_t *fabric)
{
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        if (fabric->blocks[block] != NULL) {
            require(oriel_memory_free(fabric->blocks[block]));
        }
    }
}

static bool allocate_blocks(fabric_t *fabric, problem_t *problem)
{
    const job_t *job = fabric->job;
    const share_t *share = &fabric->plan->shares[job->rank];
    for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
        if (share->blocks[block] > 0) {
            problem_accept(problem, oriel_memory_allocate(job->context, share->blocks[block], NULL,
                                                          &fabric->blocks[block]));
        }
    }
    if (!job_agree(job, problem)) {
        free_blocks(fabric);
        return false;
    }
    return true;
}

static void fill_slices(const fabric_t *fabric, const lane_t *lane)
{
    if (lane->origin == fabric->job->rank) {
        noise_fill(fabric_slice(fabric, lane, BLOCK_ORIGIN), lane->slices[BLOCK_ORIGIN].size,
                   ~lane->seed, 0);
    }
    for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS; block++) {
        char *slice = lane->target == fabric->job->rank ? fabric_slice(fabric, lane, block) : NULL;
        if (slice != NULL) {
            size_t data = lane_data_size(lane, block);
            noise_fill(slice, data, lane->seed, lane_image_offset(lane, block));
            memset(slice + data, 0, lane->slices[block].size - data);
        }
    }
}

/* Move on to the next zone, and list its members. */
static void zone_advance(zone_t *zone, const plan_t *plan)
{
    while (zone->member_count > 0) {
        zone->member_of[zone->members[--zone->member_count]] = -1;
    }
    zone->first = zone->end;
    for (; zone->end < plan->lanes + plan->lane_count && zone->end->zone == zone->first->zone;
         zone->end++) {
        const lane_t *lane = zone->end;
        for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
            int rank = lane_owner(lane, block);
            if (zone->member_of[rank] < 0) {
                zone->member_of[rank] = (int)zone->member_count;
                memset(zone->starts[zone->member_count], -1, sizeof(*zone->starts));
                zone->members[zone->member_count++] = rank;
            }
            size_t *start = &zone->starts[zone->member_of[rank]][block];
            *start = *start == SIZE_MAX ? lane->slices[block].offset : *start;
        }
    }
}

/* A zone's slices on one rank adjoin. Returns their size. */
static size_t zone_range(const fabric_t *fabric, const zone_t *zone, block_kind_t block,
                         char **start_p)
{
    size_t size = 0;
    *start_p = NULL;
    for (const lane_t *lane = zone->first; lane < zone->end; lane++) {
        if (lane_owner(lane, block) == fabric->job->rank) {
            *start_p = size == 0 ? fabric_slice(fabric, lane, block) : *start_p;
            size += lane->slices[block].size;
        }
    }
    return size;
}

static void zone_link(fabric_t *fabric, const zone_t *zone, oriel_context_t *context)
{
    for (const lane_t *lane = zone->first; lane < zone->end; lane++) {
        link_t *link = &fabric->links[lane - fabric->plan->lanes];
        *link = (link_t){.keys = &fabric->keys[fabric->key_count],
                         .context = context,
                         .origin = zone->member_of[lane->origin],
                         .target = zone->member_of[lane->target]};
        for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS; block++) {
            link->disps[block] =
                (ptrdiff_t)(lane->slices[block].offset - zone->starts[link->target][block]);
        }
    }
}

/* A notice for each receive slot, as far as the library's limit goes. */
static size_t zone_notices(const fabric_t *fabric, const zone_t *zone)
{
    size_t count = 0;
    for (const lane_t *lane = zone->first; lane < zone->end; lane++) {
        if (lane->target == fabric->job->rank && lane->slices[BLOCK_RECEIVE].size > 0) {
            count += lane->slots;
        }
    }
    return count < MAX_QUEUE ? count : MAX_QUEUE;
}

static oriel_window_t *zone_expose(fabric_t *fabric, const zone_t *zone, oriel_group_t *group,
                                   block_kind_t block)
{
    size_t notices = block == BLOCK_RECEIVE ? zone_notices(fabric, zone) : 0;
    char text[24];
    snprintf(text, sizeof(text), "%zu", notices);

    /* Oriel would cut a longer name by its bytes, perhaps within a character. */
    char name[WINDOW_NAME_SIZE] = "";
    memcpy(name, zone->first->name, text_boundary(zone->first->name, sizeof(name) - 1));
    oriel_setting_t hint = {"oriel_notices", text};
    oriel_window_params_t params = {.field_mask =
                                        ORIEL_WINDOW_FIELD_NAME | ORIEL_WINDOW_FIELD_HINTS,
                                    .hints = &hint,
                                    .hint_count = notices > 0,
                                    .name = name};
    char *start = NULL;
    size_t size = zone_range(fabric, zone, block, &start);
    oriel_window_t *window = NULL;
    require(oriel_window_create(group, start, size, &params, &window));
    require(oriel_lock_all(window, ORIEL_MODE_NOCHECK));
    if (notices > 0) {
        fabric->receiver.windows[fabric->receiver.window_count++] = window;
    }
    return window;
}

static void zone_register(fabric_t *fabric, const zone_t *zone, oriel_context_t *context,
                          oriel_group_t *group)
{
    zone_link(fabric, zone, context);
    char *origin = NULL;
    size_t origin_size = zone_range(fabric, zone, BLOCK_ORIGIN, &origin);
    for (uint64_t i = 0; i < fabric->plan->workload->memory.registrations; i++) {
        keys_t *keys = &fabric->keys[fabric->key_count++];
        if (origin_size > 0) {
            require(oriel_memory_register(context, origin, origin_size, NULL, &keys->origin));
        }
        keys->windows[BLOCK_EXPOSED] = zone_expose(fabric, zone, group, BLOCK_EXPOSED);
        if (zone->first->zone_receives) {
            keys->windows[BLOCK_RECEIVE] = zone_expose(fabric, zone, group, BLOCK_RECEIVE);
        }
    }
}

static int gather_through(void *group, const void *mine, size_t size, void *all)
{
    return oriel_group_allgather(group, mine, size, all) != ORIEL_OK;
}

static void zone_open(fabric_t *fabric, const zone_t *zone, oriel_context_t *context)
{
    oriel_group_t *members = NULL;
    require(oriel_group_create_subset(fabric->job->world, zone->members, zone->member_count,
                                      zone->first->zone, &members));
    if (context == fabric->job->context) {
        zone_register(fabric, zone, context, members);
    } else {
        oriel_group_params_t params = {.field_mask =
                                           ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER,
                                       .rank = oriel_group_rank(members),
                                       .size = oriel_group_size(members),
                                       .allgather = gather_through,
                                       .allgather_arg = members};
        oriel_group_t *hosted = NULL;
        require(oriel_group_create_hosted(context, &params, &hosted));
        zone_register(fabric, zone, context, hosted);
        require(oriel_group_free(hosted));
    }
    require(oriel_group_free(members));
}

/* It is hosted by the job's context, so that only the ranks that use it have to open it. */
static oriel_context_t *add_context(fabric_t *fabric)
{
    oriel_context_params_t params = fabric->params;
    params.field_mask |= ORIEL_CONTEXT_FIELD_HOSTED;
    params.hosted = 1;
    oriel_context_t *context = NULL;
    require(oriel_context_open(&params, &context));
    fabric->contexts[fabric->context_count++] = context;
    return context;
}

/* All ranks take the zones in one order, so their collective calls cannot deadlock. */
static void open_zones(fabric_t *fabric)
{
    const plan_t *plan = fabric->plan;
    zone_t zone = {.end = plan->lanes,
                   .members = allocate_or_die(plan->job_size, sizeof(int)),
                   .member_of = allocate_or_die(plan->job_size, sizeof(int)),
                   .starts = allocate_or_die(plan->job_size, sizeof(*zone.starts))};
    memset(zone.member_of, -1, plan->job_size * sizeof(int));

    oriel_context_t *context = fabric->job->context;
    size_t context_number = plan->workload->memory.context == SCOPE_PROCESS ? 0 : SIZE_MAX;
    while (zone.end < plan->lanes + plan->lane_count) {
        zone_advance(&zone, plan);
        if (zone.member_of[fabric->job->rank] < 0) {
            continue;
        }
        if (zone.first->context != context_number) {
            context_number = zone.first->context;
            context = add_context(fabric);
        }
        zone_open(fabric, &zone, context);
    }
    free(zone.starts);
    free(zone.member_of);
    free(zone.members);
}

bool fabric_open(fabric_t *fabric, const job_t *job, const plan_t *plan, problem_t *problem)
{
    fabric->job = job;
    fabric->plan = plan;
    if (!allocate_blocks(fabric, problem)) {
        return false;
    }
    for (size_t i = 0; i < plan->lane_count; i++) {
        fill_slices(fabric, &plan->lanes[i]);
    }
    fabric->keys = allocate_or_die(plan->shares[job->rank].windows, sizeof(keys_t));
    fabric->links = allocate_or_die(plan->lane_count, sizeof(link_t));
    receiver_init(&fabric->receiver, plan, job->rank);
    open_zones(fabric);
    fabric_meet(fabric);
    return true;
}

static void sync_windows(const fabric_t *fabric)
{
    for (size_t i = 0; i < fabric->key_count; i++) {
        for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
            if (fabric->keys[i].windows[block] != NULL) {
                require(oriel_sync(fabric->keys[i].windows[block]));
            }
        }
    }
}

void fabric_meet(const fabric_t *fabric)
{
    sync_windows(fabric);
    require(oriel_group_barrier(fabric->job->world));
    sync_windows(fabric);
}

void fabric_close(fabric_t *fabric)
{
    receiver_release(&fabric->receiver);
    for (keys_t *keys = fabric->keys; keys < fabric->keys + fabric->key_count; keys++) {
        for (block_kind_t block = 0; block < BLOCK_KINDS; block++) {
            if (keys->windows[block] != NULL) {
                require(oriel_unlock_all(keys->windows[block]));
                require(oriel_window_free(keys->windows[block]));
            }
        }
        if (keys->origin != NULL) {
            require(oriel_memory_free(keys->origin));
        }
    }
    require(oriel_group_barrier(fabric->job->world));
    while (fabric->context_count > 0) {
        require(oriel_context_close(fabric->contexts[--fabric->context_count]));
    }
    free(fabric->links);
    free(fabric->keys);
    free_blocks(fabric);
}
