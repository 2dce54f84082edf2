/* A layer called NAME. Each call returns its number of arguments if they are right, or else -1. */
#include "mpi/served.h"

#include <stdint.h>
#include <stdio.h>

#ifndef NAME
#define NAME "layer"
#endif

/* Like a real layer, it uses the host's symbols without linking the host. */
int PMPI_Get_version(int *major, int *minor);

__attribute__((constructor)) static void announce(void)
{
    int version = 0;
    PMPI_Get_version(&version, &version);
    puts(NAME " loads");
}

/* The caller passes INTPTR_MAX, and then one less each time. */
static int check(const intptr_t *words, int count)
{
    for (int i = 0; i < count; i++) {
        if (words[i] != INTPTR_MAX - i) {
            return -1;
        }
    }
    return count;
}

#define WORDS                                                                                      \
    intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g,            \
        intptr_t h, intptr_t i, intptr_t j, intptr_t k, intptr_t l, intptr_t m
#define SUBROUTINE(SYMBOL, COUNT)                                                                  \
    int SYMBOL(WORDS);                                                                             \
    int SYMBOL(WORDS)                                                                              \
    {                                                                                              \
        puts("layer serves " #SYMBOL);                                                             \
        return check((intptr_t[]){a, b, c, d, e, f, g, h, i, j, k, l, m}, COUNT);                  \
    }
#define CALL(NAME, COUNT) SUBROUTINE(PMPI_##NAME, COUNT)

SERVED_CALLS(CALL)
SERVED_SUBROUTINES(SUBROUTINE)

void oriel_layer_start(void);
void oriel_layer_start(void)
{
}
