#include "mpi/window.h"

#include "mpi/error.h"
#include "mpi/hints.h"

#include <stdio.h>
#include <stdlib.h>

static oriel_status_t try_window(oriel_group_t *group, const osc_window_spec_t *spec,
                                 oriel_window_t **window_p)
{
    const oriel_window_params_t params = {
        .field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT | ORIEL_WINDOW_FIELD_HINTS,
        .disp_unit = spec->disp_unit,
        .hints = spec->hints,
        .hint_count = spec->hint_count,
    };
    switch (spec->flavor) {
    case MPI_WIN_FLAVOR_ALLOCATE:
        return oriel_window_allocate(group, spec->size, &params, spec->base, window_p);
    case MPI_WIN_FLAVOR_SHARED:
        return oriel_window_allocate_shared(group, spec->size, &params, spec->base, window_p);
    case MPI_WIN_FLAVOR_CREATE:
        return oriel_window_create(group, *spec->base, spec->size, &params, window_p);
    default:
        return oriel_window_create_dynamic(group, &params, window_p);
    }
}

/* MPI libraries ignore a malformed hint or a broken promise of equal sizes or units. All ranks get
 * the same status, so all try again. */
static oriel_status_t try_fewer_hints(oriel_group_t *group, osc_window_spec_t spec,
                                      oriel_status_t failure, oriel_window_t **window_p)
{
    char cause[ORIEL_SETTING_VALUE_MAX];
    (void)snprintf(cause, sizeof(cause), "%s", oriel_last_error());
    size_t count = spec.hint_count;
    spec.hint_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!osc_hint_is_dispensable(&spec.hints[i], failure)) {
            spec.hints[spec.hint_count++] = spec.hints[i];
        }
    }
    oriel_status_t status = try_window(group, &spec, window_p);
    if (status == ORIEL_OK && oriel_group_rank(group) == 0) {
        osc_warn("a window ignores a hint: %s", cause);
    }
    return status;
}

int osc_window_create(oriel_group_t *group, const osc_window_spec_t *spec, osc_window_t *window)
{
    oriel_window_t **window_p = window != NULL ? &window->oriel : NULL;
    oriel_status_t status = try_window(group, spec, window_p);
    if (status == ORIEL_ERR_SETTING || status == ORIEL_ERR_MEMORY_KIND) {
        status = try_fewer_hints(group, *spec, status, window_p);
    }
    if (window != NULL) {
        window->flavor = spec->flavor;
    }
    return osc_result(status);
}

int osc_window_free(osc_window_t *window)
{
    /* An operation that fails only now must be reported, which takes a window. */
    oriel_status_t status = oriel_end_epochs(window->oriel);
    if (status != ORIEL_OK && status != ORIEL_ERR_PEER_FAILED) {
        return osc_fail_as(status);
    }
    if (oriel_window_free(window->oriel) != ORIEL_OK) {
        osc_warn("a window was freed without the other ranks: %s", oriel_last_error());
    }
    return MPI_SUCCESS;
}

typedef struct osc_empty_region {
    SLIST_ENTRY(osc_empty_region) link;
    const void *base;
} empty_region_t;

static int attach_empty(osc_window_t *window, const void *base)
{
    empty_region_t *region = malloc(sizeof(*region));
    if (region == NULL) {
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a region");
    }
    region->base = base;
    pthread_mutex_lock(&window->regions_lock);
    SLIST_INSERT_HEAD(&window->empty_regions, region, link);
    pthread_mutex_unlock(&window->regions_lock);
    return MPI_SUCCESS;
}

static bool detach_empty(osc_window_t *window, const void *base)
{
    pthread_mutex_lock(&window->regions_lock);
    empty_region_t **place = &SLIST_FIRST(&window->empty_regions);
    while (*place != NULL && (*place)->base != base) {
        place = &SLIST_NEXT(*place, link);
    }
    empty_region_t *region = *place;
    bool found = region != NULL;
    *place = found ? SLIST_NEXT(region, link) : NULL;
    pthread_mutex_unlock(&window->regions_lock);
    free(region);
    return found;
}

int osc_window_attach(osc_window_t *window, void *base, ptrdiff_t size)
{
    if (size < 0) {
        return osc_fail(MPI_ERR_SIZE, "cannot attach %td bytes", size);
    }
    if (size == 0 && window->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        return attach_empty(window, base);
    }
    return osc_result(oriel_window_attach(window->oriel, base, (size_t)size));
}

int osc_window_detach(osc_window_t *window, const void *base)
{
    /* Of the regions at one address, the one with bytes goes last, as it may still be in use. */
    return detach_empty(window, base) ? MPI_SUCCESS
                                      : osc_result(oriel_window_detach(window->oriel, base));
}

int osc_window_shared_query(const osc_window_t *window, int rank, size_t *size_p,
                            size_t *disp_unit_p, void *base_p)
{
    if (rank < 0 && rank != MPI_PROC_NULL) {
        return osc_fail(MPI_ERR_RANK, "rank %d is not in the window", rank);
    }
    return osc_result(oriel_window_shared_query(window->oriel,
                                                rank == MPI_PROC_NULL ? ORIEL_FIRST_NONEMPTY : rank,
                                                size_p, disp_unit_p, base_p));
}

void osc_window_destroy(osc_window_t *window)
{
    while (!SLIST_EMPTY(&window->empty_regions)) {
        (void)detach_empty(window, SLIST_FIRST(&window->empty_regions)->base);
    }
    osc_ranks_clear(&window->origins);
    osc_ranks_clear(&window->targets);
}
