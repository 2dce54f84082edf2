/*
 * ThreadSanitizer, if the program was built with it. It sees the copies that Oriel and UCX make,
 * but not the atomics that order them, so the race checker hides them from it.
 */
#ifndef ORIEL_BASE_SANITIZER_H
#define ORIEL_BASE_SANITIZER_H

#include <stdbool.h>
#include <stddef.h>

/* Each stops or resumes the checks of both reads and writes. */
__attribute__((weak)) void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreWritesEnd(const char *file, int line);

/* Where Oriel itself is built with it, it is there to look at Oriel. */
static inline bool oriel_has_sanitizer(void)
{
#ifdef __SANITIZE_THREAD__
    return false;
#else
    return AnnotateIgnoreWritesBegin != NULL;
#endif
}

/* These two nest. */
static inline void oriel_sanitizer_pause(void)
{
    if (oriel_has_sanitizer()) {
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    }
}

static inline void oriel_sanitizer_resume(void)
{
    if (oriel_has_sanitizer()) {
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    }
}

#endif
