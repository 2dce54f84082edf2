/* Arithmetic on sizes and addresses, and copies of a few bytes. */
#ifndef ORIEL_BASE_BYTES_H
#define ORIEL_BASE_BYTES_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ORIEL_KIB ((size_t)1 << 10)
#define ORIEL_MIB ((size_t)1 << 20)
#define ORIEL_GIB ((size_t)1 << 30)

static inline size_t oriel_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t oriel_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline bool oriel_is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* The lowest power of two that is not below `value`, which is at most half of SIZE_MAX. */
static inline size_t oriel_power_of_two_from(size_t value)
{
    return value > 1 ? (size_t)2 << (63 - __builtin_clzll(value - 1)) : 1;
}

/* In both, `alignment` is a power of two. */
static inline size_t oriel_align_down(size_t value, size_t alignment)
{
    return value & ~(alignment - 1);
}

static inline size_t oriel_align_up(size_t value, size_t alignment)
{
    return oriel_align_down(value + alignment - 1, alignment);
}

size_t oriel_page_size(void);

static inline void *oriel_pointer(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* base + offset, also where base is NULL and the offset is an address, which C leaves undefined. */
static inline char *oriel_at(const void *base, ptrdiff_t offset)
{
    return oriel_pointer((uintptr_t)base + (uintptr_t)offset);
}

/* memmove, without the call for the sizes of most single elements. */
static ORIEL_INLINE void oriel_copy(void *to, const void *from, size_t size)
{
    if (size == sizeof(uint64_t)) {
        memmove(to, from, sizeof(uint64_t));
    } else if (size == sizeof(uint32_t)) {
        memmove(to, from, sizeof(uint32_t));
    } else {
        memmove(to, from, size);
    }
}

/* memmove, for what may be megabytes. */
void oriel_copy_long(void *to, const void *from, size_t size);

static ORIEL_INLINE bool oriel_equal(const void *left, const void *right, size_t size)
{
    return (size == sizeof(uint64_t) ? memcmp(left, right, sizeof(uint64_t))
                                     : memcmp(left, right, size)) == 0;
}

#endif
