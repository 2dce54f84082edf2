/* Every data call behind one signature, so that each bad input is tried on all of them. */
#ifndef TEST_INTEGRATION_CALLS_H
#define TEST_INTEGRATION_CALLS_H

#include <oriel/oriel.h>

typedef enum data_call {
    CALL_PUT,
    CALL_GET,
    CALL_ACCUMULATE,
    CALL_GET_ACCUMULATE,
    CALL_FETCH_AND_OP,
    CALL_COMPARE_AND_SWAP,
    CALL_PUT_TYPED,
    CALL_GET_TYPED,
    CALL_ACCUMULATE_TYPED,
    CALL_GET_ACCUMULATE_TYPED,
    CALL_PUT_NOTIFY,
    CALL_GET_NOTIFY,
    CALL_ACCUMULATE_NOTIFY,
    CALL_GET_ACCUMULATE_NOTIFY,
    CALL_RPUT,
    CALL_RGET,
    CALL_RACCUMULATE,
    CALL_RGET_ACCUMULATE,
    CALL_COUNT
} data_call_t;

/* A set of calls, with a bit for each. */
enum call_set {
    ALL_CALLS = (1 << CALL_COUNT) - 1,
    TYPED_CALLS = ALL_CALLS & ~((1 << CALL_PUT_TYPED) - 1),
    REQUEST_CALLS = ALL_CALLS & ~((1 << CALL_RPUT) - 1),
    NOTIFIED_CALLS = (1 << CALL_RPUT) - (1 << CALL_PUT_NOTIFY),
    PUT_CALLS = 1 << CALL_PUT | 1 << CALL_PUT_TYPED | 1 << CALL_PUT_NOTIFY | 1 << CALL_RPUT,
    GET_CALLS = 1 << CALL_GET | 1 << CALL_GET_TYPED | 1 << CALL_GET_NOTIFY | 1 << CALL_RGET,
    ATOMIC_CALLS = ALL_CALLS & ~(PUT_CALLS | GET_CALLS),
    SINGLE_CALLS = 1 << CALL_FETCH_AND_OP | 1 << CALL_COMPARE_AND_SWAP,
    FETCHING_CALLS = ALL_CALLS & ~PUT_CALLS &
                     ~(1 << CALL_ACCUMULATE | 1 << CALL_ACCUMULATE_TYPED |
                       1 << CALL_ACCUMULATE_NOTIFY | 1 << CALL_RACCUMULATE)
};

/* One side of a typed call. */
typedef struct items {
    size_t count;
    const oriel_datatype_t *type;
} items_t;

/* Each call takes what it needs. Those without datatypes move `remote.count` 8-byte elements. */
typedef struct arguments {
    oriel_window_t *window;
    int target;
    ptrdiff_t disp;
    const void *source;
    const void *expected;
    void *result;
    items_t sent;
    items_t fetched;
    items_t remote;
    oriel_element_t element;
    oriel_op_t op;
    oriel_notify_by_t by;
    uint64_t tag;
    oriel_request_t **request_p;
} arguments_t;

/* Good arguments for the sum of one 64-bit word. */
arguments_t good_arguments(oriel_window_t *window, int target, ptrdiff_t disp);

oriel_status_t make_call(data_call_t call, const arguments_t *a);

/*
 * Each of `calls` must return `status` and leave its outputs alone. Its sentence must name the call
 * and have each of the texts that follow, up to a NULL.
 */
__attribute__((sentinel)) void check_calls_refused(unsigned calls, const arguments_t *arguments,
                                                   oriel_status_t status, ...);

/* `number` in decimal. The text lasts for the next few calls. */
const char *decimal(ptrdiff_t number);

#endif
