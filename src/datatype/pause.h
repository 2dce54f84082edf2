/*
 * Rows whose stride is a multiple of a large power of two crowd into a few sets of the first-level
 * cache. A tight loop then has more lines on their way than those sets hold, and runs at as little
 * as half the speed of one that pauses for a few cycles after each row.
 */
#ifndef ORIEL_DATATYPE_PAUSE_H
#define ORIEL_DATATYPE_PAUSE_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* The first-level cache has this many ways of this many bytes. */
enum { ORIEL_CACHE_WAYS = 8, ORIEL_CACHE_WAY_SIZE = 4096 };

/* The least power of two whose multiples crowd, and the cycles of pause at that stride. */
enum { ORIEL_CROWDING_SHIFT = 9, ORIEL_SHORTEST_PAUSE = 2 };

/*
 * The cycles that one side of a loop should pause for after each row: one more whenever its sets
 * halve. It is 0 if the rows fit in their sets, or take that long anyway.
 */
static inline unsigned oriel_pause_cycles(size_t length, size_t rows, ptrdiff_t stride)
{
    if (stride % (1 << ORIEL_CROWDING_SHIFT) != 0 || stride == 0 || length > ORIEL_CACHE_LINE) {
        return 0;
    }
    unsigned shift = (unsigned)__builtin_ctzl((size_t)stride | ORIEL_CACHE_WAY_SIZE);
    size_t sets = (size_t)ORIEL_CACHE_WAY_SIZE >> shift;
    return rows > sets * ORIEL_CACHE_WAYS ? ORIEL_SHORTEST_PAUSE + shift - ORIEL_CROWDING_SHIFT : 0;
}

/* The gain has been measured on AMD's CPUs only. */
static inline bool oriel_pause_pays(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}

static ORIEL_INLINE void oriel_pause(unsigned cycles)
{
    for (; cycles > 0; cycles--) {
        __asm__ volatile("");
    }
}

#endif
