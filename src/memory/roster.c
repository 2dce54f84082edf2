/*
 * A roster's memory holds a header, a column for each word of a record, the index, and the rows.
 * Records are gathered whole into the rows, and sealing squeezes the common words out of them.
 */
#include "memory/roster.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/sparse.h"

#include <stdlib.h>
#include <sys/mman.h>

#define WORD sizeof(uint64_t)

typedef struct column {
    uint64_t varies;
    uint64_t value; /* the word's place in a row if it varies, or else the word */
} column_t;

typedef struct header {
    atomic_uint users;
    atomic_uint vacated; /* the last user has gone, so the owner may reuse the place */
    uint64_t row_words;
    column_t columns[];
} header_t;

struct oriel_roster {
    oriel_roster_shape_t shape;
    header_t *header;
    size_t slot_count; /* of the index, whose slots hold a rank plus one */
    size_t rows_offset;
    size_t size;
    bool shared;
    oriel_heap_t *heap; /* if it lies in this rank's arena */
    oriel_extent_t extent;
    oriel_list_t node; /* in the heap, once it has been released */
};

static size_t index_offset(oriel_roster_shape_t shape)
{
    return sizeof(header_t) + shape.size / WORD * sizeof(column_t);
}

static int *slots_of(const oriel_roster_t *roster)
{
    return (void *)((char *)roster->header + index_offset(roster->shape));
}

static uint64_t *rows_of(const oriel_roster_t *roster)
{
    return (void *)((char *)roster->header + roster->rows_offset);
}

static oriel_roster_t *new_roster(oriel_roster_shape_t shape, bool shared)
{
    oriel_roster_t *roster = malloc(sizeof(*roster));
    if (roster != NULL) {
        size_t slots = shape.indexed ? 2 * (size_t)shape.count : 0;
        size_t rows_offset = index_offset(shape) + slots * sizeof(int);
        size_t size = rows_offset + (size_t)shape.count * shape.size;
        *roster = (oriel_roster_t){.shape = shape,
                                   .slot_count = slots,
                                   .rows_offset = rows_offset,
                                   .size = shared ? oriel_align_up(size, oriel_page_size()) : size,
                                   .shared = shared};
    }
    return roster;
}

static oriel_status_t fail_no_memory(void)
{
    return oriel_fail_no_memory("the records of a group's members");
}

oriel_status_t oriel_roster_create(oriel_roster_shape_t shape, oriel_roster_t **roster_p)
{
    oriel_roster_t *roster = new_roster(shape, false);
    if (roster == NULL || (roster->header = oriel_sparse_allocate(roster->size)) == NULL) {
        free(roster);
        return fail_no_memory();
    }
    *roster_p = roster;
    return ORIEL_OK;
}

/* These three need the heap's mutex. */
static void destroy_own(oriel_roster_t *roster)
{
    munmap(roster->header, roster->size);
    oriel_arena_release(&roster->heap->supply.arena, &roster->extent);
    free(roster);
}

static void reap(oriel_heap_t *heap)
{
    ORIEL_LIST_FOR_EACH (node, &heap->rosters) {
        oriel_roster_t *roster = ORIEL_CONTAINER_OF(node, oriel_roster_t, node);
        if (roster->header->vacated != 0) {
            oriel_list_remove(node);
            destroy_own(roster);
        }
    }
}

/* If this fails, the roster has been freed. */
static oriel_status_t place(oriel_roster_t *roster)
{
    oriel_arena_t *arena = &roster->heap->supply.arena;
    char *address;
    oriel_status_t status = oriel_arena_map(arena, roster->size, &roster->extent, &address);
    if (status != ORIEL_OK) {
        free(roster);
        return status;
    }
    roster->header = (void *)address;
    status = oriel_arena_fill(arena, roster->extent.offset, roster->size);
    if (status != ORIEL_OK) {
        destroy_own(roster);
    }
    return status;
}

oriel_status_t oriel_roster_create_shared(oriel_heap_t *heap, oriel_roster_shape_t shape,
                                          oriel_roster_offer_t *offer_p, oriel_roster_t **roster_p)
{
    oriel_roster_t *roster = new_roster(shape, true);
    if (roster == NULL) {
        return fail_no_memory();
    }
    roster->heap = heap;
    pthread_mutex_lock(&heap->mutex);
    reap(heap);
    oriel_status_t status = place(roster);
    pthread_mutex_unlock(&heap->mutex);
    if (status == ORIEL_OK) {
        memset(roster->header, 0, roster->rows_offset);
        roster->header->users = 1;
        *offer_p = (oriel_roster_offer_t){oriel_heap_ticket(heap), roster->extent.offset};
        *roster_p = roster;
    }
    return status;
}

oriel_status_t oriel_roster_attach(const oriel_roster_offer_t *offer, oriel_roster_shape_t shape,
                                   oriel_roster_t **roster_p)
{
    oriel_roster_t *roster = new_roster(shape, true);
    if (roster == NULL) {
        return fail_no_memory();
    }
    oriel_peer_arena_t arena;
    char *address;
    oriel_peer_arena_init(&arena, &offer->arena);
    oriel_status_t status = oriel_peer_arena_map(&arena, offer->offset, roster->size, &address);
    oriel_peer_arena_close(&arena);
    if (status != ORIEL_OK) {
        free(roster);
        return status;
    }
    roster->header = (void *)address;
    roster->header->users++;
    *roster_p = roster;
    return ORIEL_OK;
}

char *oriel_roster_records(const oriel_roster_t *roster)
{
    return (char *)rows_of(roster);
}

/* Frees the pages that lie wholly behind the first `used` bytes. */
static void shrink(const oriel_roster_t *roster, size_t used)
{
    size_t start = oriel_align_up(used, oriel_page_size());
    if (!roster->shared) {
        oriel_sparse_shrink(roster->header, roster->size, used);
    } else if (start < roster->size) {
        madvise((char *)roster->header + start, roster->size - start, MADV_REMOVE);
    }
}

static void find_columns(const oriel_roster_t *roster, size_t words)
{
    header_t *header = roster->header;
    const uint64_t *records = rows_of(roster);
    for (size_t rank = 1; rank < (size_t)roster->shape.count; rank++) {
        for (size_t word = 0; word < words; word++) {
            header->columns[word].varies |= records[rank * words + word] != records[word];
        }
    }
    for (size_t word = 0; word < words; word++) {
        column_t *column = &header->columns[word];
        column->value = column->varies != 0 ? header->row_words++ : records[word];
    }
}

/* The slot that has `key`, or else the free one in which it belongs. */
static int *slot_for(const oriel_roster_t *roster, uint64_t key)
{
    int *slots = slots_of(roster);
    size_t slot = key % roster->slot_count;
    while (slots[slot] != 0 && oriel_roster_word(roster, slots[slot] - 1, 0) != key) {
        slot = (slot + 1) % roster->slot_count;
    }
    return &slots[slot];
}

void oriel_roster_seal(oriel_roster_t *roster)
{
    size_t words = roster->shape.size / WORD;
    find_columns(roster, words);
    const uint64_t *record = rows_of(roster);
    uint64_t *end = rows_of(roster);
    for (int rank = 0; rank < roster->shape.count; rank++, record += words) {
        for (size_t word = 0; word < words; word++) {
            if (roster->header->columns[word].varies != 0) {
                *end++ = record[word];
            }
        }
        if (roster->shape.indexed) {
            *slot_for(roster, oriel_roster_word(roster, rank, 0)) = rank + 1;
        }
    }
    shrink(roster, (size_t)((char *)end - (char *)roster->header));
}

void oriel_roster_read(const oriel_roster_t *roster, int rank, size_t offset, size_t size, void *to)
{
    const uint64_t *row = rows_of(roster) + (size_t)rank * roster->header->row_words;
    const column_t *column = &roster->header->columns[offset / WORD];
    for (size_t done = 0; done < size; done += WORD, column++) {
        memcpy((char *)to + done, column->varies != 0 ? &row[column->value] : &column->value, WORD);
    }
}

int oriel_roster_find(const oriel_roster_t *roster, uint64_t key)
{
    return *slot_for(roster, key) - 1;
}

oriel_roster_shape_t oriel_roster_shape(const oriel_roster_t *roster)
{
    return roster->shape;
}

static void leave(const oriel_roster_t *roster)
{
    if (--roster->header->users == 0) {
        shrink(roster, sizeof(header_t));
        roster->header->vacated = 1;
    }
}

void oriel_roster_release(oriel_roster_t *roster)
{
    if (roster == NULL) {
        return;
    }
    oriel_heap_t *heap = roster->heap;
    if (!roster->shared) {
        oriel_sparse_free(roster->header, roster->size);
        free(roster);
    } else if (heap == NULL) {
        leave(roster);
        munmap(roster->header, roster->size);
        free(roster);
    } else {
        leave(roster);
        pthread_mutex_lock(&heap->mutex);
        oriel_list_append(&heap->rosters, &roster->node);
        reap(heap);
        pthread_mutex_unlock(&heap->mutex);
    }
}

void oriel_roster_pin(oriel_roster_t *roster)
{
    if (roster->heap != NULL) {
        roster->header->users++;
    }
}

/* Their pages stay in the arena's file, which lasts while anybody has it mapped. */
void oriel_rosters_disown(oriel_heap_t *heap)
{
    ORIEL_LIST_FOR_EACH (node, &heap->rosters) {
        oriel_roster_t *roster = ORIEL_CONTAINER_OF(node, oriel_roster_t, node);
        oriel_arena_forget(&heap->supply.arena, &roster->extent);
        munmap(roster->header, roster->size);
        free(roster);
    }
    oriel_list_init(&heap->rosters);
}
