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
    bool swappable;   /* compare-and-swap takes it, since it has no padding to compare */
} oriel_element_info_t;

extern const oriel_element_info_t oriel_elements[ORIEL_ELEMENT_COUNT];

/* Zeroes the bytes of packed elements that x87's long double leaves unused. */
void oriel_elements_clear_padding(oriel_element_t element, char *packed, size_t size);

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

/* Kernels and copies are compiled for each of these. A CPU that has one has those before it. */
typedef enum oriel_isa { ORIEL_ISA_BASELINE, ORIEL_ISA_AVX2, ORIEL_ISA_AVX512 } oriel_isa_t;

#define ORIEL_TARGET_BASELINE
#define ORIEL_TARGET_AVX2 __attribute__((target("avx2")))
#define ORIEL_TARGET_AVX512 __attribute__((target("avx2,avx512f,avx512bw,avx512dq")))

static inline oriel_isa_t oriel_isa_best(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        bool widest = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq");
        return widest ? ORIEL_ISA_AVX512 : ORIEL_ISA_AVX2;
    }
#endif
    return ORIEL_ISA_BASELINE;
}

/* `isa` is at most oriel_isa_best(). */
const oriel_kernels_t *oriel_kernels_for(oriel_isa_t isa);

/* The kernels for the widest vectors that this CPU has. */
const oriel_kernels_t *oriel_kernels_best(void);

#endif
