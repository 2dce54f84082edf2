#include "tools/bench/engine/values.h"

#include "tools/bench/engine/noise.h"

#include <float.h>
#include <math.h>

const value_type_t value_types[VALUE_TYPE_COUNT] = {{"MPI_CHAR", ORIEL_INT8, 1},
                                                    {"MPI_INT", ORIEL_INT32, 4},
                                                    {"MPI_FLOAT", ORIEL_FLOAT, 4},
                                                    {"MPI_LONG", ORIEL_INT64, 8},
                                                    {"MPI_DOUBLE", ORIEL_DOUBLE, 8}};
const value_type_t word_type = {"MPI_UINT64_T", ORIEL_UINT64, 8};

/*
 * A floating source value is 1, 2, 4 or 8, and an exposed one is a multiple of 8. Sums are then
 * exact, until the source drops below the last digit of the mantissa and the sum stops growing.
 */
static double floating_value(bool is_origin, uint64_t random)
{
    return (double)(is_origin ? 1U << random % 4 : 8 * (random % 4096));
}

void values_fill(const value_type_t *type, bool is_origin, uint64_t seed, size_t offset,
                 void *buffer, size_t size)
{
    if (!value_type_is_floating(type)) {
        noise_fill(buffer, size, seed, offset);
        return;
    }
    for (size_t i = 0; i < size / type->size; i++) {
        double value = floating_value(is_origin, noise_word(seed, offset + i * type->size));
        if (type->element == ORIEL_FLOAT) {
            ((float *)buffer)[i] = (float)value;
        } else {
            ((double *)buffer)[i] = value;
        }
    }
}

static double repeated_sum(double start, double step, uint64_t times, int mantissa_digits)
{
    return fmin(start + step * (double)times, ldexp(step, mantissa_digits));
}

static void add_element(oriel_element_t element, void *exposed, const void *source, uint64_t times)
{
    switch (element) {
    case ORIEL_FLOAT:
        *(float *)exposed =
            (float)repeated_sum(*(float *)exposed, *(const float *)source, times, FLT_MANT_DIG);
        break;
    case ORIEL_DOUBLE:
        *(double *)exposed =
            repeated_sum(*(double *)exposed, *(const double *)source, times, DBL_MANT_DIG);
        break;
    case ORIEL_INT64:
    case ORIEL_UINT64:
        *(uint64_t *)exposed += *(const uint64_t *)source * times;
        break;
    case ORIEL_INT32:
        *(uint32_t *)exposed += (uint32_t)(*(const uint32_t *)source * times);
        break;
    default:
        *(uint8_t *)exposed += (uint8_t)(*(const uint8_t *)source * times);
        break;
    }
}

void values_add(const value_type_t *type, void *exposed, const void *source, size_t size,
                uint64_t times)
{
    for (size_t at = 0; at < size; at += type->size) {
        add_element(type->element, (char *)exposed + at, (const char *)source + at, times);
    }
}
