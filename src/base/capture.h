/* Takes what a function prints. UCX tells some things only in its reports for people. */
#ifndef ORIEL_BASE_CAPTURE_H
#define ORIEL_BASE_CAPTURE_H

#include <stdio.h>

/* The text, which the caller frees; NULL if there is no memory. */
char *oriel_capture(void (*print)(void *subject, FILE *stream), void *subject);

#endif
