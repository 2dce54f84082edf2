/* Turns one operation into calls of the public API, and checks what comes back. */
#include "program.h"

#include <stdio.h>

/* The arguments that the calls share. */
typedef struct call {
    oriel_window_t *window;
    int target;
    ptrdiff_t disp;
    void *source;
    void *result;
    size_t size;
} call_t;

static void note(const operation_t *operation)
{
    static const char *const kinds[] = {"put",  "get",   "accumulate", "fetch",
                                        "swap", "store", "update"};
    static const char *const forms[] = {"plain", "typed", "request", "notified", "typed, notified"};
    check_note("operation %zu: %s %s, op %d, on %zu of element %d at byte %zu of rank %d",
               operation->number, forms[operation->form], kinds[operation->kind], operation->op,
               operation->there.count, operation->element, operation->offset, operation->target);
}

void check_elements(place_t place, oriel_element_t element, const unsigned char *actual,
                    const unsigned char *wanted, size_t count)
{
    size_t extent = reference_extent(element);
    if (memcmp(actual, wanted, count * extent) == 0) {
        return;
    }
    size_t index = reference_compare(element, actual, wanted, count);
    if (index == count) {
        return;
    }
    char texts[2][2 * ELEMENT_SIZE_MAX + 1];
    for (size_t i = 0; i < extent; i++) {
        snprintf(&texts[0][2 * i], 3, "%02x", actual[index * extent + i]);
        snprintf(&texts[1][2 * i], 3, "%02x", wanted[index * extent + i]);
    }
    check_fail(place, "element %zu of %zu differs from the model: its bytes are %s, not %s", index,
               count, texts[0], texts[1]);
}

static oriel_status_t issue_plain(const call_t *c, const operation_t *o)
{
    size_t count = o->there.count;
    switch (o->kind) {
    case PUT:
        return o->form == NOTIFIED
                   ? oriel_put_count(c->window, c->source, c->size, c->target, c->disp, 0)
                   : oriel_put(c->window, c->source, c->size, c->target, c->disp);
    case GET:
        return o->form == NOTIFIED
                   ? oriel_get_count(c->window, c->result, c->size, c->target, c->disp, 0)
                   : oriel_get(c->window, c->result, c->size, c->target, c->disp);
    case ACCUMULATE:
        return oriel_accumulate(c->window, c->source, count, o->element, o->op, c->target, c->disp);
    case FETCH:
        return count == 1 ? oriel_fetch_and_op(c->window, c->source, c->result, o->element, o->op,
                                               c->target, c->disp)
                          : oriel_get_accumulate(c->window, c->source, c->result, count, o->element,
                                                 o->op, c->target, c->disp);
    default:
        return oriel_compare_and_swap(c->window, c->source, o->expected, c->result, o->element,
                                      c->target, c->disp);
    }
}

#define SOURCE c->source, o->source.side.items, side_type(&o->source.side, o->element)
#define RESULT c->result, o->result.side.items, side_type(&o->result.side, o->element)
#define TARGET c->target, c->disp, o->there.items, side_type(&o->there, o->element)

static oriel_status_t issue_typed_notified(const call_t *c, const operation_t *o)
{
    switch (o->kind) {
    case PUT:
        return oriel_put_typed_notify(c->window, SOURCE, TARGET, ORIEL_BY_COUNTER, 0);
    case GET:
        return oriel_get_typed_notify(c->window, RESULT, TARGET, ORIEL_BY_COUNTER, 0);
    case ACCUMULATE:
        return oriel_accumulate_typed_notify(c->window, SOURCE, TARGET, o->op, ORIEL_BY_COUNTER, 0);
    default:
        return oriel_get_accumulate_typed_notify(c->window, SOURCE, RESULT, TARGET, o->op,
                                                 ORIEL_BY_COUNTER, 0);
    }
}

static oriel_status_t issue_typed(const call_t *c, operation_t *o)
{
    bool requests = o->form == WITH_REQUEST;
    switch (o->kind) {
    case PUT:
        return requests ? oriel_rput(c->window, SOURCE, TARGET, &o->request)
                        : oriel_put_typed(c->window, SOURCE, TARGET);
    case GET:
        return requests ? oriel_rget(c->window, RESULT, TARGET, &o->request)
                        : oriel_get_typed(c->window, RESULT, TARGET);
    case ACCUMULATE:
        return requests ? oriel_raccumulate(c->window, SOURCE, TARGET, o->op, &o->request)
                        : oriel_accumulate_typed(c->window, SOURCE, TARGET, o->op);
    default:
        return requests
                   ? oriel_rget_accumulate(c->window, SOURCE, RESULT, TARGET, o->op, &o->request)
                   : oriel_get_accumulate_typed(c->window, SOURCE, RESULT, TARGET, o->op);
    }
}

/* Only the lock makes this atomic. The source becomes what is put back. */
static void update_under_lock(const call_t *call, const operation_t *operation)
{
    CHECK(call->source != NULL);
    void *values = blank_buffer(call->size);
    CHECK_OK(oriel_get(call->window, values, call->size, call->target, call->disp));
    CHECK_OK(oriel_flush_local(call->window, call->target));
    reference_apply(operation->element, operation->op, values, call->source,
                    operation->there.count);
    memcpy(call->source, values, call->size);
    CHECK_OK(oriel_put(call->window, call->source, call->size, call->target, call->disp));
    free(values);
}

static void complete(oriel_window_t *window, operation_t *operation)
{
    if (operation->completion == BY_FLUSH_LOCAL) {
        CHECK_OK(oriel_flush_local(window, operation->target));
    } else if (operation->completion == BY_FLUSH) {
        CHECK_OK(oriel_flush(window, operation->target));
    } else if (operation->completion == BY_FLUSH_LOCAL_ALL) {
        CHECK_OK(oriel_flush_local_all(window));
    } else if (operation->completion == BY_FLUSH_ALL) {
        CHECK_OK(oriel_flush_all(window));
    }
    if (operation->completion != BY_EPOCH) {
        operation_finish(operation);
    }
}

static void *address_of(const buffer_t *buffer, size_t extent)
{
    return buffer->bytes != NULL ? buffer->bytes + buffer->side.start * extent : NULL;
}

void operation_run(const program_t *program, window_t *window, operation_t *operation)
{
    note(operation);
    size_t extent = reference_extent(operation->element);
    size_t offset = operation->offset + operation->there.start * extent;
    ptrdiff_t unit = (ptrdiff_t)program->memories[operation->target].disp_unit;
    const call_t call = {.window = window->handle,
                         .target = operation->target,
                         .disp = at(window, operation->target, offset) / unit,
                         .source = address_of(&operation->source, extent),
                         .result = address_of(&operation->result, extent),
                         .size = operation->there.count * extent};
    for (size_t i = 0; i < operation->repeats; i++) {
        if (operation->kind == STORE) {
            memcpy(bytes_of(window) + offset, operation->source.bytes, call.size);
        } else if (operation->kind == UPDATE_UNDER_LOCK) {
            update_under_lock(&call, operation);
        } else if (operation->form == PLAIN || operation->form == NOTIFIED) {
            CHECK_OK(issue_plain(&call, operation));
        } else if (operation->form == TYPED_NOTIFIED) {
            CHECK_OK(issue_typed_notified(&call, operation));
        } else {
            CHECK_OK(issue_typed(&call, operation));
        }
    }
    plants_follow(program, window, operation);
    complete(window->handle, operation);
}

void operation_finish(operation_t *operation)
{
    if (operation->finished) {
        return;
    }
    operation->finished = true;
    note(operation);
    CHECK_OK(oriel_request_wait(operation->request));
    if (operation->source.bytes != NULL) {
        memset(operation->source.bytes, ~BLANK,
               operation->source.side.reach * reference_extent(operation->element));
    }
    if (operation->wanted != NULL) {
        CHECK_ELEMENTS(operation->element, operation->result.bytes, operation->wanted,
                       operation->result.side.reach);
    }
}
