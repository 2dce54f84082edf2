#include "path/target.h"

#include "base/error.h"
#include "base/sparse.h"

#include <stdlib.h>

oriel_status_t oriel_targets_create(oriel_targets_t *targets, const oriel_targets_config_t *config)
{
    const oriel_port_t *members = oriel_group_port(config->group);
    targets->size = oriel_port_size(members);
    targets->rank = oriel_port_rank(members);
    targets->unchecked_size = targets->size;
    targets->net = oriel_port_net(members);
    targets->kernels = config->kernels;
    targets->paths = config->paths;
    targets->flavor = config->flavor;
    targets->registry = config->registry;
    for (unsigned place = 0; targets->paths[place] != NULL; place++) {
        targets->accessing |= targets->paths[place]->access != NULL ? 1U << place : 0;
        targets->flushing |= targets->paths[place]->flush_start != NULL ? 1U << place : 0;
    }
    oriel_list_init(&targets->views);
    oriel_port_init_like(oriel_targets_port(targets), members);
    targets->of = oriel_sparse_allocate((size_t)targets->size * sizeof(oriel_target_t));
    return targets->of != NULL ? ORIEL_OK : oriel_fail_no_memory("a window");
}

static void forget_descriptors(oriel_targets_t *targets)
{
    if (targets->roster != NULL) {
        oriel_sparse_free(targets->descriptors,
                          (size_t)targets->size * oriel_roster_shape(targets->roster).size);
        oriel_roster_release(targets->roster);
    }
}

void oriel_targets_destroy(oriel_targets_t *targets)
{
    oriel_views_clear(&targets->views);
    forget_descriptors(targets);
    free(targets->profile);
    oriel_sparse_free(targets->of, (size_t)targets->size * sizeof(oriel_target_t));
}

oriel_status_t oriel_targets_serve(oriel_targets_t *targets, const oriel_own_part_t *own,
                                   const oriel_port_ops_t *ops, oriel_serve_t serve)
{
    oriel_target_t *self = oriel_target_at(targets, targets->rank);
    targets->base = own->base;
    targets->kind = own->kind;
    targets->resident = own->resident;
    self->size = own->size;
    self->disp_unit = own->disp_unit;
    self->control = own->control;
    self->on_device = own->on_device;
    return oriel_channels_open(&targets->channels, ops, serve);
}

char *oriel_target_lend(oriel_target_t *target)
{
    if (target->all->flavor == ORIEL_FLAVOR_CREATE && !oriel_target_is_self(target)) {
        target->all->lends_parts = true;
    }
    return target->visible;
}

/* The views of a create window's parts outlast it, and their owners may then replace the pages. */
static void recall_parts(const oriel_targets_t *targets)
{
    for (oriel_target_t *target = targets->touched; target != NULL; target = target->next_touched) {
        if (target->visible != NULL && !oriel_target_is_self(target)) {
            oriel_view_report_unmap(target->visible, target->size);
        }
    }
}

void oriel_targets_stop(oriel_targets_t *targets)
{
    oriel_channels_close(&targets->channels);
    if (atomic_exchange(&targets->lends_parts, false)) {
        recall_parts(targets);
    }
}

static void describe(oriel_targets_t *targets, oriel_target_t *target)
{
    size_t size = oriel_roster_shape(targets->roster).size;
    oriel_descriptor_t *descriptor = (void *)(targets->descriptors + targets->descriptors_used);
    targets->descriptors_used += size;
    oriel_roster_read(targets->roster, target->rank, 0, size, descriptor);
    target->descriptor = descriptor;
    if (target->rank != targets->rank) {
        target->size = descriptor->size;
        target->disp_unit = descriptor->disp_unit;
        target->on_device = (descriptor->flags & ORIEL_DESCRIBES_DEVICE) != 0;
    }
}

void oriel_targets_describe(oriel_targets_t *targets, oriel_roster_t *roster, char *room)
{
    oriel_spin_lock(&targets->touch_lock);
    forget_descriptors(targets);
    targets->roster = roster;
    targets->descriptors = room;
    targets->descriptors_used = 0;
    for (oriel_target_t *target = targets->touched; target != NULL; target = target->next_touched) {
        describe(targets, target);
    }
    oriel_spin_unlock(&targets->touch_lock);
}

void oriel_target_touch(const oriel_targets_t *targets, int rank)
{
    oriel_targets_t *all = (void *)oriel_at(targets, 0);
    oriel_target_t *target = &all->of[rank];
    oriel_spin_lock(&all->touch_lock);
    if (target->all == NULL) {
        target->rank = rank;
        if (all->roster != NULL) {
            describe(all, target);
        }
        target->next_touched = all->touched;
        all->touched = target;
        __atomic_store_n(&target->all, all, __ATOMIC_RELEASE);
    }
    oriel_spin_unlock(&all->touch_lock);
}

oriel_status_t oriel_target_map_allocation(oriel_target_t *target, char **address_p)
{
    const oriel_descriptor_t *descriptor = oriel_target_descriptor(target);
    *address_p = oriel_target_is_self(target) ? oriel_pointer(descriptor->base) : NULL;
    if (oriel_target_is_self(target) || !oriel_share_exists(&descriptor->memory)) {
        return ORIEL_OK;
    }
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_lane_enter(lane);
    oriel_status_t status = oriel_peer_map(oriel_target_peer(target), &descriptor->memory,
                                           &target->all->views, address_p);
    oriel_lane_leave(lane);
    return status;
}

void oriel_target_set_visible(oriel_target_t *target, char *address)
{
    target->visible = address;
    if (oriel_target_is_self(target)) {
        target->all->base = address;
    }
}

static void end_short_cuts(oriel_target_t *target)
{
    target->short_cut_size = 0;
    target->short_cut_to_regions = false;
}

void oriel_targets_wrap(oriel_targets_t *targets, const oriel_path_ops_t *wrapper)
{
    unsigned place = 0;
    while (targets->paths[place] != wrapper) {
        place++;
    }
    targets->wrappers |= 1U << place;
    for (oriel_target_t *target = targets->touched; target != NULL; target = target->next_touched) {
        end_short_cuts(target);
    }
}

void *oriel_target_try_map(oriel_target_t *target, const oriel_share_t *share)
{
    oriel_peer_t *peer = oriel_target_peer(target);
    char *address;
    return oriel_peer_visit(peer) && oriel_share_exists(share) &&
                   oriel_peer_map(peer, share, &target->all->views, &address) == ORIEL_OK
               ? address
               : NULL;
}

static oriel_status_t choose_paths(oriel_target_t *target)
{
    oriel_targets_t *targets = target->all;
    if (!oriel_target_is_self(target)) {
        const oriel_descriptor_t *descriptor = oriel_target_descriptor(target);
        target->control = oriel_target_try_map(target, &descriptor->control);
        if (target->control != NULL && targets->flavor == ORIEL_FLAVOR_DYNAMIC) {
            target->regions = oriel_target_try_map(target, &descriptor->memory);
        }
    }
    oriel_stack_t stack = 0;
    for (unsigned place = 0; targets->paths[place] != NULL; place++) {
        bool reaches = false;
        const oriel_path_ops_t *path = targets->paths[place];
        oriel_status_t status = path->open != NULL ? path->open(target, &reaches) : ORIEL_OK;
        if (status != ORIEL_OK) {
            return oriel_fail(status, "cannot reach rank %d: %s", target->rank, oriel_last_error());
        }
        stack |= reaches ? 1U << place : 0;
    }
    target->stack = stack;

    /* The second look is for a wrapper that another thread adds at this moment. */
    if (targets->wrappers == 0) {
        target->short_cut_size = target->mapped_size;
        target->short_cut_to_regions = target->maps_regions;
    }
    if (targets->wrappers != 0) {
        end_short_cuts(target);
    }
    return ORIEL_OK;
}

oriel_status_t oriel_target_open_now(oriel_target_t *target)
{
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_lane_enter(lane);
    oriel_status_t status = target->stack != 0 ? ORIEL_OK : choose_paths(target);
    oriel_lane_leave(lane);
    return status;
}
