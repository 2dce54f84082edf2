/* The examples end at the first failure, with Oriel's sentence on its cause. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <oriel/oriel.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(oriel_status_t status)
{
    if (status != ORIEL_OK) {
        fprintf(stderr, "%s\n", oriel_last_error());
        exit(EXIT_FAILURE);
    }
}

#endif
