/* Data calls with bad arguments: each is refused by name, writes nothing and does no harm. */
#include "calls.h"
#include "suite.h"

#include <limits.h>

enum { SIZE = 136 };

/* Opens an epoch on the next rank. */
static window_t *begin(size_t unit, arguments_t *good_p)
{
    window_t *window = window_open_with((window_options_t){.size = SIZE, .disp_unit = unit});
    epoch_begin(window, job.next);
    *good_p = good_arguments(window->handle, job.next, at(window, job.next, 0));
    return window;
}

static void finish(window_t *window)
{
    epoch_end(window);
    CHECK_BLANK(window->base, window->size);
    check_window_works(window);
    window_close(window);
}

static void accesses_outside_the_window_are_refused(void)
{
    static const ptrdiff_t outside[] = {SIZE - 7, SIZE, 777777, -1, -8, PTRDIFF_MAX, PTRDIFF_MIN};
    arguments_t bad;
    window_t *window = begin(1, &bad);
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        bad.disp = outside[i];
        check_calls_refused(ALL_CALLS, &bad, ORIEL_ERR_RANGE, WINDOW_NAME, decimal(bad.disp),
                            decimal(SIZE), NULL);
        CHECK_SAYS_NUMBER(job.next);
    }
    bad.disp = 0;
    bad.sent.count = bad.fetched.count = bad.remote.count = SIZE / sizeof(int64_t) + 1;
    check_calls_refused(ALL_CALLS & ~SINGLE_CALLS, &bad, ORIEL_ERR_RANGE, decimal(SIZE), NULL);
    finish(window);
}

/* Each product would wrap around to a place inside the window. */
static void overflowing_products_are_refused(void)
{
    static const size_t counts[] = {SIZE_MAX / 8 + 2, SIZE_MAX / 2 + 1};
    arguments_t bad;
    window_t *window = begin(8, &bad);
    bad.disp = (ptrdiff_t)(SIZE_MAX / 8 + 2);
    check_calls_refused(ALL_CALLS, &bad, ORIEL_ERR_RANGE, decimal(bad.disp), NULL);
    bad.disp = PTRDIFF_MIN;
    check_calls_refused(ALL_CALLS, &bad, ORIEL_ERR_RANGE, decimal(bad.disp), NULL);
    bad.disp = 1;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        bad.sent.count = bad.fetched.count = bad.remote.count = counts[i];
        check_calls_refused(ALL_CALLS & ~SINGLE_CALLS, &bad, ORIEL_ERR_RANGE, NULL);
    }
    finish(window);
}

/* The first word of each type is inside the window, and its size would fit as well. */
static void datatypes_that_reach_outside_are_refused(void)
{
    static const ptrdiff_t strides[] = {SIZE - 7, -1, PTRDIFF_MAX / 2};
    arguments_t bad;
    window_t *window = begin(1, &bad);
    bad.sent.count = bad.fetched.count = 2;
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        oriel_datatype_t *type = NULL;
        CHECK_OK(oriel_datatype_vector(2, 1, strides[i], bad.sent.type, &type));
        bad.remote.type = type;
        check_calls_refused(TYPED_CALLS, &bad, ORIEL_ERR_RANGE, WINDOW_NAME, decimal(SIZE), NULL);
        CHECK_OK(oriel_datatype_free(type));
    }
    finish(window);
}

static void an_empty_target_takes_no_data(void)
{
    window_t *window = window_open(0);
    arguments_t bad = good_arguments(window->handle, job.next, 0);
    epoch_begin(window, job.next);
    check_calls_refused(ALL_CALLS, &bad, ORIEL_ERR_RANGE, WINDOW_NAME, NULL);
    epoch_end(window);
    window_close(window);
}

static void bad_ranks_are_refused(void)
{
    const int ranks[] = {job.size, -1, 4242, INT_MAX, INT_MIN};
    arguments_t bad;
    window_t *window = begin(1, &bad);
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        bad.target = ranks[i];
        check_calls_refused(ALL_CALLS, &bad, ORIEL_ERR_RANK, WINDOW_NAME, decimal(ranks[i]), NULL);
        CHECK_REFUSED(oriel_flush(window->handle, ranks[i]), ORIEL_ERR_RANK);
        CHECK_REFUSED(oriel_flush_local(window->handle, ranks[i]), ORIEL_ERR_RANK);
        oriel_path_t path = ORIEL_PATH_DIRECT;
        const char *transport = NULL;
        CHECK_REFUSED(oriel_window_path(window->handle, ranks[i], &path, &transport),
                      ORIEL_ERR_RANK);
    }
    if (job.flavor != DYNAMIC) {
        size_t size = 0;
        void *base = NULL;
        CHECK_REFUSED(oriel_window_shared_query(window->handle, 4242, &size, &size, &base),
                      ORIEL_ERR_RANK);
        CHECK_SAYS_NUMBER(4242);
    }
    finish(window);
}

static void null_pointers_are_refused(void)
{
    arguments_t good;
    window_t *window = begin(1, &good);
    arguments_t bad = good;
    bad.window = NULL;
    check_calls_refused(ALL_CALLS, &bad, ORIEL_ERR_NULL, "window", NULL);
    bad = good;
    bad.source = NULL;
    check_calls_refused(ALL_CALLS & ~GET_CALLS, &bad, ORIEL_ERR_NULL, "source", NULL);
    bad = good;
    bad.result = NULL;
    check_calls_refused(FETCHING_CALLS, &bad, ORIEL_ERR_NULL, "result", NULL);
    bad = good;
    bad.expected = NULL;
    check_calls_refused(1 << CALL_COMPARE_AND_SWAP, &bad, ORIEL_ERR_NULL, "expected", NULL);
    bad = good;
    bad.request_p = NULL;
    check_calls_refused(REQUEST_CALLS, &bad, ORIEL_ERR_NULL, "request", NULL);
    bad = good;
    bad.sent.type = bad.fetched.type = NULL;
    check_calls_refused(TYPED_CALLS, &bad, ORIEL_ERR_NULL, "type", NULL);
    bad = good;
    bad.remote.type = NULL;
    check_calls_refused(TYPED_CALLS, &bad, ORIEL_ERR_NULL, "type", NULL);
    finish(window);
}

static void unknown_and_unfit_operations_are_refused(void)
{
    const unsigned with_op = ATOMIC_CALLS & ~(1 << CALL_COMPARE_AND_SWAP);
    arguments_t good;
    window_t *window = begin(1, &good);
    arguments_t bad = good;
    bad.op = (oriel_op_t)99;
    check_calls_refused(with_op, &bad, ORIEL_ERR_OP, "99", NULL);
    bad.op = ORIEL_OP_MAXLOC;
    check_calls_refused(with_op, &bad, ORIEL_ERR_OP, "maxloc", "int64", NULL);
    bad.op = ORIEL_OP_NO_OP;
    check_calls_refused(with_op & ~(unsigned)FETCHING_CALLS, &bad, ORIEL_ERR_OP, "no_op", NULL);
    bad = good;
    bad.element = (oriel_element_t)77;
    check_calls_refused(ATOMIC_CALLS & ~TYPED_CALLS, &bad, ORIEL_ERR_TYPE, "77", NULL);
    finish(window);
}

static void a_receiving_side_that_is_too_small_is_refused(void)
{
    arguments_t bad;
    window_t *window = begin(1, &bad);
    bad.sent.count = bad.fetched.count = 13;
    bad.remote.count = 12;
    check_calls_refused(TYPED_CALLS & ~GET_CALLS, &bad, ORIEL_ERR_TRUNCATE, "104", "96", NULL);
    bad.sent.count = bad.fetched.count = 11;
    check_calls_refused(TYPED_CALLS & FETCHING_CALLS, &bad, ORIEL_ERR_TRUNCATE, "88", "96", NULL);
    finish(window);
}

static void mixed_element_types_are_refused(void)
{
    arguments_t good;
    window_t *window = begin(1, &good);
    const oriel_datatype_t *real = oriel_datatype_of(ORIEL_DOUBLE);
    arguments_t bad = good;
    bad.remote.type = real;
    check_calls_refused(TYPED_CALLS & ATOMIC_CALLS, &bad, ORIEL_ERR_TYPE, "int64", "double", NULL);
    bad = good;
    bad.sent = (items_t){sizeof(int64_t), oriel_datatype_of(ORIEL_BYTE)};
    check_calls_refused(TYPED_CALLS & ATOMIC_CALLS, &bad, ORIEL_ERR_TYPE, "byte", "int64", NULL);
    bad = good;
    bad.fetched.type = real;
    check_calls_refused(TYPED_CALLS & ATOMIC_CALLS & FETCHING_CALLS, &bad, ORIEL_ERR_TYPE, "double",
                        NULL);

    oriel_datatype_t *mixed = NULL;
    const oriel_datatype_t *parts[] = {good.sent.type, real};
    CHECK_OK(oriel_datatype_struct(2, (size_t[]){1, 1}, (ptrdiff_t[]){0, 8}, parts, &mixed));
    bad.sent.type = bad.fetched.type = bad.remote.type = mixed;
    check_calls_refused(TYPED_CALLS & ATOMIC_CALLS, &bad, ORIEL_ERR_TYPE, NULL);
    CHECK_OK(oriel_datatype_free(mixed));
    finish(window);
}

/* The deepest type that can be made also travels. */
static void nesting_ends_at_the_stated_depth(void)
{
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    oriel_datatype_t *type = NULL;
    for (ptrdiff_t depth = 1; depth <= ORIEL_DATATYPE_MAX_DEPTH; depth++) {
        const oriel_datatype_t *parts[] = {type != NULL ? type : byte, byte};
        oriel_datatype_t *inner = type;
        CHECK_OK(
            oriel_datatype_struct(2, (size_t[]){1, 1}, (ptrdiff_t[]){0, 2 * depth}, parts, &type));
        CHECK_OK(inner != NULL ? oriel_datatype_free(inner) : ORIEL_OK);
    }
    oriel_datatype_t *too_deep = NULL;
    CHECK_REFUSED(oriel_datatype_contiguous(1, type, &too_deep), ORIEL_ERR_LIMIT);
    CHECK_SAYS_NUMBER(ORIEL_DATATYPE_MAX_DEPTH);
    CHECK(too_deep == NULL);

    unsigned char source[ORIEL_DATATYPE_MAX_DEPTH + 1];
    pattern_fill(source, sizeof(source), 1);
    window_t *window = window_open(2 * sizeof(source));
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put_typed(window->handle, source, sizeof(source), byte, job.next,
                             at(window, job.next, 0), 1, type));
    epoch_end(window);
    for (size_t i = 0; i < window->size; i++) {
        CHECK_EQ(bytes_of(window)[i], i % 2 == 0 ? source[i / 2] : BLANK);
    }
    window_close(window);
    CHECK_OK(oriel_datatype_free(type));
}

const test_case_t bad_access_cases[] = {
    {CASE(accesses_outside_the_window_are_refused), .flavors = STATIC_FLAVORS},
    {CASE(overflowing_products_are_refused), .flavors = STATIC_FLAVORS},
    {CASE(datatypes_that_reach_outside_are_refused), .flavors = STATIC_FLAVORS},
    {CASE(an_empty_target_takes_no_data), .flavors = STATIC_FLAVORS},
    {CASE(bad_ranks_are_refused), .flavors = ALL_FLAVORS},
    {CASE(null_pointers_are_refused), .flavors = ALL_FLAVORS},
    {CASE(unknown_and_unfit_operations_are_refused), .flavors = ALL_FLAVORS},
    {CASE(a_receiving_side_that_is_too_small_is_refused), .flavors = ALL_FLAVORS},
    {CASE(mixed_element_types_are_refused), .flavors = ALL_FLAVORS},
    {CASE(nesting_ends_at_the_stated_depth), .flavors = ALL_FLAVORS},
    {0},
};
