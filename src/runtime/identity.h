/* How a person finds a process: by its rank in the job, or by its host and pid. */
#ifndef ORIEL_RUNTIME_IDENTITY_H
#define ORIEL_RUNTIME_IDENTITY_H

#include "base/text.h"

#include <stdint.h>

/* It travels in the peer address. */
typedef struct oriel_identity {
    int32_t job_rank; /* negative if it is not known */
    int32_t pid;      /* in the process's own PID namespace; 0 if neither it nor `host` is known */
    char host[64];
} oriel_identity_t;

oriel_identity_t oriel_identity_own(int job_rank);

/* "job rank 3, pid 4711 on node17", without the parts that are not known. */
void oriel_text_add_identity(oriel_text_t *text, const oriel_identity_t *identity);

#endif
