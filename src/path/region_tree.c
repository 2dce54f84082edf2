/*
 * A change publishes one node at a time, in an order that leaves a way from the root to every
 * region after each step. Where two nodes answer for an address meanwhile, they agree.
 */
#include "path/region_tree.h"

#include "base/error.h"

enum { FANOUT = ORIEL_REGION_FANOUT };

#define STORE(atomic, value) atomic_store_explicit(atomic, value, memory_order_release)

typedef oriel_region_table_t table_t;
typedef oriel_region_node_t node_t;
typedef oriel_region_copy_t copy_t;

static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

uint64_t oriel_region_node_checksum(const node_t *node, uint64_t version, size_t key_size)
{
    const copy_t *copy = &node->copies[version % 2];
    size_t count = oriel_min(copy->count, FANOUT);
    uint64_t sum = mix(mix(mix(mix(mix(1, version), copy->low), copy->last), copy->level), count);
    for (size_t i = 0; i < count; i++) {
        sum = mix(mix(sum, copy->entries[i].start), copy->entries[i].value);
    }
    const char *keys = (const char *)oriel_region_key_at(node, version, 0, key_size);
    for (size_t offset = 0; offset < count * key_size; offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, keys + offset, sizeof(word));
        sum = mix(sum, word);
    }
    return sum;
}

static node_t *node_at(uintptr_t address)
{
    return oriel_pointer(address & ~(uintptr_t)ORIEL_REGION_CHUNK_MASK);
}

static const copy_t *current(const node_t *node)
{
    return &node->copies[node->version % 2];
}

static node_t *child_at(const node_t *parent, size_t index)
{
    return node_at(current(parent)->entries[index].value);
}

/* The spare copy of a node, while it is being filled. */
typedef struct draft {
    node_t *node;
    copy_t *copy;
    uint64_t version;
    size_t count;
    size_t key_size;
} draft_t;

static draft_t begin(const table_t *table, node_t *node, unsigned level, uintptr_t low,
                     uintptr_t last)
{
    uint64_t version = node->version + 1;
    copy_t *copy = &node->copies[version % 2];
    STORE(&copy->level, level);
    STORE(&copy->low, low);
    STORE(&copy->last, last);
    return (draft_t){node, copy, version, 0, table->key_size};
}

static draft_t begin_like(const table_t *table, node_t *node, const node_t *model)
{
    const copy_t *copy = current(model);
    return begin(table, node, copy->level, copy->low, copy->last);
}

static void append(draft_t *draft, uintptr_t start, uintptr_t value, size_t file_offset)
{
    oriel_region_entry_t *entry = &draft->copy->entries[draft->count++];
    STORE(&entry->start, start);
    STORE(&entry->value, value);
    STORE(&entry->file_offset, file_offset);
}

/* Gives the last entry the key of `reach`, and has it remember `registration`. */
static void set_key(const draft_t *draft, const oriel_region_t *reach, void *registration)
{
    if (draft->key_size == 0) {
        return;
    }
    oriel_region_key_t *key =
        oriel_region_key_at(draft->node, draft->version, draft->count - 1, draft->key_size);
    const oriel_key_t packed = reach != NULL ? oriel_region_key(reach) : (oriel_key_t){0};
    memset(key, 0, draft->key_size);
    key->registration = registration;
    if (packed.size > 0 && sizeof(*key) + packed.size <= draft->key_size) {
        key->size = packed.size;
        memcpy(key->packed, packed.bytes, packed.size);
    }
}

static void append_child(const table_t *table, draft_t *draft, uintptr_t child)
{
    append(draft, current(node_at(child))->low, child, ORIEL_NOT_SHARED);
    set_key(draft, oriel_block_region(table->chunks[child & ORIEL_REGION_CHUNK_MASK].block), NULL);
}

/* Appends the entries of `from`, from `first` up to `end` or to its last. */
static void append_from(draft_t *draft, const node_t *from, size_t first, size_t end)
{
    const copy_t *copy = current(from);
    end = oriel_min(end, copy->count);
    memcpy(oriel_region_key_at(draft->node, draft->version, draft->count, draft->key_size),
           oriel_region_key_at(from, from->version, first, draft->key_size),
           (end - first) * draft->key_size);
    for (size_t i = first; i < end; i++) {
        const oriel_region_entry_t *entry = &copy->entries[i];
        append(draft, entry->start, entry->value, entry->file_offset);
    }
}

static void publish(const draft_t *draft)
{
    STORE(&draft->copy->count, (unsigned)draft->count);
    if (draft->key_size > 0) {
        draft->copy->checksum =
            oriel_region_node_checksum(draft->node, draft->version, draft->key_size);
    }
    STORE(&draft->node->version, draft->version);
}

static void free_node(table_t *table, uintptr_t address)
{
    node_t *node = node_at(address);
    const draft_t nothing = begin(table, node, 0, UINTPTR_MAX, 0);
    publish(&nothing);
    node->next_free = table->free_nodes;
    table->free_nodes = address;
}

static oriel_status_t add_chunk(table_t *table)
{
    unsigned number = table->chunk_count;
    if (number == ORIEL_REGION_CHUNKS_MAX) {
        return oriel_fail_no_memory("the table of regions");
    }
    size_t stride = oriel_align_up(oriel_region_node_size(table->key_size), ORIEL_CACHE_LINE);
    oriel_block_spec_t spec = table->spec;
    spec.size = (stride * ORIEL_REGION_FIRST_CHUNK) << number;
    oriel_block_t *block;
    oriel_status_t status = oriel_heap_allocate(table->heap, &spec, &block);
    if (status != ORIEL_OK) {
        return status;
    }
    char *nodes = oriel_block_address(block);
    for (size_t offset = 0; offset < spec.size; offset += stride) {
        node_t *node = (void *)(nodes + offset);
        STORE(&node->version, 0);
        node->next_free = table->free_nodes;
        table->free_nodes = (uintptr_t)node | number;
    }
    table->chunks[number] =
        (oriel_region_chunk_t){oriel_block_share(block, nodes), (uintptr_t)nodes, block};
    STORE(&table->chunk_count, number + 1);
    return ORIEL_OK;
}

/* Makes a node of the entries of `from` from `first` on. One must be free. */
static uintptr_t branch_off(table_t *table, const node_t *from, size_t first)
{
    uintptr_t address = table->free_nodes;
    table->free_nodes = node_at(address)->next_free;
    const copy_t *copy = current(from);
    draft_t draft = begin(table, node_at(address), copy->level,
                          first > 0 ? copy->entries[first].start : copy->low, copy->last);
    append_from(&draft, from, first, FANOUT);
    publish(&draft);
    return address;
}

/* The root stays where it is, so the tree grows by giving all that the root has to a child. */
static void deepen(table_t *table, node_t *root)
{
    uintptr_t child = branch_off(table, root, 0);
    draft_t draft = begin(table, root, current(root)->level + 1, 0, UINTPTR_MAX);
    append_child(table, &draft, child);
    publish(&draft);
}

static void split(table_t *table, node_t *parent, size_t index)
{
    node_t *left = child_at(parent, index);
    uintptr_t right = branch_off(table, left, FANOUT / 2);

    draft_t draft = begin_like(table, parent, parent);
    append_from(&draft, parent, 0, index + 1);
    append_child(table, &draft, right);
    append_from(&draft, parent, index + 1, FANOUT);
    publish(&draft);

    const copy_t *copy = current(left);
    draft = begin(table, left, copy->level, copy->low, current(node_at(right))->low - 1);
    append_from(&draft, left, 0, FANOUT / 2);
    publish(&draft);
}

/* Joins the child at `index` and the next, if there are both and they would leave room to grow. */
static bool try_join(table_t *table, node_t *parent, size_t index)
{
    if (index >= current(parent)->count - 1U) {
        return false;
    }
    node_t *left = child_at(parent, index);
    uintptr_t right = current(parent)->entries[index + 1].value;
    const copy_t *copy = current(left);
    if (copy->count + current(node_at(right))->count > FANOUT / 2) {
        return false;
    }
    draft_t draft = begin(table, left, copy->level, copy->low, current(node_at(right))->last);
    append_from(&draft, left, 0, FANOUT);
    append_from(&draft, node_at(right), 0, FANOUT);
    publish(&draft);

    draft = begin_like(table, parent, parent);
    append_from(&draft, parent, 0, index + 1);
    append_from(&draft, parent, index + 2, FANOUT);
    publish(&draft);
    free_node(table, right);
    return true;
}

/* Frees one node on the way to `address`, or returns false if none is superfluous. */
static bool shrink(table_t *table, uintptr_t address)
{
    node_t *node = oriel_region_root(table);
    if (current(node)->level > 0 && current(node)->count == 1) {
        uintptr_t child = current(node)->entries[0].value;
        draft_t draft = begin_like(table, node, node_at(child));
        append_from(&draft, node_at(child), 0, FANOUT);
        publish(&draft);
        free_node(table, child);
        return true;
    }
    while (current(node)->level > 0) {
        size_t index = oriel_region_copy_search(current(node), address) - 1;
        if (try_join(table, node, index) || (index > 0 && try_join(table, node, index - 1))) {
            return true;
        }
        node = child_at(node, index);
    }
    return false;
}

/* Finds the leaf for `address`, or the first full node on the way if `for_room`. */
static node_t *descend(const table_t *table, uintptr_t address, bool for_room, node_t **parent_p)
{
    node_t *node = oriel_region_root(table);
    *parent_p = NULL;
    while (current(node)->level > 0 && !(for_room && current(node)->count == FANOUT)) {
        *parent_p = node;
        node = child_at(node, oriel_region_copy_search(current(node), address) - 1);
    }
    return node;
}

oriel_status_t oriel_region_tree_insert(table_t *table, oriel_range_t range, size_t file_offset,
                                        oriel_region_t *registration)
{
    node_t *parent;
    node_t *node;
    while (current(node = descend(table, range.low, true, &parent))->count == FANOUT) {
        oriel_status_t status = table->free_nodes == 0 ? add_chunk(table) : ORIEL_OK;
        if (status != ORIEL_OK) {
            return status;
        }
        if (parent == NULL) {
            deepen(table, node);
        } else {
            split(table, parent, oriel_region_copy_search(current(parent), range.low) - 1);
        }
    }
    size_t index = oriel_region_copy_search(current(node), range.low);
    draft_t draft = begin_like(table, node, node);
    append_from(&draft, node, 0, index);
    append(&draft, range.low, range.high, file_offset);
    set_key(&draft, registration, registration);
    append_from(&draft, node, index, FANOUT);
    publish(&draft);
    return ORIEL_OK;
}

bool oriel_region_tree_remove(table_t *table, uintptr_t start, oriel_region_t **registration_p)
{
    node_t *parent;
    node_t *leaf = descend(table, start, false, &parent);
    size_t next = oriel_region_copy_search(current(leaf), start);
    if (next == 0 || current(leaf)->entries[next - 1].start != start) {
        return false;
    }
    *registration_p =
        table->key_size > 0
            ? oriel_region_key_at(leaf, leaf->version, next - 1, table->key_size)->registration
            : NULL;
    draft_t draft = begin_like(table, leaf, leaf);
    append_from(&draft, leaf, 0, next - 1);
    append_from(&draft, leaf, next, FANOUT);
    publish(&draft);
    while (shrink(table, start)) {
    }
    return true;
}

oriel_status_t oriel_region_tree_create(oriel_heap_t *heap, int numa, bool shared, size_t key_max,
                                        table_t **table_p)
{
    size_t key_size =
        key_max > 0 ? sizeof(oriel_region_key_t) + oriel_align_up(key_max, sizeof(uint64_t)) : 0;
    const oriel_block_spec_t spec = {.size = sizeof(table_t) + oriel_region_node_size(key_size),
                                     .alignment = ORIEL_CACHE_LINE,
                                     .numa = numa,
                                     .shared = shared};
    oriel_block_t *block;
    oriel_status_t status = oriel_heap_allocate(heap, &spec, &block);
    if (status != ORIEL_OK) {
        return status;
    }
    table_t *table = oriel_block_address(block);
    *table = (table_t){.heap = heap, .spec = spec, .block = block, .key_size = key_size};
    STORE(&oriel_region_root(table)->version, 0);
    const draft_t empty = begin(table, oriel_region_root(table), 0, 0, UINTPTR_MAX);
    publish(&empty);
    *table_p = table;
    return ORIEL_OK;
}

void oriel_region_tree_destroy(table_t *table, void (*unregister)(oriel_region_t *))
{
    for (uintptr_t last = UINTPTR_MAX; table->key_size > 0;) {
        node_t *parent;
        const node_t *leaf = descend(table, last, false, &parent);
        for (size_t i = 0; i < current(leaf)->count; i++) {
            unregister(oriel_region_key_at(leaf, leaf->version, i, table->key_size)->registration);
        }
        if (current(leaf)->low == 0) {
            break;
        }
        last = current(leaf)->low - 1;
    }
    for (unsigned number = 0; number < table->chunk_count; number++) {
        oriel_heap_free(table->heap, table->chunks[number].block);
    }
    oriel_heap_free(table->heap, table->block);
}
