/* A fabric's windows. */
#include "tools/bench/engine/fabric.h"

#include "tools/common/text.h"

enum { MAX_QUEUE = 1 << 20, WINDOW_NAME_SIZE = 64 };

/* A notice for each receive slot, as far as the library's limit goes. */
static size_t count_notices(const fabric_t *fabric, const zone_t *zone)
{
    size_t count = 0;
    for (size_t i = zone->first_lane; i < zone->end_lane; i++) {
        const lane_t *lane = &fabric->plan.lanes[i];
        if (lane->target == fabric->job.rank && lane->slices[BLOCK_RECEIVE].size > 0) {
            count += lane->slots;
        }
    }
    return MIN(count, MAX_QUEUE);
}

static oriel_status_t make_window(flavor_t flavor, site_t *site, block_kind_t block,
                                  const oriel_window_params_t *params, oriel_window_t **window_p)
{
    size_t size = site->zone->sizes[block];
    char **memory_p = &site->memory[block];
    switch (flavor) {
    case FLAVOR_ALLOCATE:
        return oriel_window_allocate(site->group, size, params, (void *)memory_p, window_p);
    case FLAVOR_SHARED:
        return oriel_window_allocate_shared(site->group, size, params, (void *)memory_p, window_p);
    case FLAVOR_CREATE:
        return oriel_window_create(site->group, *memory_p, size, params, window_p);
    default: {
        oriel_status_t status = oriel_window_create_dynamic(site->group, params, window_p);
        if (status == ORIEL_OK && size > 0) {
            require(oriel_window_attach(*window_p, *memory_p, size));
        }
        return status;
    }
    }
}

static void expose(fabric_t *fabric, site_t *site, block_kind_t block, problem_t *problem)
{
    const memory_policy_t *policy = &fabric->plan.workload->memory;
    size_t notices = block == BLOCK_RECEIVE ? count_notices(fabric, site->zone) : 0;
    char queue_size[24];
    oriel_setting_t hints[MAX_HINTS + 3];
    size_t count = 0;
    if (notices > 0) {
        snprintf(queue_size, sizeof(queue_size), "%zu", notices);
        hints[count++] = (oriel_setting_t){"oriel_notices", queue_size};
    }
    if (strcmp(policy->kind, "host") != 0) {
        hints[count++] = (oriel_setting_t){"oriel_memory_kind", policy->kind};
    }
    if (policy->nonblocking) {
        hints[count++] = (oriel_setting_t){"oriel_map_nonblocking", "true"};
    }
    memcpy(hints + count, policy->hints.at, policy->hints.count * sizeof(*hints));

    /* Oriel would cut a longer name by its bytes, perhaps within a character. */
    lane_name_t name = lane_name(&fabric->plan.lanes[site->zone->first_lane]);
    name.text[text_boundary(name.text, WINDOW_NAME_SIZE - 1)] = '\0';
    const char *title = fabric->plan.workload->title;
    oriel_window_params_t params = {.field_mask =
                                        ORIEL_WINDOW_FIELD_NAME | ORIEL_WINDOW_FIELD_HINTS,
                                    .hints = hints,
                                    .hint_count = count + policy->hints.count,
                                    .name = title != NULL ? title : name.text};
    oriel_window_t *window = NULL;
    if (problem_accept(problem, make_window(policy->flavor, site, block, &params, &window))) {
        fabric->windows[fabric->window_count++] = window;
    }
    if (window != NULL && notices > 0) {
        fabric->queues[fabric->queue_count++] = window;
    }
}

/* A failure does not end the loop, since the members of the other zones wait for this rank. */
bool fabric_expose(fabric_t *fabric, problem_t *problem)
{
    for (site_t *site = fabric->sites; site < fabric->sites + fabric->plan.zone_count; site++) {
        site->windows = fabric->windows + fabric->window_count;
        for (size_t i = 0; i < site->key_count * (site->zone->receives ? 2 : 1); i++) {
            expose(fabric, site, i < site->key_count ? BLOCK_EXPOSED : BLOCK_RECEIVE, problem);
        }
    }
    return problem->exit_status == EXIT_SUCCESS;
}

void fabric_each_window(const fabric_t *fabric, oriel_status_t (*call)(oriel_window_t *window))
{
    for (size_t i = 0; i < fabric->window_count; i++) {
        require(call(fabric->windows[i]));
    }
}

void fabric_withdraw(fabric_t *fabric)
{
    fabric->queue_count = 0;
    fabric_each_window(fabric, oriel_window_free);
    fabric->window_count = 0;
}

void fabric_meet(const fabric_t *fabric)
{
    fabric_each_window(fabric, oriel_sync);
    require(oriel_group_barrier(fabric->job.world));
    fabric_each_window(fabric, oriel_sync);
}

/* A displacement into a dynamic window is an address at the target. */
static void gather_addresses(site_t *site)
{
    for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS; block++) {
        ptrdiff_t mine = (ptrdiff_t)site->memory[block];
        free(site->addresses[block]);
        site->addresses[block] = allocate_or_die(site->zone->member_count, sizeof(mine));
        require(oriel_group_allgather(site->group, &mine, sizeof(mine), site->addresses[block]));
    }
}

void fabric_reset(fabric_t *fabric)
{
    bool is_dynamic = fabric->plan.workload->memory.flavor == FLAVOR_DYNAMIC;
    fabric_meet(fabric);
    for (size_t i = 0; is_dynamic && i < fabric->plan.zone_count; i++) {
        gather_addresses(&fabric->sites[i]);
    }
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        channel_reset(&fabric->channels[i], fabric->job.rank);
    }
    fabric_meet(fabric);
}
