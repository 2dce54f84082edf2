/*
 * Taking the lock of lock_word.h from afar, where each atomic is a round trip. A lock that nobody
 * contends takes one. Readers and those who join the queue only add, so a crowd never has to retry.
 */
#ifndef ORIEL_PATH_RDMA_LOCK_STEPS_H
#define ORIEL_PATH_RDMA_LOCK_STEPS_H

#include "path/lock_word.h"

/* Adds the operand to the word, or replaces the word if it equals the operand. */
typedef struct oriel_lock_step {
    bool swaps;
    uint64_t operand;
    uint64_t replacement;
} oriel_lock_step_t;

typedef struct oriel_lock_steps {
    oriel_lock_step_t next;
    oriel_lock_mode_t mode;
    enum { ORIEL_LOCK_TRYING, ORIEL_LOCK_JOINING, ORIEL_LOCK_QUEUED } stage;
    uint64_t ticket;
    unsigned place;
} oriel_lock_steps_t;

oriel_lock_steps_t oriel_lock_steps_begin(oriel_lock_mode_t mode);

/* Takes the word as the step found it. Returns true if the lock is held, or else sets the next. */
bool oriel_lock_steps_advance(oriel_lock_steps_t *steps, uint64_t found);

/* 0 if the next step needs nobody else to move, and otherwise the place in the queue, from 1. */
static inline unsigned oriel_lock_steps_place(const oriel_lock_steps_t *steps)
{
    return steps->place;
}

#endif
