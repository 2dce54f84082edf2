/* The calls that make and free windows, and those on a window's memory. */
#include "collectives.h"
#include "info.h"
#include "mpi/context.h"
#include "progress.h"
#include "raise.h"
#include "shadow.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct creation {
    const char *call;
    int flavor;
    void **base;
    MPI_Aint size;
    MPI_Aint disp_unit;
    MPI_Info info;
    MPI_Comm comm;
} creation_t;

/* All of a shared window is reached by loads and stores. */
static bool needs_serving(int flavor)
{
    return flavor != MPI_WIN_FLAVOR_SHARED;
}

static int check_arguments(const creation_t *creation, const MPI_Win *win_p)
{
    if (creation->size < 0) {
        return osc_fail(MPI_ERR_SIZE, "the size is %td", (ptrdiff_t)creation->size);
    }
    if (creation->disp_unit <= 0) {
        return osc_fail(MPI_ERR_DISP, "the displacement unit is %td",
                        (ptrdiff_t)creation->disp_unit);
    }
    if (win_p == NULL || creation->base == NULL) {
        return osc_fail(MPI_ERR_ARG, "there is no place for the window or its address");
    }
    return MPI_SUCCESS;
}

/* All that can fail on one rank alone. */
static int prepare(const creation_t *creation, layer_window_t **window_p, MPI_Win *win_p)
{
    int result =
        needs_serving(creation->flavor) ? layer_poll_in_collectives(creation->comm) : MPI_SUCCESS;
    if (result == MPI_SUCCESS) {
        result = check_arguments(creation, win_p);
    }
    if (result != MPI_SUCCESS) {
        return result;
    }
    layer_window_t *window = calloc(1, sizeof(*window));
    if (window == NULL) {
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a window");
    }
    result = layer_shadow_create(creation->comm, window, win_p);
    if (result != MPI_SUCCESS) {
        free(window);
        return result;
    }
    *window_p = window;
    return MPI_SUCCESS;
}

/* The other ranks are making the window, and would wait for this one. */
static int fail_all(oriel_group_t *group, int flavor, int error_class)
{
    char cause[OSC_CAUSE_MAX];
    (void)snprintf(cause, sizeof(cause), "%s", osc_cause());
    void *base = NULL;
    const osc_window_spec_t spec = {.flavor = flavor, .base = &base, .disp_unit = 1};
    (void)osc_window_create(group, &spec, NULL);
    return osc_fail(error_class, "%s", cause);
}

static int create_on(oriel_group_t *group, const creation_t *creation, MPI_Win *win_p)
{
    layer_window_t *window = NULL;
    int result = prepare(creation, &window, win_p);
    if (result != MPI_SUCCESS) {
        return fail_all(group, creation->flavor, result);
    }
    layer_info_value_t values[OSC_SETTINGS_MAX];
    osc_window_spec_t spec = {.flavor = creation->flavor,
                              .base = creation->base,
                              .size = (size_t)creation->size,
                              .disp_unit = (size_t)creation->disp_unit};
    spec.hint_count = layer_info_list_hints(creation->info, spec.hints, values);
    result = osc_window_create(group, &spec, &window->window);
    if (result != MPI_SUCCESS) {
        (void)layer_shadow_free(win_p);
        free(window);
        return result;
    }
    (void)PMPI_Comm_group(creation->comm, &window->members);
    window->base = *creation->base;
    window->size = creation->size;
    window->disp_unit = creation->disp_unit <= INT_MAX ? (int)creation->disp_unit : MPI_UNDEFINED;
    window->restated = MPI_INFO_NULL;
    window->model = MPI_WIN_UNIFIED;
    layer_windows_to_serve += needs_serving(creation->flavor);
    return MPI_SUCCESS;
}

static int create(creation_t creation, MPI_Win *win_p)
{
    layer_call = creation.call;
    int is_inter = 0;
    int result = PMPI_Comm_test_inter(creation.comm, &is_inter);
    if (result != MPI_SUCCESS) {
        return result;
    }
    oriel_group_t *group = NULL;
    result = is_inter ? osc_fail(MPI_ERR_COMM, "a window cannot be made on an intercommunicator")
                      : osc_context_group(creation.call, creation.comm, &group);
    if (result == MPI_SUCCESS) {
        result = create_on(group, &creation, win_p);
    }
    if (result == MPI_SUCCESS) {
        return MPI_SUCCESS;
    }
    if (win_p != NULL) {
        *win_p = MPI_WIN_NULL;
    }
    return layer_raise_on_comm(creation.comm, result);
}

/* The large-count forms differ only in the type of the displacement unit. */
#define SERVE_CREATION(suffix, unit_t)                                                             \
    SERVE(Win_allocate##suffix, MPI_Aint size, unit_t unit, MPI_Info info, MPI_Comm comm,          \
          void *base_p, MPI_Win *win_p)                                                            \
    {                                                                                              \
        return create(                                                                             \
            (creation_t){THIS_CALL, MPI_WIN_FLAVOR_ALLOCATE, base_p, size, unit, info, comm},      \
            win_p);                                                                                \
    }                                                                                              \
    SERVE(Win_allocate_shared##suffix, MPI_Aint size, unit_t unit, MPI_Info info, MPI_Comm comm,   \
          void *base_p, MPI_Win *win_p)                                                            \
    {                                                                                              \
        return create(                                                                             \
            (creation_t){THIS_CALL, MPI_WIN_FLAVOR_SHARED, base_p, size, unit, info, comm},        \
            win_p);                                                                                \
    }                                                                                              \
    SERVE(Win_create##suffix, void *base, MPI_Aint size, unit_t unit, MPI_Info info,               \
          MPI_Comm comm, MPI_Win *win_p)                                                           \
    {                                                                                              \
        return create(                                                                             \
            (creation_t){THIS_CALL, MPI_WIN_FLAVOR_CREATE, &base, size, unit, info, comm}, win_p); \
    }

SERVE_CREATION(, int)
SERVE_CREATION(_c, MPI_Aint)

SERVE(Win_create_dynamic, MPI_Info info, MPI_Comm comm, MPI_Win *win_p)
{
    void *base = MPI_BOTTOM;
    return create((creation_t){THIS_CALL, MPI_WIN_FLAVOR_DYNAMIC, &base, 0, 1, info, comm}, win_p);
}

static void destroy(layer_window_t *window)
{
    if (window->restated != MPI_INFO_NULL) {
        (void)PMPI_Info_free(&window->restated);
    }
    (void)HOST(Group_free)(&window->members);
    osc_window_destroy(&window->window);
    free(window);
}

/* The shadow goes last, since the callbacks of its attributes may free the window's memory. If one
 * of them fails, only the shadow is left for the next try. */
SERVE(Win_free, MPI_Win *win_p)
{
    layer_window_t *window = layer_enter(THIS_CALL, win_p != NULL ? *win_p : MPI_WIN_NULL);
    if (window == NULL || win_p == NULL) {
        return layer_refuse_window();
    }
    if (window->window.oriel != NULL) {
        int result = osc_window_free(&window->window);
        if (result != MPI_SUCCESS) {
            return layer_raise_on_window(*win_p, result);
        }
        window->window.oriel = NULL;
        layer_windows_to_serve -= needs_serving(window->window.flavor);
    }
    int result = layer_shadow_free(win_p);
    if (result == MPI_SUCCESS) {
        destroy(window);
    }
    return result;
}

SERVE(Win_attach, MPI_Win win, void *base, MPI_Aint size)
{
    layer_window_t *window = layer_enter(THIS_CALL, win);
    return window == NULL ? layer_refuse_window()
                          : layer_raised(win, osc_window_attach(&window->window, base, size));
}

SERVE(Win_detach, MPI_Win win, const void *base)
{
    layer_window_t *window = layer_enter(THIS_CALL, win);
    return window == NULL ? layer_refuse_window()
                          : layer_raised(win, osc_window_detach(&window->window, base));
}

static int shared_query(const char *call, MPI_Win win, int rank, MPI_Aint *size_p,
                        MPI_Aint *disp_unit_p, void *base_p)
{
    layer_window_t *window = layer_enter(call, win);
    if (window == NULL) {
        return layer_refuse_window();
    }
    size_t size = 0;
    size_t disp_unit = 0;
    int result = osc_window_shared_query(&window->window, rank, &size, &disp_unit, base_p);
    if (result == MPI_SUCCESS) {
        *size_p = (MPI_Aint)size;
        *disp_unit_p = (MPI_Aint)disp_unit;
    }
    return layer_raised(win, result);
}

SERVE(Win_shared_query_c, MPI_Win win, int rank, MPI_Aint *size_p, MPI_Aint *disp_unit_p,
      void *base_p)
{
    return shared_query(THIS_CALL, win, rank, size_p, disp_unit_p, base_p);
}

SERVE(Win_shared_query, MPI_Win win, int rank, MPI_Aint *size_p, int *disp_unit_p, void *base_p)
{
    MPI_Aint disp_unit = 0;
    int result = shared_query(THIS_CALL, win, rank, size_p, &disp_unit, base_p);
    if (result == MPI_SUCCESS) {
        *disp_unit_p = disp_unit <= INT_MAX ? (int)disp_unit : MPI_UNDEFINED;
    }
    return result;
}
