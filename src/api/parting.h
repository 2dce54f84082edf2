/* The two barriers in which a job closes a context. */
#ifndef ORIEL_API_PARTING_H
#define ORIEL_API_PARTING_H

#include "api/context.h"

/*
 * Waits until every rank of the job that has not failed is closing too, and serves meanwhile.
 * Returns whether PMIx's fences still work.
 */
bool oriel_parting_await_all(oriel_context_t *context);

/* Follows the disconnection, which the other ranks need this one's help with. */
void oriel_parting_linger(oriel_context_t *context);

#endif
