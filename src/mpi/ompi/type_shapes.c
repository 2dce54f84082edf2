/* A call has an entry to itself while it borrows it. So nothing is evicted while it is in use, and
 * no thread waits: one that finds an entry taken tries the next. */
#include "type_shapes.h"

#include "host.h"
#include "mpi/type_convert.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum {
    HASH_BITS = 7,

    /* One call borrows up to three entries. */
    PROBES = 4,

    /* The longest description, in blocks and loop marks. A subarray has two for each dimension. */
    MOST_ITEMS = 16,

    /* One use in so many leads to an attribute; see deserves_attribute(). */
    HITS_PER_ATTRIBUTE = 64,
    MISSES_PER_ATTRIBUTE = 32,
};

static const uint64_t golden_ratio = 0x9E3779B97F4A7C15;

/* All that a conversion depends on. Open MPI's own structs have padding, and cannot be compared. */
typedef struct shape {
    size_t count;
    uint64_t words[4 * (1 + MOST_ITEMS)];
} shape_t;

typedef struct entry {
    alignas(64) osc_type_t type; /* First, so that it leads back to the entry. */
    atomic_bool taken;
    uint64_t draw;
    shape_t shape; /* It has no words if there is no conversion. */
} entry_t;

static entry_t entries[(1 << HASH_BITS) + PROBES];

static inline uint64_t add_words(shape_t *shape, uint64_t hash, uint64_t a, uint64_t b, uint64_t c,
                                 uint64_t d)
{
    uint64_t *words = &shape->words[shape->count];
    words[0] = a;
    words[1] = b;
    words[2] = c;
    words[3] = d;
    shape->count += 4;
    return (hash + a + 251 * b + 65521 * c + 16777213 * d) * golden_ratio;
}

/* Returns a hash of the shape. It differs between threads, so that they seldom share an entry. */
static uint64_t take_shape(ompi_datatype_t *datatype, shape_t *shape)
{
    const opal_datatype_t *source = &datatype->super;
    uintptr_t predefined = (uintptr_t)ompi_datatype_get_single_predefined_type_from_args(datatype);
    shape->count = 0;
    uint64_t hash = add_words(shape, (uintptr_t)pthread_self(), predefined, source->size,
                              (uint64_t)source->lb, (uint64_t)source->ub);
    for (size_t i = 0; i < source->desc.used; i++) {
        const ddt_elem_desc_t *block = &source->desc.desc[i].elem;
        const ddt_loop_desc_t *loop = &source->desc.desc[i].loop;
        uint64_t kind = block->common.type;
        if (kind == OPAL_DATATYPE_LOOP) {
            hash = add_words(shape, hash, kind, loop->loops, (uint64_t)loop->extent, loop->items);
        } else if (kind != OPAL_DATATYPE_END_LOOP) {
            hash = add_words(shape, hash, kind | (uint64_t)block->count << 16, block->blocklen,
                             (uint64_t)block->extent, (uint64_t)block->disp);
        }
    }
    return hash;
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

static bool holds(const entry_t *entry, const shape_t *shape)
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

static bool fill(entry_t *entry, ompi_datatype_t *datatype, const shape_t *shape)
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

/* Most of an attribute's cost is the table that a datatype's first attribute makes. */
static bool goes_by_shape(ompi_datatype_t *datatype)
{
    return !ompi_datatype_is_predefined(datatype) && datatype->super.desc.used <= MOST_ITEMS &&
           __atomic_load_n(&datatype->d_keyhash, __ATOMIC_RELAXED) == NULL;
}

const osc_type_t *door_borrow_type(ompi_datatype_t *datatype)
{
    if (!goes_by_shape(datatype)) {
        return NULL;
    }
    shape_t shape;
    entry_t *entry = take_entry(take_shape(datatype, &shape));
    if (entry == NULL) {
        return NULL;
    }
    bool hit = holds(entry, &shape);
    if (deserves_attribute(entry, hit) || !(hit || fill(entry, datatype, &shape))) {
        door_return_type(&entry->type);
        return NULL;
    }
    return &entry->type;
}

void door_return_type(const osc_type_t *type)
{
    entry_t *entry = &entries[(const entry_t *)(const void *)type - entries];
    atomic_store_explicit(&entry->taken, false, memory_order_release);
}

void osc_shapes_clear(void)
{
    for (size_t i = 0; i < sizeof(entries) / sizeof(entries[0]); i++) {
        empty(&entries[i]);
    }
}
