/*
 * The reduction kernels. A step combines one element or one vector of them; a kernel sweeps rows
 * with the steps of one operation and type. The steps use the compiler's vector types, so what is
 * vectorised does not depend on optimisation flags.
 */
#include "base/bytes.h"
#include "base/compiler.h"
#include "datatype/element.h"
#include "datatype/element_table.h"
#include "datatype/rows.h"

/* The operations, for scalars and vectors alike. A true comparison is 1 or all ones. */
#define APPLY_SUM(a, b, choose) ((a) + (b))
#define APPLY_PROD(a, b, choose) (1U * (a) * (b)) /* 1U: or uint16_t would overflow as an int */
#define APPLY_MIN(a, b, choose) choose((b) < (a), b, a)
#define APPLY_MAX(a, b, choose) choose((b) > (a), b, a)
#define APPLY_LAND(a, b, choose) (((a) != 0) & ((b) != 0) & 1)
#define APPLY_LOR(a, b, choose) ((((a) | (b)) != 0) & 1)
#define APPLY_LXOR(a, b, choose) ((((a) != 0) ^ ((b) != 0)) & 1)
#define APPLY_BAND(a, b, choose) ((a) & (b))
#define APPLY_BOR(a, b, choose) ((a) | (b))
#define APPLY_BXOR(a, b, choose) ((a) ^ (b))

#define CHOOSE_SCALAR(test, yes, no) ((test) ? (yes) : (no))
#define CHOOSE_VECTOR(test, yes, no)                                                               \
    (((test) & (__typeof__(test))(yes)) | (~(test) & (__typeof__(test))(no)))

/*
 * The operations of each kind of element, as X(how, operation, ...). A VECTOR kernel exists for
 * each instruction set. A SCALAR one exists once, so that a complex product cannot be fused on
 * some CPUs only. A WIDENED one is scalar too, and computes in float. A SHARED one is the twin's,
 * which also makes signed arithmetic wrap around.
 */
/* clang-format off */
#define ARITHMETIC(X, how, ...) X(how, SUM, __VA_ARGS__) X(how, PROD, __VA_ARGS__)
#define ORDERING(X, how, ...) X(how, MIN, __VA_ARGS__) X(how, MAX, __VA_ARGS__)
#define LOGIC(X, how, ...) \
    X(how, LAND, __VA_ARGS__) X(how, LOR, __VA_ARGS__) X(how, LXOR, __VA_ARGS__)
#define BITWISE(X, how, ...) \
    X(how, BAND, __VA_ARGS__) X(how, BOR, __VA_ARGS__) X(how, BXOR, __VA_ARGS__)

#define OPS_BITS(X, ...) BITWISE(X, SHARED, __VA_ARGS__)
#define OPS_LOGICAL(X, ...) LOGIC(X, SHARED, __VA_ARGS__)
#define OPS_SIGNED(X, ...) \
    ARITHMETIC(X, SHARED, __VA_ARGS__) ORDERING(X, VECTOR, __VA_ARGS__) \
    LOGIC(X, SHARED, __VA_ARGS__) BITWISE(X, SHARED, __VA_ARGS__)
#define OPS_UNSIGNED(X, ...) \
    ARITHMETIC(X, VECTOR, __VA_ARGS__) ORDERING(X, VECTOR, __VA_ARGS__) \
    LOGIC(X, VECTOR, __VA_ARGS__) BITWISE(X, VECTOR, __VA_ARGS__)
#define OPS_REAL(X, ...) ARITHMETIC(X, VECTOR, __VA_ARGS__) ORDERING(X, VECTOR, __VA_ARGS__)
#define OPS_LONG_REAL(X, ...) ARITHMETIC(X, SCALAR, __VA_ARGS__) ORDERING(X, SCALAR, __VA_ARGS__)
#define OPS_SHORT_REAL(X, ...) \
    ARITHMETIC(X, WIDENED, __VA_ARGS__) ORDERING(X, WIDENED, __VA_ARGS__)
#define OPS_SHORT_COMPLEX(X, ...) ARITHMETIC(X, WIDENED, __VA_ARGS__)
#define OPS_COMPLEX(X, ...) X(SHARED, SUM, __VA_ARGS__) X(SCALAR, PROD, __VA_ARGS__)
#define OPS_LONG_COMPLEX(X, ...) ARITHMETIC(X, SCALAR, __VA_ARGS__)
/* clang-format on */

enum { WIDTH_BASELINE = 16, WIDTH_AVX2 = 32, WIDTH_AVX512 = 64, BLOCK = 64 };

typedef struct step {
    void (*apply)(void *target, const void *source);
    size_t size;
} step_t;

typedef struct rows {
    char *target;
    const char *source;
    size_t length;
    size_t count;
    ptrdiff_t stride;
} rows_t;

/* The sweeps are inlined with constant steps, which then are inlined too. */

static ORIEL_INLINE void advance(rows_t *rows)
{
    rows->target = oriel_at(rows->target, rows->stride);
    rows->source += rows->length;
    rows->count--;
}

/* Covers `size` bytes, a constant, from `offset` on in the present row. */
static ORIEL_INLINE void cover(const rows_t *rows, size_t offset, size_t size, step_t step)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i += step.size) {
        step.apply(rows->target + offset + i, rows->source + offset + i);
    }
}

/* Covers what it can of the present row in units of `size`; returns where that ends. */
static ORIEL_INLINE size_t cover_rest(const rows_t *rows, size_t offset, size_t size, step_t step)
{
    for (; offset + size <= rows->length; offset += size) {
        cover(rows, offset, size, step);
    }
    return offset;
}

static ORIEL_INLINE void sweep_fixed(rows_t rows, size_t length, step_t step)
{
    for (; rows.count > 0; advance(&rows)) {
        cover(&rows, 0, length, step);
    }
}

static ORIEL_INLINE void sweep_scalars(rows_t rows, step_t one)
{
    for (; rows.count > 0; advance(&rows)) {
        cover_rest(&rows, 0, one.size, one);
    }
}

static ORIEL_INLINE void sweep_vectors(rows_t rows, step_t one, step_t narrow, step_t wide)
{
    if (rows.length == one.size) {
        sweep_fixed(rows, one.size, one);
    } else if (rows.length == narrow.size) {
        sweep_fixed(rows, narrow.size, narrow);
    } else if (rows.length == BLOCK / 2) {
        sweep_fixed(rows, BLOCK / 2, wide.size < BLOCK ? wide : narrow);
    } else if (rows.length == BLOCK) {
        sweep_fixed(rows, BLOCK, wide);
    } else {
        for (; rows.count > 0; advance(&rows)) {
            size_t offset = cover_rest(&rows, 0, BLOCK, wide);
            offset = cover_rest(&rows, offset, narrow.size, narrow);
            cover_rest(&rows, offset, one.size, one);
        }
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names */

#define UNALIGNED __attribute__((packed, may_alias))

#define DEFINE_STEP(name, op, type, choose)                                                        \
    static inline void name(void *target, const void *source)                                      \
    {                                                                                              \
        typedef type value_t;                                                                      \
        struct UNALIGNED cell {                                                                    \
            value_t value;                                                                         \
        };                                                                                         \
        value_t a = ((struct cell *)target)->value;                                                \
        value_t b = ((const struct cell *)source)->value;                                          \
        ((struct cell *)target)->value = (value_t)APPLY_##op(a, b, choose);                        \
    }

/* clang-format off */
#define WIDEN(half) \
    _Generic(half, oriel_half_t: oriel_half_widen, default: oriel_half_complex_widen)(half)
#define NARROW(wide) \
    _Generic(wide, float: oriel_half_narrow, default: oriel_half_complex_narrow)(wide)
/* clang-format on */

#define DEFINE_WIDENED_STEP(name, op, type)                                                        \
    static inline void name(void *target, const void *source)                                      \
    {                                                                                              \
        struct UNALIGNED cell {                                                                    \
            type value;                                                                            \
        };                                                                                         \
        __auto_type a = WIDEN(((struct cell *)target)->value);                                     \
        __auto_type b = WIDEN(((const struct cell *)source)->value);                               \
        ((struct cell *)target)->value = NARROW(APPLY_##op(a, b, CHOOSE_SCALAR));                  \
    }

#define DEFINE_PAIR_STEP(name, value_type, index_type, beats)                                      \
    static inline void name(void *target, const void *source)                                      \
    {                                                                                              \
        struct UNALIGNED pair {                                                                    \
            value_type value;                                                                      \
            index_type index;                                                                      \
        };                                                                                         \
        struct pair *a = target;                                                                   \
        const struct pair *b = source;                                                             \
        if (b->value beats a->value || (b->value == a->value && b->index < a->index)) {            \
            a->value = b->value;                                                                   \
            a->index = b->index;                                                                   \
        }                                                                                          \
    }

#define DEFINE_SCALAR_KERNEL(name, size)                                                           \
    static void name(void *target, const void *source, size_t length, size_t rows,                 \
                     ptrdiff_t stride)                                                             \
    {                                                                                              \
        sweep_scalars((rows_t){target, source, length, rows, stride}, (step_t){name##_one, size}); \
    }

#define DEFINE_VECTOR_KERNEL(name, op, type, isa)                                                  \
    ORIEL_TARGET_##isa DEFINE_STEP(name##_##isa##_step, op,                                        \
                                   type __attribute__((vector_size(WIDTH_##isa))), CHOOSE_VECTOR)  \
        ORIEL_TARGET_##isa static void name##_##isa(void *target, const void *source,              \
                                                    size_t length, size_t rows, ptrdiff_t stride)  \
    {                                                                                              \
        sweep_vectors((rows_t){target, source, length, rows, stride},                              \
                      (step_t){name##_one, sizeof(type)},                                          \
                      (step_t){name##_BASELINE_step, WIDTH_BASELINE},                              \
                      (step_t){name##_##isa##_step, WIDTH_##isa});                                 \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
#ifdef __x86_64__
#define EACH_ISA(X, ...) X(__VA_ARGS__, BASELINE) X(__VA_ARGS__, AVX2) X(__VA_ARGS__, AVX512)
#else
#define EACH_ISA(X, ...) X(__VA_ARGS__, BASELINE)
#endif

#define DEFINE_SHARED(name, op, type)
#define DEFINE_SCALAR(name, op, type) \
    DEFINE_STEP(name##_one, op, type, CHOOSE_SCALAR) \
    DEFINE_SCALAR_KERNEL(name, sizeof(type))
#define DEFINE_WIDENED(name, op, type) \
    DEFINE_WIDENED_STEP(name##_one, op, type) \
    DEFINE_SCALAR_KERNEL(name, sizeof(type))
#define DEFINE_VECTOR(name, op, type) \
    DEFINE_STEP(name##_one, op, type, CHOOSE_SCALAR) \
    EACH_ISA(DEFINE_VECTOR_KERNEL, name, op, type)
#define DEFINE_OP(how, op, element, type) DEFINE_##how(op##_##element, op, type)
#define DEFINE_ELEMENT(element, type, kind, twin, unused) OPS_##kind(DEFINE_OP, element, type)
#define DEFINE_PAIR(element, value_type, index_type) \
    DEFINE_PAIR_STEP(MINLOC_##element##_one, value_type, index_type, <) \
    DEFINE_PAIR_STEP(MAXLOC_##element##_one, value_type, index_type, >) \
    DEFINE_SCALAR_KERNEL(MINLOC_##element, sizeof(value_type) + sizeof(index_type)) \
    DEFINE_SCALAR_KERNEL(MAXLOC_##element, sizeof(value_type) + sizeof(index_type))

ORIEL_SCALARS(DEFINE_ELEMENT, )
ORIEL_PAIRS(DEFINE_PAIR)
/* clang-format on */

static void replace(void *target, const void *source, size_t length, size_t rows, ptrdiff_t stride)
{
    if (rows == 1) {
        oriel_row_copy(target, source, length);
    } else if (length > 0) {
        oriel_rows_copy_many(target, stride, source, (ptrdiff_t)length, length, rows);
    }
}

static void no_op(void *target, const void *source, size_t length, size_t rows, ptrdiff_t stride)
{
    (void)target, (void)source, (void)length, (void)rows, (void)stride;
}

/* clang-format off */
#define NAME_SHARED(op, element, twin, isa) op##_##twin##_##isa
#define NAME_SCALAR(op, element, twin, isa) op##_##element
#define NAME_WIDENED NAME_SCALAR
#define NAME_VECTOR(op, element, twin, isa) op##_##element##_##isa
#define LIST_OP(how, op, element, twin, isa) [ORIEL_OP_##op] = NAME_##how(op, element, twin, isa),
#define LIST_COMMON [ORIEL_OP_REPLACE] = replace, [ORIEL_OP_NO_OP] = no_op,
#define LIST_ELEMENT(element, type, kind, twin, isa) \
    [ORIEL_##element] = {LIST_COMMON OPS_##kind(LIST_OP, element, twin, isa)},
#define LIST_PAIR(element, value_type, index_type) \
    [ORIEL_##element] = {LIST_COMMON [ORIEL_OP_MINLOC] = MINLOC_##element, \
                                     [ORIEL_OP_MAXLOC] = MAXLOC_##element},
#define LIST_ISA(unused, isa) \
    [ORIEL_ISA_##isa] = {{ORIEL_SCALARS(LIST_ELEMENT, isa) ORIEL_PAIRS(LIST_PAIR)}},
/* clang-format on */

const oriel_kernels_t *oriel_kernels_for(oriel_isa_t isa)
{
    static const oriel_kernels_t kernels[] = {EACH_ISA(LIST_ISA, )};
    return &kernels[isa];
}

const oriel_kernels_t *oriel_kernels_best(void)
{
    return oriel_kernels_for(oriel_isa_best());
}
