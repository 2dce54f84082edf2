/* Windows that are still open when their context closes. */
#ifndef ORIEL_API_LEFTOVERS_H
#define ORIEL_API_LEFTOVERS_H

#include "api/context.h"

/* Describes the windows that are still open as ORIEL_ERR_LEFT_OPEN, if there are any. */
oriel_status_t oriel_leftovers_report(oriel_context_t *context);

/*
 * Ends their epochs, so that no rank waits for a lock or a completion from this one. Where no
 * barrier follows, it serves them until the other ranks have done the same.
 */
void oriel_leftovers_settle(oriel_context_t *context);

#endif
