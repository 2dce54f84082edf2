/* Some programs make a datatype for each call, and an attribute would cost them more than the call.
 * So the conversions of recent datatypes are also kept by their shape. Equal datatypes share one,
 * and nothing need be done when a datatype is freed. */
#ifndef ORIEL_MPI_TYPE_SHAPES_H
#define ORIEL_MPI_TYPE_SHAPES_H

#include "mpi/type_convert.h"

/* Lends the conversion of @p datatype for one call. Returns NULL if the datatype is to have an
 * attribute instead, which a datatype that stays in use soon is. Thread safe. */
const osc_type_t *osc_shape_borrow(MPI_Datatype datatype);

void osc_shape_return(const osc_type_t *type);

/* Frees the conversions, once no call is under way. */
void osc_shapes_clear(void);

#endif
