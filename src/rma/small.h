/* A short cut for the commonest message: one short row, to a target that has had some before. */
#ifndef ORIEL_RMA_SMALL_H
#define ORIEL_RMA_SMALL_H

#include "window/window.h"

/* The buffers and the operation have been checked. */
typedef struct oriel_small {
    oriel_record_kind_t kind;
    oriel_element_t element;
    oriel_op_t op;
    size_t size;
    const void *source; /* NULL if it only reads */
    const void *expected;
    void *result; /* NULL if it does not fetch */
} oriel_small_t;

/*
 * Starts the access if it is legal, goes as a message and need not wait. False leaves all
 * untouched, for the general way to take it or to say what is wrong.
 */
bool oriel_small_try(oriel_window_t *window, const oriel_small_t *small, int rank, ptrdiff_t disp);

#endif
