/* MPI's predefined datatypes and operations as Oriel's. */
#ifndef ORIEL_MPI_PREDEFINED_H
#define ORIEL_MPI_PREDEFINED_H

#include "mpi/door.h"

/*
 * The element that @p datatype is, which MPI_Type_get_envelope gives that @p combiner and which has
 * @p size bytes. It is ORIEL_BYTE if Oriel has none. An element is @p opaque if it only has the
 * right size, and so can only be replaced and read.
 */
oriel_element_t osc_element_of(MPI_Datatype datatype, int combiner, size_t size, bool *opaque);

static inline oriel_op_t osc_op_of(MPI_Op op)
{
    /* The usual ones come first. */
    static const struct {
        MPI_Op handle;
        oriel_op_t op;
    } ops[] = {
        {MPI_SUM, ORIEL_OP_SUM},       {MPI_REPLACE, ORIEL_OP_REPLACE}, {MPI_NO_OP, ORIEL_OP_NO_OP},
        {MPI_MAX, ORIEL_OP_MAX},       {MPI_MIN, ORIEL_OP_MIN},         {MPI_BOR, ORIEL_OP_BOR},
        {MPI_BAND, ORIEL_OP_BAND},     {MPI_BXOR, ORIEL_OP_BXOR},       {MPI_PROD, ORIEL_OP_PROD},
        {MPI_LAND, ORIEL_OP_LAND},     {MPI_LOR, ORIEL_OP_LOR},         {MPI_LXOR, ORIEL_OP_LXOR},
        {MPI_MINLOC, ORIEL_OP_MINLOC}, {MPI_MAXLOC, ORIEL_OP_MAXLOC},
    };
    for (size_t i = 0; i < OSC_COUNT_OF(ops); i++) {
        if (OSC_LIKELY(ops[i].handle == op)) {
            return ops[i].op;
        }
    }
    /* One that the program made. Oriel refuses this value. */
    return (oriel_op_t)-1;
}

#endif
