#include "mpi/access.h"

/* One side of an operation. It is to be released even if it was not found. */
typedef struct side {
    size_t count;
    const osc_type_t *type;
    const oriel_datatype_t *layout;
    oriel_datatype_t *made; /* for this call alone; or NULL */
} side_t;

static inline int find_side(osc_items_t items, side_t *side)
{
    if (OSC_UNLIKELY(items.count < 0)) {
        return osc_fail(MPI_ERR_COUNT, "a count is %lld", (long long)items.count);
    }
    int result = osc_type_find(items.datatype, &side->type);
    if (result == MPI_SUCCESS) {
        side->count = (size_t)items.count;
        side->layout = side->type->layout;
    }
    return result;
}

static inline void release_side(const side_t *side)
{
    if (OSC_UNLIKELY(side->made != NULL)) {
        (void)oriel_datatype_free(side->made);
    }
    osc_type_release(side->type);
}

static inline int find_transfer(osc_items_t sent, osc_items_t received, side_t *from, side_t *to)
{
    int result = find_side(sent, from);
    /* Oriel copies faster between two sides if they have the very same layout. */
    if (sent.datatype == received.datatype && received.count >= 0) {
        *to = (side_t){.count = (size_t)received.count, .layout = from->layout};
    } else if (result == MPI_SUCCESS) {
        result = find_side(received, to);
    }
    /* Programs call off a transfer by a count of 0 on either side. */
    from->count = received.count == 0 ? 0 : from->count;
    return result;
}

int osc_put_typed(oriel_window_t *window, const void *source, osc_items_t sent, int target,
                  ptrdiff_t disp, osc_items_t remote, oriel_request_t **request_p)
{
    side_t from = {0};
    side_t to = {0};
    int result = find_transfer(sent, remote, &from, &to);
    if (result == MPI_SUCCESS) {
        result = osc_result(request_p == NULL
                                ? oriel_put_typed(window, source, from.count, from.layout, target,
                                                  disp, to.count, to.layout)
                                : oriel_rput(window, source, from.count, from.layout, target, disp,
                                             to.count, to.layout, request_p));
    }
    release_side(&to);
    release_side(&from);
    return result;
}

int osc_get_typed(oriel_window_t *window, void *result, osc_items_t kept, int target,
                  ptrdiff_t disp, osc_items_t remote, oriel_request_t **request_p)
{
    side_t from = {0};
    side_t to = {0};
    int outcome = find_transfer(remote, kept, &from, &to);
    if (outcome == MPI_SUCCESS) {
        outcome =
            osc_result(request_p == NULL ? oriel_get_typed(window, result, to.count, to.layout,
                                                           target, disp, from.count, from.layout)
                                         : oriel_rget(window, result, to.count, to.layout, target,
                                                      disp, from.count, from.layout, request_p));
    }
    release_side(&to);
    release_side(&from);
    return outcome;
}

/* Finds the target's side of an accumulate. */
static inline int find_updated(osc_items_t items, MPI_Op op, side_t *side)
{
    int result = find_side(items, side);
    if (result == MPI_SUCCESS && side->type->opaque && op != MPI_REPLACE && op != MPI_NO_OP) {
        return osc_fail(MPI_ERR_OP, "pairs of complex numbers take only MPI_REPLACE and MPI_NO_OP");
    }
    return result;
}

/*
 * Finds the source or the result of an accumulate. One that is only @p copied need not have the
 * elements of the target, and then goes as bytes. Nor need one that has no data.
 */
static inline int find_operand(osc_items_t items, bool copied, const side_t *updated, side_t *side)
{
    int result = find_side(items, side);
    if (result != MPI_SUCCESS || OSC_LIKELY(side->type->element == updated->type->element)) {
        return result;
    }
    if (side->count == 0) {
        side->layout = updated->layout;
    } else if (copied) {
        osc_type_t bytes;
        result = osc_type_convert_to_bytes(items.datatype, &bytes);
        if (result == MPI_SUCCESS) {
            side->layout = bytes.layout;
            side->made = bytes.owned;
        }
    }
    return result;
}

int osc_accumulate_typed(oriel_window_t *window, const void *source, osc_items_t sent, int target,
                         ptrdiff_t disp, osc_items_t remote, MPI_Op op, oriel_request_t **request_p)
{
    side_t from = {0};
    side_t to = {0};
    int result = find_updated(remote, op, &to);
    if (result == MPI_SUCCESS) {
        result = find_operand(sent, op == MPI_REPLACE, &to, &from);
    }
    if (result == MPI_SUCCESS) {
        result = osc_result(
            request_p == NULL
                ? oriel_accumulate_typed(window, source, from.count, from.layout, target, disp,
                                         to.count, to.layout, osc_op_of(op))
                : oriel_raccumulate(window, source, from.count, from.layout, target, disp, to.count,
                                    to.layout, osc_op_of(op), request_p));
    }
    release_side(&from);
    release_side(&to);
    return result;
}

int osc_get_accumulate_typed(oriel_window_t *window, const void *source, osc_items_t sent,
                             void *result, osc_items_t kept, int target, ptrdiff_t disp,
                             osc_items_t remote, MPI_Op op, oriel_request_t **request_p)
{
    side_t from = {0};
    side_t to = {0};
    side_t back = {0};
    int outcome = find_updated(remote, op, &to);
    /* With MPI_NO_OP, the source's datatype may be anything at all. */
    if (outcome == MPI_SUCCESS && op != MPI_NO_OP) {
        outcome = find_operand(sent, op == MPI_REPLACE, &to, &from);
    }
    if (outcome == MPI_SUCCESS) {
        outcome = find_operand(kept, true, &to, &back);
    }
    if (outcome == MPI_SUCCESS) {
        outcome =
            osc_result(request_p == NULL
                           ? oriel_get_accumulate_typed(window, source, from.count, from.layout,
                                                        result, back.count, back.layout, target,
                                                        disp, to.count, to.layout, osc_op_of(op))
                           : oriel_rget_accumulate(window, source, from.count, from.layout, result,
                                                   back.count, back.layout, target, disp, to.count,
                                                   to.layout, osc_op_of(op), request_p));
    }
    release_side(&back);
    release_side(&from);
    release_side(&to);
    return outcome;
}

/* A swap compares bits, so any element of the right size serves for a datatype without gaps. */
static int find_stand_in(MPI_Datatype datatype, oriel_element_t *element_p)
{
    static const oriel_element_t by_size[] = {ORIEL_UINT8,  ORIEL_UINT16, ORIEL_UINT32,
                                              ORIEL_UINT64, ORIEL_QUAD,   ORIEL_QUAD_COMPLEX};
    int size = 0;
    MPI_Aint start = 0;
    MPI_Aint width = 0;
    (void)PMPI_Type_size(datatype, &size);
    (void)PMPI_Type_get_true_extent(datatype, &start, &width);
    for (size_t i = 0; i < OSC_COUNT_OF(by_size); i++) {
        if (size == 1 << i && start == 0 && width == size) {
            *element_p = by_size[i];
            return MPI_SUCCESS;
        }
    }
    return osc_fail(
        MPI_ERR_TYPE,
        "MPI_Compare_and_swap needs a datatype of 1, 2, 4, 8, 16 or 32 bytes without gaps");
}

__attribute__((noinline)) static int find_swapped(MPI_Datatype datatype, oriel_element_t *element_p)
{
    const osc_type_t *type = NULL;
    int result = osc_type_find(datatype, &type);
    if (result != MPI_SUCCESS) {
        return result;
    }
    *element_p = type->element;
    bool is_element = osc_type_is_element(type);
    osc_type_release(type);
    return is_element ? MPI_SUCCESS : find_stand_in(datatype, element_p);
}

int osc_compare_and_swap(oriel_window_t *window, const void *source, const void *expected,
                         void *result, MPI_Datatype datatype, int target, ptrdiff_t disp)
{
    oriel_element_t element;
    if (OSC_UNLIKELY(!osc_are_elements((osc_items_t){1, datatype}, &element))) {
        int outcome = find_swapped(datatype, &element);
        if (outcome != MPI_SUCCESS) {
            return outcome;
        }
    }
    oriel_status_t status =
        oriel_compare_and_swap(window, source, expected, result, element, target, disp);
    /* The MPI call has no operation that could be at fault. */
    return osc_result(status == ORIEL_ERR_OP ? ORIEL_ERR_TYPE : status);
}
