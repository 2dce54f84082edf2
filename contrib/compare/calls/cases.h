/* Single calls. Rank 0 is the origin and rank 1 the target. */
#ifndef COMPARE_CALLS_CASES_H
#define COMPARE_CALLS_CASES_H

#include "../window.h"

#include <stdint.h>

enum {
    WORDS = 1 << 17, /* Doubles in a window. */
    BATCH = 256,     /* Operations before a flush, in the rate cases... */
    GAP = 8,         /* ...and the words from one to the next. */
    ROWS = 256,      /* A patch is ROWS by COLS of a matrix that is PITCH wide. */
    COLS = 8,
    PITCH = 64,
    PAGE = 4096,
};

typedef struct bench {
    int rank;
    window_t window; /* If it is on a GPU, so is the buffer. */
    MPI_Aint disp;   /* Where rank 1's memory starts. */
    MPI_Group peer;
    MPI_Datatype patch;
    double *buffer;
    int64_t counter; /* What the next atomic operation should fetch. */
    int64_t stamp;   /* What this round stores. */
    bool wrong;
} bench_t;

/* From FENCE on, both ranks take each step. */
typedef enum epoch { LOCK_ALL, BUSY, OWN_LOCK, FENCE, PSCW, NO_WINDOW } epoch_t;
typedef enum effect { STORES, LOADS, ADDS, COUNTS } effect_t;
typedef enum shape { DENSE, PATCH, SCATTERED } shape_t;

typedef struct bench_case {
    const char *name;
    void (*step)(bench_t *bench, int words);
    int words;
    int operations_per_step;
    shape_t shape;
    epoch_t epoch;
    effect_t effect;
} bench_case_t;

/* Ends with a row that has no name. */
extern const bench_case_t bench_cases[];

/* Collective. Opens the window, and tells rank 0 where to aim. */
void bench_open_window(bench_t *bench, size_t bytes);

#endif
