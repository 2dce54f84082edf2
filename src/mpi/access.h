/*
 * MPI's puts, gets and accumulates on a window of Oriel's. Each returns an MPI error class.
 *
 * A call whose sides are the same run of one predefined type goes straight to Oriel's contiguous
 * form. All others go through a *_typed function. That also serves the request forms, for which
 * @p request_p is not NULL.
 */
#ifndef ORIEL_MPI_ACCESS_H
#define ORIEL_MPI_ACCESS_H

#include "mpi/error.h"
#include "mpi/predefined.h"
#include "mpi/type_cache.h"

/* A count and a datatype. */
typedef struct osc_items {
    MPI_Count count;
    MPI_Datatype datatype;
} osc_items_t;

int osc_put_typed(oriel_window_t *window, const void *source, osc_items_t sent, int target,
                  ptrdiff_t disp, osc_items_t remote, oriel_request_t **request_p);

int osc_get_typed(oriel_window_t *window, void *result, osc_items_t kept, int target,
                  ptrdiff_t disp, osc_items_t remote, oriel_request_t **request_p);

int osc_accumulate_typed(oriel_window_t *window, const void *source, osc_items_t sent, int target,
                         ptrdiff_t disp, osc_items_t remote, MPI_Op op,
                         oriel_request_t **request_p);

int osc_get_accumulate_typed(oriel_window_t *window, const void *source, osc_items_t sent,
                             void *result, osc_items_t kept, int target, ptrdiff_t disp,
                             osc_items_t remote, MPI_Op op, oriel_request_t **request_p);

int osc_compare_and_swap(oriel_window_t *window, const void *source, const void *expected,
                         void *result, MPI_Datatype datatype, int target, ptrdiff_t disp);

static inline bool osc_are_same(osc_items_t one, osc_items_t other)
{
    return one.datatype == other.datatype && one.count == other.count;
}

/* Whether @p items are known to be one run of bytes. A negative count overflows the size. */
static inline bool osc_are_dense(osc_items_t items, size_t *size_p)
{
    const osc_type_t *type = osc_type_cached(items.datatype);
    return type != NULL && type->dense_size > 0 &&
           !__builtin_mul_overflow(items.count, type->dense_size, size_p);
}

/* Whether @p items are known to be so many of one element. */
static inline bool osc_are_elements(osc_items_t items, oriel_element_t *element_p)
{
    const osc_type_t *type = osc_type_cached(items.datatype);
    if (OSC_UNLIKELY(type == NULL || !osc_type_is_element(type) || items.count < 0)) {
        return false;
    }
    *element_p = type->element;
    return true;
}

static inline int osc_put(oriel_window_t *window, const void *source, osc_items_t sent, int target,
                          ptrdiff_t disp, osc_items_t remote)
{
    size_t size;
    if (OSC_LIKELY(osc_are_same(sent, remote) && osc_are_dense(sent, &size))) {
        return osc_result(oriel_put(window, source, size, target, disp));
    }
    return osc_put_typed(window, source, sent, target, disp, remote, NULL);
}

static inline int osc_get(oriel_window_t *window, void *result, osc_items_t kept, int target,
                          ptrdiff_t disp, osc_items_t remote)
{
    size_t size;
    if (OSC_LIKELY(osc_are_same(kept, remote) && osc_are_dense(kept, &size))) {
        return osc_result(oriel_get(window, result, size, target, disp));
    }
    return osc_get_typed(window, result, kept, target, disp, remote, NULL);
}

static inline int osc_accumulate(oriel_window_t *window, const void *source, osc_items_t sent,
                                 int target, ptrdiff_t disp, osc_items_t remote, MPI_Op op)
{
    oriel_element_t element;
    if (OSC_LIKELY(osc_are_same(sent, remote) && osc_are_elements(sent, &element))) {
        return osc_result(oriel_accumulate(window, source, (size_t)sent.count, element,
                                           osc_op_of(op), target, disp));
    }
    return osc_accumulate_typed(window, source, sent, target, disp, remote, op, NULL);
}

static inline int osc_get_accumulate(oriel_window_t *window, const void *source, osc_items_t sent,
                                     void *result, osc_items_t kept, int target, ptrdiff_t disp,
                                     osc_items_t remote, MPI_Op op)
{
    oriel_element_t element;
    if (OSC_LIKELY(osc_are_same(kept, remote) && (op == MPI_NO_OP || osc_are_same(sent, remote)) &&
                   osc_are_elements(remote, &element))) {
        return osc_result(oriel_get_accumulate(window, source, result, (size_t)remote.count,
                                               element, osc_op_of(op), target, disp));
    }
    return osc_get_accumulate_typed(window, source, sent, result, kept, target, disp, remote, op,
                                    NULL);
}

static inline int osc_fetch_and_op(oriel_window_t *window, const void *source, void *result,
                                   MPI_Datatype datatype, int target, ptrdiff_t disp, MPI_Op op)
{
    const osc_items_t one = {1, datatype};
    oriel_element_t element;
    if (OSC_LIKELY(osc_are_elements(one, &element))) {
        return osc_result(
            oriel_fetch_and_op(window, source, result, element, osc_op_of(op), target, disp));
    }
    return osc_get_accumulate_typed(window, source, one, result, one, target, disp, one, op, NULL);
}

#endif
