/* MPI datatypes as Oriel's. */
#ifndef ORIEL_MPI_TYPE_CONVERT_H
#define ORIEL_MPI_TYPE_CONVERT_H

#include "mpi/door.h"

typedef struct osc_type {
    const oriel_datatype_t *layout;

    /* The size of an item if any number of them is one run of bytes from offset 0; or else 0. */
    size_t dense_size;

    /* The layout, unless it is one of Oriel's own; then NULL, and the type is one @ref element. */
    oriel_datatype_t *owned;
    oriel_element_t element;

    /* The element only has the size of the predefined type, so it can be replaced and read. */
    bool opaque;

    /* It is lent for one call, by osc_shape_borrow(). */
    bool borrowed;
} osc_type_t;

static inline bool osc_type_is_element(const osc_type_t *type)
{
    return type->owned == NULL && !type->opaque;
}

/* Converts @p datatype, and returns an MPI error class. One that mixes predefined types, or whose
 * predefined type Oriel lacks, is made of bytes. */
int osc_type_convert(MPI_Datatype datatype, osc_type_t *type_p);

/* The same, but it is made of bytes in any case. */
int osc_type_convert_to_bytes(MPI_Datatype datatype, osc_type_t *type_p);

/* Frees what a conversion has made. Accepts one that is all zeros. */
static inline void osc_type_destroy(const osc_type_t *type)
{
    if (type->owned != NULL) {
        (void)oriel_datatype_free(type->owned);
    }
}

#endif
