/* A call has an entry to itself while it borrows it. So nothing is evicted while it is in use, and
 * no thread waits: one that finds an entry taken tries the next. */
#include "mpi/type_shapes.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum {
    HASH_BITS = 7,

    /* One call borrows up to three entries. */
    PROBES = 4,

    /* One use in so many leads to an attribute; see deserves_attribute(). */
    HITS_PER_ATTRIBUTE = 64,
    MISSES_PER_ATTRIBUTE = 32,
};

static const uint64_t golden_ratio = 0x9E3779B97F4A7C15;

typedef struct entry {
    alignas(64) osc_type_t type; /* First, so that it leads back to the entry. */
    atomic_bool taken;
    uint64_t draw;
    osc_shape_t shape; /* It has no words if there is no conversion. */
} entry_t;

static entry_t entries[(1 << HASH_BITS) + PROBES];

/* It differs between threads, so that they seldom share an entry. */
static uint64_t hash_of(const osc_shape_t *shape)
{
    uint64_t hash = (uintptr_t)pthread_self();
    for (size_t i = 0; i < shape->count; i++) {
        hash = 33 * hash + shape->words[i];
    }
    return (hash ^ hash >> 32) * golden_ratio;
}

static entry_t *take_entry(uint64_t hash)
{
    entry_t *entry = &entries[hash >> (64 - HASH_BITS)];
    for (int probe = 0; probe < PROBES; probe++, entry++) {
        if (!atomic_exchange_explicit(&entry->taken, true, memory_order_acquire)) {
            return entry;
        }
    }
    return NULL;
}

static bool holds(const entry_t *entry, const osc_shape_t *shape)
{
    return entry->shape.count == shape->count &&
           memcmp(entry->shape.words, shape->words, shape->count * sizeof(uint64_t)) == 0;
}

static void empty(entry_t *entry)
{
    if (entry->shape.count > 0) {
        osc_type_destroy(&entry->type);
    }
    entry->shape.count = 0;
}

static bool fill(entry_t *entry, MPI_Datatype datatype, const osc_shape_t *shape)
{
    empty(entry);
    if (osc_type_convert(datatype, &entry->type) != MPI_SUCCESS) {
        return false;
    }
    entry->type.borrowed = true;
    entry->shape.count = shape->count;
    memcpy(entry->shape.words, shape->words, shape->count * sizeof(uint64_t));
    return true;
}

/* A datatype with an attribute is found faster, but an old datatype cannot be told from a new one
 * at the same address. So a small share of all uses leads to an attribute. The draws have no
 * period, since a program's loop could fall in step with one and leave a datatype out for good. */
static bool deserves_attribute(entry_t *entry, bool hit)
{
    entry->draw += golden_ratio;
    return entry->draw <
           (hit ? UINT64_MAX / HITS_PER_ATTRIBUTE : UINT64_MAX / MISSES_PER_ATTRIBUTE);
}

const osc_type_t *osc_shape_borrow(MPI_Datatype datatype)
{
    osc_shape_t shape;
    shape.count = 0;
    entry_t *entry = door_take_shape(datatype, &shape) ? take_entry(hash_of(&shape)) : NULL;
    if (entry == NULL) {
        return NULL;
    }
    bool hit = holds(entry, &shape);
    if (deserves_attribute(entry, hit) || !(hit || fill(entry, datatype, &shape))) {
        osc_shape_return(&entry->type);
        return NULL;
    }
    return &entry->type;
}

void osc_shape_return(const osc_type_t *type)
{
    entry_t *entry = &entries[(const entry_t *)(const void *)type - entries];
    atomic_store_explicit(&entry->taken, false, memory_order_release);
}

void osc_shapes_clear(void)
{
    for (size_t i = 0; i < OSC_COUNT_OF(entries); i++) {
        empty(&entries[i]);
    }
}
