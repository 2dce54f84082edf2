/* An origin's side of the checker's letters. All but the first call need the turn. */
#ifndef ORIEL_CHECK_COURIER_H
#define ORIEL_CHECK_COURIER_H

#include "check/state.h"

/* The end of a turn prints the findings that it has brought. */
void oriel_turn_begin(oriel_checker_t *checker);
void oriel_turn_end(oriel_checker_t *checker);

/* Makes the queue at its first use. Returns NULL, with the error set, if there is no memory. */
oriel_queue_t *oriel_queue_of(oriel_watch_t *watch, int rank);
void oriel_queue_free(oriel_queue_t *queue);

static inline oriel_queue_t *oriel_queue_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_queue_t, node);
}

/* Some bytes of a stream whose first byte lies at `offset`. `type` is NULL for one row. */
typedef struct oriel_stretch {
    ptrdiff_t offset;
    const oriel_datatype_t *type;
    size_t begin;
    size_t end;
} oriel_stretch_t;

/* Adds a use that has ended to the next letter for that target, unless it has no bytes. */
void oriel_courier_add(oriel_queue_t *queue, const oriel_outset_t *outset, const oriel_use_t *use,
                       oriel_stretch_t stretch);

/* Has that letter leave this rank's clock at some meeting points, and bring it those at others. */
void oriel_courier_meet(oriel_queue_t *queue, oriel_points_t releases, oriel_points_t acquires);

/*
 * Sends the letters, and waits for their answers. Unless it is `thorough`, it leaves those to other
 * ranks for later, if they are short and no clock has to travel.
 */
void oriel_courier_deliver(oriel_checker_t *checker, bool thorough);

#endif
