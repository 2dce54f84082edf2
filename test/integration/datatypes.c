/* Datatypes at the origin, the target and the result. */
#include "reference.h"
#include "shapes.h"
#include "suite.h"

#include <inttypes.h>

static void check_between(shape_t origin, shape_t target)
{
    check_all_transfers(&origin, &target, false);
    shape_free(&target);
    shape_free(&origin);
}

static void patches_and_columns_move(void)
{
    check_between(shape_of_rows(256, 8, 11), shape_of_rows(256, 8, 40));
    check_between(shape_of_rows(300, 1, 3), shape_of_rows(300, 1, 7));
}

static void strides_may_be_negative(void)
{
    check_between(shape_of_rows(1, 60, 0), shape_of_rows(20, 3, -5));
    check_between(shape_of_rows(30, 2, -2), shape_of_rows(1, 60, 0));
}

/* Rows of either side end in the middle of fragments, and of the other side's rows. */
static void long_strided_transfers_are_pipelined(void)
{
    check_between(shape_of_rows(1400, 7, 9), shape_of_rows(7, 1400, 1403));
}

static shape_t shape_of_subarray(oriel_order_t order)
{
    static const size_t sizes[] = {5, 6, 7};
    static const size_t subsizes[] = {2, 3, 4};
    static const size_t starts[] = {3, 1, 2};
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_subarray(3, sizes, subsizes, starts, order,
                                     oriel_datatype_of(ORIEL_DOUBLE), &type));
    ptrdiff_t offsets[24];
    for (ptrdiff_t i = 0; i < 24; i++) {
        ptrdiff_t in_c = ((3 + i / 12) * 6 + 1 + i / 4 % 3) * 7 + 2 + i % 4;
        ptrdiff_t in_fortran = ((2 + i / 6) * 6 + 1 + i / 2 % 3) * 5 + 3 + i % 2;
        offsets[i] = (order == ORIEL_ORDER_C ? in_c : in_fortran) * (ptrdiff_t)sizeof(double);
    }
    return shape_of_runs(type, offsets, COUNT_OF(offsets), sizeof(double));
}

static void subarrays_of_either_order_move(void)
{
    check_between(shape_of_subarray(ORIEL_ORDER_C), shape_of_subarray(ORIEL_ORDER_FORTRAN));
}

/* Single doubles with gaps that follow no stride, the first of them away from offset 0. */
static shape_t shape_of_irregular_blocks(size_t count, uint64_t seed)
{
    size_t *lengths = blank_buffer(count * sizeof(*lengths));
    ptrdiff_t *offsets = blank_buffer(count * sizeof(*offsets));
    size_t index = 0;
    for (size_t i = 0; i < count; i++) {
        index += 2 + random_below(&seed, 3);
        lengths[i] = 1;
        offsets[i] = (ptrdiff_t)(index * sizeof(double));
    }
    oriel_datatype_t *type = NULL;
    CHECK_OK(
        oriel_datatype_indexed(count, lengths, offsets, oriel_datatype_of(ORIEL_DOUBLE), &type));
    shape_t shape = shape_of_runs(type, offsets, count, sizeof(double));
    free(offsets);
    free(lengths);
    return shape;
}

void use_irregular_blocks(size_t count)
{
    check_between(shape_of_irregular_blocks(count, 1), shape_of_irregular_blocks(count, 2));
}

static void irregular_types_move(void)
{
    use_irregular_blocks(1);
    use_irregular_blocks(2);
    use_irregular_blocks(1000);
}

static void an_origin_may_be_absolute_addresses(void)
{
    static double in_data = 1.5;
    double on_stack = 2.5;
    double *on_heap = blank_buffer(sizeof(double));
    *on_heap = 4.5;
    const ptrdiff_t addresses[] = {(ptrdiff_t)&on_stack, (ptrdiff_t)&in_data, (ptrdiff_t)on_heap};
    const oriel_datatype_t *real = oriel_datatype_of(ORIEL_DOUBLE);
    oriel_datatype_t *scattered = NULL;
    CHECK_OK(oriel_datatype_indexed(3, (size_t[]){1, 1, 1}, addresses, real, &scattered));
    window_t *window = window_open_zeroed(3 * sizeof(double));

    epoch_begin(window, 0);
    CHECK_OK(oriel_accumulate_typed(window->handle, NULL, 1, scattered, 0, at(window, 0, 0), 3,
                                    real, ORIEL_OP_SUM));
    epoch_end(window);
    epoch_begin(window, 0);
    CHECK_OK(oriel_get_typed(window->handle, NULL, 1, scattered, 0, at(window, 0, 0), 3, real));
    epoch_end(window);

    const double actual[] = {on_stack, in_data, *on_heap};
    const double wanted[] = {2.5 * job.size, 1.5 * job.size, 4.5 * job.size};
    CHECK_BYTES(actual, wanted, sizeof(wanted));
    in_data = 1.5;
    window_close(window);
    CHECK_OK(oriel_datatype_free(scattered));
    free(on_heap);
}

/* Every other pair is updated, and fetched into a dense array. */
static void check_strided_pairs(window_t *window, oriel_element_t element, oriel_op_t op)
{
    const size_t count = 100;
    size_t extent = reference_extent(element);
    unsigned char *source = memset(blank_buffer(count * extent), 0, count * extent);
    unsigned char *result = blank_buffer(count * extent);
    unsigned char *wanted = blank_buffer(2 * count * extent);
    reference_fill(element, source, count, 1);
    reference_fill(element, wanted, 2 * count, 2);
    memcpy(window->base, wanted, 2 * count * extent);

    const oriel_datatype_t *pair = oriel_datatype_of(element);
    oriel_datatype_t *strided = NULL;
    CHECK_OK(oriel_datatype_vector(count, 1, (ptrdiff_t)(2 * extent), pair, &strided));
    epoch_begin(window, job.next);
    CHECK_OK(oriel_get_accumulate_typed(window->handle, source, count, pair, result, count, pair,
                                        job.next, at(window, job.next, 0), 1, strided, op));
    CHECK_OK(oriel_datatype_free(strided));
    epoch_end(window);

    for (size_t i = 0; i < count; i++) {
        check_note("element %d, op %d, pair %zu", element, op, i);
        CHECK_EQ(reference_compare(element, result + i * extent, wanted + 2 * i * extent, 1), 1);
        reference_apply(element, op, wanted + 2 * i * extent, source + i * extent, 1);
    }
    CHECK_EQ(reference_compare(element, window->base, wanted, 2 * count), 2 * count);
    free(wanted);
    free(result);
    free(source);
}

static void padded_pairs_keep_their_spacing(void)
{
    static const oriel_op_t ops[] = {ORIEL_OP_MAXLOC, ORIEL_OP_MINLOC, ORIEL_OP_REPLACE};
    window_t *window = window_open(200 * (size_t)ELEMENT_SIZE_MAX);
    for (oriel_element_t pair = ORIEL_SHORT_INT; pair <= ORIEL_DOUBLE_DOUBLE; pair++) {
        for (size_t i = 0; i < COUNT_OF(ops); i++) {
            check_strided_pairs(window, pair, ops[i]);
        }
    }
    window_close(window);
}

/* A later type may get the address of a freed one, and must not be taken for it. */
static void a_type_may_be_freed_once_the_call_returns(void)
{
    enum { ROUNDS = 8, ROWS = 50, ROW = ROUNDS * ROWS };
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    window_t *window = window_open(sizeof(int64_t) * ROUNDS * ROW);
    int64_t *result = blank_buffer(window->size);
    pattern_fill(window->base, window->size, 1);
    epoch_begin(window, job.next);
    for (size_t round = 0; round < ROUNDS; round++) {
        oriel_datatype_t *type = NULL;
        CHECK_OK(oriel_datatype_vector(ROWS, 1, (ptrdiff_t)(round + 1) * 8, word, &type));
        CHECK_OK(oriel_get_typed(window->handle, result + round * ROW, 1, type, job.next,
                                 at(window, job.next, round * ROW * 8), 1, type));
        CHECK_OK(oriel_datatype_free(type));
    }
    epoch_end(window);
    for (size_t i = 0; i < (size_t)ROUNDS * ROW; i++) {
        size_t stride = i / ROW + 1;
        if (i % ROW % stride == 0 && i % ROW / stride < ROWS) {
            CHECK_EQ(result[i], own_word(window, i));
        } else {
            CHECK_BLANK(&result[i], sizeof(int64_t));
        }
    }
    free(result);
    window_close(window);
}

/* A shape that has at least `size` bytes, so that the receiving side is mostly the larger. */
static shape_t random_receiver(uint64_t *seed, oriel_element_t element, size_t size)
{
    shape_t shape = {.map = random_type_disjoint(seed, element)};
    shape.count = (size + shape.map.size - 1) / shape.map.size;
    return shape;
}

static void check_random_exchange(window_t *window, uint64_t *seed)
{
    static const oriel_element_t elements[] = {ORIEL_UINT8, ORIEL_INT16, ORIEL_INT32, ORIEL_INT64};
    static const oriel_op_t ops[] = {ORIEL_OP_SUM, ORIEL_OP_MAX, ORIEL_OP_REPLACE, ORIEL_OP_BXOR};
    check_note("seed %" PRIu64, *seed);
    exchange_t exchange = {.transfer = (transfer_t)random_below(seed, TRANSFER_COUNT)};
    exchange.by_request = job.sync == LOCK_ALL;
    exchange.op = ops[random_below(seed, COUNT_OF(ops))];
    bool plain = exchange.transfer == PUT || exchange.transfer == GET;
    exchange.element = plain ? ORIEL_UINT8 : elements[random_below(seed, COUNT_OF(elements))];

    /* The sender of a put or get may mix element types and name a byte twice. */
    shape_t sender = {.map = plain ? random_type_any(seed)
                                   : random_type_disjoint(seed, exchange.element)};
    sender.count = 1 + random_below(seed, 4);
    shape_t receiver = random_receiver(seed, exchange.element, shape_size(&sender));
    shape_t result = random_receiver(seed, exchange.element, shape_size(&receiver));
    exchange.origin = exchange.transfer == GET ? &receiver : &sender;
    exchange.target = exchange.transfer == GET ? &sender : &receiver;
    exchange.result = &result;

    if (shape_span(exchange.target) <= window->size) {
        check_exchange(window, &exchange);
    } else {
        check_random_exchange(window, seed);
    }
    shape_free(&result);
    shape_free(&receiver);
    shape_free(&sender);
}

static void random_types_match_their_typemaps(void)
{
    uint64_t seed = ((uint64_t)job.size * 16 + job.flavor) * 16 + job.sync;
    window_t *window = window_open(256 * KIB);
    for (int round = 0; round < 12; round++) {
        check_random_exchange(window, &seed);
    }
    window_close(window);
}

const test_case_t datatype_cases[] = {
    {CASE(patches_and_columns_move), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK},
    {CASE(strides_may_be_negative), .flavors = ALL_FLAVORS, .syncs = POST_START},
    {CASE(long_strided_transfers_are_pipelined), .flavors = ALLOCATE | DYNAMIC, .syncs = LOCK},
    {CASE(subarrays_of_either_order_move), .flavors = ALL_FLAVORS},
    {CASE(irregular_types_move), .flavors = ALL_FLAVORS, .syncs = FENCE},
    {CASE(an_origin_may_be_absolute_addresses), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK_ALL},
    {CASE(padded_pairs_keep_their_spacing), .flavors = ALLOCATE | CREATE, .syncs = FENCE},
    {CASE(a_type_may_be_freed_once_the_call_returns), .flavors = ALL_FLAVORS, .syncs = LOCK},
    {CASE(random_types_match_their_typemaps), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK_ALL},
    {0},
};
