/*
 * The recent uses of this process's memory, by address. A use is dropped once a later one would
 * race with all that it could, or once the history is full. Not thread safe.
 */
#ifndef ORIEL_CHECK_HISTORY_H
#define ORIEL_CHECK_HISTORY_H

#include "base/list.h"
#include "check/rows.h"
#include "check/site.h"
#include "check/use.h"
#include "memory/range_tree.h"

/* Each run of a datatype takes an entry, of about 200 bytes. */
enum { ORIEL_HISTORY_MAX = 1 << 16 };

typedef struct oriel_history {
    oriel_range_tree_t trees[2]; /* of the uses that only read, and of those that write */
    oriel_list_t by_age;
    size_t count;
} oriel_history_t;

/* The entries that came through one window. */
typedef struct oriel_chapter {
    oriel_list_t ended;
    oriel_list_t until_wait;
} oriel_chapter_t;

/* A use, with all that goes with it. */
typedef struct oriel_event {
    oriel_use_t use;
    oriel_site_t *site;
    oriel_chapter_t *chapter;
    const uint64_t *clock; /* at its beginning; the history does not keep this and the rest */
    const oriel_rows_t *rows;
    size_t rows_count;
} oriel_event_t;

typedef struct oriel_race {
    const oriel_event_t *older;
    const oriel_event_t *newer;
    oriel_conflict_t conflict;
    oriel_range_t bytes;
} oriel_race_t;

void oriel_history_init(oriel_history_t *history);
void oriel_chapter_init(oriel_chapter_t *chapter);

/* Adds the event, and calls `found` for each entry that it races with. */
void oriel_history_add(oriel_history_t *history, const oriel_event_t *event,
                       void (*found)(const oriel_race_t *race, void *arg), void *arg);

/* Ends a use that has lasted until this rank's wait, with the place, tick and time of `wait`. */
void oriel_use_end_at_wait(oriel_use_t *use, const oriel_use_t *wait);
void oriel_chapter_end_at_wait(oriel_chapter_t *chapter, const oriel_use_t *wait);

void oriel_history_drop(oriel_history_t *history, oriel_chapter_t *chapter);

#endif
