/* Facts about element types and operations, and the kernels that combine elements. */
#ifndef ORIEL_DATATYPE_ELEMENT_H
#define ORIEL_DATATYPE_ELEMENT_H

#include <oriel/datatype.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    ORIEL_ELEMENT_COUNT = ORIEL_QUAD_COMPLEX + 1,
    ORIEL_OP_COUNT = ORIEL_OP_MAXLOC + 1,
    ORIEL_ELEMENT_MAX_SIZE = 32
};

typedef struct oriel_element_info {
    const char *name; /* as users write it: "ORIEL_DOUBLE" */
    size_t size;      /* packed, so without a pair's padding */
    bool padded;      /* an array of them has gaps, and a run can end inside one */
    bool swappable;   /* compare-and-swap takes it, as it has no bytes that mean nothing */
} oriel_element_info_t;

extern const oriel_element_info_t oriel_elements[ORIEL_ELEMENT_COUNT];

/* "ORIEL_OP_SUM"; `op` is below ORIEL_OP_COUNT. */
const char *oriel_op_name(oriel_op_t op);

/*
 * Combines `rows` rows of `length` bytes of packed elements: target = target op source. Rows are
 * `stride` bytes apart in the target and adjoin in the source. Neither side need be aligned.
 */
typedef void (*oriel_kernel_t)(void *target, const void *source, size_t length, size_t rows,
                               ptrdiff_t stride);

/* NULL where the operation does not apply. The kernel of ORIEL_OP_NO_OP touches nothing. */
typedef struct oriel_kernels {
    oriel_kernel_t of[ORIEL_ELEMENT_COUNT][ORIEL_OP_COUNT];
} oriel_kernels_t;

/* The kernels for the widest vectors that this CPU has. */
const oriel_kernels_t *oriel_kernels_best(void);

#endif
