/* Proof that a configuration exercised the paths that it was meant to. */
#ifndef TEST_HARNESS_PATHS_H
#define TEST_HARNESS_PATHS_H

#include <stdbool.h>

/* The intent for ranks that count as on one node, by name, and who does not count so. */
typedef struct path_plan {
    const char *allocated; /* The path to memory that Oriel allocated; NULL if there is no plan. */
    const char *private;   /* The path to the caller's own memory. */
    const char *transport; /* What UCX carries data over; NULL for whatever it likes. */
    int first_far_rank;    /* This rank and the later ones have shared_memory=0. */
} path_plan_t;

/* Collective. Holds each flavor and target against the plan. */
void check_paths(const path_plan_t *plan);

#endif
