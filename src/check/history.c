#include "check/history.h"

#include <stdlib.h>

enum { READS_TRIED = 64 };

typedef struct entry {
    oriel_range_node_t by_address;
    oriel_list_t by_age;
    oriel_list_t in_chapter;
    oriel_rows_t rows;
    oriel_use_t use;
    oriel_site_t *site;
    oriel_chapter_t *chapter;
} entry_t;

void oriel_history_init(oriel_history_t *history)
{
    *history = (oriel_history_t){0};
    oriel_list_init(&history->by_age);
}

void oriel_chapter_init(oriel_chapter_t *chapter)
{
    oriel_list_init(&chapter->ended);
    oriel_list_init(&chapter->until_wait);
}

static void drop(oriel_history_t *history, entry_t *entry)
{
    oriel_range_tree_remove(&history->trees[oriel_use_writes(&entry->use)], &entry->by_address);
    oriel_list_remove(&entry->by_age);
    oriel_list_remove(&entry->in_chapter);
    history->count--;
    free(entry);
}

/* Without memory, races with this use go unnoticed, as they do once it is too old. */
static void insert(oriel_history_t *history, const oriel_event_t *event, const oriel_rows_t *rows)
{
    if (history->count == ORIEL_HISTORY_MAX) {
        drop(history, ORIEL_CONTAINER_OF(history->by_age.next, entry_t, by_age));
    }
    entry_t *entry = malloc(sizeof(*entry));
    if (entry == NULL) {
        return;
    }
    oriel_chapter_t *chapter = event->chapter;
    *entry = (entry_t){.rows = *rows, .use = event->use, .site = event->site, .chapter = chapter};
    oriel_range_tree_insert(&history->trees[oriel_use_writes(&entry->use)], &entry->by_address,
                            oriel_rows_hull(rows));
    oriel_list_append(&history->by_age, &entry->by_age);
    oriel_list_append(event->use.ended == ORIEL_UNTIL_WAIT ? &chapter->until_wait : &chapter->ended,
                      &entry->in_chapter);
    history->count++;
}

static bool conflicts_as_widely(const oriel_use_t *newer, const oriel_use_t *older)
{
    return newer->kind == ORIEL_USE_PUT || newer->kind == ORIEL_USE_RESULT ||
           (newer->kind == older->kind && newer->element == older->element &&
            newer->op == older->op && newer->asserts_no_check == older->asserts_no_check);
}

/* A loop repeats a call without completing the earlier ones, and that must not fill the history. */
static bool repeats(const oriel_event_t *event, const entry_t *entry)
{
    return event->site == entry->site && event->use.origin == entry->use.origin &&
           (entry->use.ended != ORIEL_UNTIL_WAIT || event->use.ended == ORIEL_UNTIL_WAIT);
}

/* A blind clock's order is only a possibility, and a later use may still race with the entry. */
static bool replaces(const oriel_event_t *event, const oriel_rows_t *rows, const entry_t *entry)
{
    return conflicts_as_widely(&event->use, &entry->use) && oriel_rows_cover(rows, &entry->rows) &&
           (repeats(event, entry) ||
            oriel_use_knows(&event->use, event->clock, entry->use.place) >= entry->use.ended);
}

static bool races(const entry_t *entry, const oriel_event_t *event, const oriel_rows_t *rows,
                  oriel_race_t *race)
{
    oriel_overlap_t overlap;
    if (oriel_uses_are_ordered(&entry->use, &event->use, event->clock,
                               entry->chapter == event->chapter) ||
        !oriel_rows_overlap(&entry->rows, rows, &overlap)) {
        return false;
    }
    race->conflict = oriel_uses_conflict(&entry->use, &event->use, overlap.shift);
    race->bytes = overlap.bytes;
    return race->conflict != ORIEL_CONFLICT_NONE;
}

static void compare(oriel_history_t *history, bool with_writes, const oriel_event_t *event,
                    const oriel_rows_t *rows, void (*found)(const oriel_race_t *race, void *arg),
                    void *arg)
{
    const oriel_range_tree_t *tree = &history->trees[with_writes];
    const oriel_range_t hull = oriel_rows_hull(rows);
    oriel_range_node_t *next = oriel_range_tree_next(tree, hull, NULL);
    while (next != NULL) {
        entry_t *entry = ORIEL_CONTAINER_OF(next, entry_t, by_address);
        next = oriel_range_tree_next(tree, hull, next);
        oriel_race_t race = {.newer = event};
        if (races(entry, event, rows, &race)) {
            race.older =
                &(oriel_event_t){.use = entry->use, .site = entry->site, .chapter = entry->chapter};
            found(&race, arg);
        }
        if (replaces(event, rows, entry)) {
            drop(history, entry);
        }
    }
}

/* Reads cannot race with each other, and very many may overlap. So a read gives up early. */
static void replace_reads(oriel_history_t *history, const oriel_event_t *event,
                          const oriel_rows_t *rows)
{
    const oriel_range_tree_t *tree = &history->trees[false];
    const oriel_range_t hull = oriel_rows_hull(rows);
    const oriel_range_node_t just_before = {.range.low = hull.low - (hull.low > 0)};
    oriel_range_node_t *next =
        oriel_range_tree_next(tree, hull, hull.low > 0 ? &just_before : NULL);
    for (int kept = 0; next != NULL && kept < READS_TRIED;) {
        entry_t *entry = ORIEL_CONTAINER_OF(next, entry_t, by_address);
        next = oriel_range_tree_next(tree, hull, next);
        if (replaces(event, rows, entry)) {
            drop(history, entry);
        } else {
            kept++;
        }
    }
}

void oriel_history_add(oriel_history_t *history, const oriel_event_t *event,
                       void (*found)(const oriel_race_t *race, void *arg), void *arg)
{
    for (size_t i = 0; i < event->rows_count; i++) {
        compare(history, true, event, &event->rows[i], found, arg);
        if (oriel_use_writes(&event->use)) {
            compare(history, false, event, &event->rows[i], found, arg);
        } else {
            replace_reads(history, event, &event->rows[i]);
        }
    }
    for (size_t i = 0; i < event->rows_count; i++) {
        insert(history, event, &event->rows[i]);
    }
}

void oriel_use_end_at_wait(oriel_use_t *use, const oriel_use_t *wait)
{
    use->ended = wait->ended;
    use->place = wait->place;
    use->ended_at = use->node == wait->node ? wait->ended_at : use->ended_at;
    use->ended_by_target = true;
}

void oriel_chapter_end_at_wait(oriel_chapter_t *chapter, const oriel_use_t *wait)
{
    ORIEL_LIST_FOR_EACH (node, &chapter->until_wait) {
        oriel_use_end_at_wait(&ORIEL_CONTAINER_OF(node, entry_t, in_chapter)->use, wait);
        oriel_list_remove(node);
        oriel_list_append(&chapter->ended, node);
    }
}

void oriel_history_drop(oriel_history_t *history, oriel_chapter_t *chapter)
{
    ORIEL_LIST_FOR_EACH (node, &chapter->ended) {
        drop(history, ORIEL_CONTAINER_OF(node, entry_t, in_chapter));
    }
    ORIEL_LIST_FOR_EACH (node, &chapter->until_wait) {
        drop(history, ORIEL_CONTAINER_OF(node, entry_t, in_chapter));
    }
}
