/*
 * Zeroed memory that becomes resident only where it is written. An array in it with an item for
 * each rank costs nothing for the ranks that are never touched, and is indexed like any other.
 */
#ifndef ORIEL_BASE_SPARSE_H
#define ORIEL_BASE_SPARSE_H

#include <stddef.h>

/* It starts on a cache line. Returns NULL if there is no memory. */
void *oriel_sparse_allocate(size_t size);

/* Frees the pages behind the first `kept` bytes, whose contents are then undefined. */
void oriel_sparse_shrink(void *memory, size_t size, size_t kept);

/* Takes the same size, and NULL too. */
void oriel_sparse_free(void *memory, size_t size);

#endif
