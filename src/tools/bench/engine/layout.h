/* Where the bytes of one operation lie: together, or in blocks a stride apart. */
#ifndef BENCH_LAYOUT_H
#define BENCH_LAYOUT_H

#include "tools/bench/engine/values.h"

enum { MAX_BLOCKS = 64 };

/* Which sides have gaps. */
typedef enum layout_kind { LAYOUT_SCATTER, LAYOUT_GATHER, LAYOUT_STRIDED } layout_kind_t;

typedef enum side { SIDE_ORIGIN, SIDE_TARGET } side_t;

/* The list of blocks repeats until the operation has its size. No blocks means contiguous. */
typedef struct layout {
    layout_kind_t kind;
    uint64_t stride;
    size_t block_count;
    uint64_t blocks[MAX_BLOCKS];
} layout_t;

/* A contiguous part of an operation. */
typedef struct block {
    size_t index;
    size_t size;
    size_t packed;    /* the bytes of the blocks before it */
    size_t offset[2]; /* by side */
} block_t;

/* The bytes in the list of blocks. */
size_t layout_period(const layout_t *layout);

bool layout_has_gaps(const layout_t *layout, side_t side);

/* The memory that an operation of size bytes takes on one side, gaps included. */
size_t layout_span(const layout_t *layout, side_t side, size_t size);

/* Walk the blocks of an operation: start from all zeros, and go on while it returns true. */
bool layout_next_block(const layout_t *layout, size_t size, block_t *block);

/* The datatype of a whole operation on one side. The caller frees it. */
oriel_datatype_t *layout_datatype(const layout_t *layout, side_t side, const value_type_t *type,
                                  size_t size);

#endif
