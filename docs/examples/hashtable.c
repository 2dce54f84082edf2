/* A hash table of counts, spread over the ranks, finds numbers that are two sums of two cubes. */
#include "check.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

enum { ROOT_MAX = 24, SLOTS = 512 };

/* A key of 0 marks a free slot. */
typedef struct slot {
    uint64_t key;
    uint64_t count;
} slot_t;

typedef struct table {
    oriel_window_t *window;
    int ranks;
} table_t;

typedef struct place {
    int rank;
    ptrdiff_t key;
    ptrdiff_t count;
} place_t;

/* Where to look for `key` at the given attempt: slot i of the table is on rank i % ranks. */
static place_t probe(const table_t *table, uint64_t key, int attempt)
{
    if (attempt == SLOTS) {
        fprintf(stderr, "the table is full\n");
        exit(EXIT_FAILURE);
    }
    int index = (int)(((key * UINT64_C(0x9E3779B97F4A7C15) >> 32) + (uint64_t)attempt) % SLOTS);
    size_t start = (size_t)(index / table->ranks) * sizeof(slot_t);
    return (place_t){index % table->ranks, (ptrdiff_t)(start + offsetof(slot_t, key)),
                     (ptrdiff_t)(start + offsetof(slot_t, count))};
}

static void add(const table_t *table, uint64_t key)
{
    static const uint64_t unused = 0;
    static const uint64_t one = 1;
    for (int attempt = 0;; attempt++) {
        place_t at = probe(table, key, attempt);
        uint64_t found;
        check(oriel_compare_and_swap(table->window, &key, &unused, &found, ORIEL_UINT64, at.rank,
                                     at.key));
        check(oriel_flush_local(table->window, at.rank));
        if (found == unused || found == key) {
            check(oriel_accumulate(table->window, &one, 1, ORIEL_UINT64, ORIEL_OP_SUM, at.rank,
                                   at.count));
            return;
        }
    }
}

static uint64_t count_of(const table_t *table, uint64_t key)
{
    for (int attempt = 0;; attempt++) {
        place_t at = probe(table, key, attempt);
        slot_t slot;
        check(oriel_get(table->window, &slot, sizeof(slot), at.rank, at.key));
        check(oriel_flush_local(table->window, at.rank));
        if (slot.key == 0 || slot.key == key) {
            return slot.count;
        }
    }
}

static void add_sums(const table_t *table, int rank)
{
    for (uint64_t a = (uint64_t)rank + 1; a <= ROOT_MAX; a += (uint64_t)table->ranks) {
        for (uint64_t b = a; b <= ROOT_MAX; b++) {
            add(table, a * a * a + b * b * b);
        }
    }
}

static void print_counts(const table_t *table)
{
    static const uint64_t keys[] = {1728, 1729, 1736, 4104, 13832};
    for (size_t i = 0; i < sizeof(keys) / sizeof(keys[0]); i++) {
        printf("%" PRIu64 ": %" PRIu64 "\n", keys[i], count_of(table, keys[i]));
    }
}

int main(void)
{
    oriel_context_t *context;
    check(oriel_context_open(NULL, &context));
    oriel_group_t *world = oriel_context_world(context);
    int rank = oriel_group_rank(world);
    table_t table = {.ranks = oriel_group_size(world)};

    size_t bytes = (size_t)((SLOTS + table.ranks - 1) / table.ranks) * sizeof(slot_t);
    slot_t *slots;
    check(oriel_window_allocate(world, bytes, NULL, &slots, &table.window));
    check(oriel_lock_all(table.window, 0));
    memset(slots, 0, bytes);
    check(oriel_sync(table.window));
    check(oriel_group_barrier(world));

    add_sums(&table, rank);
    check(oriel_flush_all(table.window));
    check(oriel_group_barrier(world));

    if (rank == 0) {
        print_counts(&table);
    }
    check(oriel_unlock_all(table.window));
    check(oriel_window_free(table.window));
    check(oriel_context_close(context));
    return EXIT_SUCCESS;
}
