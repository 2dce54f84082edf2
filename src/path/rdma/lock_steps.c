#include "path/rdma/lock_steps.h"

/* The next ticket is the top field, so that an addition cannot carry out of it into another. */
#define TICKET (UINT64_C(1) << ORIEL_LOCK_NEXT_SHIFT)

static oriel_lock_step_t add(uint64_t operand)
{
    return (oriel_lock_step_t){.operand = operand};
}

/* A writer can guess the word, since whoever empties the queue sets its two fields back to 0. */
oriel_lock_steps_t oriel_lock_steps_begin(oriel_lock_mode_t mode)
{
    const oriel_lock_step_t write = {true, 0, ORIEL_LOCK_WRITER};
    return (oriel_lock_steps_t){.next = mode == ORIEL_LOCK_MODE_EXCLUSIVE ? write : add(1),
                                .mode = mode};
}

static uint64_t queue_of(uint64_t serving, uint64_t next)
{
    return serving << ORIEL_LOCK_SERVING_SHIFT | next << ORIEL_LOCK_NEXT_SHIFT;
}

/* Each look at the word is also a try, in the hope that those ahead have come and gone. */
static void await_turn(oriel_lock_steps_t *steps, uint64_t word)
{
    uint64_t ahead =
        (steps->ticket - oriel_lock_field(word, ORIEL_LOCK_SERVING_SHIFT)) & ORIEL_LOCK_FIELD_MASK;
    uint64_t readers = steps->mode == ORIEL_LOCK_MODE_SHARED ? oriel_lock_field(word, 0) : 0;
    uint64_t next = oriel_lock_field(word, ORIEL_LOCK_NEXT_SHIFT);
    uint64_t after = (steps->ticket + 1) & ORIEL_LOCK_FIELD_MASK;
    steps->next = (oriel_lock_step_t){true, queue_of(steps->ticket, next) + readers,
                                      (after != next ? queue_of(after, next) : 0) + readers +
                                          oriel_lock_weight(steps->mode)};
    steps->place = steps->next.operand == word ? 0 : (unsigned)ahead + 1;
    steps->stage = ORIEL_LOCK_QUEUED;
}

bool oriel_lock_steps_advance(oriel_lock_steps_t *steps, uint64_t found)
{
    if (steps->mode == ORIEL_LOCK_MODE_PASSING) {
        steps->next = add(0);
        steps->place = 1;
        return (found & ORIEL_LOCK_WRITER) == 0;
    }
    if (steps->next.swaps && found == steps->next.operand) {
        return true;
    }
    if (steps->stage == ORIEL_LOCK_TRYING) {
        /* A reader has counted itself in, and takes that back as it joins the queue. */
        bool reads = steps->mode == ORIEL_LOCK_MODE_SHARED;
        steps->next = add(TICKET - reads);
        steps->stage = ORIEL_LOCK_JOINING;
        return reads && oriel_lock_is_open(found, steps->mode);
    }
    if (steps->stage == ORIEL_LOCK_JOINING) {
        steps->ticket = oriel_lock_field(found, ORIEL_LOCK_NEXT_SHIFT);
        found += steps->next.operand;
    }
    await_turn(steps, found);
    return false;
}
