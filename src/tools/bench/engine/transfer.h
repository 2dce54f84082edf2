/* One operation of a flow, and the calls that make it. */
#ifndef BENCH_TRANSFER_H
#define BENCH_TRANSFER_H

#include "tools/bench/engine/channel.h"

typedef struct transfer {
    channel_t *channel;
    const mix_entry_t *entry;
    uint64_t seed; /* of its data, if that is checked */
    char *shadow;  /* what the target's slot must hold; NULL if nothing is checked */

    oriel_window_t *window;
    int target;
    ptrdiff_t disp;
    uint64_t tag;
    char *source;   /* the start of the origin's slot */
    char *expected; /* by compare-and-swap */
    char *result;
    size_t size;
    oriel_element_t element;
    bool has_gaps;
    size_t items; /* of each of these types, which are the element's unless it has gaps */
    const oriel_datatype_t *origin_type;
    const oriel_datatype_t *target_type;
} transfer_t;

/* The lane's first operation of a kind. */
transfer_t transfer_make(channel_t *channel, const mix_entry_t *entry);

/* Turn it into the lane's operation with this number, which decides its slot and its window. */
void transfer_move(transfer_t *transfer, uint64_t number);

/* A timed loop contains no call but the library's, and no branch that is hard to predict. */
#define IN_LOOP static inline __attribute__((always_inline))

/* The arguments for one side, in the calls that take datatypes. */
#define TYPED_HERE(t, buffer) (buffer), (t)->items, (t)->origin_type
#define TYPED_THERE(t, disp) (t)->target, (disp), (t)->items, (t)->target_type

/*
 * Start it, or one like it that lies so many bytes further on at each side. The operation is an
 * argument so that a timed loop, which knows it, is left with nothing to decide.
 */
IN_LOOP oriel_status_t transfer_call(const transfer_t *t, operation_t operation, size_t here,
                                     size_t there)
{
    const char *source = t->source + here;
    char *result = t->result + here;
    ptrdiff_t disp = t->disp + (ptrdiff_t)there;
    switch (operation) {
    case OP_PUT:
        return t->has_gaps ? oriel_put_typed(t->window, TYPED_HERE(t, source), TYPED_THERE(t, disp))
                           : oriel_put(t->window, source, t->size, t->target, disp);
    case OP_GET:
        return t->has_gaps ? oriel_get_typed(t->window, TYPED_HERE(t, result), TYPED_THERE(t, disp))
                           : oriel_get(t->window, result, t->size, t->target, disp);
    case OP_ACC:
        return t->has_gaps ? oriel_accumulate_typed(t->window, TYPED_HERE(t, source),
                                                    TYPED_THERE(t, disp), ORIEL_OP_SUM)
                           : oriel_accumulate(t->window, source, t->items, t->element, ORIEL_OP_SUM,
                                              t->target, disp);
    case OP_GET_ACC:
        return t->has_gaps ? oriel_get_accumulate_typed(t->window, TYPED_HERE(t, source),
                                                        TYPED_HERE(t, result), TYPED_THERE(t, disp),
                                                        ORIEL_OP_SUM)
                           : oriel_get_accumulate(t->window, source, result, t->items, t->element,
                                                  ORIEL_OP_SUM, t->target, disp);
    case OP_FOP:
        return oriel_fetch_and_op(t->window, source, result, t->element, ORIEL_OP_SUM, t->target,
                                  disp);
    case OP_CAS:
        return oriel_compare_and_swap(t->window, source, t->expected, result, t->element, t->target,
                                      disp);
    default:
        return oriel_put_notify(t->window, source, t->size, t->target, disp, t->tag);
    }
}

void transfer_start(const transfer_t *transfer);

/* Start it with a request, which is NULL for the operations that have no such call. */
oriel_request_t *transfer_request(const transfer_t *transfer);

/* Start it so that it adds 1 to a counter of the target's. */
void transfer_count(const transfer_t *transfer, unsigned counter);

#endif
