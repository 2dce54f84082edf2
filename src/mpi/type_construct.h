/* MPI's constructors that repeat one datatype, done again with Oriel's. */
#ifndef ORIEL_MPI_TYPE_CONSTRUCT_H
#define ORIEL_MPI_TYPE_CONSTRUCT_H

#include "mpi/type_contents.h"

/*
 * Makes the datatype that @p contents describes, from the conversion of its one @p item. Its data
 * lies where MPI's does, but its bounds may differ. Returns an MPI error class.
 */
int osc_type_construct(osc_contents_t contents, const oriel_datatype_t *item,
                       oriel_datatype_t **type_p);

#endif
