/* The few compiler extensions that the library uses, under one spelling. */
#ifndef ORIEL_BASE_COMPILER_H
#define ORIEL_BASE_COMPILER_H

#include <stddef.h>

#define ORIEL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ORIEL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define ORIEL_INLINE inline __attribute__((always_inline))
#define ORIEL_NOINLINE __attribute__((noinline))
#define ORIEL_COLD __attribute__((cold, noinline))
#define ORIEL_PRINTF(text, first) __attribute__((format(printf, text, first)))

#define ORIEL_CACHE_LINE 64

#define ORIEL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ORIEL_CONTAINER_OF(pointer, type, member)                                                  \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#endif
