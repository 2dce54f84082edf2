/* Contiguous accumulates and atomics. */
#include "rma/small.h"
#include "rma/stripes.h"
#include "rma/typed.h"
#include "sync/give_way.h"

#include <oriel/rma.h>

typedef struct operands {
    oriel_record_kind_t kind;
    const void *source;
    const void *expected;
    void *result;
    size_t count;
    oriel_element_t element;
    oriel_op_t op;
} operands_t;

static const char *missing_buffer(const operands_t *operands)
{
    if (operands->source == NULL && operands->op != ORIEL_OP_NO_OP) {
        return "source";
    }
    if (operands->result == NULL && operands->kind != ORIEL_RECORD_ACCUMULATE) {
        return "result";
    }
    return operands->expected == NULL && operands->kind == ORIEL_RECORD_SWAP ? "expected" : NULL;
}

static oriel_status_t check(const oriel_window_t *window, const operands_t *operands)
{
    if (window == NULL) {
        return oriel_fail_null("window");
    }
    if ((unsigned)operands->element >= ORIEL_ELEMENT_COUNT) {
        return oriel_fail(ORIEL_ERR_TYPE, "%d is not an element type", (int)operands->element);
    }
    const char *missing = operands->count > 0 ? missing_buffer(operands) : NULL;
    if (missing != NULL) {
        return oriel_fail_null(missing);
    }
    return oriel_op_check(window, operands->kind, operands->element, operands->op);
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
                             .rank = rank,
                             .source.base = oriel_at(operands->source, 0),
                             .result.base = operands->result,
                             .expected = operands->expected,
                             .span.high = size,
                             .end = (size_t)size,
                             .source_end = (size_t)size};
    return oriel_access_start(window, &access, disp, NULL);
}

static ORIEL_INLINE bool is_simple(const operands_t *operands)
{
    if ((unsigned)operands->element >= ORIEL_SHORT_INT ||
        (unsigned)operands->op >= ORIEL_OP_COUNT || missing_buffer(operands) != NULL) {
        return false;
    }
    if (operands->kind == ORIEL_RECORD_ACCUMULATE) {
        return operands->op != ORIEL_OP_NO_OP && operands->count <= ORIEL_STRIPE_WIDTH;
    }
    return operands->count == 1 &&
           (operands->kind != ORIEL_RECORD_SWAP || oriel_elements[operands->element].swappable);
}

/* Does what is legal, direct, and within one stripe that is free. False leaves all untouched. */
static ORIEL_INLINE bool try_at_once(oriel_window_t *window, const operands_t *operands, int rank,
                                     ptrdiff_t disp)
{
    size_t size = operands->count * oriel_elements[operands->element].size;
    size_t offset;
    char *address = oriel_direct_address(window, rank, disp, size, &offset);
    if (ORIEL_UNLIKELY(address == NULL || window->nic_atomics ||
                       offset % ORIEL_STRIPE_WIDTH + size > ORIEL_STRIPE_WIDTH)) {
        return false;
    }
    oriel_kernel_t kernel = window->kernels->of[operands->element][operands->op];
    oriel_stripe_t *stripe = &window->targets[rank].control->stripes[oriel_stripe_at(offset)];
    if (ORIEL_UNLIKELY(kernel == NULL || !oriel_stripe_try(stripe, window->rank))) {
        return false;
    }

    char old[ORIEL_ELEMENT_MAX_SIZE]; /* as the result may be an operand's buffer */
    if (operands->kind != ORIEL_RECORD_ACCUMULATE) {
        oriel_copy(old, address, size);
    }
    if (operands->kind != ORIEL_RECORD_SWAP) {
        kernel(address, operands->source, size, 1, 0);
    } else if (oriel_equal(old, operands->expected, size)) {
        oriel_copy(address, operands->source, size);
    }
    oriel_stripe_release(stripe);
    if (operands->kind != ORIEL_RECORD_ACCUMULATE) {
        oriel_copy(operands->result, old, size);
    }
    return true;
}

static ORIEL_INLINE bool try_as_message(oriel_window_t *window, const operands_t *operands,
                                        int rank, ptrdiff_t disp)
{
    const oriel_small_t small = {operands->kind,
                                 operands->element,
                                 operands->op,
                                 operands->count * oriel_elements[operands->element].size,
                                 operands->op != ORIEL_OP_NO_OP ? operands->source : NULL,
                                 operands->expected,
                                 operands->result};
    return window != NULL && window->kernels->of[operands->element][operands->op] != NULL &&
           oriel_small_try(window, &small, rank, disp);
}

static ORIEL_NOINLINE oriel_status_t start_slowly(oriel_window_t *window, operands_t operands,
                                                  int rank, ptrdiff_t disp, const char *call)
{
    if (is_simple(&operands) && try_as_message(window, &operands, rank, disp)) {
        return ORIEL_OK;
    }
    oriel_call_begin(call);
    oriel_status_t status = check(window, &operands);
    if (status == ORIEL_OK) {
        status = start(window, &operands, rank, disp);
    }
    return oriel_window_blame(window, call, status);
}

static ORIEL_INLINE oriel_status_t issue(oriel_window_t *window, operands_t operands, int rank,
                                         ptrdiff_t disp, const char *call)
{
    return ORIEL_LIKELY(is_simple(&operands) && try_at_once(window, &operands, rank, disp))
               ? oriel_window_serve_others(window)
               : start_slowly(window, operands, rank, disp, call);
}

oriel_status_t oriel_accumulate(oriel_window_t *window, const void *source, size_t count,
                                oriel_element_t element, oriel_op_t op, int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_RECORD_ACCUMULATE, source, NULL, NULL, count, element, op};
    return issue(window, operands, target, disp, __func__);
}

oriel_status_t oriel_get_accumulate(oriel_window_t *window, const void *source, void *result,
                                    size_t count, oriel_element_t element, oriel_op_t op,
                                    int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_RECORD_FETCH, source, NULL, result, count, element, op};
    return issue(window, operands, target, disp, __func__);
}

oriel_status_t oriel_fetch_and_op(oriel_window_t *window, const void *source, void *result,
                                  oriel_element_t element, oriel_op_t op, int target,
                                  ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_RECORD_FETCH, source, NULL, result, 1, element, op};
    return issue(window, operands, target, disp, __func__);
}

oriel_status_t oriel_compare_and_swap(oriel_window_t *window, const void *source,
                                      const void *expected, void *result, oriel_element_t element,
                                      int target, ptrdiff_t disp)
{
    const operands_t operands = {ORIEL_RECORD_SWAP, source,          expected, result, 1,
                                 element,           ORIEL_OP_REPLACE};
    return issue(window, operands, target, disp, __func__);
}
