/* Contiguous accumulates and atomics. */
#include "api/typed.h"
#include "net/pace.h"
#include "path/direct/direct.h"

#include <oriel/rma.h>

typedef struct operands {
    oriel_access_kind_t kind;
    const void *source;
    const void *expected;
    void *result;
    size_t count;
    oriel_element_t element;
    oriel_op_t op;
} operands_t;

static ORIEL_INLINE const char *missing_buffer(const operands_t *operands)
{
    if (operands->source == NULL && operands->op != ORIEL_OP_NO_OP) {
        return "source";
    }
    if (operands->result == NULL && operands->kind != ORIEL_ACCESS_ACCUMULATE) {
        return "result";
    }
    return operands->expected == NULL && operands->kind == ORIEL_ACCESS_SWAP ? "expected" : NULL;
}

static oriel_status_t check(const oriel_window_t *window, const operands_t *operands)
{
    if (window == NULL) {
        return oriel_fail_null("window");
    }
    oriel_status_t status = oriel_element_check(operands->element);
    if (status != ORIEL_OK) {
        return status;
    }
    const char *missing = operands->count > 0 ? missing_buffer(operands) : NULL;
    if (missing != NULL) {
        return oriel_fail_null(missing);
    }
    return oriel_op_check(operands->kind, operands->element, operands->op);
}

static oriel_status_t start(oriel_window_t *window, const operands_t *operands, int rank,
                            ptrdiff_t disp)
{
    const oriel_element_info_t *element = &oriel_elements[operands->element];
    ptrdiff_t size;
    if (element->padded || __builtin_mul_overflow(operands->count, element->size, &size)) {
        const oriel_datatype_t *type = oriel_datatype_of(operands->element);
        const oriel_call_t call = {operands->kind,
                                   operands->op,
                                   {operands->source, operands->count, type},
                                   {operands->result, operands->count, type},
                                   {NULL, operands->count, type},
                                   rank,
                                   disp};
        return oriel_call_start(window, &call, NULL);
    }
    oriel_access_t access = {.kind = operands->kind,
                             .element = operands->element,
                             .op = operands->op,
                             .source.base = oriel_at(operands->source, 0),
                             .result.base = operands->result,
                             .expected = operands->expected,
                             .span.high = size,
                             .end = (size_t)size,
                             .source_end = operands->op != ORIEL_OP_NO_OP ? (size_t)size : 0};
    return oriel_access_start(window, rank, disp, &access);
}

static ORIEL_INLINE bool is_simple(const operands_t *operands)
{
    if ((unsigned)operands->element >= ORIEL_SHORT_INT ||
        (unsigned)operands->op >= ORIEL_OP_COUNT || missing_buffer(operands) != NULL) {
        return false;
    }
    if (operands->kind == ORIEL_ACCESS_ACCUMULATE) {
        return operands->op != ORIEL_OP_NO_OP && operands->count <= ORIEL_STRIPE_WIDTH;
    }
    return operands->count == 1 &&
           (operands->kind != ORIEL_ACCESS_SWAP || oriel_elements[operands->element].swappable);
}

static ORIEL_INLINE oriel_kernel_t kernel_of(const oriel_window_t *window,
                                             const operands_t *operands)
{
    return oriel_window_kernels(window)->of[operands->element][operands->op];
}

static ORIEL_INLINE oriel_update_t update_of(const operands_t *operands, oriel_kernel_t kernel,
                                             void *result)
{
    return (oriel_update_t){.kernel = kernel,
                            .source = operands->op != ORIEL_OP_NO_OP ? operands->source : NULL,
                            .expected = operands->expected,
                            .result = operands->kind != ORIEL_ACCESS_ACCUMULATE ? result : NULL};
}

/* For one element of `size` bytes, which is a constant. */
static ORIEL_INLINE bool try_mapped_word(oriel_window_t *window, const operands_t *operands,
                                         size_t size, oriel_kernel_t kernel, int rank,
                                         oriel_spot_t spot)
{
    const oriel_update_t update = update_of(operands, kernel, operands->result);
    return oriel_direct_try_update_word(oriel_window_targets(window), rank, spot, size, &update);
}

static ORIEL_INLINE bool try_mapped(oriel_window_t *window, const operands_t *operands, size_t size,
                                    int rank, ptrdiff_t disp)
{
    const oriel_spot_t spot =
        oriel_direct_find(oriel_window_target_as_is(window, rank), disp, size, true);
    oriel_kernel_t kernel = kernel_of(window, operands);
    if (operands->count == 1 && (size == sizeof(uint64_t) || size == sizeof(uint32_t))) {
        kernel = operands->op == ORIEL_OP_SUM && operands->element <= ORIEL_UINT64 ? NULL : kernel;
        return size == sizeof(uint64_t)
                   ? try_mapped_word(window, operands, sizeof(uint64_t), kernel, rank, spot)
                   : try_mapped_word(window, operands, sizeof(uint32_t), kernel, rank, spot);
    }
    char old[ORIEL_ELEMENT_MAX_SIZE]; /* as the result may be an operand's buffer */
    const oriel_update_t update = update_of(operands, kernel, old);
    bool done =
        oriel_direct_try_update_row(oriel_window_targets(window), rank, spot, size, &update);
    if (done && update.result != NULL) {
        oriel_copy(operands->result, old, size);
    }
    return done;
}

static ORIEL_INLINE bool try_short_row(const oriel_window_t *window, const operands_t *operands,
                                       size_t size, int rank, ptrdiff_t disp)
{
    oriel_short_row_t row = {.kind = operands->kind,
                             .element = operands->element,
                             .op = operands->op,
                             .size = (uint32_t)size,
                             .source = operands->op != ORIEL_OP_NO_OP ? operands->source : NULL,
                             .expected = operands->expected,
                             .result = operands->result};
    return size - 1 < ORIEL_SHORT_ROW_MAX &&
           oriel_target_try_short_row(oriel_window_target_as_is(window, rank), disp, &row);
}

static ORIEL_NOINLINE oriel_status_t issue_slowly(oriel_window_t *window,
                                                  const operands_t *operands, int rank,
                                                  ptrdiff_t disp, const char *call)
{
    oriel_call_begin(call);
    oriel_status_t status = check(window, operands);
    if (status == ORIEL_OK) {
        status = start(window, operands, rank, disp);
    }
    return oriel_window_blame(window, call, status);
}

static ORIEL_INLINE oriel_status_t issue(oriel_window_t *window, operands_t operands, int rank,
                                         ptrdiff_t disp, const char *call)
{
    if (ORIEL_LIKELY(is_simple(&operands) && oriel_window_allows(window, rank, ORIEL_MAY_ACCESS) &&
                     kernel_of(window, &operands) != NULL)) {
        size_t size = operands.count * oriel_elements[operands.element].size;
        if (oriel_direct_has_short_cut(oriel_window_target_as_is(window, rank)) &&
            try_mapped(window, &operands, size, rank, disp)) {
            return oriel_pace_work(oriel_window_net(window));
        }
        if (try_short_row(window, &operands, size, rank, disp)) {
            return ORIEL_OK;
        }
    }
    /* Only this copy has its address taken, so the operands stay in registers until here. */
    const operands_t copy = {operands.kind,  operands.source,  operands.expected, operands.result,
                             operands.count, operands.element, operands.op};
    return issue_slowly(window, &copy, rank, disp, call);
}

static ORIEL_INLINE void add_double(void *target, const void *source, size_t length, size_t rows,
                                    ptrdiff_t stride)
{
    (void)length, (void)rows, (void)stride;
    double terms[2];
    memcpy(&terms[0], target, sizeof(double));
    memcpy(&terms[1], source, sizeof(double));
    terms[0] += terms[1];
    memcpy(target, &terms[0], sizeof(double));
}

/*
 * Sums and swaps of one 64-bit word are most of what programs do. For them try_mapped_word() is
 * compiled into the public call with all else constant, which then calls nothing.
 */
static ORIEL_INLINE bool try_commonest(oriel_window_t *window, operands_t operands, int rank,
                                       ptrdiff_t disp)
{
    if (operands.count != 1 ||
        (operands.op != ORIEL_OP_SUM && operands.kind != ORIEL_ACCESS_SWAP) ||
        missing_buffer(&operands) != NULL || !oriel_window_allows(window, rank, ORIEL_MAY_ACCESS)) {
        return false;
    }
    const oriel_spot_t spot =
        oriel_direct_find(oriel_window_target_as_is(window, rank), disp, sizeof(uint64_t), false);
    if (operands.element == ORIEL_INT64 || operands.element == ORIEL_UINT64) {
        return try_mapped_word(window, &operands, sizeof(uint64_t), NULL, rank, spot);
    }
    return operands.element == ORIEL_DOUBLE &&
           try_mapped_word(window, &operands, sizeof(uint64_t), add_double, rank, spot);
}

/* The next three have their callers' arguments, so that a call to them is a jump. */

static ORIEL_NOINLINE oriel_status_t accumulate(oriel_window_t *window, const void *source,
                                                size_t count, oriel_element_t element,
                                                oriel_op_t op, int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_ACCESS_ACCUMULATE, source, NULL, NULL, count, element, op};
    return issue(window, operands, target, disp, "oriel_accumulate");
}

static ORIEL_NOINLINE oriel_status_t fetch_and_op(oriel_window_t *window, const void *source,
                                                  void *result, oriel_element_t element,
                                                  oriel_op_t op, int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_ACCESS_FETCH, source, NULL, result, 1, element, op};
    return issue(window, operands, target, disp, "oriel_fetch_and_op");
}

static ORIEL_NOINLINE oriel_status_t compare_and_swap(oriel_window_t *window, const void *source,
                                                      const void *expected, void *result,
                                                      oriel_element_t element, int target,
                                                      ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_ACCESS_SWAP, source,          expected, result, 1,
                                 element,           ORIEL_OP_REPLACE};
    return issue(window, operands, target, disp, "oriel_compare_and_swap");
}

oriel_status_t oriel_accumulate(oriel_window_t *window, const void *source, size_t count,
                                oriel_element_t element, oriel_op_t op, int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_ACCESS_ACCUMULATE, source, NULL, NULL, count, element, op};
    return try_commonest(window, operands, target, disp)
               ? oriel_pace_work(oriel_window_net(window))
               : accumulate(window, source, count, element, op, target, disp);
}

oriel_status_t oriel_get_accumulate(oriel_window_t *window, const void *source, void *result,
                                    size_t count, oriel_element_t element, oriel_op_t op,
                                    int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_ACCESS_FETCH, source, NULL, result, count, element, op};
    return issue(window, operands, target, disp, __func__);
}

oriel_status_t oriel_fetch_and_op(oriel_window_t *window, const void *source, void *result,
                                  oriel_element_t element, oriel_op_t op, int target,
                                  ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_ACCESS_FETCH, source, NULL, result, 1, element, op};
    return try_commonest(window, operands, target, disp)
               ? oriel_pace_work(oriel_window_net(window))
               : fetch_and_op(window, source, result, element, op, target, disp);
}

oriel_status_t oriel_compare_and_swap(oriel_window_t *window, const void *source,
                                      const void *expected, void *result, oriel_element_t element,
                                      int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_ACCESS_SWAP, source,          expected, result, 1,
                                 element,           ORIEL_OP_REPLACE};
    return try_commonest(window, operands, target, disp)
               ? oriel_pace_work(oriel_window_net(window))
               : compare_and_swap(window, source, expected, result, element, target, disp);
}
