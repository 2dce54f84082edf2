/* All that a file of cases needs. */
#ifndef TEST_HARNESS_HARNESS_H
#define TEST_HARNESS_HARNESS_H

#include "board.h"
#include "check.h"
#include "clock.h"
#include "job.h"
#include "process.h"
#include "window.h"

#include <oriel/oriel.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

/* A case runs on all ranks, once for each of its flavors in each of its modes. */
typedef struct test_case {
    const char *name;
    void (*run)(void);
    flavor_t flavors;
    sync_mode_t syncs; /* Without any, epoch_begin() uses lock-all. */
    int min_ranks;
    bool needs_progress_thread;
} test_case_t;

#define CASE(function) .name = #function, .run = (function)

typedef struct topic {
    const char *set; /* A name for several topics. */
    const char *name;
    const test_case_t *cases; /* Ends with one that has no name. */
} topic_t;

/* Reports the running case as skipped. Every rank calls it, and then returns from the case. */
void skip(const char *reason);

/* The main() of a program of cases. */
int harness_main(int argc, char **argv, const topic_t *topics, size_t topic_count);

#endif
