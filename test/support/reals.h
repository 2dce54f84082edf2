/* The floating formats that C has no name for, without the library's conversions. */
#ifndef TEST_SUPPORT_REALS_H
#define TEST_SUPPORT_REALS_H

#include <stdbool.h>
#include <stdint.h>

typedef float binary128_t __attribute__((mode(TF)));

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00 };

/* What a finite IEEE binary16 number is by definition. Infinity reads as 65536. */
static inline double half_value(uint16_t bits)
{
    unsigned exponent = (bits >> 10) & 31U;
    unsigned fraction = bits & 1023U;
    uint64_t steps = exponent == 0 ? fraction : (uint64_t)(1024 + fraction) << (exponent - 1);
    return (double)steps * ((bits & HALF_SIGN) != 0 ? -0x1p-24 : 0x1p-24);
}

/* Searches for the nearest half, and of two takes the even one. */
static inline uint16_t half_nearest(double value)
{
    bool negative = __builtin_signbit(value) != 0;
    double magnitude = negative ? -value : value;
    uint16_t below = 0;
    for (unsigned bit = HALF_SIGN / 2; bit > 0; bit /= 2) {
        uint16_t next = (uint16_t)(below | bit);
        below = next < HALF_INFINITY && half_value(next) <= magnitude ? next : below;
    }
    double middle = (half_value(below) + half_value((uint16_t)(below + 1))) / 2;
    bool up = below % 2 == 0 ? magnitude > middle : magnitude >= middle;
    return (uint16_t)(below + up + (negative ? HALF_SIGN : 0));
}

#endif
