/* The instruction sets that kernels and copies are compiled for, of which the CPU picks one. */
#ifndef ORIEL_DATATYPE_ISA_H
#define ORIEL_DATATYPE_ISA_H

#include "datatype/element.h"

/* A CPU that has one also has those before it. */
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

#endif
