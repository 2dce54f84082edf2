/* Picks a loop by the length of the rows, so that each row is a few moves of constant size. */
#include "datatype/rows.h"

#include "datatype/pause.h"

/* Beyond this, the C library's copy is worth its call. */
enum { LONG_ROW = 512 };

typedef char bytes32_t __attribute__((vector_size(32), aligned(1), may_alias));

typedef struct rows {
    char *to;
    ptrdiff_t to_stride;
    const char *from;
    ptrdiff_t from_stride;
    size_t length;
    size_t count;
    bool wide;      /* 32 bytes fit in a register */
    unsigned pause; /* cycles after each short row */
} rows_t;

static ORIEL_INLINE void advance(rows_t *rows)
{
    rows->to = oriel_at(rows->to, rows->to_stride);
    rows->from = oriel_at(rows->from, rows->from_stride);
    rows->count--;
}

/* Moves `size` bytes, a constant power of two or 0, from `offset` on in the present row. */
static ORIEL_INLINE void move(const rows_t *rows, size_t offset, size_t size)
{
    char *to = rows->to + offset;
    const char *from = rows->from + offset;
    size_t step = oriel_min(size, rows->wide ? sizeof(bytes32_t) : 16);
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i += step) {
        if (step == sizeof(bytes32_t)) {
            *(bytes32_t *)(to + i) = *(const bytes32_t *)(from + i);
        } else {
            memmove(to + i, from + i, step);
        }
    }
}

/* Each row is its first `head` bytes and its last `tail` bytes, which may overlap. */
static ORIEL_INLINE void copy_ends(rows_t rows, size_t head, size_t tail)
{
    if (rows.pause > 0) {
        for (; rows.count > 0; advance(&rows)) {
            move(&rows, 0, head);
            move(&rows, rows.length - tail, tail);
            oriel_pause(rows.pause);
        }
        return;
    }
#pragma GCC unroll 2
    for (; rows.count > 0; advance(&rows)) {
        move(&rows, 0, head);
        move(&rows, rows.length - tail, tail);
    }
}

/* Rows of `part` bytes to twice that. */
static ORIEL_INLINE void copy_short(rows_t rows, size_t part)
{
    if (rows.length == part) {
        copy_ends(rows, part, 0);
    } else if (rows.length <= part + part / 2) {
        copy_ends(rows, part, part / 2);
    } else {
        copy_ends(rows, part, part);
    }
}

static ORIEL_INLINE void copy_medium(rows_t rows)
{
    size_t last = rows.length - ORIEL_CACHE_LINE;
    for (; rows.count > 0; advance(&rows)) {
        for (size_t offset = 0; offset < last; offset += ORIEL_CACHE_LINE) {
            move(&rows, offset, ORIEL_CACHE_LINE);
        }
        move(&rows, last, ORIEL_CACHE_LINE);
    }
}

static ORIEL_NOINLINE void copy_long(void *to, ptrdiff_t to_stride, const char *from,
                                     ptrdiff_t from_stride, size_t length, size_t count)
{
    rows_t rows = {to, to_stride, from, from_stride, length, count, false, 0};
    for (; rows.count > 0; advance(&rows)) {
        memmove(rows.to, rows.from, length);
    }
}

/* For two sides that are both crowded. */
static ORIEL_INLINE bool share_sets(const rows_t *rows)
{
    size_t strides = (size_t)rows->to_stride | (size_t)rows->from_stride | ORIEL_CACHE_WAY_SIZE;
    size_t period = strides & -strides;
    return (((uintptr_t)rows->to ^ (uintptr_t)rows->from) & (period - 1)) < ORIEL_CACHE_LINE;
}

static ORIEL_INLINE unsigned choose_pause(const rows_t *rows)
{
    unsigned stores = oriel_pause_cycles(rows->length, rows->count, rows->to_stride);
    unsigned loads = oriel_pause_cycles(rows->length, rows->count, rows->from_stride);
    if (stores == 0) {
        /* Loads alone that are barely crowded lose by a pause. */
        return loads > ORIEL_SHORTEST_PAUSE ? loads : 0;
    }
    return loads > 0 && share_sets(rows) ? stores + loads - 1 : (unsigned)oriel_max(stores, loads);
}

static ORIEL_INLINE void copy(rows_t rows)
{
    if (rows.count > ORIEL_CACHE_WAYS && oriel_pause_pays()) {
        rows.pause = choose_pause(&rows);
    }
    if (rows.length > LONG_ROW) {
        copy_long(rows.to, rows.to_stride, rows.from, rows.from_stride, rows.length, rows.count);
    } else if (rows.length > 128) {
        copy_medium(rows);
    } else if (rows.length >= 64) {
        copy_short(rows, 64);
    } else if (rows.length >= 32) {
        copy_short(rows, 32);
    } else if (rows.length >= 16) {
        copy_short(rows, 16);
    } else if (rows.length >= 8) {
        copy_short(rows, 8);
    } else if (rows.length >= 4) {
        copy_short(rows, 4);
    } else if (rows.length >= 2) {
        copy_short(rows, 2);
    } else {
        copy_ends(rows, 1, 0);
    }
}

static void copy_baseline(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                          size_t length, size_t rows)
{
    copy((rows_t){to, to_stride, from, from_stride, length, rows, false, 0});
}

#ifdef __x86_64__
/* CPUs with AVX-512 use this one too: a 64-byte move of a misaligned row always splits a line. */
ORIEL_TARGET_AVX2 static void copy_avx2(char *to, ptrdiff_t to_stride, const char *from,
                                        ptrdiff_t from_stride, size_t length, size_t rows)
{
    copy((rows_t){to, to_stride, from, from_stride, length, rows, true, 0});
}
#endif

oriel_rows_copy_t oriel_rows_copy_for(oriel_isa_t isa)
{
#ifdef __x86_64__
    if (isa >= ORIEL_ISA_AVX2) {
        return copy_avx2;
    }
#endif
    (void)isa;
    return copy_baseline;
}

void oriel_rows_copy_many(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                          size_t length, size_t rows)
{
    oriel_rows_copy_for(oriel_isa_best())(to, to_stride, from, from_stride, length, rows);
}
