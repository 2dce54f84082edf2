#include "shadow.h"

#include "grequest.h"
#include "mpi/context.h"
#include "mpi/error.h"

osc_handles_t layer_windows;
_Atomic MPI_Comm layer_self = MPI_COMM_NULL;

/*
 * Orders the collective calls on layer_self, and keeps a new shadow from getting a handle that the
 * map still has. It is recursive, since an attribute's callback may free another window.
 */
static pthread_mutex_t shadow_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static size_t shadow_count;

/* A program that has only sessions has no MPI_COMM_SELF. */
static int create_self(MPI_Comm comm)
{
    int rank = 0;
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group own = MPI_GROUP_NULL;
    MPI_Comm self = MPI_COMM_NULL;
    comm = osc_has_world() ? MPI_COMM_SELF : comm;
    (void)PMPI_Comm_rank(comm, &rank);
    (void)PMPI_Comm_group(comm, &all);
    (void)PMPI_Group_incl(all, 1, &rank, &own);
    int result = layer_idle_request_open();
    if (result == MPI_SUCCESS) {
        result = PMPI_Comm_create_group(comm, own, 0, &self);
    }
    (void)HOST(Group_free)(&own);
    (void)HOST(Group_free)(&all);
    if (result == MPI_SUCCESS) {
        (void)PMPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
        layer_self = self;
    }
    return result;
}

static int fail_in_host(int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    (void)PMPI_Error_string(code, text, &length);
    return osc_fail(MPI_ERR_OTHER,
                    "the MPI library cannot make the empty window that serves as a handle: %s",
                    text);
}

/* In MPICH, other flavors register memory with the network. If the program leaves such a window
 * open, UCX warns at the end and libfabric fails MPI_Finalize. */
static int create_empty_window(MPI_Win *win_p)
{
    void *base = NULL;
#ifdef OPEN_MPI
    return HOST(Win_allocate)(0, 1, MPI_INFO_NULL, layer_self, &base, win_p);
#else
    return HOST(Win_allocate_shared)(0, 1, MPI_INFO_NULL, layer_self, &base, win_p);
#endif
}

static int create_shadow(MPI_Comm comm, layer_window_t *window, MPI_Win *win_p)
{
    int result = layer_self != MPI_COMM_NULL ? MPI_SUCCESS : create_self(comm);
    if (result == MPI_SUCCESS) {
        result = create_empty_window(win_p);
    }
    if (result != MPI_SUCCESS) {
        return fail_in_host(result);
    }
    if (!osc_handles_add(&layer_windows, OSC_KEY(*win_p), window)) {
        (void)HOST(Win_free)(win_p);
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a window");
    }
    (void)HOST(Win_set_name)(*win_p, ""); /* Open MPI names some after their component. */
    shadow_count++;
    return MPI_SUCCESS;
}

int layer_shadow_create(MPI_Comm comm, layer_window_t *window, MPI_Win *win_p)
{
    pthread_mutex_lock(&shadow_lock);
    int result = create_shadow(comm, window, win_p);
    pthread_mutex_unlock(&shadow_lock);
    return result;
}

/* The callbacks of its attributes may still ask about the window. */
int layer_shadow_free(MPI_Win *win_p)
{
    uintptr_t key = OSC_KEY(*win_p);
    pthread_mutex_lock(&shadow_lock);
    int result = HOST(Win_free)(win_p);
    if (result == MPI_SUCCESS) {
        osc_handles_remove(&layer_windows, key);
        shadow_count--;
    }
    pthread_mutex_unlock(&shadow_lock);
    return result;
}

void layer_shadows_tidy(void)
{
    pthread_mutex_lock(&shadow_lock);
    if (shadow_count == 0 && layer_self != MPI_COMM_NULL) {
        MPI_Comm self = atomic_exchange(&layer_self, MPI_COMM_NULL);
        (void)PMPI_Comm_free(&self);
        layer_idle_request_close();
    }
    pthread_mutex_unlock(&shadow_lock);
}
