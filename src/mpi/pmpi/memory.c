/* MPI_Alloc_mem gives memory that windows can share. The host keeps what Oriel cannot give. */
#include "info.h"
#include "mpi/context.h"
#include "mpi/handles.h"
#include "serve.h"

#include <stdlib.h>

/* What the host has allocated. */
static osc_handles_t in_host;

/* A context that cannot open is reported by the first window. It is not tried for each call. */
static bool has_context(void)
{
    static atomic_bool failed;
    if (osc_context == NULL && !failed) {
        failed = osc_context_open() != MPI_SUCCESS;
    }
    return osc_context != NULL;
}

/* Programs often pass their windows' hints here too. Only these ask for other memory. */
static bool is_for_host(MPI_Info info)
{
    static const char *const keys[] = {"mpi_memory_alloc_kinds", "mpich_buf_type", "mpool_hints"};
    layer_info_value_t value;
    for (size_t i = 0; i < OSC_COUNT_OF(keys); i++) {
        if (layer_info_get(info, keys[i], value)) {
            return true;
        }
    }
    return false;
}

static size_t alignment_in(MPI_Info info)
{
    layer_info_value_t value;
    return layer_info_get(info, "mpi_minimum_memory_alignment", value) ? strtoull(value, NULL, 10)
                                                                       : 0;
}

SERVE(Alloc_mem, MPI_Aint size, MPI_Info info, void *base_p)
{
    if (size >= 0 && !is_for_host(info) && has_context() &&
        oriel_alloc_mem(osc_context, (size_t)size, alignment_in(info), base_p) == ORIEL_OK) {
        return MPI_SUCCESS;
    }
    int result = HOST(Alloc_mem)(size, info, base_p);
    if (result == MPI_SUCCESS && *(void **)base_p != NULL) {
        (void)osc_handles_add(&in_host, OSC_KEY(*(void **)base_p), &in_host);
    }
    return result;
}

/* Memory outlives the context that ended with an earlier session, and can then not be freed. */
SERVE(Free_mem, void *base)
{
    if (osc_context != NULL && oriel_free_mem(osc_context, base) == ORIEL_OK) {
        return MPI_SUCCESS;
    }
    if (osc_handles_find(&in_host, OSC_KEY(base)) != NULL) {
        osc_handles_remove(&in_host, OSC_KEY(base));
    } else if (osc_context_has_closed) {
        return MPI_SUCCESS;
    }
    return HOST(Free_mem)(base);
}
