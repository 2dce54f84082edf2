#include "window/offer.h"

#include <inttypes.h>
#include <stdlib.h>

/* Without a key, origins send messages, as they must to a device that RDMA would not reach. */
static size_t key_size_of(const oriel_window_t *window, const oriel_region_t *region)
{
    if (region == NULL || region->key == NULL) {
        return 0;
    }
    return !oriel_kind_is_device(region->kind) ||
                   oriel_gpudirect_allows(&window->set->registry->gpudirect, ORIEL_NIC_EXPOSE,
                                          window->base, oriel_region_domains(region))
               ? region->key_size
               : 0;
}

static void write_offer(oriel_window_t *window, const oriel_exposure_t *exposure,
                        oriel_offer_t *offer)
{
    const oriel_settings_t *hints = &window->hints;
    const oriel_target_t *self = oriel_window_self(window);
    *offer = (oriel_offer_t){.flavor = (uint8_t)window->flavor,
                             .port = window->port.id,
                             .base = (uintptr_t)window->base,
                             .size = self->size,
                             .disp_unit = self->disp_unit,
                             .alignment = hints->alignment,
                             .control = oriel_block_share(window->control_block, self->control),
                             .memory = exposure->share,
                             .shared_start = exposure->shared_start,
                             .shared_size =
                                 exposure->shared_size > 0 ? exposure->shared_size : self->size};

    const oriel_region_t *region = exposure->region;
    offer->key_size = (uint32_t)key_size_of(window, region);
    if (offer->key_size > 0 && offer->key_size <= window->group->key_max) {
        memcpy(offer->key, region->key, region->key_size);
    }

    bool nic_atomics =
        hints->nic_atomics && !self->on_device && window->flavor != ORIEL_FLAVOR_DYNAMIC;
    offer->flags = (uint8_t)((hints->same_size ? ORIEL_OFFER_SAME_SIZE : 0) |
                             (hints->same_disp_unit ? ORIEL_OFFER_SAME_DISP_UNIT : 0) |
                             (hints->alloc_shared_noncontig ? ORIEL_OFFER_NONCONTIGUOUS : 0) |
                             (nic_atomics ? ORIEL_OFFER_NIC_ATOMICS : 0) |
                             (self->on_device ? ORIEL_OFFER_ON_DEVICE : 0));
}

static oriel_status_t refuse_broken_promise(const char *hint, uint64_t first, uint64_t other,
                                            int rank)
{
    return oriel_fail(ORIEL_ERR_SETTING,
                      "the hint %s was given, but rank 0 gave %" PRIu64
                      " and rank %d gave %" PRIu64,
                      hint, first, rank, other);
}

/* Every rank sees the same offers, and so comes to the same verdict. */
static oriel_status_t check_offer(const oriel_window_t *window, int rank, unsigned promises)
{
    const oriel_offer_t *first = oriel_window_offer(window, 0);
    const oriel_offer_t *offer = oriel_window_offer(window, rank);
    if (offer->flavor != first->flavor) {
        return oriel_fail(ORIEL_ERR_FLAVOR, "rank 0 asked for the flavor %s, but rank %d for %s",
                          oriel_flavor_name(first->flavor), rank, oriel_flavor_name(offer->flavor));
    }
    if ((promises & ORIEL_OFFER_SAME_SIZE) != 0 && offer->size != first->size) {
        return refuse_broken_promise("same_size", first->size, offer->size, rank);
    }
    if ((promises & ORIEL_OFFER_SAME_DISP_UNIT) != 0 && offer->disp_unit != first->disp_unit) {
        return refuse_broken_promise("same_disp_unit", first->disp_unit, offer->disp_unit, rank);
    }
    return ORIEL_OK;
}

static oriel_status_t take_offers(oriel_window_t *window)
{
    const oriel_group_t *group = window->group;
    memcpy(window->offers, group->scratch, (size_t)group->size * oriel_offer_size(group));

    unsigned from_any = 0;
    unsigned from_all = ~0U;
    for (int rank = 0; rank < window->size; rank++) {
        const oriel_offer_t *offer = oriel_window_offer(window, rank);
        from_any |= offer->flags;
        from_all &= offer->flags;
        if (rank != window->rank) {
            window->targets[rank].size = offer->size;
            window->targets[rank].disp_unit = offer->disp_unit;
            window->targets[rank].on_device = (offer->flags & ORIEL_OFFER_ON_DEVICE) != 0;
        }
    }
    window->hints.alloc_shared_noncontig = (from_all & ORIEL_OFFER_NONCONTIGUOUS) != 0;
    window->hints.nic_atomics = (from_all & ORIEL_OFFER_NIC_ATOMICS) != 0;
    window->nic_atomics = window->hints.nic_atomics;

    oriel_status_t status = ORIEL_OK;
    for (int rank = 1; status == ORIEL_OK && rank < window->size; rank++) {
        status = check_offer(window, rank, from_any);
    }
    return status;
}

/* A key grows with the drivers that know the memory, so a device's may not fit in an offer. */
static oriel_status_t take_long_keys(oriel_window_t *window, const oriel_region_t *region)
{
    free(window->long_keys);
    window->long_keys = NULL;
    size_t longest = 0;
    for (int rank = 0; rank < window->size; rank++) {
        longest = oriel_max(longest, oriel_window_offer(window, rank)->key_size);
    }
    if (longest <= window->group->key_max) {
        return ORIEL_OK;
    }
    window->long_key_size = oriel_align_up(longest, sizeof(uint64_t));
    return oriel_group_exchange_long(window->group, region != NULL ? region->key : NULL,
                                     oriel_window_offer(window, window->rank)->key_size,
                                     window->long_key_size, &window->long_keys);
}

oriel_status_t oriel_window_publish(oriel_group_t *group, oriel_window_t *window,
                                    const oriel_exposure_t *exposure, oriel_status_t status)
{
    if (status == ORIEL_OK) {
        write_offer(window, exposure, oriel_group_own_record(group));
    }
    atomic_thread_fence(memory_order_release);
    oriel_status_t verdict = oriel_group_exchange(group, status, oriel_offer_size(group));
    if (verdict != ORIEL_OK) {
        return verdict;
    }
    if (status == ORIEL_OK) {
        status = take_offers(window);
    }
    return status == ORIEL_OK ? take_long_keys(window, exposure->region) : status;
}
