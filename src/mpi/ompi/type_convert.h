/* MPI datatypes as Oriel's. */
#ifndef ORIEL_OMPI_TYPE_CONVERT_H
#define ORIEL_OMPI_TYPE_CONVERT_H

#include "host.h"

#include <oriel/oriel.h>

typedef struct osc_type {
    const oriel_datatype_t *layout;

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
    return type->owned == NULL;
}

/* Converts @p datatype. One that mixes predefined types, or whose predefined type Oriel lacks, is
 * made of bytes. ORIEL_ERR_NO_MEMORY may come without an error message. */
oriel_status_t osc_type_convert(ompi_datatype_t *datatype, osc_type_t *type_p);

/* Makes a layout of bytes for @p datatype, which the caller frees. */
oriel_status_t osc_type_convert_to_bytes(const ompi_datatype_t *datatype,
                                         oriel_datatype_t **type_p);

#endif
