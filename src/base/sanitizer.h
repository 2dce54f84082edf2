/* ThreadSanitizer's interface, for a program that was built with it. */
#ifndef ORIEL_BASE_SANITIZER_H
#define ORIEL_BASE_SANITIZER_H

#include <stdbool.h>
#include <stddef.h>

/* It is false where Oriel itself is built with it, since it is then there to look at Oriel. */
bool oriel_has_sanitizer(void);

/*
 * The sanitizer sees the copies that Oriel and UCX make, but not the atomics that order them.
 * Between these two it checks nothing that this thread does. They nest, and any program may call
 * them, unlike the rest.
 */
void oriel_sanitizer_pause(void);
void oriel_sanitizer_resume(void);

/* It keeps order by addresses, to which threads and fibers release what they follow. */
void oriel_token_release(const char *token);
void oriel_token_acquire(const char *token);

/* Makes a fiber that follows nothing, not even the calling thread. */
void *oriel_fiber_create(const char *name);
void oriel_fiber_destroy(void *fiber);

/* Goes on as that fiber, with no order between the two. Returns the thread or fiber that was. */
void *oriel_fiber_switch(void *fiber);

/* Tells it of an access, and makes none. */
void oriel_fiber_access(void *address, size_t size, bool writes);

/*
 * Keeps back what it prints. The second returns that, or NULL, for the caller to free. Only one
 * thread at a time may use them.
 */
void oriel_reports_divert(void);
char *oriel_reports_collect(void);

#endif
