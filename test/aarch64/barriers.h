/*
 * Shows which barrier instructions liboriel executes on aarch64. An emulator on x86 reorders
 * nothing, and hardware does so seldom, so a missing barrier cannot be told by its effect.
 */
#ifndef TEST_AARCH64_BARRIERS_H
#define TEST_AARCH64_BARRIERS_H

#include <stdbool.h>
#include <stdint.h>

/* Turns each barrier into a breakpoint. No thread that blocks SIGTRAP may reach one afterwards. */
bool barriers_trap(void);

/* Forgets the barriers so far, and from now on notes those that find `value` in `word`. */
void barriers_watch(const int64_t *word, int64_t value);

/* Whether they keep the loads before them ahead of all later accesses. */
bool barriers_order_loads(void);

/* Whether they keep the stores before them ahead of later stores. */
bool barriers_order_stores(void);

/* Whether one of them even keeps stores ahead of later loads. */
bool barriers_order_all(void);

#endif
