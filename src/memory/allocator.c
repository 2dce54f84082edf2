#include "memory/allocator.h"

#include "base/error.h"
#include "base/log.h"
#include "memory/snapshot.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { SLOTS_MAX = 64, FIRST_DOUBLING = 8 };
#define BUCKET_SIZE (256 * ORIEL_KIB)

/* Up to these, freed memory keeps its pages for the next allocation, as it does in glibc. */
#define CLASS_SIZE_MAX (32 * ORIEL_MIB)
#define SPARE_MAX (2 * CLASS_SIZE_MAX)

/* A class is aligned to the highest power of two that divides its size, up to this. */
#define CLASS_ALIGNMENT_MAX (2 * ORIEL_MIB)

typedef struct bucket {
    oriel_plot_t plot;
    oriel_allocator_t *allocator;
    oriel_list_t *roomy; /* of its class; NULL for one allocation that fits no class */
    oriel_list_t roomy_node;
    oriel_list_t spare_node;
    size_t slot_size;
    uint64_t slots; /* a bit for each */
    uint64_t used;
} bucket_t;

/* A fork concerns all contexts, even closed ones, so their allocators have this in common. */
static struct {
    pthread_mutex_t mutex; /* guards the allocators too */
    oriel_list_t snapshots;
    oriel_list_t spares; /* the empty buckets, oldest first */
    size_t spare_size;
    bool hears_of_forks;
    bool fork_is_short_of_memory;
} process = {.mutex = PTHREAD_MUTEX_INITIALIZER,
             .snapshots = {&process.snapshots, &process.snapshots},
             .spares = {&process.spares, &process.spares}};

static bucket_t *bucket_of(oriel_plot_t *plot)
{
    return ORIEL_CONTAINER_OF(plot, bucket_t, plot);
}

static void leave_spares(bucket_t *bucket)
{
    if (oriel_list_is_linked(&bucket->spare_node)) {
        oriel_list_remove(&bucket->spare_node);
        process.spare_size -= oriel_plot_size(&bucket->plot);
    }
}

static void release(bucket_t *bucket)
{
    leave_spares(bucket);
    oriel_list_remove(&bucket->roomy_node);
    oriel_areas_vacate(&bucket->allocator->areas, &bucket->plot);
    free(bucket);
}

static void trim_spares(size_t limit)
{
    ORIEL_LIST_FOR_EACH (node, &process.spares) {
        if (process.spare_size <= limit) {
            return;
        }
        release(ORIEL_CONTAINER_OF(node, bucket_t, spare_node));
    }
}

/* The mutex is held across the fork, so the child finds no allocation half made. */
static void before_fork(void)
{
    pthread_mutex_lock(&process.mutex);
    trim_spares(0); /* their pages would be copied for nothing */
    process.fork_is_short_of_memory = !oriel_snapshots_take(&process.snapshots);
}

static void after_fork_in_parent(void)
{
    bool was_short = process.fork_is_short_of_memory;
    oriel_snapshots_drop(&process.snapshots);
    pthread_mutex_unlock(&process.mutex);
    if (was_short) {
        oriel_log(&(oriel_log_t){0},
                  "fork: there is no room to copy the memory from MPI_Alloc_mem or "
                  "oriel_alloc_mem, so the child may see the parent's later writes to it");
    }
}

static void after_fork_in_child(void)
{
    oriel_snapshots_install(&process.snapshots);
    pthread_mutex_unlock(&process.mutex);
}

/* Under oriel-run, the loader has kept an earlier place for the handlers of the layer's copy. */
static bool listen_through_loader(void)
{
    bool (*atfork)(void (*)(void), void (*)(void), void (*)(void)) =
        dlsym(RTLD_DEFAULT, "oriel_loader_atfork");
    (void)dlerror(); /* the program must not find our failure there */
    return atfork != NULL && atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* The earlier this is, the more of the program's own handlers run outside ours, as with malloc. */
__attribute__((constructor)) static void listen_for_forks(void)
{
    process.hears_of_forks =
        listen_through_loader() ||
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

void oriel_allocator_init(oriel_allocator_t *allocator, oriel_registry_t *registry,
                          const oriel_settings_t *settings)
{
    oriel_areas_init(&allocator->areas, registry, settings, &process.snapshots);
    for (size_t size_class = 0; size_class < ORIEL_SIZE_CLASSES; size_class++) {
        oriel_list_init(&allocator->roomy[size_class]);
    }
}

static void forget(oriel_plot_t *plot)
{
    free(bucket_of(plot));
}

void oriel_allocator_close(oriel_allocator_t *allocator)
{
    pthread_mutex_lock(&process.mutex);
    trim_spares(0);
    oriel_areas_close(&allocator->areas, forget);
    pthread_mutex_unlock(&process.mutex);
}

/* Rounds a size that is not 0 up to its class. */
static size_t class_of(size_t *size_p)
{
    size_t doubling = 63 - (size_t)__builtin_clzll((*size_p - 1) | 1U << FIRST_DOUBLING);
    size_t quarters = ((*size_p - 1) >> (doubling - 2)) + 1;
    *size_p = quarters << (doubling - 2);
    return 4 * (doubling - FIRST_DOUBLING) + quarters - 1;
}

static oriel_status_t add_bucket(oriel_allocator_t *allocator, oriel_list_t *roomy,
                                 size_t slot_size, size_t alignment, bucket_t **bucket_p)
{
    bucket_t *bucket = process.hears_of_forks ? malloc(sizeof(*bucket)) : NULL;
    if (bucket == NULL) {
        return oriel_fail_no_memory("an allocation's record");
    }
    size_t count = roomy != NULL ? oriel_min(oriel_max(BUCKET_SIZE / slot_size, 1), SLOTS_MAX) : 1;
    *bucket = (bucket_t){.allocator = allocator,
                         .roomy = roomy,
                         .slot_size = slot_size,
                         .slots = UINT64_MAX >> (SLOTS_MAX - count)};
    oriel_status_t status =
        oriel_areas_place(&allocator->areas, count * slot_size, alignment, &bucket->plot);
    if (status != ORIEL_OK) {
        free(bucket);
        return status;
    }
    oriel_list_init(&bucket->spare_node);
    oriel_list_init(&bucket->roomy_node);
    if (roomy != NULL) {
        oriel_list_append(roomy, &bucket->roomy_node);
    }
    *bucket_p = bucket;
    return ORIEL_OK;
}

static oriel_status_t find_bucket(oriel_allocator_t *allocator, size_t size, size_t alignment,
                                  bucket_t **bucket_p)
{
    if (size > CLASS_SIZE_MAX || alignment > CLASS_ALIGNMENT_MAX) {
        return add_bucket(allocator, NULL, size, alignment, bucket_p);
    }
    size = oriel_align_up(size, alignment);
    oriel_list_t *roomy = &allocator->roomy[class_of(&size)];
    if (oriel_list_is_empty(roomy)) {
        return add_bucket(allocator, roomy, size, oriel_min(size & -size, CLASS_ALIGNMENT_MAX),
                          bucket_p);
    }
    *bucket_p = ORIEL_CONTAINER_OF(roomy->next, bucket_t, roomy_node);
    return ORIEL_OK;
}

static void *take_slot(bucket_t *bucket)
{
    size_t slot = (size_t)__builtin_ctzll(~bucket->used);
    leave_spares(bucket);
    bucket->used |= UINT64_C(1) << slot;
    if (bucket->used == bucket->slots) {
        oriel_list_remove(&bucket->roomy_node);
    }
    return bucket->plot.address + slot * bucket->slot_size;
}

oriel_status_t oriel_allocator_take(oriel_allocator_t *allocator, size_t size, size_t alignment,
                                    void **address_p)
{
    if (size > PTRDIFF_MAX / 2) {
        return oriel_fail(ORIEL_ERR_NO_MEMORY, "%zu bytes are more than any machine has", size);
    }
    bucket_t *bucket;
    pthread_mutex_lock(&process.mutex);
    oriel_status_t status = find_bucket(allocator, oriel_max(size, 1), alignment, &bucket);
    if (status == ORIEL_OK) {
        *address_p = take_slot(bucket);
    }
    pthread_mutex_unlock(&process.mutex);
    return status;
}

/* The bit of the allocation that starts at `address`, or 0. */
static uint64_t slot_at(const bucket_t *bucket, const char *address)
{
    size_t offset = (size_t)(address - bucket->plot.address);
    size_t slot = offset / bucket->slot_size;
    return offset % bucket->slot_size == 0 && slot < SLOTS_MAX ? bucket->used & UINT64_C(1) << slot
                                                               : 0;
}

static void free_slot(bucket_t *bucket, uint64_t slot)
{
    if (bucket->roomy == NULL) {
        release(bucket);
        return;
    }
    if (bucket->used == bucket->slots) {
        oriel_list_append(bucket->roomy->next, &bucket->roomy_node); /* first, as it is warm */
    }
    bucket->used &= ~slot;
    if (bucket->used == 0) {
        oriel_list_append(&process.spares, &bucket->spare_node);
        process.spare_size += oriel_plot_size(&bucket->plot);
        trim_spares(SPARE_MAX);
    }
}

bool oriel_allocator_give_back(oriel_allocator_t *allocator, void *address)
{
    pthread_mutex_lock(&process.mutex);
    oriel_plot_t *plot = oriel_areas_find(&allocator->areas, address);
    uint64_t slot = plot != NULL ? slot_at(bucket_of(plot), address) : 0;
    if (slot != 0) {
        free_slot(bucket_of(plot), slot);
    }
    pthread_mutex_unlock(&process.mutex);
    return slot != 0;
}
