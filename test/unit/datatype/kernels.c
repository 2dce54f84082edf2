/* Every kernel of every instruction set that this CPU has, against arithmetic in wide types. */
#include "../../support/random_type.h"
#include "../../support/reals.h"
#include "common.h"
#include "datatype/element.h"

#include <complex.h>
#include <math.h>

enum { MAX_ELEMENTS = 131, MAX_ROWS = 5, MAX_GAP = 7 };
enum { BUFFER = (MAX_ELEMENTS * ORIEL_ELEMENT_MAX_SIZE + MAX_GAP) * MAX_ROWS + 64 };

typedef enum form { ABSENT, BITS, TRUTH, SIGNED, UNSIGNED, REAL, HALF, QUAD } form_t;

typedef struct field {
    form_t form;
    size_t size;
} field_t;

/* The second field is an imaginary part or an index. */
static const field_t fields[ORIEL_ELEMENT_COUNT][2] = {
    [ORIEL_BYTE] = {{BITS, 1}},
    [ORIEL_BOOL] = {{TRUTH, 1}},
    [ORIEL_INT8] = {{SIGNED, 1}},
    [ORIEL_INT16] = {{SIGNED, 2}},
    [ORIEL_INT32] = {{SIGNED, 4}},
    [ORIEL_INT64] = {{SIGNED, 8}},
    [ORIEL_UINT8] = {{UNSIGNED, 1}},
    [ORIEL_UINT16] = {{UNSIGNED, 2}},
    [ORIEL_UINT32] = {{UNSIGNED, 4}},
    [ORIEL_UINT64] = {{UNSIGNED, 8}},
    [ORIEL_FLOAT] = {{REAL, 4}},
    [ORIEL_DOUBLE] = {{REAL, 8}},
    [ORIEL_LONG_DOUBLE] = {{REAL, sizeof(long double)}},
    [ORIEL_FLOAT_COMPLEX] = {{REAL, 4}, {REAL, 4}},
    [ORIEL_DOUBLE_COMPLEX] = {{REAL, 8}, {REAL, 8}},
    [ORIEL_LONG_DOUBLE_COMPLEX] = {{REAL, sizeof(long double)}, {REAL, sizeof(long double)}},
    [ORIEL_SHORT_INT] = {{SIGNED, 2}, {SIGNED, 4}},
    [ORIEL_INT_INT] = {{SIGNED, 4}, {SIGNED, 4}},
    [ORIEL_LONG_INT] = {{SIGNED, sizeof(long)}, {SIGNED, 4}},
    [ORIEL_FLOAT_INT] = {{REAL, 4}, {SIGNED, 4}},
    [ORIEL_DOUBLE_INT] = {{REAL, 8}, {SIGNED, 4}},
    [ORIEL_LONG_DOUBLE_INT] = {{REAL, sizeof(long double)}, {SIGNED, 4}},
    [ORIEL_FLOAT_FLOAT] = {{REAL, 4}, {REAL, 4}},
    [ORIEL_DOUBLE_DOUBLE] = {{REAL, 8}, {REAL, 8}},
    [ORIEL_HALF] = {{HALF, 2}},
    [ORIEL_QUAD] = {{QUAD, 16}},
    [ORIEL_HALF_COMPLEX] = {{HALF, 2}, {HALF, 2}},
    [ORIEL_QUAD_COMPLEX] = {{QUAD, 16}, {QUAD, 16}},
};

/* A field's value: `bits` if it is an integer, extended by its sign, and otherwise `real`. */
typedef struct number {
    uint64_t bits;
    long double real;
} number_t;

typedef struct value {
    number_t of[2];
} value_t;

typedef union cell {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float single;
    double twice;
    long double extended;
    binary128_t quad;
} cell_t;

static number_t load_number(field_t field, const char *address)
{
    cell_t cell = {0};
    memcpy(&cell, address, field.size);
    if (field.form > REAL) {
        return (number_t){.real =
                              field.form == HALF ? half_value(cell.u16) : (long double)cell.quad};
    }
    if (field.form == REAL) {
        long double wide = field.size == 8 ? cell.twice : cell.extended;
        return (number_t){.real = field.size == 4 ? cell.single : wide};
    }
    const uint64_t by_size[] = {[1] = cell.u8, [2] = cell.u16, [4] = cell.u32, [8] = cell.u64};
    uint64_t sign = field.form == SIGNED ? (uint64_t)1 << (8 * field.size - 1) : 0;
    return (number_t){.bits = (by_size[field.size] ^ sign) - sign};
}

static void store_number(field_t field, char *address, number_t number)
{
    if (field.form > REAL) {
        const cell_t cell = field.form == HALF ? (cell_t){.u16 = half_nearest((double)number.real)}
                                               : (cell_t){.quad = number.real};
        memcpy(address, &cell, field.size);
        return;
    }
    const cell_t integers[] = {[1] = {.u8 = (uint8_t)number.bits},
                               [2] = {.u16 = (uint16_t)number.bits},
                               [4] = {.u32 = (uint32_t)number.bits},
                               [8] = {.u64 = number.bits}};
    const cell_t reals[] = {
        {.single = (float)number.real}, {.twice = (double)number.real}, {.extended = number.real}};
    memcpy(address, field.form == REAL ? &reals[field.size / 8] : &integers[field.size],
           field.size);
}

static value_t load(oriel_element_t element, const char *address)
{
    const field_t *field = fields[element];
    return (value_t){
        {load_number(field[0], address), load_number(field[1], address + field[0].size)}};
}

static void store(oriel_element_t element, char *address, value_t value)
{
    store_number(fields[element][0], address, value.of[0]);
    store_number(fields[element][1], address + fields[element][0].size, value.of[1]);
}

/* Zeros and ties are common. Reals are such that sums and products are exact in a float. */
static number_t random_number(uint64_t *seed, field_t field)
{
    uint64_t small = random_below(seed, 4) - 1;
    uint64_t large = (uint64_t)random_below(seed, INT32_MAX) * 0x9e3779b97f4a7c15U;
    bool is_small = random_below(seed, 2) == 0;
    long double real = is_small ? (int64_t)small : (int64_t)(large >> 55) - 256;
    uint64_t bits = is_small ? small : large;
    return (number_t){field.form == TRUTH ? bits & 1 : bits, real / 4};
}

static void store_random(uint64_t *seed, oriel_element_t element, char *address)
{
    value_t value;
    value.of[0] = random_number(seed, fields[element][0]);
    value.of[1] = random_number(seed, fields[element][1]);
    store(element, address, value);
}

static bool less(field_t field, number_t a, number_t b)
{
    if (field.form >= REAL) {
        return a.real < b.real;
    }
    return field.form == SIGNED ? (int64_t)a.bits < (int64_t)b.bits : a.bits < b.bits;
}

static value_t locate(const field_t *field, bool least, value_t a, value_t b)
{
    if (less(field[0], a.of[0], b.of[0])) {
        return least ? a : b;
    }
    if (less(field[0], b.of[0], a.of[0])) {
        return least ? b : a;
    }
    return less(field[1], b.of[1], a.of[1]) ? b : a;
}

static value_t arithmetic(uint64_t bits, long double complex number)
{
    return (value_t){{{bits, creall(number)}, {0, cimagl(number)}}};
}

static value_t combine(oriel_element_t element, oriel_op_t op, value_t a, value_t b)
{
    const field_t *field = fields[element];
    uint64_t x = a.of[0].bits;
    uint64_t y = b.of[0].bits;
    long double complex u = a.of[0].real + a.of[1].real * I;
    long double complex v = b.of[0].real + b.of[1].real * I;
    const uint64_t bits[ORIEL_OP_COUNT] = {
        [ORIEL_OP_LAND] = x && y, [ORIEL_OP_LOR] = x || y, [ORIEL_OP_LXOR] = !x != !y,
        [ORIEL_OP_BAND] = x & y,  [ORIEL_OP_BOR] = x | y,  [ORIEL_OP_BXOR] = x ^ y,
    };
    switch (op) {
    case ORIEL_OP_REPLACE:
        return b;
    case ORIEL_OP_NO_OP:
        return a;
    case ORIEL_OP_SUM:
        return arithmetic(x + y, u + v);
    case ORIEL_OP_PROD:
        return arithmetic(x * y, u * v);
    case ORIEL_OP_MIN:
    case ORIEL_OP_MINLOC:
        return locate(field, true, a, b);
    case ORIEL_OP_MAX:
    case ORIEL_OP_MAXLOC:
        return locate(field, false, a, b);
    default:
        return arithmetic(bits[op], 0);
    }
}

static bool applies(oriel_element_t element, oriel_op_t op)
{
    form_t form = fields[element][0].form;
    bool pair = element >= ORIEL_SHORT_INT && element <= ORIEL_DOUBLE_DOUBLE;
    bool integer = !pair && (form == SIGNED || form == UNSIGNED);
    bool number = !pair && (integer || form >= REAL);
    if (op == ORIEL_OP_SUM || op == ORIEL_OP_PROD) {
        return number;
    }
    if (op == ORIEL_OP_MIN || op == ORIEL_OP_MAX) {
        return number && fields[element][1].form == ABSENT;
    }
    if (op >= ORIEL_OP_LAND && op <= ORIEL_OP_BXOR) {
        return integer || form == (op <= ORIEL_OP_LXOR ? TRUTH : BITS);
    }
    return pair || op <= ORIEL_OP_NO_OP;
}

typedef struct subject {
    oriel_isa_t isa;
    oriel_element_t element;
    oriel_op_t op;
} subject_t;

static void check_value(subject_t subject, const char *address, const char *expected)
{
    value_t a = load(subject.element, address);
    value_t b = load(subject.element, expected);
    for (size_t i = 0; i < 2; i++) {
        if (a.of[i].bits != b.of[i].bits || a.of[i].real != b.of[i].real) {
            fail_msg("%s of %s is wrong in instruction set %d", oriel_op_name(subject.op),
                     oriel_elements[subject.element].name, (int)subject.isa);
        }
    }
}

static void check_rows(uint64_t *seed, subject_t subject, size_t count, size_t rows)
{
    static char target[BUFFER];
    static char expected[BUFFER];
    static char operands[BUFFER];
    oriel_element_t element = subject.element;
    size_t size = oriel_elements[element].size;
    size_t pitch = count * size + random_below(seed, MAX_GAP + 1);
    bool backwards = random_below(seed, 2) == 0;
    ptrdiff_t stride = backwards ? -(ptrdiff_t)pitch : (ptrdiff_t)pitch;
    ptrdiff_t first = (ptrdiff_t)(1 + random_below(seed, 32) + (backwards ? rows - 1 : 0) * pitch);
    char *source = operands + random_below(seed, 32);
    memset(target, '.', BUFFER);
    memset(expected, '.', BUFFER);
    for (size_t i = 0; i < count * rows; i++) {
        ptrdiff_t at = first + (ptrdiff_t)(i / count) * stride + (ptrdiff_t)(i % count * size);
        store_random(seed, element, target + at);
        store_random(seed, element, source + i * size);
        store(element, expected + at,
              combine(element, subject.op, load(element, target + at),
                      load(element, source + i * size)));
    }

    oriel_kernels_for(subject.isa)
        ->of[element][subject.op](target + first, source, count * size, rows, stride);

    /* By value first, as a long double has bytes that mean nothing; then the gaps. */
    for (size_t i = 0; i < count * rows; i++) {
        ptrdiff_t at = first + (ptrdiff_t)(i / count) * stride + (ptrdiff_t)(i % count * size);
        check_value(subject, target + at, expected + at);
        memcpy(target + at, expected + at, size);
    }
    assert_int_equal(memcmp(target, expected, BUFFER), 0);
}

static void check_kernel(uint64_t *seed, subject_t subject)
{
    static const size_t counts[] = {0, 1, 2, 3, 4, 7, 8, 16, 17, 32, 63, 64, 65, MAX_ELEMENTS};
    oriel_kernel_t kernel = oriel_kernels_for(subject.isa)->of[subject.element][subject.op];
    assert_int_equal(kernel != NULL, applies(subject.element, subject.op));
    if (kernel == NULL) {
        return;
    }
    for (size_t i = 0; i < ORIEL_COUNT_OF(counts); i++) {
        check_rows(seed, subject, counts[i], 1);
        check_rows(seed, subject, counts[i], 2 + random_below(seed, MAX_ROWS - 1));
    }
    /* What overlap leaves behind is not specified, but it is no crash and no sanitizer's report. */
    char overlapping[9 * ORIEL_ELEMENT_MAX_SIZE] = {0};
    size_t size = oriel_elements[subject.element].size;
    kernel(overlapping + size, overlapping, 8 * size, 1, 0);
    kernel(overlapping, overlapping + 1, 2 * size, 4, (ptrdiff_t)size);
}

static void check_isa(oriel_isa_t isa)
{
    if (isa > oriel_isa_best()) {
        print_message("this CPU lacks the instructions\n");
        skip();
    }
    uint64_t seed = isa;
    for (unsigned element = 0; element < ORIEL_ELEMENT_COUNT; element++) {
        for (unsigned op = 0; op < ORIEL_OP_COUNT; op++) {
            check_kernel(&seed, (subject_t){isa, (oriel_element_t)element, (oriel_op_t)op});
        }
    }
}

static void baseline_kernels_are_right(void **state)
{
    (void)state;
    check_isa(ORIEL_ISA_BASELINE);
}

static void avx2_kernels_are_right(void **state)
{
    (void)state;
    check_isa(ORIEL_ISA_AVX2);
}

static void avx512_kernels_are_right(void **state)
{
    (void)state;
    check_isa(ORIEL_ISA_AVX512);
}

enum { LANES = 19 }; /* a wide, a narrow and a scalar step */

static void check_doubles(oriel_kernel_t kernel, double target, double operand, double expected)
{
    double targets[LANES];
    double operands[LANES];
    for (size_t i = 0; i < LANES; i++) {
        targets[i] = target;
        operands[i] = operand;
    }
    kernel(targets, operands, sizeof(targets), 1, 0);
    for (size_t i = 0; i < LANES; i++) {
        assert_memory_equal(&targets[i], &expected, sizeof(expected));
    }
}

static void min_and_max_keep_the_target_if_neither_is_greater(void **state)
{
    (void)state;
    for (unsigned isa = 0; isa <= oriel_isa_best(); isa++) {
        for (unsigned op = ORIEL_OP_MIN; op <= ORIEL_OP_MAX; op++) {
            oriel_kernel_t kernel = oriel_kernels_for((oriel_isa_t)isa)->of[ORIEL_DOUBLE][op];
            check_doubles(kernel, 1.0, NAN, 1.0);
            check_doubles(kernel, NAN, 1.0, NAN);
            check_doubles(kernel, -0.0, 0.0, -0.0);
            check_doubles(kernel, 0.0, -0.0, 0.0);
        }
    }
}

static void a_complex_product_is_not_fused(void **state)
{
    (void)state;
    double part =
        1.0 + 0x1p-30; /* its square is inexact, and a fused one leaves the error behind */
    double number[2] = {part, part};
    oriel_kernels_best()->of[ORIEL_DOUBLE_COMPLEX][ORIEL_OP_PROD](number, number, 16, 1, 0);
    assert_true(number[0] == 0.0 && number[1] == 2.0 + 0x1p-28);
}

static uint16_t apply_to_half(oriel_op_t op, uint16_t target, uint16_t operand)
{
    oriel_kernels_best()->of[ORIEL_HALF][op](&target, &operand, sizeof(target), 1, 0);
    return target;
}

/* Every finite half meets operands that make ties, subnormal numbers and overflows. */
static void halves_are_rounded_to_the_nearest(void **state)
{
    (void)state;
    static const uint16_t operands[] = {0x0000, 0x8000, 0x0001, 0x83FF, 0x1000, 0x3555,
                                        0x3800, 0xBC00, 0x3C01, 0x3E00, 0x4C00, 0x7BFF};
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        uint16_t a = (uint16_t)bits;
        for (size_t i = 0; (a & HALF_INFINITY) != HALF_INFINITY && i < ORIEL_COUNT_OF(operands);
             i++) {
            uint16_t b = operands[i];
            assert_int_equal(apply_to_half(ORIEL_OP_SUM, a, b),
                             half_nearest(half_value(a) + half_value(b)));
            assert_int_equal(apply_to_half(ORIEL_OP_PROD, a, b),
                             half_nearest(half_value(a) * half_value(b)));
        }
    }
}

static void halves_keep_infinities_and_nans(void **state)
{
    (void)state;
    const uint16_t one = 0x3C00;
    const uint16_t nan = HALF_INFINITY | 0x200;
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        assert_int_equal(apply_to_half(ORIEL_OP_MAX, (uint16_t)bits, nan), bits);
    }
    assert_int_equal(apply_to_half(ORIEL_OP_MAX, one, HALF_INFINITY), HALF_INFINITY);
    assert_int_equal(apply_to_half(ORIEL_OP_SUM, one, HALF_INFINITY), HALF_INFINITY);
    assert_int_equal(apply_to_half(ORIEL_OP_SUM, one, nan) & nan, nan);
    assert_int_equal(apply_to_half(ORIEL_OP_PROD, 0, HALF_INFINITY) & nan, nan);
}

static void quads_have_all_their_bits(void **state)
{
    (void)state;
    const binary128_t last_bit = 0x1p-112;
    binary128_t sum[2] = {1, -1};
    const binary128_t operand[2] = {last_bit, last_bit};
    oriel_kernels_best()->of[ORIEL_QUAD][ORIEL_OP_SUM](sum, operand, sizeof(sum), 1, 0);
    oriel_kernels_best()->of[ORIEL_QUAD_COMPLEX][ORIEL_OP_SUM](sum, operand, sizeof(sum), 1, 0);
    assert_true(sum[0] - 1 == 2 * last_bit && sum[1] + 1 == 2 * last_bit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(baseline_kernels_are_right),
        cmocka_unit_test(avx2_kernels_are_right),
        cmocka_unit_test(avx512_kernels_are_right),
        cmocka_unit_test(min_and_max_keep_the_target_if_neither_is_greater),
        cmocka_unit_test(a_complex_product_is_not_fused),
        cmocka_unit_test(halves_are_rounded_to_the_nearest),
        cmocka_unit_test(halves_keep_infinities_and_nans),
        cmocka_unit_test(quads_have_all_their_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
