/* The ranks of this job that the launcher has reported dead. Only prterun does, and on request. */
#ifndef ORIEL_RUNTIME_DEATHS_H
#define ORIEL_RUNTIME_DEATHS_H

#include "base/list.h"

#include <oriel/status.h>

typedef struct oriel_failure_handler {
    oriel_list_t node;
    void (*hear)(struct oriel_failure_handler *handler,
                 int rank); /* on PMIx's thread: it calls no PMIx */
} oriel_failure_handler_t;

/* Once, after PMIx has started. */
oriel_status_t oriel_deaths_subscribe(const char *job_name, int job_size);

/* Fails if a rank has died. */
oriel_status_t oriel_deaths_check(void);

/* The handler hears of each death, the earlier ones too, until it is removed. */
void oriel_deaths_add_handler(oriel_failure_handler_t *handler,
                              void (*hear)(oriel_failure_handler_t *handler, int rank));
void oriel_deaths_remove_handler(oriel_failure_handler_t *handler);

#endif
