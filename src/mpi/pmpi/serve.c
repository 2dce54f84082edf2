#include "serve.h"

#include "mpi/error.h"
#include "mpi/loaded.h"

#include <dlfcn.h>
#include <stdlib.h>

_Thread_local const char *layer_call;
bool layer_is_following;

_Atomic layer_function_t layer_host_calls[LAYER_CALL_COUNT];

layer_function_t layer_find_in_host(layer_served_t call)
{
#define NAME(name, arguments) "PMPI_" #name,
    static const char *const names[] = {LAYER_HOST_CALLS(NAME)};
    void *host = loaded_library(LOADED_MPI_MARK);
    layer_function_t function = host != NULL ? (layer_function_t)dlsym(host, names[call]) : NULL;
    if (function == NULL) {
        osc_warn("the program calls %s, which its MPI library lacks", &names[call][1]);
        abort();
    }
    atomic_store_explicit(&layer_host_calls[call], function, memory_order_relaxed);
    return function;
}

void layer_call_at_finalize(MPI_Comm_delete_attr_function *callback)
{
    int keyval = MPI_KEYVAL_INVALID;
    (void)PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &keyval, NULL);
    (void)PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    (void)PMPI_Comm_free_keyval(&keyval);
}
