#include "tools/common/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const unit_t count_units[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {NULL, 0}};

/* As in UCX, every prefix of a size is a power of two. */
static const unit_t byte_units[] = {
    {"", 1},         {"B", 1},      {"byte", 1},    {"bytes", 1},    {"k", 0x1p10}, {"kB", 0x1p10},
    {"KiB", 0x1p10}, {"M", 0x1p20}, {"MB", 0x1p20}, {"MiB", 0x1p20}, {"G", 0x1p30}, {"GB", 0x1p30},
    {"GiB", 0x1p30}, {"T", 0x1p40}, {"TB", 0x1p40}, {"TiB", 0x1p40}, {NULL, 0}};

static const unit_t time_units[] = {{"ns", 1},     {"us", 1e3}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3},
                                    {"ms", 1e6},   {"s", 1e9},  {"sec", 1e9},     {"min", 60e9},
                                    {"h", 3600e9}, {NULL, 0}};

static const unit_t percent_units[] = {{"", 1}, {"%", 1}, {NULL, 0}};

const dimension_t dimension_count = {"a count", "8, 5000 or 10k", count_units};
const dimension_t dimension_bytes = {"a size", "64, 4k or 1 MiB", byte_units};
const dimension_t dimension_nanoseconds = {"a time", "50us, 200ms or 2s", time_units};
const dimension_t dimension_percent = {"a percentage", "5 or 99.9%", percent_units};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static const unit_t *find_unit(const char *text, const unit_t *units)
{
    for (const unit_t *unit = units; unit->name != NULL; unit++) {
        size_t length = strlen(unit->name);
        if (strncasecmp(text, unit->name, length) == 0 && *skip_blanks(text + length) == '\0') {
            return unit;
        }
    }
    return NULL;
}

bool quantity_read(const char *text, const dimension_t *dimension, double *value_p,
                   problem_t *problem)
{
    const char *digits = skip_blanks(text);
    digits += *digits == '+';

    char *end = NULL;
    double number = strtod(digits, &end);
    bool is_plain = (isdigit((unsigned char)*digits) || *digits == '.') && end != digits;
    const unit_t *unit = find_unit(skip_blanks(end), dimension->units);

    /* Zero is the same in every unit. */
    if (unit == NULL && number <= 0 && *skip_blanks(end) == '\0') {
        unit = dimension->units;
    }
    if (!is_plain || unit == NULL || !isfinite(number * unit->factor)) {
        return problem_refuse(problem, "'%.60s' is not %s, such as %s", text, dimension->what,
                              dimension->examples);
    }
    *value_p = number * unit->factor;
    return true;
}

bool quantity_read_whole(const char *text, const dimension_t *dimension, uint64_t *value_p,
                         problem_t *problem)
{
    double value = 0;
    if (!quantity_read(text, dimension, &value, problem)) {
        return false;
    }
    if (value >= 0x1p53) {
        return problem_refuse(problem, "'%.60s' is too large", text);
    }

    /* Decimal fractions are inexact: 1.1k is not quite 1100. */
    if (fabs(value - round(value)) > value * 1e-15) {
        return problem_refuse(problem, "'%.60s' is not a whole number", text);
    }
    *value_p = (uint64_t)round(value);
    return true;
}

short_text_t quantity_format_bytes(double bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t power = 0;
    while (bytes >= 1024 && power + 1 < LENGTH_OF(names)) {
        bytes /= 1024;
        power++;
    }
    short_text_t result;
    snprintf(result.text, sizeof(result.text), "%.4g %s", bytes, names[power]);
    return result;
}

int quantity_decimals(double figure, int least)
{
    return isnormal(figure) ? (int)fmax(least, 2 - floor(log10(fabs(figure)))) : least;
}
