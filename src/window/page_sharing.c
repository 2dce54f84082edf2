/* All lanes are paused while pages are swapped, since a progress thread may deliver into them. */
#include "window/page_sharing.h"

#include "memory/shared_pages.h"
#include "memory/survey.h"
#include "path/regions.h"

#include <stdlib.h>

typedef struct entry {
    oriel_list_t node;
    oriel_shared_pages_t pages;
    bool ended; /* it only keeps their room in the arena taken */
} entry_t;

static bool exposes_any_of(const oriel_window_t *window, oriel_range_t range)
{
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return oriel_regions_touch(oriel_window_self(window), range.low, range.high);
    }
    uintptr_t base = (uintptr_t)window->own.base;
    return window->flavor == ORIEL_FLAVOR_CREATE && window->own.size > 0 &&
           oriel_range_overlaps(range, (oriel_range_t){base, base + window->own.size});
}

/* Whether a window or a registration has some of those addresses. */
static bool is_in_use(oriel_window_set_t *set, oriel_range_t range)
{
    bool used =
        oriel_registry_touches(set->registry, oriel_pointer(range.low), range.high - range.low);
    ORIEL_LIST_FOR_EACH (node, &set->windows) {
        const oriel_window_t *window = oriel_window_at(node);
        used = used || (window->serving && exposes_any_of(window, range));
    }
    return used;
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
    entry_t *entry = wants_to_share(window) ? calloc(1, sizeof(*entry)) : NULL;
    if (entry == NULL) {
        return;
    }
    uintptr_t base = (uintptr_t)window->own.base;
    oriel_lanes_pause(set->net);
    bool shared = !is_in_use(set, (oriel_range_t){base, base + window->own.size}) &&
                  oriel_shared_pages_begin(&entry->pages, oriel_net_heap(set->net),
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
    oriel_list_append(&set->shared_pages, &entry->node);
}

/* There is only one try, since afterwards the program may free the pages or use them in any way. */
static void reclaim(oriel_window_set_t *set, bool reusable)
{
    pthread_mutex_lock(&set->mutex);
    ORIEL_LIST_FOR_EACH (node, &set->shared_pages) {
        entry_t *entry = ORIEL_CONTAINER_OF(node, entry_t, node);
        if (entry->ended) {
            continue;
        }
        oriel_lanes_pause(set->net);
        entry->ended = !is_in_use(set, oriel_shared_pages_range(&entry->pages));
        bool released = entry->ended &&
                        oriel_shared_pages_end(&entry->pages, oriel_net_heap(set->net), reusable);
        oriel_lanes_resume(set->net);
        if (released) {
            oriel_list_remove(node);
            free(entry);
        }
    }
    pthread_mutex_unlock(&set->mutex);
}

void oriel_pages_reclaim(oriel_window_set_t *set)
{
    reclaim(set, true);
}

void oriel_pages_reclaim_from_failed(oriel_window_set_t *set)
{
    reclaim(set, false);
}

void oriel_pages_abandon(oriel_window_set_t *set)
{
    ORIEL_LIST_FOR_EACH (node, &set->shared_pages) {
        entry_t *entry = ORIEL_CONTAINER_OF(node, entry_t, node);
        oriel_shared_pages_forget(&entry->pages);
        free(entry);
    }
}
