/*
 * IEEE binary16, for which not every compiler has a type. It is computed in float, whose 24 bits
 * are enough that rounding a sum or product twice gives the same as rounding it once.
 */
#ifndef ORIEL_DATATYPE_HALF_H
#define ORIEL_DATATYPE_HALF_H

#include <stdint.h>

typedef struct oriel_half {
    uint16_t bits;
} oriel_half_t;

typedef struct oriel_half_complex {
    oriel_half_t parts[2];
} oriel_half_complex_t;

typedef union oriel_float_bits {
    float value;
    uint32_t bits;
} oriel_float_bits_t;

typedef union oriel_float_parts {
    float _Complex value;
    float parts[2];
} oriel_float_parts_t;

enum {
    ORIEL_HALF_SIGN = 0x8000,
    ORIEL_HALF_INFINITY = 0x7C00,
    ORIEL_HALF_LEAST_NORMAL = 0x0400,
    ORIEL_HALF_SHIFT = 13,               /* a float has this many more bits of fraction */
    ORIEL_HALF_REBIAS = (127 - 15) << 23 /* the difference of the exponents' biases, in a float */
};

static inline float oriel_half_widen(oriel_half_t half)
{
    uint32_t magnitude = half.bits & (ORIEL_HALF_SIGN - 1U);
    oriel_float_bits_t wide = {.bits = (magnitude << ORIEL_HALF_SHIFT) + ORIEL_HALF_REBIAS};
    if (magnitude >= ORIEL_HALF_INFINITY) {
        wide.bits += ORIEL_HALF_REBIAS; /* which fills the exponent with ones */
    } else if (magnitude < ORIEL_HALF_LEAST_NORMAL) {
        wide.value = (float)magnitude * 0x1p-24F;
    }
    wide.bits |= (uint32_t)(half.bits & ORIEL_HALF_SIGN) << 16;
    return wide.value;
}

/* Rounds to the nearest, and a tie to the even one. A NaN must be quiet, or a widened half. */
static inline oriel_half_t oriel_half_narrow(float value)
{
    oriel_float_bits_t wide = {value};
    uint32_t sign = (wide.bits >> 16) & ORIEL_HALF_SIGN;
    wide.bits &= INT32_MAX;
    uint32_t magnitude = ORIEL_HALF_INFINITY;
    if (wide.value < 0x1p-14F) {
        /* From 0.5 on, floats are spaced as subnormal halves are, so the sum does the rounding. */
        const oriel_float_bits_t offset = {0.5F};
        wide.value += offset.value;
        magnitude = wide.bits - offset.bits;
    } else if (wide.value < 0x1p16F) {
        uint32_t odd = (wide.bits >> ORIEL_HALF_SHIFT) & 1;
        uint32_t below_tie = (1U << (ORIEL_HALF_SHIFT - 1)) - 1;
        magnitude = (wide.bits - ORIEL_HALF_REBIAS + below_tie + odd) >> ORIEL_HALF_SHIFT;
    } else if (__builtin_isnan(wide.value)) {
        magnitude = (wide.bits - 2U * ORIEL_HALF_REBIAS) >> ORIEL_HALF_SHIFT;
    }
    return (oriel_half_t){(uint16_t)(sign | magnitude)};
}

static inline float _Complex oriel_half_complex_widen(oriel_half_complex_t half)
{
    const oriel_float_parts_t wide = {
        .parts = {oriel_half_widen(half.parts[0]), oriel_half_widen(half.parts[1])}};
    return wide.value;
}

static inline oriel_half_complex_t oriel_half_complex_narrow(float _Complex value)
{
    const oriel_float_parts_t wide = {value};
    return (oriel_half_complex_t){
        {oriel_half_narrow(wide.parts[0]), oriel_half_narrow(wide.parts[1])}};
}

#endif
