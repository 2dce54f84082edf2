/*
 * A use is what one call does to some bytes, from the call until its completion. Two uses of the
 * same bytes race if they conflict and neither precedes the other.
 *
 * Each rank counts its own steps in ticks. A clock has a word for each rank of the job: the last of
 * that rank's ticks that is known to have passed. Its first word says whether it is *blind*: calls
 * that the checker cannot see may have ordered more than the clock shows.
 */
#ifndef ORIEL_CHECK_USE_H
#define ORIEL_CHECK_USE_H

#include "datatype/run.h"

#include <stdint.h>

enum { ORIEL_CLOCK_BLIND = 0 };

typedef enum oriel_use_kind {
    ORIEL_USE_GET, /* these three are of a target's bytes */
    ORIEL_USE_PUT,
    ORIEL_USE_UPDATE,
    ORIEL_USE_SOURCE, /* these two of the origin's */
    ORIEL_USE_RESULT,
    ORIEL_USE_SHARED_LOCK, /* and these two of a byte that stands for a target's lock */
    ORIEL_USE_EXCLUSIVE_LOCK,
    ORIEL_USE_KINDS
} oriel_use_kind_t;

typedef enum oriel_style {
    ORIEL_STYLE_LOCK,
    ORIEL_STYLE_FENCE,
    ORIEL_STYLE_START,
    ORIEL_STYLES
} oriel_style_t;

/* The end of a use that only its target's wait completes, until that wait. */
#define ORIEL_UNTIL_WAIT UINT64_MAX

typedef struct oriel_use {
    uint64_t origin; /* its context's id */
    uint64_t node;
    uint64_t began; /* a tick of the origin's, which no other call has */
    uint64_t ended; /* a tick of the rank that has completed it */
    uint64_t began_at;
    uint64_t ended_at; /* both by the node's monotonic clock */
    uint64_t fence;    /* the number of the fence that has completed it, or 0 */
    uint64_t flags;    /* the meeting points at which it leaves the clock of its beginning */
    uint32_t place;    /* in a clock, of the rank that has completed it */
    int32_t rank;      /* the origin's in the job */
    uint8_t kind;
    uint8_t style;
    uint8_t element;
    uint8_t op;
    uint8_t is_blind;
    uint8_t ended_by_target;
    uint8_t asserts_no_check; /* of a lock */
    uint8_t promises_same_op;
    uint8_t waives_order; /* by the hint accumulate_ordering */
    uint8_t has_request;
    uint8_t padding[6];
} oriel_use_t;

static inline bool oriel_use_is_local(const oriel_use_t *use)
{
    return use->kind == ORIEL_USE_SOURCE || use->kind == ORIEL_USE_RESULT;
}

static inline bool oriel_use_is_lock(const oriel_use_t *use)
{
    return use->kind >= ORIEL_USE_SHARED_LOCK;
}

static inline bool oriel_use_writes(const oriel_use_t *use)
{
    return use->kind == ORIEL_USE_PUT || use->kind == ORIEL_USE_RESULT ||
           use->kind == ORIEL_USE_EXCLUSIVE_LOCK ||
           (use->kind == ORIEL_USE_UPDATE && use->op != ORIEL_OP_NO_OP);
}

/* The last tick of the rank at `place` that had passed when the use began, with `clock`. */
static inline uint64_t oriel_use_knows(const oriel_use_t *use, const uint64_t *clock, size_t place)
{
    return place == use->place ? use->began : clock[place];
}

/*
 * Whether a use has ended for a rank that knows of this tick at the use's place. A flag has for a
 * rank that has seen it, which only the tick of its beginning shows. A later flag's tick counts for
 * an accumulate, as both may have been seen, but not for a put, which is more likely to be data.
 */
static inline bool oriel_use_has_ended(const oriel_use_t *use, uint64_t tick)
{
    return tick >= use->ended ||
           (use->flags != 0 &&
            (use->kind == ORIEL_USE_UPDATE ? tick >= use->began : tick == use->began));
}

typedef enum oriel_conflict {
    ORIEL_CONFLICT_NONE,
    ORIEL_CONFLICT_ACCESS, /* one writes, and not both are atomic */
    ORIEL_CONFLICT_ELEMENTS,
    ORIEL_CONFLICT_ALIGNMENT,
    ORIEL_CONFLICT_OPS,
    ORIEL_CONFLICT_LOCKS
} oriel_conflict_t;

/* For two uses whose rows overlap, and start `shift` bytes apart. */
oriel_conflict_t oriel_uses_conflict(const oriel_use_t *a, const oriel_use_t *b, size_t shift);

/*
 * Whether one precedes the other, or may. `newer` began with `clock`, and has been heard of after
 * `older`. They are `in_one_window` or not.
 */
bool oriel_uses_are_ordered(const oriel_use_t *older, const oriel_use_t *newer,
                            const uint64_t *clock, bool in_one_window);

#endif
