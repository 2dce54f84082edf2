#include "mpi/type_construct.h"

#include "mpi/error.h"

#include <stdlib.h>

enum { DIMENSIONS_MAX = ORIEL_SUBARRAY_MAX_DIMENSIONS };

static ptrdiff_t extent_of(const oriel_datatype_t *type)
{
    ptrdiff_t lower_bound = 0;
    ptrdiff_t extent = 0;
    (void)oriel_datatype_extent(type, &lower_bound, &extent);
    return extent;
}

/* The next argument as an offset in bytes. It is given in bytes, or else in items. */
static ptrdiff_t next_offset(osc_contents_t *contents, bool in_bytes, ptrdiff_t extent)
{
    return in_bytes ? osc_next_address(contents) : osc_next_count(contents) * extent;
}

static int make_vector(osc_contents_t *contents, bool in_bytes, const oriel_datatype_t *item,
                       oriel_datatype_t **type_p)
{
    size_t count = (size_t)osc_next_count(contents);
    size_t length = (size_t)osc_next_count(contents);
    ptrdiff_t stride = next_offset(contents, in_bytes, extent_of(item));
    return osc_result(oriel_datatype_vector(count, length, stride, item, type_p));
}

static int make_indexed(osc_contents_t *contents, bool in_bytes, bool one_length,
                        const oriel_datatype_t *item, oriel_datatype_t **type_p)
{
    size_t count = (size_t)osc_next_count(contents);
    size_t *lengths = malloc(count * (sizeof(size_t) + sizeof(ptrdiff_t)));
    if (lengths == NULL) {
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a datatype of %zu blocks", count);
    }
    ptrdiff_t *offsets = (ptrdiff_t *)(lengths + count);
    ptrdiff_t extent = extent_of(item);
    for (size_t i = 0; i < count; i++) {
        lengths[i] = one_length && i > 0 ? lengths[0] : (size_t)osc_next_count(contents);
    }
    for (size_t i = 0; i < count; i++) {
        offsets[i] = next_offset(contents, in_bytes, extent);
    }
    int result = osc_result(oriel_datatype_indexed(count, lengths, offsets, item, type_p));
    free(lengths);
    return result;
}

static int next_dimensions(osc_contents_t *contents, size_t *dimensions_p)
{
    *dimensions_p = (size_t)osc_next_int(contents);
    if (*dimensions_p > DIMENSIONS_MAX) {
        return osc_fail(MPI_ERR_TYPE, "a datatype's array may have %d dimensions, not %zu",
                        DIMENSIONS_MAX, *dimensions_p);
    }
    return MPI_SUCCESS;
}

static void next_counts(osc_contents_t *contents, size_t count, size_t *values)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (size_t)osc_next_count(contents);
    }
}

static int make_subarray(osc_contents_t *contents, const oriel_datatype_t *item,
                         oriel_datatype_t **type_p)
{
    size_t dimensions = 0;
    int result = next_dimensions(contents, &dimensions);
    if (result != MPI_SUCCESS) {
        return result;
    }
    size_t values[3 * DIMENSIONS_MAX];
    next_counts(contents, 3 * dimensions, values);
    oriel_order_t order =
        osc_next_int(contents) == MPI_ORDER_C ? ORIEL_ORDER_C : ORIEL_ORDER_FORTRAN;
    return osc_result(oriel_datatype_subarray(dimensions, values, values + dimensions,
                                              values + 2 * dimensions, order, item, type_p));
}

/* One dimension of a distributed array. Every distribution deals out blocks in turn. */
typedef struct deal {
    size_t size;
    size_t block;
    size_t processes;
    size_t process;
} deal_t;

static size_t block_of(int distribution, int argument, const deal_t *deal)
{
    if (distribution != MPI_DISTRIBUTE_NONE && argument != MPI_DISTRIBUTE_DFLT_DARG) {
        return (size_t)argument;
    }
    return distribution == MPI_DISTRIBUTE_CYCLIC
               ? 1
               : (deal->size + deal->processes - 1) / deal->processes;
}

/* The process's whole blocks, and then what it has of one more. */
static oriel_status_t make_share(const deal_t *deal, const oriel_datatype_t *item,
                                 oriel_datatype_t **type_p)
{
    ptrdiff_t extent = extent_of(item);
    size_t first = deal->process * deal->block;
    size_t round = deal->processes * deal->block;
    size_t blocks =
        deal->size >= first + deal->block ? (deal->size - first - deal->block) / round + 1 : 0;
    size_t last = first + blocks * round;
    oriel_datatype_t *whole = NULL;
    oriel_status_t status =
        oriel_datatype_vector(blocks, deal->block, (ptrdiff_t)round * extent, item, &whole);
    if (status != ORIEL_OK) {
        return status;
    }
    const size_t lengths[] = {1, deal->size > last ? deal->size - last : 0};
    const ptrdiff_t offsets[] = {(ptrdiff_t)first * extent, (ptrdiff_t)last * extent};
    const oriel_datatype_t *items[] = {whole, item};
    oriel_datatype_t *share = NULL;
    status = oriel_datatype_struct(2, lengths, offsets, items, &share);
    (void)oriel_datatype_free(whole);
    if (status == ORIEL_OK) {
        status = oriel_datatype_resized(share, 0, (ptrdiff_t)deal->size * extent, type_p);
        (void)oriel_datatype_free(share);
    }
    return status;
}

/* The grid of processes is in C's order, whatever the array's is. */
static void next_deals(osc_contents_t *contents, size_t rank, size_t dimensions, deal_t *deals)
{
    for (size_t d = 0; d < dimensions; d++) {
        deals[d].size = (size_t)osc_next_count(contents);
    }
    const int *distributions = contents->integers;
    const int *arguments = distributions + dimensions;
    const int *grid = arguments + dimensions;
    contents->integers = grid + dimensions;
    for (size_t d = dimensions; d-- > 0;) {
        deals[d].processes = (size_t)grid[d];
        deals[d].process = rank % deals[d].processes;
        deals[d].block = block_of(distributions[d], arguments[d], &deals[d]);
        rank /= deals[d].processes;
    }
}

static int make_darray(osc_contents_t *contents, const oriel_datatype_t *item,
                       oriel_datatype_t **type_p)
{
    (void)osc_next_int(contents); /* the number of processes */
    size_t rank = (size_t)osc_next_int(contents);
    size_t dimensions = 0;
    int result = next_dimensions(contents, &dimensions);
    if (result != MPI_SUCCESS) {
        return result;
    }
    deal_t deals[DIMENSIONS_MAX];
    next_deals(contents, rank, dimensions, deals);
    bool last_is_inner = osc_next_int(contents) == MPI_ORDER_C;
    oriel_datatype_t *inner = NULL;
    for (size_t i = 0; i < dimensions && result == MPI_SUCCESS; i++) {
        const deal_t *deal = &deals[last_is_inner ? dimensions - 1 - i : i];
        result = osc_result(make_share(deal, inner != NULL ? inner : item, type_p));
        if (inner != NULL) {
            (void)oriel_datatype_free(inner);
        }
        inner = *type_p;
    }
    return result;
}

int osc_type_construct(osc_contents_t contents, const oriel_datatype_t *item,
                       oriel_datatype_t **type_p)
{
    switch (contents.combiner) {
    case MPI_COMBINER_CONTIGUOUS:
        return osc_result(
            oriel_datatype_contiguous((size_t)osc_next_count(&contents), item, type_p));
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
        return make_vector(&contents, contents.combiner == MPI_COMBINER_HVECTOR, item, type_p);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
        return make_indexed(&contents, contents.combiner == MPI_COMBINER_HINDEXED, false, item,
                            type_p);
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
        return make_indexed(&contents, contents.combiner == MPI_COMBINER_HINDEXED_BLOCK, true, item,
                            type_p);
    case MPI_COMBINER_SUBARRAY:
        return make_subarray(&contents, item, type_p);
    case MPI_COMBINER_DARRAY:
        return make_darray(&contents, item, type_p);
    default:
        return osc_fail(MPI_ERR_TYPE, "a datatype has the unknown combiner %d", contents.combiner);
    }
}
