/* The conversions of the datatypes in use. An attribute tells when a datatype is destroyed. Until
 * it has the attribute, a datatype borrows the conversion of its shape. */
#ifndef ORIEL_MPI_TYPE_CACHE_H
#define ORIEL_MPI_TYPE_CACHE_H

#include "mpi/handles.h"
#include "mpi/type_shapes.h"

OSC_HIDDEN extern osc_handles_t osc_types;

/* The conversion of @p datatype if it is at hand, or else NULL. */
static inline const osc_type_t *osc_type_cached(MPI_Datatype datatype)
{
    return osc_handles_find(&osc_types, OSC_KEY(datatype));
}

/* Converts @p datatype if it is predefined. Returns NULL otherwise, or if that fails. */
const osc_type_t *osc_type_find_predefined(MPI_Datatype datatype);

/* Like osc_type_cached(), but a predefined type is at hand from its first use on. */
static inline const osc_type_t *osc_type_at_hand(MPI_Datatype datatype)
{
    const osc_type_t *type = osc_type_cached(datatype);
    return OSC_LIKELY(type != NULL) ? type : osc_type_find_predefined(datatype);
}

/* For a datatype that is not cached. */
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
