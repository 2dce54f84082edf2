/* The facts about a run that its JSON keeps beside the figures. Each call makes a new value. */
#ifndef BENCH_RECORD_H
#define BENCH_RECORD_H

#include "tools/common/job.h"

#include <jansson.h>

/* Date, versions, settings, UCX's variables, and each rank's host and binding. */
json_t *record_job(const job_t *job);

/* The ends of a flow with their hosts, and its route. */
json_t *record_pair(const job_t *job, int origin, int target, const route_t *route);

/* A string, even from text that is not UTF-8. */
json_t *record_text(const char *text);

/* For json_pack(). */
#define RECORD_COUNT(key, count) key, (json_int_t)(count)

#endif
