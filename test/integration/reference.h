/* Element types and operations as MPI defines them, written without the library's kernels. */
#ifndef TEST_INTEGRATION_REFERENCE_H
#define TEST_INTEGRATION_REFERENCE_H

#include <oriel/oriel.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    ELEMENT_COUNT = ORIEL_QUAD_COMPLEX + 1,
    OP_COUNT = ORIEL_OP_MAXLOC + 1,
    ELEMENT_SIZE_MAX = 32
};

/* The distance between elements, padding included. */
size_t reference_extent(oriel_element_t element);

bool reference_applies(oriel_element_t element, oriel_op_t op);
bool reference_can_swap(oriel_element_t element);

/* Whether it is an integer, bool or byte, so that no operation on it rounds. */
bool reference_is_integral(oriel_element_t element);

/* Writes values whose sums and products are exact, with zeros and ties. Padding is left alone. */
void reference_fill(oriel_element_t element, void *items, size_t count, uint64_t seed);

void reference_apply(oriel_element_t element, oriel_op_t op, void *target, const void *source,
                     size_t count);

/* The index of the first element whose value or padding differs, or `count`. */
size_t reference_compare(oriel_element_t element, const void *left, const void *right,
                         size_t count);

#endif
