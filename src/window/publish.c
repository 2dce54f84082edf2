#include "window/publish.h"

#include "base/sparse.h"
#include "group/enrol.h"
#include "window/label.h"

#include <inttypes.h>

/* What the descriptors of all ranks come to. */
typedef struct summary {
    unsigned flags_of_any;
    unsigned flags_of_all;
    size_t key_room; /* that the rank with the longest keys needs */
} summary_t;

static uint8_t flags_of(const oriel_window_t *window)
{
    const oriel_settings_t *hints = &window->hints;
    bool nic_reaches = !window->own.on_device && window->flavor != ORIEL_FLAVOR_DYNAMIC;
    bool nic_atomics = nic_reaches && hints->nic_atomics;
    /* On one node, a CPU's atomics are a hundred times as fast. */
    bool nic_control = oriel_window_wants_nic(window, oriel_net_has_nic_atomics(window->set->net));
    bool nic_words = nic_reaches && nic_control && hints->accumulate_granularity > 0 &&
                     hints->accumulate_granularity <= sizeof(uint64_t);
    return (uint8_t)((hints->same_size ? ORIEL_DESCRIBES_SAME_SIZE : 0) |
                     (hints->same_disp_unit ? ORIEL_DESCRIBES_SAME_DISP_UNIT : 0) |
                     (hints->alloc_shared_noncontig ? ORIEL_DESCRIBES_NONCONTIGUOUS : 0) |
                     (nic_atomics ? ORIEL_DESCRIBES_NIC_ATOMICS : 0) |
                     (nic_control ? ORIEL_DESCRIBES_NIC_CONTROL : 0) |
                     (nic_words ? ORIEL_DESCRIBES_NIC_WORDS : 0) |
                     (window->own.on_device ? ORIEL_DESCRIBES_DEVICE : 0));
}

/* Memory that no NIC reaches has a key all the same if a near rank's GPU does. */
static oriel_key_t offer_memory(const oriel_window_t *window, const oriel_region_t *region,
                                oriel_descriptor_t *descriptor)
{
    const oriel_key_t for_nic = oriel_registry_key(window->set->registry, region, window->own.base);
    if (!oriel_registry_ipc_reaches(window->set->registry, region, window->own.base)) {
        return for_nic;
    }
    descriptor->ipc = for_nic.size > 0 ? ORIEL_IPC_TOO : ORIEL_IPC_ONLY;
    return oriel_region_key(region);
}

/* The keys are left out unless they fit in `key_room`. Without a key, origins send messages. */
static void write_keys(oriel_window_t *window, const oriel_exposure_t *exposure, size_t key_room,
                       oriel_descriptor_t *descriptor)
{
    const oriel_key_t keys[ORIEL_PART_COUNT] = {
        [ORIEL_PART_MEMORY] = offer_memory(window, exposure->region, descriptor),
        [ORIEL_PART_CONTROL] = oriel_region_key(oriel_block_region(window->control_block))};
    for (int part = 0; part < ORIEL_PART_COUNT; part++) {
        size_t offset = oriel_descriptor_key_offset(descriptor, part);
        descriptor->key_sizes[part] = (uint32_t)keys[part].size;
        if (keys[part].size > 0 && offset + keys[part].size <= key_room) {
            memcpy(descriptor->keys + offset, keys[part].bytes, keys[part].size);
        }
    }
}

static void write_descriptor(oriel_window_t *window, const oriel_exposure_t *exposure,
                             oriel_descriptor_t *descriptor)
{
    *descriptor = (oriel_descriptor_t){
        .flavor = (uint8_t)window->flavor,
        .flags = flags_of(window),
        .port = oriel_port_id(oriel_window_port(window)),
        .base = (uintptr_t)window->own.base,
        .size = window->own.size,
        .disp_unit = window->own.disp_unit,
        .alignment = window->hints.alignment,
        .control_base = (uintptr_t)window->own.control,
        .control = oriel_block_share(window->control_block, window->own.control),
        .memory = exposure->share,
        .shared_start = exposure->shared_start,
        .shared_size = exposure->shared_size > 0 ? exposure->shared_size : window->own.size};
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
static oriel_status_t check_alike(const oriel_descriptor_t *first, const oriel_descriptor_t *other,
                                  int rank, unsigned promises)
{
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

static summary_t summarise(const oriel_window_t *window)
{
    summary_t summary = {.flags_of_all = ~0U};
    for (int rank = 0; rank < oriel_window_size(window); rank++) {
        oriel_descriptor_t descriptor;
        oriel_targets_read(&window->targets, rank, &descriptor);
        summary.flags_of_any |= descriptor.flags;
        summary.flags_of_all &= descriptor.flags;
        summary.key_room =
            oriel_max(summary.key_room, oriel_descriptor_key_offset(&descriptor, ORIEL_PART_COUNT));
    }
    return summary;
}

static oriel_status_t agree(oriel_window_t *window, const summary_t *summary)
{
    window->hints.alloc_shared_noncontig =
        (summary->flags_of_all & ORIEL_DESCRIBES_NONCONTIGUOUS) != 0;
    window->hints.nic_atomics = (summary->flags_of_all & ORIEL_DESCRIBES_NIC_ATOMICS) != 0;
    oriel_targets_agree(&window->targets, summary->flags_of_all);
    oriel_descriptor_t first;
    oriel_targets_read(&window->targets, 0, &first);
    oriel_status_t status = ORIEL_OK;
    for (int rank = 1; status == ORIEL_OK && rank < oriel_window_size(window); rank++) {
        oriel_descriptor_t other;
        oriel_targets_read(&window->targets, rank, &other);
        status = check_alike(&first, &other, rank, summary->flags_of_any);
    }
    return status;
}

static oriel_status_t exchange(oriel_group_t *group, oriel_window_t *window,
                               const oriel_exposure_t *exposure, oriel_status_t status,
                               size_t key_room)
{
    size_t size = sizeof(oriel_descriptor_t) + key_room;
    size_t room_size = (size_t)oriel_port_size(oriel_group_port(group)) * size;
    char *room = status == ORIEL_OK ? oriel_sparse_allocate(room_size) : NULL;
    if (room != NULL) {
        /* This rank's own descriptor is put together there, and later overwritten. */
        write_descriptor(window, exposure, (void *)room);
        write_keys(window, exposure, key_room, (void *)room);
    } else if (status == ORIEL_OK) {
        status = oriel_fail_no_memory("a window");
    }
    oriel_roster_t *roster;
    status = oriel_group_enrol(group, status, room, size, false, &roster);
    if (status == ORIEL_OK) {
        oriel_targets_describe(&window->targets, roster, room);
    } else {
        oriel_sparse_free(room, room_size);
    }
    return status;
}

oriel_status_t oriel_window_publish(oriel_group_t *group, oriel_window_t *window,
                                    const oriel_exposure_t *exposure, oriel_status_t status)
{
    size_t key_room = ORIEL_PART_COUNT * oriel_group_key_max(group);
    status = exchange(group, window, exposure, status, key_room);
    if (status != ORIEL_OK) {
        return status;
    }
    const summary_t summary = summarise(window);
    status = agree(window, &summary);
    /* A key grows with the drivers that know the memory, so a device's may need more room. */
    return status == ORIEL_OK && summary.key_room > key_room
               ? exchange(group, window, exposure, status, summary.key_room)
               : status;
}
