/* This file is built with -O3. Each loop is inlined with its constants, as if written in place. */
#include "tools/bench/micro/bare.h"

#include <string.h>

#define IN_PLACE static inline __attribute__((always_inline))

/* Costs nothing, but keeps the compiler from merging or dropping iterations. */
IN_PLACE void keep(void)
{
    __asm__ volatile("" ::: "memory");
}

/* Given a short row of known width, GCC may choose narrower vectors than the CPU has. */
enum { VECTOR = 32 };
#define IN_VECTORS __attribute__((vector_size(VECTOR), aligned(1), may_alias))

IN_PLACE bool is_whole_vectors(size_t width)
{
    return __builtin_constant_p(width) && width % VECTOR == 0;
}

IN_PLACE void copy(void *restrict to, const void *restrict from, size_t width)
{
    typedef double vector_t IN_VECTORS;
    if (!is_whole_vectors(width)) {
        memcpy(to, from, width);
        return;
    }
    for (size_t i = 0; i < width / VECTOR; i++) {
        ((vector_t *)to)[i] = ((const vector_t *)from)[i];
    }
}

#define DEFINE_ADD(name, type)                                                                     \
    IN_PLACE void name(void *restrict to, const void *restrict from, size_t width)                 \
    {                                                                                              \
        typedef type element_t;                                                                    \
        typedef type vector_t IN_VECTORS;                                                          \
        if (is_whole_vectors(width)) {                                                             \
            for (size_t i = 0; i < width / VECTOR; i++) {                                          \
                ((vector_t *)to)[i] += ((const vector_t *)from)[i];                                \
            }                                                                                      \
            return;                                                                                \
        }                                                                                          \
        for (size_t i = 0; i < width / sizeof(element_t); i++) {                                   \
            ((element_t *)to)[i] += ((const element_t *)from)[i];                                  \
        }                                                                                          \
    }

DEFINE_ADD(add_chars, uint8_t)
DEFINE_ADD(add_ints, uint32_t)
DEFINE_ADD(add_longs, uint64_t)
DEFINE_ADD(add_floats, float)
DEFINE_ADD(add_doubles, double)

/* ORIEL_BYTE stands for a copy, and any other element for a sum. */
IN_PLACE void move_row(oriel_element_t element, void *to, const void *from, size_t width)
{
    switch (element) {
    case ORIEL_BYTE:
        copy(to, from, width);
        break;
    case ORIEL_INT8:
        add_chars(to, from, width);
        break;
    case ORIEL_INT32:
        add_ints(to, from, width);
        break;
    case ORIEL_INT64:
        add_longs(to, from, width);
        break;
    case ORIEL_FLOAT:
        add_floats(to, from, width);
        break;
    default:
        add_doubles(to, from, width);
        break;
    }
}

typedef struct move {
    bare_side_t to;
    bare_side_t from;
    size_t batch;
    size_t rows;
    uint64_t iterations;
} move_t;

IN_PLACE void move_rows(move_t move, oriel_element_t element, size_t width)
{
    for (uint64_t i = 0; i < move.iterations; i++) {
        for (size_t index = 0; index < move.batch; index++) {
            char *to = move.to.bytes + index * move.to.span;
            const char *from = move.from.bytes + index * move.from.span;
            for (size_t row = 0; row < move.rows; row++) {
                move_row(element, to + row * move.to.stride, from + row * move.from.stride, width);
            }
        }
        keep();
    }
}

/* Whoever copies a patch by hand knows how wide it is. */
IN_PLACE void move_by_width(move_t move, oriel_element_t element, size_t width)
{
    if (width == 8) {
        move_rows(move, element, 8);
    } else if (width == 16) {
        move_rows(move, element, 16);
    } else if (width == 32) {
        move_rows(move, element, 32);
    } else if (width == 64) {
        move_rows(move, element, 64);
    } else {
        move_rows(move, element, width);
    }
}

IN_PLACE void move_by_element(move_t move, oriel_element_t element, size_t width)
{
    if (element == ORIEL_BYTE) {
        move_by_width(move, ORIEL_BYTE, width);
    } else if (element == ORIEL_INT8) {
        move_by_width(move, ORIEL_INT8, width);
    } else if (element == ORIEL_INT32) {
        move_by_width(move, ORIEL_INT32, width);
    } else if (element == ORIEL_INT64) {
        move_by_width(move, ORIEL_INT64, width);
    } else if (element == ORIEL_FLOAT) {
        move_by_width(move, ORIEL_FLOAT, width);
    } else {
        move_by_width(move, ORIEL_DOUBLE, width);
    }
}

typedef struct mover {
    const char *instructions;
    void (*run)(const move_t *move, oriel_element_t element, size_t width);
} mover_t;

static void move_portably(const move_t *move, oriel_element_t element, size_t width)
{
    move_by_element(*move, element, width);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void move_with_avx2(const move_t *move,
                                                           oriel_element_t element, size_t width)
{
    move_by_element(*move, element, width);
}

__attribute__((target("avx512bw,avx512vl"))) static void
move_with_avx512(const move_t *move, oriel_element_t element, size_t width)
{
    move_by_element(*move, element, width);
}
#endif

static mover_t best_mover(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
        return (mover_t){"AVX-512", move_with_avx512};
    }
    if (__builtin_cpu_supports("avx2")) {
        return (mover_t){"AVX2", move_with_avx2};
    }
#endif
    return (mover_t){"the compiler's default instructions", move_portably};
}

const char *bare_instructions(void)
{
    return best_mover().instructions;
}

/* ThreadSanitizer does not model fences, and GCC says so. No thread depends on this one. */
#if defined(__SANITIZE_THREAD__) && !defined(__clang__) && __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wtsan"
#endif

/* One load and one store, or one atomic instruction. */
#define DEFINE_WORD_LOOPS(name, type)                                                              \
    typedef type name##_t;                                                                         \
    static void name(const bare_work_t *work, const move_t *move)                                  \
    {                                                                                              \
        name##_t *to = (void *)move->to.bytes;                                                     \
        const name##_t *from = (const void *)move->from.bytes;                                     \
        name##_t *result = (void *)work->result.bytes;                                             \
        uint64_t left = move->iterations;                                                          \
        if (work->operation == OP_FOP) {                                                           \
            for (; left > 0; left--) {                                                             \
                *result = __atomic_fetch_add(to, *from, __ATOMIC_SEQ_CST);                         \
            }                                                                                      \
        } else if (work->operation == OP_CAS) {                                                    \
            for (name##_t held = *to; left > 0; left--, held = (name##_t) ~held) {                 \
                *result = __sync_val_compare_and_swap(to, held, (name##_t) ~held);                 \
            }                                                                                      \
        } else {                                                                                   \
            for (; left > 0; left--) {                                                             \
                *to = *from;                                                                       \
                __atomic_thread_fence(__ATOMIC_SEQ_CST);                                           \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_WORD_LOOPS(repeat_8_bits, uint8_t)
DEFINE_WORD_LOOPS(repeat_16_bits, uint16_t)
DEFINE_WORD_LOOPS(repeat_32_bits, uint32_t)
DEFINE_WORD_LOOPS(repeat_64_bits, uint64_t)

static bool repeat_word(const bare_work_t *work, const move_t *move)
{
    static void (*const by_width[])(const bare_work_t *, const move_t *) = {
        [1] = repeat_8_bits, [2] = repeat_16_bits, [4] = repeat_32_bits, [8] = repeat_64_bits};
    bool has_instruction = !operation_sums(work->operation) ||
                           (work->operation == OP_FOP && !value_type_is_floating(work->type));
    if (!has_instruction || work->batch > 1 || work->rows > 1 ||
        work->width >= sizeof(by_width) / sizeof(*by_width) || by_width[work->width] == NULL) {
        return false;
    }
    by_width[work->width](work, move);
    return true;
}

void bare_iterate(const bare_work_t *work, uint64_t iterations)
{
    move_t fetch = {work->result, work->target, work->batch, work->rows, iterations};
    move_t send = {work->target, work->source, work->batch, work->rows, iterations};
    const move_t *move = work->operation == OP_GET ? &fetch : &send;
    if (repeat_word(work, move)) {
        return;
    }

    mover_t mover = best_mover();
    if (!operation_sums(work->operation)) {
        mover.run(move, ORIEL_BYTE, work->width);
    } else if (work->operation == OP_ACC) {
        mover.run(move, work->type->element, work->width);
    } else {
        fetch.iterations = send.iterations = 1;
        for (uint64_t i = 0; i < iterations; i++) {
            mover.run(&fetch, ORIEL_BYTE, work->width);
            mover.run(&send, work->type->element, work->width);
        }
    }
}
