/* Pages of the application's own memory, moved into the arena for a while so that peers can map
 * them. */
#ifndef ORIEL_MEMORY_LOAN_H
#define ORIEL_MEMORY_LOAN_H

#include "memory/heap.h"

typedef struct oriel_loan {
    char *address;
    oriel_extent_t extent;
} oriel_loan_t;

/*
 * Shares the whole pages within `size` bytes at `address`, contents kept, if all are private,
 * anonymous and no stack. False leaves all as it was. Nothing else may touch them meanwhile.
 */
bool oriel_loan_take(oriel_loan_t *loan, oriel_heap_t *heap, void *address, size_t size);

/* Makes them private again, as far as they are still mapped. If that fails, the loan goes on. */
bool oriel_loan_return(oriel_loan_t *loan, oriel_heap_t *heap);

oriel_share_t oriel_loan_share(const oriel_loan_t *loan);

#endif
