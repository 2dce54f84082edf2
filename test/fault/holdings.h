/* What the library has acquired and not yet given back: memory, descriptors, threads, objects. */
#ifndef TEST_FAULT_HOLDINGS_H
#define TEST_FAULT_HOLDINGS_H

#include <stdint.h>

/* `kind` names the thing, and `key` tells it from others of its kind. */
#define HOLD(kind, key) holdings_add((kind), (uintptr_t)(key), __builtin_return_address(0))
#define LET_GO(kind, key) holdings_remove((kind), (uintptr_t)(key))

void holdings_add(const char *kind, uintptr_t key, void *caller);
void holdings_remove(const char *kind, uintptr_t key);

/* Starts afresh; what was acquired before is nobody's concern. */
void holdings_forget(void);

/* Ends the job if anything is held, and says where each thing was acquired. */
void check_nothing_is_held(void);

#endif
