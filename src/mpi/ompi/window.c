#include "window.h"

#include "context.h"
#include "info.h"
#include "module.h"
#include "report.h"
#include "request.h"
#include "rma.h"
#include "sync.h"

#include <stdio.h>
#include <stdlib.h>

enum { NO_FORTRAN_HANDLE = -1 };

static int win_shared_query(ompi_win_t *win, int rank, size_t *size_p, int *disp_unit_p,
                            void *base_p)
{
    size_t disp_unit = 0;
    *size_p = 0; /* Open MPI passes it on even after a failure. */
    oriel_status_t status = oriel_window_shared_query(
        osc_window_of(win), rank == MPI_PROC_NULL ? ORIEL_FIRST_NONEMPTY : rank, size_p, &disp_unit,
        base_p);
    if (status == ORIEL_OK) {
        *disp_unit_p = (int)disp_unit;
    }
    return osc_result(win, status);
}

typedef struct osc_empty_region {
    SLIST_ENTRY(osc_empty_region) link;
    const void *base;
} empty_region_t;

static int attach_empty(ompi_win_t *win, const void *base)
{
    empty_region_t *region = malloc(sizeof(*region));
    if (region == NULL) {
        return osc_report(win->error_handler, MPI_ERR_NO_MEM, "there is no memory for a region");
    }
    region->base = base;
    OPAL_THREAD_LOCK(&win->w_lock);
    SLIST_INSERT_HEAD(&osc_module_of(win)->empty_regions, region, link);
    OPAL_THREAD_UNLOCK(&win->w_lock);
    return MPI_SUCCESS;
}

static bool detach_empty(ompi_win_t *win, const void *base)
{
    OPAL_THREAD_LOCK(&win->w_lock);
    empty_region_t **place = &SLIST_FIRST(&osc_module_of(win)->empty_regions);
    while (*place != NULL && (*place)->base != base) {
        place = &SLIST_NEXT(*place, link);
    }
    empty_region_t *region = *place;
    bool found = region != NULL;
    *place = found ? SLIST_NEXT(region, link) : NULL;
    OPAL_THREAD_UNLOCK(&win->w_lock);
    free(region);
    return found;
}

static int win_attach(ompi_win_t *win, void *base, size_t size)
{
    if ((ptrdiff_t)size < 0) {
        return osc_report(win->error_handler, MPI_ERR_SIZE, "cannot attach %td bytes",
                          (ptrdiff_t)size);
    }
    if (size == 0 && osc_module_of(win)->dynamic) {
        return attach_empty(win, base);
    }
    return osc_result(win, oriel_window_attach(osc_window_of(win), base, size));
}

static int win_detach(ompi_win_t *win, const void *base)
{
    /* Of the regions at one address, the one with bytes goes last, as it may still be in use. */
    return detach_empty(win, base) ? MPI_SUCCESS
                                   : osc_result(win, oriel_window_detach(osc_window_of(win), base));
}

/* After a refused free the window lives on, but Open MPI still releases its info and gives its
 * Fortran handle away. This keeps both. */
static void survive_refused_free(ompi_win_t *win)
{
    OBJ_RETAIN(win->super.s_info);
    osc_module_of(win)->fortran_handle = win->w_f_to_c_index;
    win->w_f_to_c_index = NO_FORTRAN_HANDLE;
}

static int win_free(ompi_win_t *win)
{
    osc_module_t *module = osc_module_of(win);
    if (win->w_f_to_c_index == NO_FORTRAN_HANDLE) {
        win->w_f_to_c_index = module->fortran_handle;
    }

    /* Each rank frees what the program left in an order of its own, so that cannot be collective.
     * Closing the context releases those windows. */
    if (!host_is_finalizing()) {
        /* An operation that fails only now must be reported, which takes a window. */
        oriel_status_t status = oriel_end_epochs(osc_named_window_of(win));
        if (status != ORIEL_OK && status != ORIEL_ERR_PEER_FAILED) {
            survive_refused_free(win);
            return osc_report_status(win, status);
        }
        status = oriel_window_free(module->window);
        if (status != ORIEL_OK) {
            osc_warn("a window was freed without the other ranks: %s", oriel_last_error());
        }
        osc_info_recycle(win);
    }

    while (!SLIST_EMPTY(&module->empty_regions)) {
        (void)detach_empty(win, SLIST_FIRST(&module->empty_regions)->base);
    }
    osc_request_disown_all(module);
    OBJ_DESTRUCT(&module->requests);
    osc_ranks_clear(&module->origins);
    osc_ranks_clear(&module->targets);
    free(module);
    win->w_osc_module = NULL;
    return MPI_SUCCESS;
}

static void install_module(ompi_win_t *win, osc_module_t *module)
{
    module->super.osc_win_shared_query = win_shared_query;
    module->super.osc_win_attach = win_attach;
    module->super.osc_win_detach = win_detach;
    module->super.osc_free = win_free;
    osc_rma_install(&module->super);
    osc_sync_install(&module->super);
    OBJ_CONSTRUCT(&module->requests, opal_list_t);
    win->w_osc_module = &module->super;
}

static oriel_status_t try_window(oriel_group_t *group, int flavor, void **base, size_t size,
                                 const oriel_window_params_t *params, oriel_window_t **window_p)
{
    switch (flavor) {
    case MPI_WIN_FLAVOR_ALLOCATE:
        return oriel_window_allocate(group, size, params, base, window_p);
    case MPI_WIN_FLAVOR_SHARED:
        return oriel_window_allocate_shared(group, size, params, base, window_p);
    case MPI_WIN_FLAVOR_CREATE:
        return oriel_window_create(group, *base, size, params, window_p);
    default:
        return oriel_window_create_dynamic(group, params, window_p);
    }
}

/* Oriel's own hints are meant for it, so a mistake in one stays an error. */
static bool is_dispensable(const oriel_setting_t *hint, oriel_status_t failure)
{
    if (failure == ORIEL_ERR_MEMORY_KIND && strcmp(hint->name, "mpi_memory_alloc_kinds") == 0) {
        return true;
    }
    return strncmp(hint->name, "same_", strlen("same_")) == 0 ||
           (strncmp(hint->name, "oriel_", strlen("oriel_")) != 0 &&
            oriel_hint_check(hint->name, hint->value) != ORIEL_OK);
}

/* Open MPI's own components ignore a malformed hint or a broken promise of equal sizes or units.
 * All ranks get the same status, so all try again. */
static oriel_status_t create_window(oriel_group_t *group, int flavor, void **base, size_t size,
                                    const oriel_window_params_t *params, oriel_window_t **window_p)
{
    oriel_status_t status = try_window(group, flavor, base, size, params, window_p);
    if (status != ORIEL_ERR_SETTING && status != ORIEL_ERR_MEMORY_KIND) {
        return status;
    }
    char cause[ORIEL_SETTING_VALUE_MAX];
    (void)snprintf(cause, sizeof(cause), "%s", oriel_last_error());
    oriel_setting_t hints[OSC_SETTINGS_MAX];
    oriel_window_params_t fewer = *params;
    fewer.hints = hints;
    fewer.hint_count = 0;
    for (size_t i = 0; i < params->hint_count; i++) {
        if (!is_dispensable(&params->hints[i], status)) {
            hints[fewer.hint_count++] = params->hints[i];
        }
    }
    status = try_window(group, flavor, base, size, &fewer, window_p);
    if (status == ORIEL_OK && oriel_group_rank(group) == 0) {
        osc_warn("a window ignores a hint: %s", cause);
    }
    return status;
}

int osc_window_select(ompi_win_t *win, void **base, size_t size, int disp_unit,
                      ompi_communicator_t *comm, opal_info_t *info, int flavor, int *model)
{
    oriel_group_t *group = NULL;
    int result = osc_context_group(comm, &group);
    if (result != MPI_SUCCESS) {
        return result;
    }

    oriel_setting_t hints[OSC_SETTINGS_MAX];
    oriel_window_params_t params = {
        .field_mask = ORIEL_WINDOW_FIELD_DISP_UNIT | ORIEL_WINDOW_FIELD_HINTS,
        .disp_unit = (size_t)disp_unit,
        .hints = hints,
        .hint_count = osc_info_list_hints(info, hints),
    };

    osc_module_t *module = calloc(1, sizeof(*module));
    if (module == NULL) {
        /* The others are making the window. Joining with no place for it fails them too. */
        (void)create_window(group, flavor, base, size, &params, NULL);
        return osc_report_on_comm(comm, MPI_ERR_NO_MEM, "there is no memory for a window");
    }
    oriel_status_t status = create_window(group, flavor, base, size, &params, &module->window);
    if (status != ORIEL_OK) {
        free(module);
        return osc_report_on_comm(comm, osc_error_class(status), "%s", oriel_last_error());
    }

    module->dynamic = flavor == MPI_WIN_FLAVOR_DYNAMIC;
    install_module(win, module);
    osc_info_publish(win);
    *model = MPI_WIN_UNIFIED;
    return MPI_SUCCESS;
}
