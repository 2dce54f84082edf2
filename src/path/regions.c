/*
 * A sorted array under a sequence lock. It lies in shared memory, so that origins on the node
 * search the target's own table and never have a copy that could be stale.
 */
#include "path/regions.h"

#include "base/error.h"

enum { FIRST_CAPACITY = 24 };

typedef struct region {
    atomic_uintptr_t start;
    atomic_uintptr_t end;
} region_t;

typedef struct oriel_region_table {
    atomic_uint version; /* odd during a change */
    atomic_bool outgrown;
    oriel_share_t successor;
    atomic_size_t count;
    size_t capacity;

    /* The owner's. An outgrown table stays, since an origin may still be on its way through. */
    oriel_block_t *block;
    struct oriel_region_table *predecessor;

    region_t regions[];
} table_t;

#define LOAD(atomic) atomic_load_explicit(atomic, memory_order_acquire)
#define STORE(atomic, value) atomic_store_explicit(atomic, value, memory_order_release)

static void copy_region(region_t *to, const region_t *from)
{
    STORE(&to->start, LOAD(&from->start));
    STORE(&to->end, LOAD(&from->end));
}

/* Replaces this rank's table, if it has one, by a larger one. */
static oriel_status_t grow(oriel_target_t *self, int numa)
{
    table_t *old = self->regions;
    size_t capacity = old != NULL ? 4 * old->capacity : FIRST_CAPACITY;
    const oriel_block_spec_t spec = {.size = sizeof(table_t) + capacity * sizeof(region_t),
                                     .alignment = ORIEL_CACHE_LINE,
                                     .numa = numa,
                                     .shared = oriel_net_settings(self->all->net)->shared_memory};
    oriel_block_t *block;
    oriel_status_t status = oriel_heap_allocate(oriel_net_heap(self->all->net), &spec, &block);
    if (status != ORIEL_OK) {
        return status;
    }

    table_t *table = oriel_block_address(block);
    *table = (table_t){.capacity = capacity, .block = block, .predecessor = old};
    if (old != NULL) {
        for (size_t i = 0; i < old->capacity; i++) {
            copy_region(&table->regions[i], &old->regions[i]);
        }
        table->count = old->capacity;
        old->successor = oriel_block_share(block, table);
        old->outgrown = true;
    }
    self->regions = table;
    return ORIEL_OK;
}

oriel_status_t oriel_regions_create(oriel_target_t *self, int numa, oriel_share_t *share_p)
{
    oriel_status_t status = grow(self, numa);
    if (status == ORIEL_OK) {
        const table_t *table = self->regions;
        *share_p = oriel_block_share(table->block, table);
    }
    return status;
}

void oriel_regions_destroy(oriel_target_t *self)
{
    for (table_t *table = self->regions; table != NULL;) {
        oriel_block_t *block = table->block;
        table = table->predecessor;
        oriel_heap_free(oriel_net_heap(self->all->net), block);
    }
}

bool oriel_regions_are_outgrown(const oriel_target_t *target)
{
    return !oriel_target_is_self(target) && LOAD(&LOAD(&target->regions)->outgrown);
}

oriel_status_t oriel_regions_refresh(oriel_target_t *target)
{
    if (!oriel_regions_are_outgrown(target)) {
        return ORIEL_OK;
    }
    oriel_status_t status = ORIEL_OK;
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_lane_enter(lane);
    for (table_t *table = target->regions; status == ORIEL_OK && table->outgrown;) {
        char *address;
        status = oriel_peer_map(oriel_target_peer(target), &table->successor, &target->all->views,
                                &address);
        table = status == ORIEL_OK ? (void *)address : table;
        target->regions = table;
    }
    oriel_lane_leave(lane);
    return status;
}

/* How many of the first `count` regions start at or below `address`. */
static ORIEL_INLINE size_t count_up_to(const table_t *table, size_t count, uintptr_t address)
{
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        bool below = LOAD(&table->regions[low + half].start) <= address;
        low += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    return low;
}

/* Regions that adjoin cover together. */
static ORIEL_INLINE bool covers(const table_t *table, uintptr_t start, uintptr_t end)
{
    size_t count = oriel_min(LOAD(&table->count), table->capacity);
    size_t next = count_up_to(table, count, start);
    uintptr_t reach = next > 0 ? LOAD(&table->regions[next - 1].end) : 0;
    if (reach <= start) {
        return false;
    }
    for (; reach < end && next < count && LOAD(&table->regions[next].start) == reach; next++) {
        reach = LOAD(&table->regions[next].end);
    }
    return reach >= end;
}

static bool touches(const table_t *table, uintptr_t start, uintptr_t end)
{
    size_t next = count_up_to(table, oriel_min(LOAD(&table->count), table->capacity), end - 1);
    return next > 0 && LOAD(&table->regions[next - 1].end) > start;
}

/*
 * Returns false if the window is revoked, as another rank may have died in the middle of a change.
 * This rank's own change always ends, and a handler may be waiting for it, which must not poll.
 */
static ORIEL_NOINLINE bool await_change(const oriel_target_t *target, const table_t *table)
{
    oriel_wait_t wait = oriel_wait_on(oriel_target_port(target), ORIEL_CAUSE_FLUSH, -1);
    for (unsigned turn = 0; LOAD(&table->version) % 2 != 0; turn++) {
        if (oriel_target_is_self(target)) {
            oriel_backoff(turn);
        } else if (oriel_wait_spin(&wait) != ORIEL_OK) {
            return false;
        }
    }
    return true;
}

/* Repeats the question until the table did not change under it. */
static ORIEL_INLINE bool ask(const oriel_target_t *target, uintptr_t start, uintptr_t end,
                             bool (*question)(const table_t *, uintptr_t, uintptr_t))
{
    const table_t *table = LOAD(&target->regions);
    while (start < end) {
        unsigned version = LOAD(&table->version);
        bool answer = question(table, start, end);
        if (version % 2 == 0 && LOAD(&table->version) == version) {
            return answer;
        }
        if (!await_change(target, table)) {
            break;
        }
    }
    return false;
}

bool oriel_regions_cover(const oriel_target_t *target, ptrdiff_t offset, oriel_span_t span)
{
    return !oriel_regions_are_outgrown(target) &&
           ask(target, (uintptr_t)offset + (uintptr_t)span.low,
               (uintptr_t)offset + (uintptr_t)span.high, covers);
}

bool oriel_regions_touch(const oriel_target_t *self, uintptr_t start, uintptr_t end)
{
    return ask(self, start, end, touches);
}

/* The region that would collide with a new one at `index`, or NULL. */
static const region_t *find_collision(const table_t *table, size_t index, uintptr_t start,
                                      uintptr_t end)
{
    const region_t *regions = table->regions;
    if (index > 0 && (regions[index - 1].start == start || regions[index - 1].end > start)) {
        return &regions[index - 1];
    }
    return index < table->count && regions[index].start < end ? &regions[index] : NULL;
}

oriel_status_t oriel_regions_add(oriel_target_t *self, int numa, uintptr_t start, size_t size)
{
    table_t *table = self->regions;
    size_t count = table->count;
    size_t index = count_up_to(table, count, start);
    const region_t *other = find_collision(table, index, start, start + size);
    if (other != NULL) {
        return oriel_fail(ORIEL_ERR_ATTACH, "%zu bytes at %p overlap the %zu bytes attached at %p",
                          size, oriel_pointer(start), (size_t)(other->end - other->start),
                          oriel_pointer(other->start));
    }
    oriel_status_t status = count == table->capacity ? grow(self, numa) : ORIEL_OK;
    if (status != ORIEL_OK) {
        return status;
    }

    table = self->regions;
    table->version++;
    for (size_t i = count; i > index; i--) {
        copy_region(&table->regions[i], &table->regions[i - 1]);
    }
    STORE(&table->regions[index].start, start);
    STORE(&table->regions[index].end, start + size);
    STORE(&table->count, count + 1);
    table->version++;
    return ORIEL_OK;
}

oriel_status_t oriel_regions_remove(oriel_target_t *self, uintptr_t start)
{
    table_t *table = self->regions;
    size_t count = table->count;
    size_t next = count_up_to(table, count, start);
    if (next == 0 || table->regions[next - 1].start != start) {
        return oriel_fail(ORIEL_ERR_ATTACH, "no region is attached at %p", oriel_pointer(start));
    }
    table->version++;
    for (size_t i = next; i < count; i++) {
        copy_region(&table->regions[i - 1], &table->regions[i]);
    }
    STORE(&table->count, count - 1);
    table->version++;
    return ORIEL_OK;
}
