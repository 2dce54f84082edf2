/* The one table of element types, from which their facts, datatypes and kernels are generated. */
#ifndef ORIEL_DATATYPE_ELEMENT_TABLE_H
#define ORIEL_DATATYPE_ELEMENT_TABLE_H

#include "datatype/half.h"

#include <stdbool.h>
#include <stdint.h>

/* IEEE binary128, whose name differs between compilers and processors, unlike its mode. */
typedef float oriel_quad_t __attribute__((mode(TF)));
typedef float _Complex oriel_quad_complex_t __attribute__((mode(TC)));

/*
 * X(name, C type, kind, twin, argument). The kind says which operations apply. Where one of them
 * does the same to the bits as it does to the twin's, the two share a kernel.
 */
#define ORIEL_SCALARS(X, argument)                                                                 \
    X(BYTE, uint8_t, BITS, UINT8, argument)                                                        \
    X(BOOL, bool, LOGICAL, UINT8, argument)                                                        \
    X(INT8, int8_t, SIGNED, UINT8, argument)                                                       \
    X(INT16, int16_t, SIGNED, UINT16, argument)                                                    \
    X(INT32, int32_t, SIGNED, UINT32, argument)                                                    \
    X(INT64, int64_t, SIGNED, UINT64, argument)                                                    \
    X(UINT8, uint8_t, UNSIGNED, NONE, argument)                                                    \
    X(UINT16, uint16_t, UNSIGNED, NONE, argument)                                                  \
    X(UINT32, uint32_t, UNSIGNED, NONE, argument)                                                  \
    X(UINT64, uint64_t, UNSIGNED, NONE, argument)                                                  \
    X(FLOAT, float, REAL, NONE, argument)                                                          \
    X(DOUBLE, double, REAL, NONE, argument)                                                        \
    X(LONG_DOUBLE, long double, LONG_REAL, NONE, argument)                                         \
    X(FLOAT_COMPLEX, float _Complex, COMPLEX, FLOAT, argument)                                     \
    X(DOUBLE_COMPLEX, double _Complex, COMPLEX, DOUBLE, argument)                                  \
    X(LONG_DOUBLE_COMPLEX, long double _Complex, LONG_COMPLEX, NONE, argument)                     \
    X(HALF, oriel_half_t, SHORT_REAL, NONE, argument)                                              \
    X(QUAD, oriel_quad_t, LONG_REAL, NONE, argument)                                               \
    X(HALF_COMPLEX, oriel_half_complex_t, SHORT_COMPLEX, NONE, argument)                           \
    X(QUAD_COMPLEX, oriel_quad_complex_t, LONG_COMPLEX, NONE, argument)

/* X(name, the value's C type, the index's C type) */
#define ORIEL_PAIRS(X)                                                                             \
    X(SHORT_INT, short, int)                                                                       \
    X(INT_INT, int, int)                                                                           \
    X(LONG_INT, long, int)                                                                         \
    X(FLOAT_INT, float, int)                                                                       \
    X(DOUBLE_INT, double, int)                                                                     \
    X(LONG_DOUBLE_INT, long double, int)                                                           \
    X(FLOAT_FLOAT, float, float)                                                                   \
    X(DOUBLE_DOUBLE, double, double)

/* A pair as it lies in a user's memory. */
#define ORIEL_DECLARE_PAIR(name, value_type, index_type)                                           \
    struct oriel_pair_##name {                                                                     \
        value_type value;                                                                          \
        index_type index;                                                                          \
    };
ORIEL_PAIRS(ORIEL_DECLARE_PAIR)

_Static_assert(sizeof(bool) == sizeof(uint8_t), "bool shares the kernels of uint8_t");

#endif
