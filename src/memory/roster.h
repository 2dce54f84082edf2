/*
 * A roster holds a record for each member of a group. One rank writes it, once, and the other ranks
 * of its node may then read it in that rank's arena. A word that is the same in all records is
 * stored once. Sizes and offsets are multiples of eight bytes.
 */
#ifndef ORIEL_MEMORY_ROSTER_H
#define ORIEL_MEMORY_ROSTER_H

#include "memory/heap.h"

typedef struct oriel_roster oriel_roster_t;

typedef struct oriel_roster_shape {
    int count;
    size_t size;  /* of a record */
    bool indexed; /* records can be found by their first word, which is a hash */
} oriel_roster_shape_t;

/* What another rank needs to read a roster. */
typedef struct oriel_roster_offer {
    oriel_fd_ticket_t arena;
    uint64_t offset;
} oriel_roster_offer_t;

/* Makes one that only this rank reads. */
oriel_status_t oriel_roster_create(oriel_roster_shape_t shape, oriel_roster_t **roster_p);

/* Makes one in the heap's arena. */
oriel_status_t oriel_roster_create_shared(oriel_heap_t *heap, oriel_roster_shape_t shape,
                                          oriel_roster_offer_t *offer_p, oriel_roster_t **roster_p);

/*
 * Takes up an offer, which its owner must not have released. From then on the roster stays valid
 * here, whether its owner releases it, closes its context or dies.
 */
oriel_status_t oriel_roster_attach(const oriel_roster_offer_t *offer, oriel_roster_shape_t shape,
                                   oriel_roster_t **roster_p);

/* The writer puts all records here in order, and then seals the roster for reading. */
char *oriel_roster_records(const oriel_roster_t *roster);
void oriel_roster_seal(oriel_roster_t *roster);

/* Copies `size` bytes from `offset` in the record of `rank`. */
void oriel_roster_read(const oriel_roster_t *roster, int rank, size_t offset, size_t size,
                       void *to);

static inline uint64_t oriel_roster_word(const oriel_roster_t *roster, int rank, size_t offset)
{
    uint64_t word;
    oriel_roster_read(roster, rank, offset, sizeof(word), &word);
    return word;
}

/* The rank whose record starts with `key`, or -1. */
int oriel_roster_find(const oriel_roster_t *roster, uint64_t key);

oriel_roster_shape_t oriel_roster_shape(const oriel_roster_t *roster);

/* Takes NULL too. The last rank to release a shared roster frees its pages. */
void oriel_roster_release(oriel_roster_t *roster);

/* For an owner that cannot know whether its offer will still be taken up: never reuses the place.
 */
void oriel_roster_pin(oriel_roster_t *roster);

/* Before the heap is closed: lets go of the rosters that other ranks still read. */
void oriel_rosters_disown(oriel_heap_t *heap);

#endif
