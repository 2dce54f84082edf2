/* The conversion of an MPI datatype that stays in use is an attribute of the datatype, and so goes
 * when the datatype does. A table in front of the attributes answers without a lock. Until it has
 * the attribute, a datatype borrows the conversion of its shape. */
#ifndef ORIEL_OMPI_TYPE_CACHE_H
#define ORIEL_OMPI_TYPE_CACHE_H

#include "host.h"
#include "type_convert.h"
#include "type_shapes.h"

#include <stdatomic.h>
#include <stdint.h>

enum { OSC_TYPE_HASH_BITS = 12, OSC_TYPE_PROBES = 8 };

/* A slot is emptied only when its datatype is destroyed, when no call can be using it. So a reader
 * that finds its own datatype in a slot may use the rest of the slot. */
typedef struct osc_type_slot {
    _Atomic(const ompi_datatype_t *) datatype;
    osc_type_t type;
} osc_type_slot_t;

/* Hidden, so that it is addressed directly. */
__attribute__((visibility(
    "hidden"))) extern osc_type_slot_t osc_type_slots[(1 << OSC_TYPE_HASH_BITS) + OSC_TYPE_PROBES];

/* The first of the OSC_TYPE_PROBES slots that @p datatype may have. */
static inline osc_type_slot_t *osc_type_home(const ompi_datatype_t *datatype)
{
    const uint32_t golden_ratio = 0x9E3779B1;
    uint32_t hash = (uint32_t)(uintptr_t)datatype * golden_ratio;
    return &osc_type_slots[hash >> (32 - OSC_TYPE_HASH_BITS)];
}

/* The conversion of @p datatype if the table has it, or else NULL. */
static inline const osc_type_t *osc_type_cached(const ompi_datatype_t *datatype)
{
    osc_type_slot_t *slot = osc_type_home(datatype);
    for (int probe = 0; probe < OSC_TYPE_PROBES; probe++, slot++) {
        if (OPAL_LIKELY(atomic_load_explicit(&slot->datatype, memory_order_acquire) == datatype)) {
            return &slot->type;
        }
    }
    return NULL;
}

/* For a datatype that the table lacks. Returns an MPI error class, reported on @p win. */
int osc_type_find_slowly(const ompi_win_t *win, ompi_datatype_t *datatype,
                         const osc_type_t **type_p);

/* Finds the conversion of @p datatype, for use until osc_type_release(). It is NULL on failure. */
static inline int osc_type_find(const ompi_win_t *win, ompi_datatype_t *datatype,
                                const osc_type_t **type_p)
{
    *type_p = osc_type_cached(datatype);
    return OPAL_LIKELY(*type_p != NULL) ? MPI_SUCCESS : osc_type_find_slowly(win, datatype, type_p);
}

/* Accepts NULL. */
static inline void osc_type_release(const osc_type_t *type)
{
    if (type != NULL && OPAL_UNLIKELY(type->borrowed)) {
        osc_shape_return(type);
    }
}

/* Takes the attributes off all datatypes, before Open MPI finalizes either. */
void osc_type_cache_clear(void);

#endif
