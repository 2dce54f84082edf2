/* Numbers with units, as people write them. */
#ifndef TOOLS_QUANTITY_H
#define TOOLS_QUANTITY_H

#include "tools/common/problem.h"

#include <stdint.h>

typedef struct unit {
    const char *name; /* "" allows a bare number */
    double factor;
} unit_t;

typedef struct dimension {
    const char *what;     /* "a size" */
    const char *examples; /* "64, 4k or 1 MiB" */
    const unit_t *units;  /* ends with a NULL name */
} dimension_t;

extern const dimension_t dimension_count;
extern const dimension_t dimension_bytes;
extern const dimension_t dimension_nanoseconds;
extern const dimension_t dimension_percent;

/* Read a number that is not negative and its unit, whatever the letter case and the blanks. */
bool quantity_read(const char *text, const dimension_t *dimension, double *value_p,
                   problem_t *problem);

/* The same for a value that must be whole, and small enough to be exact. */
bool quantity_read_whole(const char *text, const dimension_t *dimension, uint64_t *value_p,
                         problem_t *problem);

typedef struct short_text {
    char text[32];
} short_text_t;

/* Such as "512 B" or "1.5 MiB". */
short_text_t quantity_format_bytes(double bytes);

/* The decimals, least or more, with which a figure shows three significant digits. */
int quantity_decimals(double figure, int least);

#endif
