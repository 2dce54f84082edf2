/* Spinning, a lock for a few instructions' work, and atomics. */
#ifndef ORIEL_BASE_SPIN_H
#define ORIEL_BASE_SPIN_H

#include "base/compiler.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

static inline void oriel_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Fetches a cache line to be written, which a load and then a store would do in two steps. */
static inline void oriel_prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    __asm__("prefetchw (%0)" : : "r"(address)); /* no instruction where the CPU lacks it */
#else
    __builtin_prefetch(address, 1);
#endif
}

/* One turn of a spin. Whoever is awaited may need this core, so a long spin gives it up. */
static inline void oriel_backoff(unsigned turn)
{
    if (turn < 64) {
        oriel_cpu_relax();
    } else {
        sched_yield();
    }
}

/*
 * Makes a full fence of the atomic update before it. On x86 every update is one; on ARM and POWER a
 * later access can pass it.
 */
static inline void oriel_fence_after_update(void)
{
#ifndef __x86_64__
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

typedef struct oriel_spinlock {
    atomic_bool held;
} oriel_spinlock_t;

static inline bool oriel_spin_try(oriel_spinlock_t *lock)
{
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

static inline void oriel_spin_lock(oriel_spinlock_t *lock)
{
    for (unsigned turn = 0; !oriel_spin_try(lock); turn++) {
        oriel_backoff(turn);
    }
}

static inline void oriel_spin_unlock(oriel_spinlock_t *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

/* For flags and counters that order nothing. */
#define oriel_peek(atomic) atomic_load_explicit(atomic, memory_order_relaxed)
#define oriel_poke(atomic, value) atomic_store_explicit(atomic, value, memory_order_relaxed)

#endif
