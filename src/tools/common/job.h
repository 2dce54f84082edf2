/* The ranks of a launched program, which fail together and say so once. */
#ifndef TOOLS_JOB_H
#define TOOLS_JOB_H

#include "tools/common/problem.h"

#include <oriel/oriel.h>

enum { HOST_NAME_SIZE = 72, ROUTE_TEXT_SIZE = 96, ROUTE_REASON_SIZE = 256 };

typedef struct place {
    char host[HOST_NAME_SIZE];
    char cpus[120]; /* where the rank may run, such as "0-3,8" */
    int host_number;
} place_t;

typedef struct job {
    oriel_context_t *context;
    oriel_group_t *world;
    int rank;
    int size;
    place_t *places; /* by rank */
    int host_count;
    int *leaders; /* by host number: its lowest rank */
} job_t;

/* How one rank reaches another. Plain data, so that ranks can exchange it. */
typedef struct route {
    oriel_path_t path;
    char transport[ROUTE_TEXT_SIZE];
    char reason[ROUTE_REASON_SIZE]; /* why it is not a faster one; empty if there is none */
} route_t;

/* Whether this process prints for the job. Needs no context. */
bool job_is_speaker(void);

/* Before job_open(): give that so many seconds, and have the library report a wait of half as long.
 */
void job_expect_within(unsigned seconds);

/* Join the job, or exit with the reason. */
void job_open(job_t *job, const oriel_context_params_t *params);

/* Collective. Rank 0 prints the first problem of any rank; all return its exit status. */
int job_close(job_t *job, problem_t *problem);

/* Collective. Whether no rank has a problem. If one has, all get that of the lowest rank. */
bool job_agree(const job_t *job, problem_t *problem);

/* Collective. The size bytes of every rank, in memory that the caller frees. */
void *job_gather(const job_t *job, const void *mine, size_t size);

/* Collective, and in place. */
void job_reduce(const job_t *job, void *values, size_t count, oriel_element_t element,
                oriel_op_t op);

/* Collective. Join plain data that each rank has filled in its part of, and left zero elsewhere. */
void job_merge(const job_t *job, void *data, size_t size);

/* Collective. Refuse if the ranks on some host need more memory together than it has free. */
bool job_can_hold(const job_t *job, double my_bytes, problem_t *problem);

typedef struct description {
    char text[ORIEL_DESCRIPTION_MAX];
} description_t;

/* Such as "node17 (rank 2)". */
description_t job_name(const job_t *job, int rank);

description_t job_setting(const job_t *job, const char *name);
description_t job_describe(const job_t *job, const char *topic);

route_t route_find(oriel_window_t *window, int target);

#endif
