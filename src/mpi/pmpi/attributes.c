/* What a program may ask about a window, as far as its shadow would give the wrong answer. */
#include "mpi/loaded.h"
#include "raise.h"
#include "shadow.h"

#include <dlfcn.h>

/* A handle of Fortran's is the standard ABI's integer form. */
#ifdef MPI_ABI_VERSION
#define WINDOW_FROM_FORTRAN PMPI_Win_fromint
#else
#define WINDOW_FROM_FORTRAN PMPI_Win_f2c
#endif

/* Fortran's predefined keyvals are C's, except that MPICH's are greater by one. */
enum { FORTRAN_KEYVAL_SHIFT = MPI_WIN_BASE == 0x66000001 };

typedef void fortran_get_attr_t(const int *win, const int *keyval, MPI_Aint *value_p, int *found_p,
                                int *error_p);

/* Returns false unless @p keyval is predefined. C gets the address of a number, Fortran its value.
 */
static bool find_predefined(layer_window_t *window, int keyval, void **for_c, MPI_Aint *for_fortran)
{
    if (keyval == MPI_WIN_BASE || keyval == MPI_WIN_SIZE) {
        *for_c = keyval == MPI_WIN_BASE ? window->base : &window->size;
        *for_fortran = keyval == MPI_WIN_BASE ? (MPI_Aint)window->base : window->size;
        return true;
    }
    int *number = NULL;
    if (keyval == MPI_WIN_DISP_UNIT) {
        number = &window->disp_unit;
    } else if (keyval == MPI_WIN_CREATE_FLAVOR) {
        number = &window->window.flavor;
    } else if (keyval == MPI_WIN_MODEL) {
        number = &window->model;
    } else {
        return false;
    }
    *for_c = number;
    *for_fortran = *number;
    return true;
}

SERVE(Win_get_attr, MPI_Win win, int keyval, void *value_p, int *found_p)
{
    int result = HOST(Win_get_attr)(win, keyval, value_p, found_p);
    layer_window_t *window = layer_enter(THIS_CALL, win);
    MPI_Aint for_fortran = 0;
    if (result == MPI_SUCCESS && window != NULL &&
        find_predefined(window, keyval, value_p, &for_fortran)) {
        *found_p = 1;
    }
    return result;
}

/* The library is found by a subroutine that the layer leaves alone. */
static fortran_get_attr_t *find_in_host(void)
{
    void *bindings = loaded_library("pmpi_win_set_attr_");
    return bindings != NULL ? (fortran_get_attr_t *)dlsym(bindings, "pmpi_win_get_attr_") : NULL;
}

/* With mpi_f08 the arguments are the same, but the last is optional. The host's own call sets the
 * flag, in its compiler's way. */
static void fortran_get_attr(const int *win, const int *keyval, MPI_Aint *value_p, int *found_p,
                             int *error_p)
{
    static fortran_get_attr_t *_Atomic in_host;
    if (in_host == NULL) {
        in_host = find_in_host();
    }
    layer_window_t *window = layer_enter("MPI_Win_get_attr", WINDOW_FROM_FORTRAN(*win));
    int result = MPI_SUCCESS;
    void *for_c = NULL;
    if (in_host == NULL) {
        result = layer_raise_on_window(
            WINDOW_FROM_FORTRAN(*win),
            osc_fail(MPI_ERR_OTHER, "the MPI library's Fortran bindings lack PMPI_Win_get_attr"));
    } else {
        in_host(win, keyval, value_p, found_p, &result);
    }
    if (result == MPI_SUCCESS && window != NULL) {
        (void)find_predefined(window, *keyval - FORTRAN_KEYVAL_SHIFT, &for_c, value_p);
    }
    if (error_p != NULL) {
        *error_p = result;
    }
}

#define EXPORT_AS(symbol, arguments)                                                               \
    LAYER_EXPORT fortran_get_attr_t symbol __attribute__((alias("fortran_get_attr")));
SERVED_SUBROUTINES(EXPORT_AS)

SERVE(Win_get_group, MPI_Win win, MPI_Group *group_p)
{
    layer_window_t *window = layer_enter(THIS_CALL, win);
    if (window == NULL) {
        return layer_refuse_window();
    }
    /* MPI has no call that copies a group or adds a reference to one. */
    return PMPI_Group_excl(window->members, 0, (int[]){0}, group_p);
}

SERVE(Win_set_name, MPI_Win win, const char *name)
{
    layer_window_t *window = layer_enter(THIS_CALL, win);
    int result = HOST(Win_set_name)(win, name);
    if (result == MPI_SUCCESS && window != NULL) {
        (void)oriel_window_set_name(window->window.oriel, name);
    }
    return result;
}
