/*
 * The checker's messages. An origin sends a target a *letter* with the uses of its memory, and the
 * target answers with what it has found. A letter can also leave the origin's clock at some of the
 * window's *meeting points*, and fetch the clocks that have been left at others.
 */
#ifndef ORIEL_CHECK_LETTER_H
#define ORIEL_CHECK_LETTER_H

#include "base/ranges.h"
#include "check/use.h"

#include <oriel/notify.h>

typedef enum oriel_point {
    ORIEL_POINT_EXCLUSIVE_UNLOCK,
    ORIEL_POINT_ANY_UNLOCK,
    ORIEL_POINT_POST,
    ORIEL_POINT_COMPLETE,
    ORIEL_POINT_SYNC, /* of the ranks that can store to this one's part */
    ORIEL_POINT_NOTICE,
    ORIEL_POINT_COUNTERS,
    ORIEL_POINT_FLAGS = ORIEL_POINT_COUNTERS + ORIEL_COUNTER_COUNT, /* words share these */
    ORIEL_POINT_COUNT = 64
} oriel_point_t;

/* A bit for each. */
typedef uint64_t oriel_points_t;

#define ORIEL_POINT(point) ((oriel_points_t)1 << (point))
#define ORIEL_ALL_FLAGS (-ORIEL_POINT(ORIEL_POINT_FLAGS))

/*
 * Programs build their own locks and signals from small accesses. So one that writes leaves its
 * clock with the words that it writes, and one that reads atomically takes it from there.
 */
static inline oriel_points_t oriel_points_of_flags(oriel_range_t range)
{
    const size_t count = ORIEL_POINT_COUNT - ORIEL_POINT_FLAGS;
    oriel_points_t points = 0;
    for (size_t word = range.low / sizeof(uint64_t);
         word <= (range.high - 1) / sizeof(uint64_t) && points != ORIEL_ALL_FLAGS; word++) {
        points |= ORIEL_POINT(ORIEL_POINT_FLAGS + word % count);
    }
    return points;
}

/* The origin's clock follows, and then the items. */
typedef struct oriel_letter {
    uint64_t port_id;
    uint64_t clock_length;
    oriel_points_t releases;
    oriel_points_t acquires; /* without a window, any stands for the clock last released */
    uint64_t claim;          /* the key of a finding that the origin would print, or 0 */
    uint64_t place;          /* the origin's in its clock */
} oriel_letter_t;

/* It is followed by the use's clock unless that is the previous one, its site's text and runs. */
typedef struct oriel_item {
    oriel_use_t use;
    uint64_t site;
    uint64_t runs;
    uint32_t text_length;
    uint32_t has_clock;
} oriel_item_t;

/* The acquired clock follows, and then for each finding its key, its text's size and its text. */
typedef struct oriel_answer {
    uint64_t clock_length;
    uint64_t posted; /* the tick of an open post that has asserted NOCHECK, or 0 */
    uint32_t place;  /* the target's in a clock */
    uint32_t is_claimed_already;
} oriel_answer_t;

/* A message that is being written. All zero is empty. */
typedef struct oriel_draft {
    char *bytes;
    size_t size;
    size_t capacity;
    bool is_cut; /* for want of memory, and so of no use */
} oriel_draft_t;

/* Adds `size` bytes, padded as oriel_reader_t expects. */
void oriel_draft_add(oriel_draft_t *draft, const void *bytes, size_t size);
void oriel_draft_clear(oriel_draft_t *draft);

#endif
