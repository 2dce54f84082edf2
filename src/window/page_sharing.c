/* All lanes are paused while pages are swapped, since a progress thread may deliver into them. */
#include "window/page_sharing.h"

#include "memory/shared_pages.h"
#include "memory/survey.h"
#include "path/regions.h"

#include <stdlib.h>

/* They belong to the window that shared them, then linger, and then are freed or retired. */
typedef struct oriel_pages {
    oriel_range_node_t node;
    oriel_shared_pages_t pages;
    bool reusable;
} entry_t;

static entry_t *entry_at(oriel_range_node_t *node)
{
    return ORIEL_CONTAINER_OF(node, entry_t, node);
}

/* Where a window may have memory of the program's own. */
static oriel_range_t reach_of(const oriel_window_t *window)
{
    uintptr_t base = (uintptr_t)window->own.base;
    if (window->flavor == ORIEL_FLAVOR_CREATE && window->own.size > 0) {
        return (oriel_range_t){base, base + window->own.size};
    }
    return window->flavor == ORIEL_FLAVOR_DYNAMIC ? ORIEL_RANGE_ALL : (oriel_range_t){0};
}

void oriel_pages_start_use(oriel_window_t *window)
{
    oriel_range_tree_insert(&window->set->exposed, &window->exposed_node, reach_of(window));
}

void oriel_pages_stop_use(oriel_window_t *window)
{
    oriel_range_tree_remove(&window->set->exposed, &window->exposed_node);
}

void oriel_pages_hold_still(oriel_window_set_t *set)
{
    pthread_mutex_lock(&set->mutex);
}

void oriel_pages_let_go(oriel_window_set_t *set)
{
    pthread_mutex_unlock(&set->mutex);
}

/* Whether a window or a registration has some of those addresses. */
static bool is_in_use(oriel_window_set_t *set, oriel_range_t range)
{
    oriel_range_node_t *node = NULL;
    while ((node = oriel_range_tree_next(&set->exposed, range, node)) != NULL) {
        const oriel_window_t *window = ORIEL_CONTAINER_OF(node, oriel_window_t, exposed_node);
        if (window->flavor != ORIEL_FLAVOR_DYNAMIC ||
            oriel_regions_touch(oriel_window_self(window), range.low, range.high)) {
            return true;
        }
    }
    return oriel_registry_touches(set->registry, oriel_pointer(range.low), range.high - range.low);
}

static bool wants_to_share(const oriel_window_t *window)
{
    oriel_kind_t kind;
    return window->flavor == ORIEL_FLAVOR_CREATE && window->hints.share_pages &&
           window->hints.shared_memory && oriel_window_size(window) > 1 &&
           !oriel_kind_is_device(window->mapping.kind) &&
           oriel_kind_at(window->set->registry, window->own.base, window->own.size > 0, &kind) ==
               ORIEL_OK &&
           !oriel_kind_is_device(kind);
}

void oriel_pages_share(oriel_window_t *window, oriel_exposure_t *exposure)
{
    oriel_window_set_t *set = window->set;
    bool eligible = wants_to_share(window) && !is_in_use(set, reach_of(window));
    entry_t *entry = eligible ? calloc(1, sizeof(*entry)) : NULL;
    if (entry == NULL) {
        return;
    }
    uintptr_t base = (uintptr_t)window->own.base;
    oriel_lanes_pause(set->net);
    bool shared = oriel_shared_pages_begin(&entry->pages, oriel_net_heap(set->net),
                                           window->own.base, window->own.size);
    oriel_lanes_resume(set->net);
    if (!shared) {
        free(entry);
        return;
    }
    const oriel_range_t range = oriel_shared_pages_range(&entry->pages);
    exposure->share = oriel_shared_pages_share(&entry->pages);
    exposure->shared_start = range.low - base;
    exposure->shared_size = range.high - range.low;
    window->shared_pages = entry;
}

/* There is only one try, since afterwards the program may free the pages or use them in any way. */
static void end_sharing(oriel_window_set_t *set, entry_t *entry)
{
    oriel_range_tree_remove(&set->lingering_pages, &entry->node);
    oriel_lanes_pause(set->net);
    bool released =
        oriel_shared_pages_end(&entry->pages, oriel_net_heap(set->net), entry->reusable);
    oriel_lanes_resume(set->net);
    if (released) {
        free(entry);
    } else {
        oriel_range_tree_insert(&set->retired_pages, &entry->node, entry->node.range);
    }
}

/* Needs the set's mutex. */
static void reclaim(oriel_window_set_t *set, oriel_range_t range)
{
    oriel_range_node_t *next = oriel_range_tree_next(&set->lingering_pages, range, NULL);
    while (next != NULL) {
        entry_t *entry = entry_at(next);
        next = oriel_range_tree_next(&set->lingering_pages, range, next);
        if (!is_in_use(set, entry->node.range)) {
            end_sharing(set, entry);
        }
    }
}

void oriel_pages_reclaim(oriel_window_set_t *set, oriel_range_t range)
{
    pthread_mutex_lock(&set->mutex);
    reclaim(set, range);
    pthread_mutex_unlock(&set->mutex);
}

void oriel_pages_release(oriel_window_t *window, bool reusable)
{
    oriel_window_set_t *set = window->set;
    pthread_mutex_lock(&set->mutex);
    entry_t *entry = window->shared_pages;
    if (entry != NULL) {
        window->shared_pages = NULL;
        entry->reusable = reusable;
        oriel_range_tree_insert(&set->lingering_pages, &entry->node,
                                oriel_shared_pages_range(&entry->pages));
    }
    reclaim(set, reach_of(window));
    pthread_mutex_unlock(&set->mutex);
}

void oriel_pages_close(oriel_window_set_t *set)
{
    oriel_pages_reclaim(set, ORIEL_RANGE_ALL);
    oriel_range_node_t *node;
    while ((node = oriel_range_tree_next(&set->retired_pages, ORIEL_RANGE_ALL, NULL)) != NULL) {
        oriel_range_tree_remove(&set->retired_pages, node);
        oriel_shared_pages_forget(&entry_at(node)->pages, oriel_net_heap(set->net));
        free(entry_at(node));
    }
}
