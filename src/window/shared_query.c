/* The public call that finds memory for loads and stores. */
#include "window/target.h"

static int first_nonempty(const oriel_window_t *window)
{
    for (int rank = 0; rank < window->size; rank++) {
        if (window->targets[rank].size > 0) {
            return rank;
        }
    }
    return 0;
}

static oriel_status_t query_shared(oriel_window_t *window, int rank, size_t *size_p,
                                   size_t *disp_unit_p, void *base_p)
{
    if (window != NULL && rank == ORIEL_FIRST_NONEMPTY) {
        rank = first_nonempty(window);
    }
    oriel_status_t status = oriel_window_check(window, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    if (size_p == NULL || disp_unit_p == NULL || base_p == NULL) {
        return oriel_fail_null("size_p, disp_unit_p or base_p");
    }
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return oriel_fail(ORIEL_ERR_FLAVOR, "a dynamic window has no memory to query");
    }
    if (window->group->peers[rank]->near) {
        status = oriel_target_resolve(window, rank);
    }
    if (status == ORIEL_OK) {
        const oriel_target_t *target = &window->targets[rank];
        *size_p = target->visible != NULL ? target->size : 0;
        *disp_unit_p = target->disp_unit;
        memcpy(base_p, &target->visible, sizeof(target->visible));
    }
    return status;
}

oriel_status_t oriel_window_shared_query(oriel_window_t *window, int rank, size_t *size_p,
                                         size_t *disp_unit_p, void *base_p)
{
    return oriel_window_blame(window, __func__,
                              query_shared(window, rank, size_p, disp_unit_p, base_p));
}
