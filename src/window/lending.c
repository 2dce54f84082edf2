/* Pages are swapped under the worker's lock, since the progress thread may deliver into them. */
#include "window/lending.h"

#include "memory/loan.h"
#include "window/regions.h"

#include <stdlib.h>

typedef struct lent {
    oriel_list_t node;
    oriel_loan_t loan;
} lent_t;

static bool exposes_any_of(oriel_window_t *window, uintptr_t start, uintptr_t end)
{
    const oriel_target_t *self = oriel_window_self(window);
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return oriel_regions_touch(self, start, end);
    }
    uintptr_t base = (uintptr_t)window->base;
    return self->size > 0 && base < end && start < base + self->size;
}

/* Whether a window or a registration has some of the bytes. */
static bool is_in_use(oriel_window_set_t *set, const void *address, size_t size)
{
    bool used = oriel_registry_touches(set->registry, address, size);
    ORIEL_LIST_FOR_EACH (node, &set->windows) {
        oriel_window_t *window = oriel_window_at(node);
        used = used || (window->serving && window->flavor >= ORIEL_FLAVOR_CREATE &&
                        exposes_any_of(window, (uintptr_t)address, (uintptr_t)address + size));
    }
    return used;
}

void oriel_pages_lend(oriel_window_t *window, oriel_exposure_t *exposure)
{
    oriel_window_set_t *set = window->set;
    size_t size = oriel_window_self(window)->size;
    lent_t *lent = malloc(sizeof(*lent));
    oriel_worker_enter(set->worker);
    bool taken = lent != NULL && !is_in_use(set, window->base, size) &&
                 oriel_loan_take(&lent->loan, set->worker->heap, window->base, size);
    oriel_worker_leave(set->worker);
    if (!taken) {
        free(lent);
        return;
    }
    exposure->share = oriel_loan_share(&lent->loan);
    exposure->shared_start = (size_t)(lent->loan.address - window->base);
    exposure->shared_size = lent->loan.extent.size;
    oriel_list_append(&set->loans, &lent->node);
}

void oriel_pages_reclaim(oriel_window_set_t *set)
{
    pthread_mutex_lock(&set->loans_mutex);
    ORIEL_LIST_FOR_EACH (node, &set->loans) {
        lent_t *lent = ORIEL_CONTAINER_OF(node, lent_t, node);
        oriel_worker_enter(set->worker);
        bool returned = !is_in_use(set, lent->loan.address, lent->loan.extent.size) &&
                        oriel_loan_return(&lent->loan, set->worker->heap);
        oriel_worker_leave(set->worker);
        if (returned) {
            oriel_list_remove(node);
            free(lent);
        }
    }
    pthread_mutex_unlock(&set->loans_mutex);
}

void oriel_pages_abandon(oriel_window_set_t *set)
{
    ORIEL_LIST_FOR_EACH (node, &set->loans) {
        lent_t *lent = ORIEL_CONTAINER_OF(node, lent_t, node);
        oriel_list_remove(&lent->loan.extent.node);
        free(lent);
    }
}
