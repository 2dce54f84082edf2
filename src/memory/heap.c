#include "memory/heap.h"

#include "base/bytes.h"
#include "base/error.h"
#include "memory/cross.h"

#include <stdlib.h>

/* Pooled blocks are powers of two, from a cache line up to 128 KiB. */
enum { CLASS_COUNT = 12, POOLED_ALIGNMENT_MAX = 4096 };
#define CLASS_SIZE(size_class) ((size_t)ORIEL_CACHE_LINE << (size_class))
#define POOLED_SEGMENT_SIZE ORIEL_MIB

/* A segment and its blocks: many if it is pooled, else one. */
typedef struct oriel_slab {
    oriel_list_t node; /* in the heap, if pooled */
    oriel_segment_t segment;
    bool pooled;
    size_t used;
    oriel_block_t *free_blocks[CLASS_COUNT];
} oriel_slab_t;

oriel_status_t oriel_heap_open(oriel_heap_t *heap, const oriel_settings_t *settings,
                               oriel_job_shape_t shape)
{
    oriel_status_t status = oriel_domain_open(shape, &heap->transports, &heap->supply.ucp);
    if (status != ORIEL_OK) {
        return status;
    }
    status = oriel_kinds_supported(heap->supply.ucp, &heap->supply.kinds);
    if (status == ORIEL_OK) {
        status = oriel_topology_load(&heap->supply.topology);
    }
    if (status != ORIEL_OK) {
        goto err_close_domain;
    }
    status = oriel_arena_open(&heap->supply.arena);
    if (status != ORIEL_OK) {
        goto err_destroy_topology;
    }
    if (settings->shared_memory) {
        oriel_cross_allow();
    }
    pthread_mutex_init(&heap->mutex, NULL);
    oriel_list_init(&heap->slabs);
    oriel_list_init(&heap->rosters);
    oriel_copier_init(&heap->copier);
    return ORIEL_OK;

err_destroy_topology:
    hwloc_topology_destroy(heap->supply.topology);
err_close_domain:
    ucp_cleanup(heap->supply.ucp);
    return status;
}

static oriel_status_t slab_create(oriel_heap_t *heap, const oriel_block_spec_t *spec, size_t size,
                                  oriel_slab_t **slab_p)
{
    oriel_slab_t *slab = calloc(1, sizeof(*slab));
    if (slab == NULL) {
        return oriel_fail_no_memory("a segment");
    }
    oriel_status_t status = oriel_segment_create(&slab->segment, &heap->supply, size, spec);
    if (status != ORIEL_OK) {
        free(slab);
        return status;
    }
    *slab_p = slab;
    return ORIEL_OK;
}

static void slab_destroy(oriel_heap_t *heap, oriel_slab_t *slab)
{
    for (int size_class = 0; size_class < CLASS_COUNT; size_class++) {
        while (slab->free_blocks[size_class] != NULL) {
            oriel_block_t *block = slab->free_blocks[size_class];
            slab->free_blocks[size_class] = block->next_free;
            free(block);
        }
    }
    oriel_segment_destroy(&slab->segment, &heap->supply);
    free(slab);
}

void oriel_heap_close(oriel_heap_t *heap)
{
    ORIEL_LIST_FOR_EACH (node, &heap->slabs) {
        slab_destroy(heap, ORIEL_CONTAINER_OF(node, oriel_slab_t, node));
    }
    pthread_mutex_destroy(&heap->mutex);
    oriel_copier_destroy(&heap->copier);
    oriel_arena_close(&heap->supply.arena);
    hwloc_topology_destroy(heap->supply.topology);
    ucp_cleanup(heap->supply.ucp);
}

static size_t next_offset(const oriel_slab_t *slab, unsigned size_class)
{
    return oriel_align_up(slab->used, oriel_min(CLASS_SIZE(size_class), POOLED_ALIGNMENT_MAX));
}

/* A slab with a free block of the class if there is one, else one with room for a new block. */
static oriel_slab_t *find_slab(oriel_heap_t *heap, const oriel_block_spec_t *spec,
                               unsigned size_class)
{
    oriel_slab_t *roomy = NULL;
    ORIEL_LIST_FOR_EACH (node, &heap->slabs) {
        oriel_slab_t *slab = ORIEL_CONTAINER_OF(node, oriel_slab_t, node);
        if (slab->segment.shared != spec->shared || slab->segment.numa != spec->numa) {
            continue;
        }
        if (slab->free_blocks[size_class] != NULL) {
            return slab;
        }
        if (next_offset(slab, size_class) + CLASS_SIZE(size_class) <= slab->segment.size) {
            roomy = slab;
        }
    }
    return roomy;
}

static oriel_status_t allocate_pooled(oriel_heap_t *heap, const oriel_block_spec_t *spec,
                                      unsigned size_class, oriel_block_t **block_p)
{
    oriel_slab_t *slab = find_slab(heap, spec, size_class);
    if (slab == NULL) {
        oriel_status_t status = slab_create(heap, spec, POOLED_SEGMENT_SIZE, &slab);
        if (status != ORIEL_OK) {
            return status;
        }
        slab->pooled = true;
        oriel_list_append(&heap->slabs, &slab->node);
    }

    oriel_block_t *block = slab->free_blocks[size_class];
    if (block != NULL) {
        slab->free_blocks[size_class] = block->next_free;
    } else {
        block = malloc(sizeof(*block));
        if (block == NULL) {
            return oriel_fail_no_memory("a block's record");
        }
        size_t offset = next_offset(slab, size_class);
        slab->used = offset + CLASS_SIZE(size_class);
        *block = (oriel_block_t){slab->segment.address + offset, slab, size_class, NULL};
    }
    *block_p = block;
    return ORIEL_OK;
}

static oriel_status_t allocate_alone(oriel_heap_t *heap, const oriel_block_spec_t *spec,
                                     oriel_block_t **block_p)
{
    oriel_block_t *block = calloc(1, sizeof(*block));
    if (block == NULL) {
        return oriel_fail_no_memory("a block's record");
    }
    size_t given = oriel_kind_is_device(spec->kind) ? ORIEL_CACHE_LINE : oriel_page_size();
    size_t colour =
        oriel_kind_is_device(spec->kind) ? 0 : oriel_align_down(spec->colour, spec->alignment);
    size_t slack = colour + (spec->alignment > given ? spec->alignment : 0);
    size_t size = spec->size + oriel_min(slack, SIZE_MAX - spec->size);
    oriel_status_t status = slab_create(heap, spec, size, &block->slab);
    if (status != ORIEL_OK) {
        free(block);
        return status;
    }
    uintptr_t start = (uintptr_t)block->slab->segment.address;
    block->address = oriel_pointer(oriel_align_up(start, spec->alignment) + colour);
    *block_p = block;
    return ORIEL_OK;
}

oriel_status_t oriel_heap_allocate(oriel_heap_t *heap, const oriel_block_spec_t *spec,
                                   oriel_block_t **block_p)
{
    unsigned size_class = 0;
    while (size_class < CLASS_COUNT &&
           CLASS_SIZE(size_class) < oriel_max(spec->size, spec->alignment)) {
        size_class++;
    }
    bool pooled = size_class < CLASS_COUNT && spec->alignment <= POOLED_ALIGNMENT_MAX &&
                  !oriel_kind_is_device(spec->kind) && !spec->nonblocking;

    pthread_mutex_lock(&heap->mutex);
    oriel_status_t status = pooled ? allocate_pooled(heap, spec, size_class, block_p)
                                   : allocate_alone(heap, spec, block_p);
    pthread_mutex_unlock(&heap->mutex);
    return status;
}

void oriel_heap_free(oriel_heap_t *heap, oriel_block_t *block)
{
    if (block == NULL) {
        return;
    }
    oriel_slab_t *slab = block->slab;
    pthread_mutex_lock(&heap->mutex);
    block->next_free = slab->free_blocks[block->size_class];
    slab->free_blocks[block->size_class] = block;
    if (!slab->pooled) {
        slab_destroy(heap, slab);
    }
    pthread_mutex_unlock(&heap->mutex);
}

void oriel_block_leave_to_peers(oriel_block_t *block)
{
    block->slab->segment.keeps_pages = true;
}

void oriel_heap_disown(oriel_heap_t *heap, oriel_block_t *block)
{
    pthread_mutex_lock(&heap->mutex);
    oriel_segment_disown(&block->slab->segment, &heap->supply);
    pthread_mutex_unlock(&heap->mutex);
    free(block->slab);
    free(block);
}

const oriel_region_t *oriel_block_region(const oriel_block_t *block)
{
    return &block->slab->segment.region;
}

oriel_share_t oriel_block_share(const oriel_block_t *block, const void *address)
{
    const oriel_segment_t *segment = &block->slab->segment;
    if (!segment->shared) {
        return (oriel_share_t){0};
    }
    return (oriel_share_t){.segment_offset = segment->extent.offset,
                           .segment_size = segment->size,
                           .offset = (uint64_t)((const char *)address - segment->address),
                           .pooled = block->slab->pooled};
}

size_t oriel_block_file_offset(const oriel_block_t *block, const void *address)
{
    const oriel_share_t share = oriel_block_share(block, address);
    return oriel_share_exists(&share) ? share.segment_offset + share.offset : ORIEL_NOT_SHARED;
}
