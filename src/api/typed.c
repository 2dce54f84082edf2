#include "api/typed.h"

/* No object lies below this address, so a smaller offset from NULL is a missing buffer. */
enum { LOWEST_ADDRESS = 4096 };

typedef struct side {
    const char *name;
    const oriel_datatype_t *type; /* NULL if the call has no such side */
    oriel_span_t span;
    size_t size;
    bool is_row;
} side_t;

static ORIEL_INLINE oriel_status_t measure(const oriel_items_t *items, const char *name,
                                           side_t *side)
{
    if (items->type == NULL) {
        return oriel_fail(ORIEL_ERR_NULL, "%s_type is NULL", name);
    }
    side->name = name;
    side->type = items->type;
    side->is_row = oriel_datatype_is_row(items->type, items->count);
    if (!oriel_datatype_measure(items->type, items->count, &side->span, &side->size)) {
        return oriel_fail(ORIEL_ERR_RANGE, "the %s's %zu items of %zu bytes overflow", name,
                          items->count, oriel_datatype_bytes(items->type));
    }
    return ORIEL_OK;
}

static ORIEL_INLINE oriel_status_t take_buffer(const oriel_items_t *items, const char *name,
                                               side_t *side, oriel_buffer_t *buffer)
{
    oriel_status_t status = measure(items, name, side);
    if (status != ORIEL_OK) {
        return status;
    }
    if (items->base == NULL && side->size > 0 && side->span.low < LOWEST_ADDRESS) {
        return oriel_fail_null(name);
    }
    buffer->base = oriel_at(items->base, side->is_row ? side->span.low : 0);
    buffer->type = side->is_row ? NULL : side->type;
    return ORIEL_OK;
}

static ORIEL_INLINE oriel_status_t check_fits(const side_t *from, const side_t *to)
{
    if (from->size > to->size) {
        return oriel_fail(ORIEL_ERR_TRUNCATE, "the %s has %zu bytes, but the %s holds only %zu",
                          from->name, from->size, to->name, to->size);
    }
    return ORIEL_OK;
}

/* The target has data; an empty side has no element type. */
static ORIEL_INLINE oriel_status_t check_element(const side_t *side, const side_t *target)
{
    if (side->size > 0 && oriel_datatype_is_mixed(side->type)) {
        return oriel_fail(ORIEL_ERR_TYPE, "the %s's datatype mixes element types", side->name);
    }
    if (side->size > 0 &&
        oriel_datatype_sole_element(side->type) != oriel_datatype_sole_element(target->type)) {
        return oriel_fail(ORIEL_ERR_TYPE, "the %s's elements are %s, but the target's are %s",
                          side->name, oriel_elements[oriel_datatype_sole_element(side->type)].name,
                          oriel_elements[oriel_datatype_sole_element(target->type)].name);
    }
    return ORIEL_OK;
}

oriel_status_t oriel_op_check(oriel_access_kind_t kind, oriel_element_t element, oriel_op_t op)
{
    const char *name = oriel_elements[element].name;
    if ((unsigned)op >= ORIEL_OP_COUNT) {
        return oriel_fail(ORIEL_ERR_OP, "%d is not an operation", (int)op);
    }
    if (kind == ORIEL_ACCESS_SWAP && !oriel_elements[element].swappable) {
        return oriel_fail(ORIEL_ERR_OP, "compare-and-swap does not apply to %s", name);
    }
    if (kind == ORIEL_ACCESS_ACCUMULATE && op == ORIEL_OP_NO_OP) {
        return oriel_fail(ORIEL_ERR_OP, "ORIEL_OP_NO_OP on %s needs a call that fetches", name);
    }
    if (oriel_kernels_for(ORIEL_ISA_BASELINE)->of[element][op] == NULL) {
        return oriel_fail(ORIEL_ERR_OP, "%s does not apply to %s", oriel_op_name(op), name);
    }
    return ORIEL_OK;
}

static bool is_bytes(const side_t *side)
{
    return side->size > 0 && !oriel_datatype_is_mixed(side->type) &&
           oriel_datatype_sole_element(side->type) == ORIEL_BYTE;
}

static ORIEL_INLINE oriel_status_t take_element(const side_t *source, const side_t *result,
                                                const side_t *target, oriel_access_t *access)
{
    if (target->size == 0) {
        return (unsigned)access->op < ORIEL_OP_COUNT
                   ? ORIEL_OK
                   : oriel_op_check(access->kind, ORIEL_BYTE, access->op);
    }
    oriel_status_t status = check_element(target, target);
    if (status == ORIEL_OK && !(access->op == ORIEL_OP_REPLACE && is_bytes(source))) {
        status = check_element(source, target);
    }
    if (status == ORIEL_OK && !is_bytes(result)) {
        status = check_element(result, target);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_element_t element = oriel_datatype_sole_element(target->type);
    bool whole = !is_bytes(source) || source->size % oriel_elements[element].size == 0;
    access->element = whole ? element : ORIEL_BYTE;
    return oriel_op_check(access->kind, access->element, access->op);
}

static ORIEL_INLINE oriel_status_t translate(const oriel_call_t *call, oriel_access_t *access)
{
    side_t source = {0};
    side_t result = {0};
    side_t target = {0};
    bool fetches = oriel_access_fetches(access);
    oriel_status_t status = measure(&call->target, "target", &target);
    if (status == ORIEL_OK && access->kind != ORIEL_ACCESS_GET && access->op != ORIEL_OP_NO_OP) {
        status = take_buffer(&call->source, "source", &source, &access->source);
    }
    if (status == ORIEL_OK && fetches) {
        status = take_buffer(&call->result, "result", &result, &access->result);
    }
    if (status == ORIEL_OK && oriel_access_is_atomic(access)) {
        status = take_element(&source, &result, &target, access);
    }
    if (status == ORIEL_OK) {
        status = check_fits(&source, &target);
    }
    if (status == ORIEL_OK && fetches) {
        status = check_fits(&target, &result);
    } else if (status == ORIEL_OK && source.size < target.size) {
        /* The items that nothing reaches need not lie in the window. */
        size_t reached = (source.size + oriel_datatype_bytes(target.type) - 1) /
                         oriel_datatype_bytes(target.type);
        status = measure(&(oriel_items_t){NULL, reached, target.type}, "target", &target);
    }

    access->end = fetches ? target.size : source.size;
    access->source_end = source.size;
    access->layout = target.is_row ? NULL : target.type;
    access->offset = target.is_row ? target.span.low : 0;
    access->span = target.is_row ? (oriel_span_t){0, (ptrdiff_t)access->end} : target.span;
    return status;
}

oriel_status_t oriel_call_translate(const oriel_window_t *window, const oriel_call_t *call,
                                    oriel_access_t *access)
{
    *access = (oriel_access_t){.kind = call->kind, .op = call->op};
    return window != NULL ? translate(call, access) : oriel_fail_null("window");
}

oriel_status_t oriel_call_start(oriel_window_t *window, const oriel_call_t *call,
                                oriel_request_t **request_p)
{
    if (window == NULL) {
        return oriel_fail_null("window");
    }
    oriel_request_t *request = NULL;
    oriel_access_t access = {
        .kind = call->kind, .op = call->op, .request_p = request_p != NULL ? &request : NULL};
    oriel_status_t status = translate(call, &access);
    if (status == ORIEL_OK) {
        status = oriel_access_start(window, call->rank, call->disp, &access);
    }
    if (status == ORIEL_OK && request_p != NULL) {
        *request_p = request;
    }
    return status;
}
