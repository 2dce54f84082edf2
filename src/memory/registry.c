#include "memory/registry.h"

#include "base/bytes.h"
#include "base/error.h"
#include "memory/cuda.h"

#include <stdlib.h>

typedef struct oriel_registry_entry {
    oriel_memory_t *memory;
    uintptr_t start;
    uintptr_t reach; /* the highest end up to this entry, since registrations may overlap */
} entry_t;

void oriel_registry_init(oriel_registry_t *registry, oriel_heap_t *heap)
{
    /* Otherwise threads that keep looking could keep a registration waiting for ever. */
    *registry =
        (oriel_registry_t){.heap = heap, .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
    oriel_detector_init(&registry->detector, heap->supply.ucp, heap->supply.kinds);
    oriel_gpudirect_init(&registry->gpudirect, &heap->transports, heap->supply.kinds);
}

static void release(oriel_memory_t *memory)
{
    oriel_heap_free(memory->registry->heap, memory->block);
    oriel_region_release(&memory->region);
    free(memory);
}

void oriel_registry_clear(oriel_registry_t *registry)
{
    /* Registrations go first, as one may cover allocated memory. */
    for (size_t i = 0; i < registry->count; i++) {
        oriel_region_release(&registry->entries[i].memory->region);
    }
    for (size_t i = 0; i < registry->count; i++) {
        release(registry->entries[i].memory);
    }
    registry->count = 0;
}

void oriel_registry_destroy(oriel_registry_t *registry)
{
    oriel_registry_clear(registry);
    free(registry->entries);
    pthread_rwlock_destroy(&registry->lock);
}

/* How many entries start at or below `address`. */
static size_t count_up_to(const oriel_registry_t *registry, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = registry->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (registry->entries[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void update_reach(oriel_registry_t *registry, size_t from)
{
    uintptr_t reach = from > 0 ? registry->entries[from - 1].reach : 0;
    for (size_t i = from; i < registry->count; i++) {
        entry_t *entry = &registry->entries[i];
        reach = oriel_max(reach, entry->start + entry->memory->size);
        entry->reach = reach;
    }
}

static bool insert(oriel_registry_t *registry, oriel_memory_t *memory)
{
    if (registry->count == registry->capacity) {
        size_t capacity = oriel_max(16, 2 * registry->capacity);
        entry_t *entries = realloc(registry->entries, capacity * sizeof(*entries));
        if (entries == NULL) {
            return false;
        }
        registry->entries = entries;
        registry->capacity = capacity;
    }
    size_t index = count_up_to(registry, (uintptr_t)memory->address);
    entry_t *entry = &registry->entries[index];
    memmove(entry + 1, entry, (registry->count++ - index) * sizeof(*entry));
    *entry = (entry_t){memory, (uintptr_t)memory->address, 0};
    update_reach(registry, index);
    return true;
}

/* Enters memory that was obtained with `status`, or releases it. */
static oriel_status_t admit(oriel_memory_t *memory, oriel_status_t status,
                            oriel_memory_t **memory_p)
{
    oriel_registry_t *registry = memory->registry;
    pthread_rwlock_wrlock(&registry->lock);
    if (status == ORIEL_OK && !insert(registry, memory)) {
        status = oriel_fail_no_memory("the table of registered memory");
    }
    pthread_rwlock_unlock(&registry->lock);
    if (status == ORIEL_OK) {
        *memory_p = memory;
    } else {
        release(memory);
    }
    return status;
}

static oriel_memory_t *new_memory(oriel_registry_t *registry, void *address, size_t size)
{
    oriel_memory_t *memory = malloc(sizeof(*memory));
    if (memory != NULL) {
        *memory = (oriel_memory_t){.registry = registry, .address = address, .size = size};
    }
    return memory;
}

oriel_status_t oriel_registry_allocate(oriel_registry_t *registry, const oriel_block_spec_t *spec,
                                       oriel_memory_t **memory_p)
{
    oriel_memory_t *memory = new_memory(registry, NULL, spec->size);
    if (memory == NULL) {
        return oriel_fail_no_memory("an allocation's record");
    }
    oriel_status_t status =
        spec->size > 0 ? oriel_heap_allocate(registry->heap, spec, &memory->block) : ORIEL_OK;
    memory->address = memory->block != NULL ? memory->block->address : NULL;
    memory->region.kind = spec->kind; /* for want of a block, if it is empty */
    return admit(memory, status, memory_p);
}

oriel_status_t oriel_registry_register(oriel_registry_t *registry, void *address, size_t size,
                                       oriel_mapping_t mapping, oriel_memory_t **memory_p)
{
    oriel_memory_t *memory = new_memory(registry, address, size);
    if (memory == NULL) {
        return oriel_fail_no_memory("a registration's record");
    }
    ucp_context_h ucp = registry->heap->supply.ucp;
    oriel_cuda_visit_t visit = oriel_cuda_enter(mapping.kind, address);
    oriel_status_t status = oriel_region_map(&memory->region, ucp, address, size, mapping);
    oriel_cuda_leave(visit);
    return admit(memory, status, memory_p);
}

static void withdraw(const oriel_memory_t *memory)
{
    oriel_registry_t *registry = memory->registry;
    pthread_rwlock_wrlock(&registry->lock);
    size_t index = count_up_to(registry, (uintptr_t)memory->address) - 1;
    while (registry->entries[index].memory != memory) {
        index--;
    }
    entry_t *entry = &registry->entries[index];
    memmove(entry, entry + 1, (--registry->count - index) * sizeof(*entry));
    update_reach(registry, index);
    pthread_rwlock_unlock(&registry->lock);
}

void oriel_registry_free(oriel_memory_t *memory)
{
    withdraw(memory);
    release(memory);
}

void oriel_registry_disown(oriel_memory_t *memory)
{
    withdraw(memory);
    oriel_heap_disown(memory->registry->heap, memory->block);
    free(memory);
}

oriel_coverage_t oriel_registry_find(oriel_registry_t *registry, const void *address, size_t size)
{
    oriel_coverage_t found = {0};
    if (registry->count == 0 || size == 0) {
        return found;
    }
    uintptr_t end = (uintptr_t)address + size;
    pthread_rwlock_rdlock(&registry->lock);
    for (size_t i = count_up_to(registry, (uintptr_t)address);
         found.block == NULL && i > 0 && registry->entries[i - 1].reach >= end; i--) {
        const oriel_memory_t *memory = registry->entries[i - 1].memory;
        if ((uintptr_t)memory->address + memory->size < end) {
            continue;
        }
        /* A block that is not registered leaves the handle of a registration within it. */
        const oriel_region_t *region = oriel_memory_region(memory);
        if (region->handle != NULL) {
            found = (oriel_coverage_t){NULL, region->handle, region->kind,
                                       oriel_region_domains(region)};
        }
        found.block = memory->block;
    }
    pthread_rwlock_unlock(&registry->lock);
    return found;
}

bool oriel_registry_nic_takes(oriel_registry_t *registry, oriel_nic_use_t use, oriel_hull_t buffer,
                              oriel_kind_t kind, bool has_gaps)
{
    const oriel_coverage_t coverage = oriel_registry_find(registry, buffer.start, buffer.size);
    if (coverage.handle != NULL) {
        return oriel_gpudirect_allows(&registry->gpudirect, use, buffer.start, coverage.domains);
    }
    /* Gaps can be registered with the rows only if they are known to be mapped. */
    int device;
    return (!has_gaps || oriel_cuda_locate(kind, buffer.start, buffer.size, &device)) &&
           oriel_gpudirect_try(&registry->gpudirect, registry->heap->supply.ucp, use, buffer.start,
                               buffer.size, kind);
}

bool oriel_registry_touches(oriel_registry_t *registry, const void *address, size_t size)
{
    pthread_rwlock_rdlock(&registry->lock);
    size_t count = size > 0 ? count_up_to(registry, (uintptr_t)address + size - 1) : 0;
    bool touches = count > 0 && registry->entries[count - 1].reach > (uintptr_t)address;
    pthread_rwlock_unlock(&registry->lock);
    return touches;
}

oriel_key_t oriel_registry_key(const oriel_registry_t *registry, const oriel_region_t *region,
                               const void *base)
{
    bool reachable = region != NULL && region->key != NULL &&
                     (!oriel_kind_is_device(region->kind) ||
                      oriel_gpudirect_allows(&registry->gpudirect, ORIEL_NIC_EXPOSE, base,
                                             oriel_region_domains(region)));
    return reachable ? oriel_region_key(region) : (oriel_key_t){0};
}
