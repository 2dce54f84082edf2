/* Turning a call with datatypes into an access. */
#ifndef ORIEL_API_TYPED_H
#define ORIEL_API_TYPED_H

#include "api/access.h"

/* Items of a datatype, as the user gave them. The target's have no base. */
typedef struct oriel_items {
    const void *base;
    size_t count;
    const oriel_datatype_t *type;
} oriel_items_t;

typedef struct oriel_call {
    oriel_access_kind_t kind;
    oriel_op_t op;
    oriel_items_t source;
    oriel_items_t result;
    oriel_items_t target;
    int rank;
    ptrdiff_t disp;
} oriel_call_t;

/* Checks the buffers, the datatypes and the operation, and describes the call as an access. */
oriel_status_t oriel_call_translate(const oriel_window_t *window, const oriel_call_t *call,
                                    oriel_access_t *access);

/* With `request_p`, it is a request-based call. */
oriel_status_t oriel_call_start(oriel_window_t *window, const oriel_call_t *call,
                                oriel_request_t **request_p);

/* Refuses an operation that does not apply to a valid `element` in that kind of call. */
oriel_status_t oriel_op_check(oriel_access_kind_t kind, oriel_element_t element, oriel_op_t op);

#endif
