/* Every element type with every operation, held against an independent reference. */
#include "reference.h"
#include "suite.h"

/* Each buffer has its own filler, so that padding which is copied shows. */
enum { SOURCE_FILLER = 0x11, RESULT_FILLER = 0x22, GAP = 64 };

typedef enum call { ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP } call_t;

/* One operation, at the same offset in the source, the result and the target's window. */
typedef struct trial {
    oriel_element_t element;
    oriel_op_t op;
    size_t count;
    size_t offset;
} trial_t;

typedef struct plan {
    trial_t trials[ELEMENT_COUNT * OP_COUNT];
    size_t count;
    size_t size;
} plan_t;

static size_t trial_size(const trial_t *trial)
{
    return trial->count * reference_extent(trial->element);
}

static void plan_add(plan_t *plan, oriel_element_t element, oriel_op_t op, size_t count,
                     size_t misalignment)
{
    trial_t *trial = &plan->trials[plan->count++];
    *trial = (trial_t){element, op, count, plan->size + misalignment};
    plan->size += (trial_size(trial) / GAP + 2) * GAP;
}

/* What `rank` has in a source or, with a BLANK filler, in its window at first. */
static unsigned char *plan_data(const plan_t *plan, int filler, int rank)
{
    unsigned char *data = memset(blank_buffer(plan->size), filler, plan->size);
    for (const trial_t *trial = plan->trials; trial < plan->trials + plan->count; trial++) {
        uint64_t seed = trial->offset * 7919 + (uint64_t)(filler * MAX_RANKS + rank);
        reference_fill(trial->element, data + trial->offset, trial->count, seed);
    }
    return data;
}

static oriel_status_t issue(window_t *window, call_t call, const trial_t *trial, const void *source,
                            void *result)
{
    ptrdiff_t disp = at(window, job.next, trial->offset);
    if (call == ACCUMULATE) {
        return oriel_accumulate(window->handle, source, trial->count, trial->element, trial->op,
                                job.next, disp);
    }
    if (call == GET_ACCUMULATE) {
        return oriel_get_accumulate(window->handle, source, result, trial->count, trial->element,
                                    trial->op, job.next, disp);
    }
    return oriel_fetch_and_op(window->handle, source, result, trial->element, trial->op, job.next,
                              disp);
}

/* Applies `operands` to `wanted`, which it frees with them, and compares all of `actual`. */
static void check_outcome(const plan_t *plan, const unsigned char *actual, unsigned char *wanted,
                          unsigned char *operands, bool fetched)
{
    for (const trial_t *trial = plan->trials; trial < plan->trials + plan->count; trial++) {
        size_t offset = trial->offset;
        check_note("%s of element %d, op %d, at %zu", fetched ? "result" : "target", trial->element,
                   trial->op, offset);
        reference_apply(trial->element, fetched ? ORIEL_OP_REPLACE : trial->op, wanted + offset,
                        operands + offset, trial->count);
        CHECK_EQ(reference_compare(trial->element, actual + offset, wanted + offset, trial->count),
                 trial->count);
        memcpy(wanted + offset, actual + offset, trial_size(trial));
    }
    CHECK_BYTES(actual, wanted, plan->size);
    free(operands);
    free(wanted);
}

static void run_plan(const plan_t *plan, call_t call)
{
    window_t *window = window_open(plan->size);
    unsigned char *initial = plan_data(plan, BLANK, job.rank);
    unsigned char *source = plan_data(plan, SOURCE_FILLER, job.rank);
    unsigned char *result = memset(blank_buffer(plan->size), RESULT_FILLER, plan->size);
    memcpy(window->base, initial, plan->size);

    epoch_begin(window, job.next);
    for (const trial_t *trial = plan->trials; trial < plan->trials + plan->count; trial++) {
        CHECK_OK(issue(window, call, trial, source + trial->offset, result + trial->offset));
    }
    epoch_end(window);

    check_outcome(plan, window->base, initial, plan_data(plan, SOURCE_FILLER, job.previous), false);
    if (call != ACCUMULATE) {
        check_outcome(plan, result, memset(source, RESULT_FILLER, plan->size),
                      plan_data(plan, BLANK, job.next), true);
    } else {
        free(source);
    }
    free(result);
    window_close(window);
}

static void run_all_pairs(call_t call, size_t count, size_t misalignment)
{
    plan_t plan = {0};
    for (oriel_element_t element = 0; (int)element < ELEMENT_COUNT; element++) {
        for (oriel_op_t op = 0; (int)op < OP_COUNT; op++) {
            if (reference_applies(element, op) && (op != ORIEL_OP_NO_OP || call != ACCUMULATE)) {
                plan_add(&plan, element, op, count, misalignment);
            }
        }
    }
    run_plan(&plan, call);
}

static void accumulate_matches_the_reference(void)
{
    run_all_pairs(ACCUMULATE, 1, 0);
    run_all_pairs(ACCUMULATE, 100, 0);
}

static void get_accumulate_matches_the_reference(void)
{
    run_all_pairs(GET_ACCUMULATE, 100, 0);
}

static void fetch_and_op_matches_the_reference(void)
{
    run_all_pairs(FETCH_AND_OP, 1, 0);
}

/* One byte before a cache line, so that every wider element straddles two. */
static void misaligned_elements_match_the_reference(void)
{
    run_all_pairs(FETCH_AND_OP, 1, GAP - 1);
    run_all_pairs(ACCUMULATE, 19, 1);
    run_all_pairs(GET_ACCUMULATE, 19, 3);
}

static void long_accumulates_split_between_elements(void)
{
    plan_t plan = {0};
    plan_add(&plan, ORIEL_DOUBLE, ORIEL_OP_SUM, 9001, 4);
    plan_add(&plan, ORIEL_LONG_DOUBLE_COMPLEX, ORIEL_OP_PROD, 2201, 7);
    plan_add(&plan, ORIEL_SHORT_INT, ORIEL_OP_MAXLOC, 12001, 0);
    plan_add(&plan, ORIEL_LONG_DOUBLE_INT, ORIEL_OP_MINLOC, 3501, 1);
    plan_add(&plan, ORIEL_HALF_COMPLEX, ORIEL_OP_PROD, 17001, 1);
    plan_add(&plan, ORIEL_QUAD, ORIEL_OP_SUM, 4401, 9);
    run_plan(&plan, job.sync == FENCE ? ACCUMULATE : GET_ACCUMULATE);
}

static void operations_that_do_not_fit_are_refused(void)
{
    window_t *window = window_open(2 * (size_t)ELEMENT_SIZE_MAX);
    unsigned char source[2 * ELEMENT_SIZE_MAX] = {1};
    unsigned char *result = blank_buffer(sizeof(source));
    epoch_begin(window, job.next);
    for (oriel_element_t element = 0; (int)element < ELEMENT_COUNT; element++) {
        for (oriel_op_t op = 0; (int)op < OP_COUNT; op++) {
            check_note("element %d, op %d", element, op);
            trial_t trial = {element, op, 2, 0};
            for (call_t call = ACCUMULATE; call <= FETCH_AND_OP; call++) {
                if (!reference_applies(element, op) ||
                    (op == ORIEL_OP_NO_OP && call == ACCUMULATE)) {
                    CHECK_REFUSED(issue(window, call, &trial, source, result), ORIEL_ERR_OP);
                }
            }
        }
        if (!reference_can_swap(element)) {
            CHECK_REFUSED(oriel_compare_and_swap(window->handle, source, result, result, element,
                                                 job.next, at(window, job.next, 0)),
                          ORIEL_ERR_OP);
        }
    }
    epoch_end(window);
    CHECK_BLANK(window->base, window->size);
    CHECK_BLANK(result, sizeof(source));
    free(result);
    window_close(window);
}

/* The element starts as zero and ends as `value`, by way of a swap that must miss. */
static void swap_and_fetch(window_t *window, oriel_element_t element, size_t offset,
                           const unsigned char *value)
{
    static const unsigned char zero[ELEMENT_SIZE_MAX];
    size_t size = reference_extent(element);
    ptrdiff_t disp = at(window, job.next, offset);
    oriel_window_t *handle = window->handle;
    unsigned char almost_zero[ELEMENT_SIZE_MAX] = {0};
    almost_zero[size - 1] = 1;
    unsigned char old[4][ELEMENT_SIZE_MAX + 1];
    memset(old, BLANK, sizeof(old));

    CHECK_OK(oriel_compare_and_swap(handle, value, almost_zero, old[0], element, job.next, disp));
    CHECK_OK(oriel_compare_and_swap(handle, almost_zero, zero, old[1], element, job.next, disp));
    CHECK_OK(oriel_fetch_and_op(handle, value, old[2], element, ORIEL_OP_REPLACE, job.next, disp));
    CHECK_OK(oriel_compare_and_swap(handle, zero, zero, old[3], element, job.next, disp));
    CHECK_OK(oriel_flush_local(handle, job.next));

    const unsigned char *wanted[] = {zero, zero, almost_zero, value};
    for (size_t i = 0; i < COUNT_OF(old); i++) {
        CHECK_BYTES(old[i], wanted[i], size);
        CHECK_BLANK(old[i] + size, sizeof(old[i]) - size);
    }
}

static void swaps_of_every_width_spare_their_neighbours(void)
{
    unsigned char value[ELEMENT_SIZE_MAX];
    memset(value, 0xF2, sizeof(value));
    value[0] = 1;
    /* The stride is odd, so the cells start at each position in a word. */
    const size_t cells = 8;
    const size_t stride = 41;
    window_t *window = window_open(cells * stride);
    for (oriel_element_t element = 0; (int)element < ELEMENT_COUNT; element++) {
        if (!reference_can_swap(element)) {
            continue;
        }
        size_t size = reference_extent(element);
        check_note("element %d", element);
        memset(window->base, BLANK, window->size);
        for (size_t cell = 0; cell < cells; cell++) {
            memset(bytes_of(window) + cell * stride, 0, size);
        }
        epoch_begin(window, job.next);
        for (size_t cell = 0; cell < cells; cell++) {
            swap_and_fetch(window, element, cell * stride, value);
        }
        epoch_end(window);
        for (size_t cell = 0; cell < cells; cell++) {
            CHECK_BYTES(bytes_of(window) + cell * stride, value, size);
            CHECK_BLANK(bytes_of(window) + cell * stride + size, stride - size);
        }
    }
    window_close(window);
}

static void c_integer_types_map_to_elements(void)
{
    CHECK_EQ(ORIEL_INTEGER(signed char), ORIEL_INT8);
    CHECK_EQ(ORIEL_INTEGER(unsigned char), ORIEL_UINT8);
    CHECK_EQ(ORIEL_INTEGER(short), ORIEL_INT16);
    CHECK_EQ(ORIEL_INTEGER(unsigned short), ORIEL_UINT16);
    CHECK_EQ(ORIEL_INTEGER(int), ORIEL_INT32);
    CHECK_EQ(ORIEL_INTEGER(unsigned), ORIEL_UINT32);
    CHECK_EQ(ORIEL_INTEGER(long long), ORIEL_INT64);
    CHECK_EQ(ORIEL_INTEGER(unsigned long long), ORIEL_UINT64);
}

const test_case_t element_cases[] = {
    {CASE(accumulate_matches_the_reference), .flavors = ALL_FLAVORS, .syncs = FENCE},
    {CASE(get_accumulate_matches_the_reference), .flavors = ALL_FLAVORS, .syncs = LOCK},
    {CASE(fetch_and_op_matches_the_reference), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(misaligned_elements_match_the_reference), .flavors = ALL_FLAVORS, .syncs = POST_START},
    {CASE(long_accumulates_split_between_elements), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK},
    {CASE(operations_that_do_not_fit_are_refused), .flavors = ALLOCATE | DYNAMIC},
    {CASE(swaps_of_every_width_spare_their_neighbours), .flavors = ALL_FLAVORS},
    {CASE(c_integer_types_map_to_elements)},
    {0},
};
