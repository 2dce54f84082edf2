#include "mpi/type_contents.h"

#include "mpi/error.h"

#include <stdlib.h>

/* A host that has MPI 4's large counts may run a door that was built with an older <mpi.h>. */
#if MPI_VERSION < 4
int PMPI_Type_get_envelope_c(MPI_Datatype datatype, MPI_Count *integers, MPI_Count *addresses,
                             MPI_Count *counts, MPI_Count *types, int *combiner);
int PMPI_Type_get_contents_c(MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                             MPI_Count max_counts, MPI_Count max_types, int integers[],
                             MPI_Aint addresses[], MPI_Count counts[], MPI_Datatype types[]);
#endif
#pragma weak PMPI_Type_get_envelope_c
#pragma weak PMPI_Type_get_contents_c

typedef struct envelope {
    MPI_Count integers;
    MPI_Count addresses;
    MPI_Count counts;
    MPI_Count types;
    int combiner;
} envelope_t;

static int get_envelope(MPI_Datatype datatype, envelope_t *e)
{
    if (PMPI_Type_get_envelope_c != NULL) {
        return PMPI_Type_get_envelope_c(datatype, &e->integers, &e->addresses, &e->counts,
                                        &e->types, &e->combiner);
    }
    int integers = 0;
    int addresses = 0;
    int types = 0;
    int combiner = 0;
    int result = PMPI_Type_get_envelope(datatype, &integers, &addresses, &types, &combiner);
    *e = (envelope_t){integers, addresses, 0, types, combiner};
    return result;
}

/* Those of MPI_Type_create_f90_real and its like are predefined too, and may not be freed. */
bool osc_type_is_predefined(MPI_Datatype datatype)
{
    envelope_t envelope = {0};
    (void)get_envelope(datatype, &envelope);
    return envelope.combiner == MPI_COMBINER_NAMED || envelope.combiner == MPI_COMBINER_F90_REAL ||
           envelope.combiner == MPI_COMBINER_F90_COMPLEX ||
           envelope.combiner == MPI_COMBINER_F90_INTEGER;
}

/* The four arrays share one allocation. */
static int get_contents(MPI_Datatype datatype, const envelope_t *e, osc_contents_t *contents)
{
    size_t type_words = ((size_t)e->types * sizeof(MPI_Datatype) - 1) / sizeof(MPI_Count) + 1;
    size_t number_bytes = (size_t)e->counts * sizeof(MPI_Count) +
                          (size_t)e->addresses * sizeof(MPI_Aint) +
                          (size_t)e->integers * sizeof(int);
    MPI_Datatype *types = malloc(type_words * sizeof(MPI_Count) + number_bytes);
    if (types == NULL) {
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory to read a datatype");
    }
    MPI_Count *counts = (MPI_Count *)(void *)types + type_words;
    MPI_Aint *addresses = (MPI_Aint *)(counts + e->counts);
    int *integers = (int *)(addresses + e->addresses);
    int result = e->counts > 0
                     ? PMPI_Type_get_contents_c(datatype, e->integers, e->addresses, e->counts,
                                                e->types, integers, addresses, counts, types)
                     : PMPI_Type_get_contents(datatype, (int)e->integers, (int)e->addresses,
                                              (int)e->types, integers, addresses, types);
    if (result != MPI_SUCCESS) {
        free(types);
        return osc_fail(MPI_ERR_TYPE, "MPI_Type_get_contents fails on the datatype");
    }
    *contents = (osc_contents_t){.combiner = e->combiner,
                                 .type_count = (size_t)e->types,
                                 .types = types,
                                 .integers = integers,
                                 .addresses = addresses,
                                 .counts = e->counts > 0 ? counts : NULL,
                                 .numbers = counts,
                                 .number_bytes = number_bytes};
    return MPI_SUCCESS;
}

int osc_contents_open(MPI_Datatype datatype, osc_contents_t *contents)
{
    envelope_t envelope = {0};
    if (get_envelope(datatype, &envelope) != MPI_SUCCESS) {
        return osc_fail(MPI_ERR_TYPE, "a datatype is invalid");
    }
    *contents = (osc_contents_t){.combiner = envelope.combiner};
    return envelope.types > 0 ? get_contents(datatype, &envelope, contents) : MPI_SUCCESS;
}

void osc_contents_close(osc_contents_t *contents)
{
    for (size_t i = 0; i < contents->type_count; i++) {
        if (!osc_type_is_predefined(contents->types[i])) {
            (void)PMPI_Type_free(&contents->types[i]);
        }
    }
    free(contents->types);
}
