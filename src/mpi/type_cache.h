/* The conversions of the datatypes in use. An attribute tells when a datatype is destroyed. Until
 * it has the attribute, a datatype borrows the conversion of its shape. */
#ifndef ORIEL_MPI_TYPE_CACHE_H
#define ORIEL_MPI_TYPE_CACHE_H

#include "mpi/handles.h"
#include "mpi/type_shapes.h"

OSC_HIDDEN extern osc_handles_t osc_types;

/* The conversion of @p datatype if it is at hand, or else NULL. It makes no call. */
static inline const osc_type_t *osc_type_cached(MPI_Datatype datatype)
{
    const osc_slot_t *slot = osc_handles_probe(&osc_types, OSC_KEY(datatype), OSC_KEY(datatype));
    return OSC_LIKELY(slot != NULL) ? slot->value : NULL;
}

/* For a datatype that is not. */
int osc_type_find_slowly(MPI_Datatype datatype, const osc_type_t **type_p);

/* Finds the conversion of @p datatype, for use until osc_type_release(). It is NULL on failure. */
static inline int osc_type_find(MPI_Datatype datatype, const osc_type_t **type_p)
{
    *type_p = osc_type_cached(datatype);
    return OSC_LIKELY(*type_p != NULL) ? MPI_SUCCESS : osc_type_find_slowly(datatype, type_p);
}

/* Accepts NULL. */
static inline void osc_type_release(const osc_type_t *type)
{
    if (type != NULL && OSC_UNLIKELY(type->borrowed)) {
        osc_shape_return(type);
    }
}

/* Forgets all conversions as MPI ends. The two functions do what MPI's of these names do. */
void osc_type_cache_clear(int (*type_delete_attr)(MPI_Datatype datatype, int keyval),
                          int (*type_free_keyval)(int *keyval));

#endif
