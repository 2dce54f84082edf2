/* The patterns that applications make of one-sided calls. Every rank is an origin and a target. */
#ifndef COMPARE_KERNELS_CASES_H
#define COMPARE_KERNELS_CASES_H

#include "../window.h"

#include <stdint.h>

enum {
    EDGE = 64, /* Of a cube of doubles. */
    PLANE = EDGE * EDGE,
    WORDS = EDGE * PLANE,
    TILE = 32, /* The edge of a square within a plane. */
};

/* A window is a cube that others read, a cube that they write or add to, and a counter. */
enum { SOURCE = 0, SINK = WORDS, COUNTER = 2 * WORDS, TOTAL = COUNTER + 8 };

typedef struct bench {
    int rank;
    int size;
    int left; /* The neighbours in a ring. */
    int right;
    MPI_Group neighbours;
    MPI_Datatype tile;
    MPI_Datatype face;
    window_t window;
    MPI_Aint *bases; /* Of every rank's memory. */
    double *ones;    /* A tile of them. */
    double *got;     /* Room for a cube. */
    uint64_t seed;
    double added;    /* By this rank, to all sinks. */
    double computed; /* Nanoseconds, in this round. */
    bool wrong;
} bench_t;

typedef enum epoch { LOCK_ALL, OWN_LOCK, ACTIVE } epoch_t;

typedef struct kernel {
    const char *name;
    void (*step)(bench_t *bench, int argument);
    int argument;
    epoch_t epoch;
} kernel_t;

/* Ends with a row that has no name. */
extern const kernel_t kernels[];

static inline double source_value(int rank, int word)
{
    return ((double)rank * WORDS) + word;
}

#endif
