/* How the layer takes a call over from the host, and how it reaches the host's own. */
#ifndef ORIEL_PMPI_SERVE_H
#define ORIEL_PMPI_SERVE_H

#include "mpi/door.h"
#include "mpi/served.h"

#include <stdatomic.h>

#define LAYER_EXPORT __attribute__((visibility("default")))

/* Heads the definition of PMPI_name and MPI_name, which <mpi.h> may be too old to declare. */
#define SERVE(name, ...)                                                                           \
    LAYER_EXPORT int PMPI_##name(__VA_ARGS__);                                                     \
    LAYER_EXPORT int MPI_##name(__VA_ARGS__) __attribute__((alias("PMPI_" #name)));                \
    int PMPI_##name(__VA_ARGS__)

/* Within such a definition: the name of the call, as the user knows it. */
#define THIS_CALL (&__func__[1])

/* The call that this thread is in or made last, for errors and stall reports. */
OSC_HIDDEN extern _Thread_local const char *layer_call;

/* Whether the checking loader has started MPI, so that the layer sees all that orders ranks. */
OSC_HIDDEN extern bool layer_is_following;

/* The loader calls this when the host's MPI_Init has returned. */
LAYER_EXPORT void oriel_layer_start(void);

/* Has MPI_Finalize call @p callback while all of MPI still works, as it does the program's own. */
void layer_call_at_finalize(MPI_Comm_delete_attr_function *callback);

/* clang-format off */
/* Calls that the layer makes for itself. The checking loader would take them for the program's. */
#define LAYER_OWN_CALLS(X) \
    X(Isend, 7) X(Improbe, 6) X(Iallgather, 8) X(Iallreduce, 7) X(Ibcast, 6) X(Ireduce, 8) \
    X(Iscan, 7) X(Ireduce_scatter_block, 7) X(Bcast, 5) X(Reduce, 7) X(Scan, 6) X(Comm_split, 4) \
    X(Allgather, 7)
/* clang-format on */
#define LAYER_HOST_CALLS(X) SERVED_CALLS(X) LAYER_OWN_CALLS(X)

#define LAYER_LIST_CALL(name, arguments) LAYER_CALL_##name,
typedef enum layer_served { LAYER_HOST_CALLS(LAYER_LIST_CALL) LAYER_CALL_COUNT } layer_served_t;

typedef void (*layer_function_t)(void);

OSC_HIDDEN extern _Atomic layer_function_t layer_host_calls[LAYER_CALL_COUNT];

/* Ends the process if the host lacks the call. */
layer_function_t layer_find_in_host(layer_served_t call);

static inline layer_function_t layer_host_call(layer_served_t call)
{
    layer_function_t function = atomic_load_explicit(&layer_host_calls[call], memory_order_relaxed);
    return OSC_LIKELY(function != NULL) ? function : layer_find_in_host(call);
}

/* The host's own version of one of those calls. */
#define HOST(name) ((__typeof__(PMPI_##name) *)layer_host_call(LAYER_CALL_##name))

#endif
