/* ThreadSanitizer's fibers and reports. Only for a program that has it, and not thread safe. */
#ifndef ORIEL_CHECK_FIBER_H
#define ORIEL_CHECK_FIBER_H

#include "check/rows.h"

/* The sanitizer keeps order by addresses, to which threads and fibers release what they follow. */
void oriel_token_release(const char *token);
void oriel_token_acquire(const char *token);

/* Makes a fiber that follows nothing, not even the calling thread. */
void *oriel_fiber_create(const char *name);
void oriel_fiber_destroy(void *fiber);

/* Goes on as that fiber, with no order between the two. Returns the thread or fiber that was. */
void *oriel_fiber_switch(void *fiber);

void oriel_fiber_access(const oriel_rows_t *rows, bool writes);

/* Keeps back what the sanitizer prints. The second returns it, or NULL, for the caller to free. */
void oriel_reports_divert(void);
char *oriel_reports_collect(void);

#endif
