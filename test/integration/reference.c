#include "reference.h"

#include "../support/reals.h"

#include <string.h>

typedef enum family { BYTE, LOGICAL, SIGNED, UNSIGNED, FLOATING, COMPLEX, PAIR } family_t;

/* A number within an element: all of it, or half of a complex number or a pair. */
typedef struct part {
    size_t offset;
    size_t size;
    bool floating;
    bool quad; /* which its size does not tell from a long double */
} part_t;

typedef struct layout {
    family_t family;
    size_t extent;
    part_t parts[2];
} layout_t;

/* The second part starts at the larger of the two sizes. */
/* clang-format off */
#define PART(offset, type) {(offset), sizeof(type), (type)0.5 > 0, false}
#define SCALAR(family, type) {(family), sizeof(type), {PART(0, type)}}
#define HALF(first, second) sizeof(union { first a; second b; })
#define TWO(family, first, second) \
    {(family), 2 * HALF(first, second), {PART(0, first), PART(HALF(first, second), second)}}
/* clang-format on */

static const layout_t layouts[ELEMENT_COUNT] = {
    [ORIEL_BYTE] = SCALAR(BYTE, uint8_t),
    [ORIEL_BOOL] = SCALAR(LOGICAL, uint8_t),
    [ORIEL_INT8] = SCALAR(SIGNED, int8_t),
    [ORIEL_INT16] = SCALAR(SIGNED, int16_t),
    [ORIEL_INT32] = SCALAR(SIGNED, int32_t),
    [ORIEL_INT64] = SCALAR(SIGNED, int64_t),
    [ORIEL_UINT8] = SCALAR(UNSIGNED, uint8_t),
    [ORIEL_UINT16] = SCALAR(UNSIGNED, uint16_t),
    [ORIEL_UINT32] = SCALAR(UNSIGNED, uint32_t),
    [ORIEL_UINT64] = SCALAR(UNSIGNED, uint64_t),
    [ORIEL_FLOAT] = SCALAR(FLOATING, float),
    [ORIEL_DOUBLE] = SCALAR(FLOATING, double),
    [ORIEL_LONG_DOUBLE] = SCALAR(FLOATING, long double),
    [ORIEL_FLOAT_COMPLEX] = TWO(COMPLEX, float, float),
    [ORIEL_DOUBLE_COMPLEX] = TWO(COMPLEX, double, double),
    [ORIEL_LONG_DOUBLE_COMPLEX] = TWO(COMPLEX, long double, long double),
    [ORIEL_SHORT_INT] = TWO(PAIR, short, int),
    [ORIEL_INT_INT] = TWO(PAIR, int, int),
    [ORIEL_LONG_INT] = TWO(PAIR, long, int),
    [ORIEL_FLOAT_INT] = TWO(PAIR, float, int),
    [ORIEL_DOUBLE_INT] = TWO(PAIR, double, int),
    [ORIEL_LONG_DOUBLE_INT] = TWO(PAIR, long double, int),
    [ORIEL_FLOAT_FLOAT] = TWO(PAIR, float, float),
    [ORIEL_DOUBLE_DOUBLE] = TWO(PAIR, double, double),
    [ORIEL_HALF] = {FLOATING, 2, {{0, 2, true, false}}},
    [ORIEL_QUAD] = {FLOATING, 16, {{0, 16, true, true}}},
    [ORIEL_HALF_COMPLEX] = {COMPLEX, 4, {{0, 2, true, false}, {2, 2, true, false}}},
    [ORIEL_QUAD_COMPLEX] = {COMPLEX, 32, {{0, 16, true, true}, {16, 16, true, true}}},
};

typedef union scalar {
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    uint16_t half;
    float single;
    double twice;
    long double extended;
    binary128_t quad;
} scalar_t;

size_t reference_extent(oriel_element_t element)
{
    return layouts[element].extent;
}

static bool is_integer(family_t family)
{
    return family == SIGNED || family == UNSIGNED;
}

bool reference_is_integral(oriel_element_t element)
{
    return layouts[element].family <= UNSIGNED;
}

bool reference_can_swap(oriel_element_t element)
{
    const layout_t *layout = &layouts[element];
    return layout->parts[0].size + layout->parts[1].size == layout->extent &&
           element != ORIEL_LONG_DOUBLE && element != ORIEL_LONG_DOUBLE_COMPLEX;
}

bool reference_applies(oriel_element_t element, oriel_op_t op)
{
    family_t family = layouts[element].family;
    switch (op) {
    case ORIEL_OP_SUM:
    case ORIEL_OP_PROD:
        return is_integer(family) || family == FLOATING || family == COMPLEX;
    case ORIEL_OP_MIN:
    case ORIEL_OP_MAX:
        return is_integer(family) || family == FLOATING;
    case ORIEL_OP_LAND:
    case ORIEL_OP_LOR:
    case ORIEL_OP_LXOR:
        return is_integer(family) || family == LOGICAL;
    case ORIEL_OP_BAND:
    case ORIEL_OP_BOR:
    case ORIEL_OP_BXOR:
        return is_integer(family) || family == BYTE;
    case ORIEL_OP_MINLOC:
    case ORIEL_OP_MAXLOC:
        return family == PAIR;
    default:
        return true;
    }
}

/* Extends the sign of unsigned numbers too, which keeps their order as unsigned 64-bit ones. */
static int64_t load_integer(const unsigned char *item, part_t part)
{
    scalar_t value = {0};
    memcpy(&value, item + part.offset, part.size);
    if (part.size <= sizeof(int16_t)) {
        return part.size == sizeof(int8_t) ? value.int8 : value.int16;
    }
    return part.size == sizeof(int32_t) ? value.int32 : value.int64;
}

static void store_integer(unsigned char *item, part_t part, uint64_t bits)
{
    scalar_t value = {.int64 = (int64_t)bits};
    if (part.size == sizeof(int8_t)) {
        value.int8 = (int8_t)bits;
    } else if (part.size == sizeof(int16_t)) {
        value.int16 = (int16_t)bits;
    } else if (part.size == sizeof(int32_t)) {
        value.int32 = (int32_t)bits;
    }
    memcpy(item + part.offset, &value, part.size);
}

static long double load(const unsigned char *item, part_t part)
{
    if (!part.floating) {
        return (long double)load_integer(item, part);
    }
    scalar_t value = {0};
    memcpy(&value, item + part.offset, part.size);
    if (part.quad) {
        return (long double)value.quad;
    }
    if (part.size == sizeof(value.half)) {
        return half_value(value.half);
    }
    if (part.size == sizeof(float)) {
        return (long double)value.single;
    }
    return part.size == sizeof(double) ? (long double)value.twice : value.extended;
}

static void store(unsigned char *item, part_t part, long double number)
{
    if (!part.floating) {
        store_integer(item, part, (uint64_t)(int64_t)number);
        return;
    }
    scalar_t value = {.extended = number};
    if (part.quad) {
        value.quad = number;
    } else if (part.size == sizeof(value.half)) {
        value.half = half_nearest((double)number);
    } else if (part.size == sizeof(float)) {
        value.single = (float)number;
    } else if (part.size == sizeof(double)) {
        value.twice = (double)number;
    }
    memcpy(item + part.offset, &value, part.size);
}

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ (*state >> 33);
}

void reference_fill(oriel_element_t element, void *items, size_t count, uint64_t seed)
{
    const layout_t *layout = &layouts[element];
    for (unsigned char *item = items; count > 0; count--, item += layout->extent) {
        uint64_t first = next_random(&seed);
        uint64_t second = next_random(&seed);
        if (layout->family == LOGICAL) {
            store_integer(item, layout->parts[0], first % 2);
        } else if (layout->family <= UNSIGNED) {
            store_integer(item, layout->parts[0], second % 4 == 0 ? 0 : first);
        } else if (layout->family == PAIR) {
            store(item, layout->parts[0], (long double)(first % 5) - 2);
            store(item, layout->parts[1], (long double)(second % 200000) - 100000);
        } else if (layout->parts[0].size == sizeof(uint16_t)) {
            store(item, layout->parts[0], (long double)(first % 9) - 4);
            store(item, layout->parts[1], (long double)(second % 9) - 4);
        } else {
            store(item, layout->parts[0], (long double)(first % 1024) / 4 - 128);
            store(item, layout->parts[1], (long double)(second % 1024) / 4 - 128);
        }
    }
}

static uint64_t combine_integers(oriel_op_t op, bool is_signed, uint64_t old, uint64_t operand)
{
    bool less = is_signed ? (int64_t)operand < (int64_t)old : operand < old;
    switch (op) {
    case ORIEL_OP_SUM:
        return old + operand;
    case ORIEL_OP_PROD:
        return old * operand;
    case ORIEL_OP_MIN:
        return less ? operand : old;
    case ORIEL_OP_MAX:
        return less ? old : operand;
    case ORIEL_OP_LAND:
        return old != 0 && operand != 0;
    case ORIEL_OP_LOR:
        return old != 0 || operand != 0;
    case ORIEL_OP_LXOR:
        return (old != 0) != (operand != 0);
    case ORIEL_OP_BAND:
        return old & operand;
    case ORIEL_OP_BOR:
        return old | operand;
    case ORIEL_OP_BXOR:
        return old ^ operand;
    default:
        return operand;
    }
}

/* A real number is a complex one, or a pair, whose second part has no bytes and reads as 0. */
typedef struct number {
    long double first;
    long double second;
} number_t;

static number_t load_number(const unsigned char *item, const layout_t *layout)
{
    return (number_t){load(item, layout->parts[0]), load(item, layout->parts[1])};
}

static number_t combine_numbers(oriel_op_t op, number_t old, number_t operand)
{
    bool less = operand.first < old.first;
    bool more = operand.first > old.first;
    bool wins_tie = !less && !more && operand.second < old.second;
    switch (op) {
    case ORIEL_OP_SUM:
        return (number_t){old.first + operand.first, old.second + operand.second};
    case ORIEL_OP_PROD:
        return (number_t){old.first * operand.first - old.second * operand.second,
                          old.first * operand.second + old.second * operand.first};
    case ORIEL_OP_MIN:
    case ORIEL_OP_MINLOC:
        return less || wins_tie ? operand : old;
    case ORIEL_OP_MAX:
    case ORIEL_OP_MAXLOC:
        return more || wins_tie ? operand : old;
    default:
        return operand;
    }
}

void reference_apply(oriel_element_t element, oriel_op_t op, void *target, const void *source,
                     size_t count)
{
    const layout_t *layout = &layouts[element];
    part_t first = layout->parts[0];
    for (size_t i = 0; i < count && op != ORIEL_OP_NO_OP; i++) {
        unsigned char *old = (unsigned char *)target + i * layout->extent;
        const unsigned char *operand = (const unsigned char *)source + i * layout->extent;
        if (layout->family <= UNSIGNED) {
            store_integer(old, first,
                          combine_integers(op, layout->family == SIGNED,
                                           (uint64_t)load_integer(old, first),
                                           (uint64_t)load_integer(operand, first)));
        } else {
            number_t result =
                combine_numbers(op, load_number(old, layout), load_number(operand, layout));
            store(old, first, result.first);
            store(old, layout->parts[1], result.second);
        }
    }
}

/* Floating parts are compared by value, since a long double has bytes that mean nothing. */
static bool same_item(const layout_t *layout, const unsigned char *left, const unsigned char *right)
{
    unsigned char masked[ELEMENT_SIZE_MAX];
    memcpy(masked, left, layout->extent);
    for (const part_t *part = layout->parts; part < layout->parts + 2; part++) {
        if (part->floating) {
            if (!(load(left, *part) <= load(right, *part) &&
                  load(left, *part) >= load(right, *part))) {
                return false;
            }
            memcpy(masked + part->offset, right + part->offset, part->size);
        }
    }
    return memcmp(masked, right, layout->extent) == 0;
}

size_t reference_compare(oriel_element_t element, const void *left, const void *right, size_t count)
{
    const layout_t *layout = &layouts[element];
    size_t index = 0;
    while (index < count && same_item(layout, (const unsigned char *)left + index * layout->extent,
                                      (const unsigned char *)right + index * layout->extent)) {
        index++;
    }
    return index;
}
