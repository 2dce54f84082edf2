/* Some programs make a datatype for each call, and an attribute would cost them more than the call.
 * So the conversions of recent datatypes are also kept by their shape: the content of Open MPI's
 * description. Equal datatypes share one, and nothing need be done when a datatype is freed. */
#ifndef ORIEL_OMPI_TYPE_SHAPES_H
#define ORIEL_OMPI_TYPE_SHAPES_H

/* door_borrow_type() lends one, unless the datatype is to have an attribute instead, which a
 * datatype that stays in use soon is. */

/* Frees the conversions, once no call is under way. */
void osc_shapes_clear(void);

#endif
