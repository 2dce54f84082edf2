#include "window/publish.h"

#include "group/allgather.h"
#include "window/label.h"

#include <inttypes.h>

static uint8_t flags_of(const oriel_window_t *window)
{
    const oriel_settings_t *hints = &window->hints;
    bool nic_atomics =
        hints->nic_atomics && !window->own.on_device && window->flavor != ORIEL_FLAVOR_DYNAMIC;
    return (uint8_t)((hints->same_size ? ORIEL_DESCRIBES_SAME_SIZE : 0) |
                     (hints->same_disp_unit ? ORIEL_DESCRIBES_SAME_DISP_UNIT : 0) |
                     (hints->alloc_shared_noncontig ? ORIEL_DESCRIBES_NONCONTIGUOUS : 0) |
                     (nic_atomics ? ORIEL_DESCRIBES_NIC_ATOMICS : 0) |
                     (window->own.on_device ? ORIEL_DESCRIBES_DEVICE : 0));
}

static void write_descriptor(oriel_window_t *window, const oriel_exposure_t *exposure,
                             oriel_key_t key, oriel_descriptor_t *descriptor)
{
    *descriptor = (oriel_descriptor_t){
        .flavor = (uint8_t)window->flavor,
        .flags = flags_of(window),
        .key_size = (uint32_t)key.size,
        .port = oriel_port_id(oriel_window_port(window)),
        .base = (uintptr_t)window->own.base,
        .size = window->own.size,
        .disp_unit = window->own.disp_unit,
        .alignment = window->hints.alignment,
        .control = oriel_block_share(window->control_block, window->own.control),
        .memory = exposure->share,
        .shared_start = exposure->shared_start,
        .shared_size = exposure->shared_size > 0 ? exposure->shared_size : window->own.size};
    if (key.size > 0 && key.size <= oriel_group_key_max(window->group)) {
        memcpy(descriptor->key, key.bytes, key.size);
    }
}

static oriel_status_t refuse_broken_promise(const char *hint, uint64_t first, uint64_t other,
                                            int rank)
{
    return oriel_fail(ORIEL_ERR_SETTING,
                      "the hint %s was given, but rank 0 gave %" PRIu64
                      " and rank %d gave %" PRIu64,
                      hint, first, rank, other);
}

/* Every rank sees the same descriptors, and so comes to the same verdict. */
static oriel_status_t check_alike(const oriel_window_t *window, int rank, unsigned promises)
{
    const oriel_descriptor_t *first = oriel_window_descriptor(window, 0);
    const oriel_descriptor_t *other = oriel_window_descriptor(window, rank);
    if (other->flavor != first->flavor) {
        return oriel_fail(ORIEL_ERR_FLAVOR, "rank 0 asked for the flavor %s, but rank %d for %s",
                          oriel_flavor_name(first->flavor), rank, oriel_flavor_name(other->flavor));
    }
    if ((promises & ORIEL_DESCRIBES_SAME_SIZE) != 0 && other->size != first->size) {
        return refuse_broken_promise("same_size", first->size, other->size, rank);
    }
    if ((promises & ORIEL_DESCRIBES_SAME_DISP_UNIT) != 0 && other->disp_unit != first->disp_unit) {
        return refuse_broken_promise("same_disp_unit", first->disp_unit, other->disp_unit, rank);
    }
    return ORIEL_OK;
}

static oriel_status_t take_descriptors(oriel_window_t *window, size_t size, oriel_key_t key)
{
    unsigned from_any = 0;
    unsigned from_all = ~0U;
    size_t longest_key = 0;
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        const oriel_descriptor_t *descriptor = oriel_group_record(window->group, rank, size);
        from_any |= descriptor->flags;
        from_all &= descriptor->flags;
        longest_key = oriel_max(longest_key, descriptor->key_size);
    }
    window->hints.alloc_shared_noncontig = (from_all & ORIEL_DESCRIBES_NONCONTIGUOUS) != 0;
    window->hints.nic_atomics = (from_all & ORIEL_DESCRIBES_NIC_ATOMICS) != 0;
    oriel_targets_describe(&window->targets, oriel_group_record(window->group, 0, size),
                           window->hints.nic_atomics);
    oriel_status_t status = ORIEL_OK;
    for (int rank = 1; status == ORIEL_OK && rank < oriel_window_size(window); rank++) {
        status = check_alike(window, rank, from_any);
    }

    /* A key grows with the drivers that know the memory, so a device's may need more room. */
    char *long_keys = NULL;
    size_t stride = oriel_align_up(longest_key, sizeof(uint64_t));
    if (status == ORIEL_OK && longest_key > oriel_group_key_max(window->group)) {
        status = oriel_group_exchange_long(window->group, key.bytes, key.size, stride, &long_keys);
    }
    oriel_targets_set_long_keys(&window->targets, long_keys, stride);
    return status;
}

oriel_status_t oriel_window_publish(oriel_group_t *group, oriel_window_t *window,
                                    const oriel_exposure_t *exposure, oriel_status_t status)
{
    oriel_key_t key = {0};
    if (status == ORIEL_OK) {
        /* Without a key, origins send messages. */
        key = oriel_registry_key(window->set->registry, exposure->region, window->own.base);
        write_descriptor(window, exposure, key, oriel_group_own_record(group));
    }
    atomic_thread_fence(memory_order_release);
    size_t size = sizeof(oriel_descriptor_t) + oriel_group_key_max(group);
    oriel_status_t verdict = oriel_group_exchange(group, status, size);
    if (verdict != ORIEL_OK) {
        return verdict;
    }
    return status == ORIEL_OK ? take_descriptors(window, size, key) : status;
}
