#include "check/stores.h"

#include <stdlib.h>

/* Each fence copies this much. */
#define WATCHED_MAX (256 * ORIEL_KIB)

/* Other ranks may store to a shared window, and a dynamic one has no bytes of its own. */
void oriel_stores_begin(oriel_watch_t *watch)
{
    oriel_store_check_t *stores = &watch->stores;
    if (stores->snapshot == NULL && oriel_window_flavor(watch->window) != ORIEL_FLAVOR_SHARED &&
        oriel_window_bytes(watch->window) > 0 && !oriel_window_is_on_device(watch->window)) {
        stores->size = oriel_min(oriel_window_bytes(watch->window), WATCHED_MAX);
        stores->snapshot = malloc(2 * stores->size);
    }
    stores->is_valid = stores->snapshot != NULL;
    if (stores->snapshot != NULL) {
        memcpy(stores->snapshot, oriel_window_base(watch->window), stores->size);
        stores->written = memset(stores->snapshot + stores->size, false, stores->size);
    }
}

void oriel_stores_excuse(oriel_watch_t *watch, const oriel_rows_t *rows)
{
    oriel_store_check_t *stores = &watch->stores;
    size_t offset = rows->start - (uintptr_t)oriel_window_base(watch->window);
    for (size_t i = 0; stores->is_valid && i < rows->count && offset < stores->size; i++) {
        memset(stores->written + offset, true, oriel_min(rows->length, stores->size - offset));
        offset += rows->stride;
    }
}

static bool is_stored(const oriel_store_check_t *stores, const char *base, size_t offset)
{
    return !stores->written[offset] && base[offset] != stores->snapshot[offset];
}

oriel_range_t oriel_stores_find(const oriel_watch_t *watch)
{
    const oriel_store_check_t *stores = &watch->stores;
    const char *base = oriel_window_base(watch->window);
    size_t size = stores->is_valid ? stores->size : 0;
    size_t low = 0;
    while (low < size && !is_stored(stores, base, low)) {
        low++;
    }
    size_t high = low;
    while (high < size && is_stored(stores, base, high)) {
        high++;
    }
    return (oriel_range_t){(uintptr_t)base + low, (uintptr_t)base + high};
}

void oriel_stores_free(oriel_watch_t *watch)
{
    free(watch->stores.snapshot);
}
