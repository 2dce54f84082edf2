/* Where warnings go: to the host's function, or else to standard error. */
#ifndef ORIEL_BASE_LOG_H
#define ORIEL_BASE_LOG_H

#include "base/compiler.h"

typedef struct oriel_log {
    void (*write)(void *arg, const char *line);
    void *arg;
} oriel_log_t;

/* Call it on application threads only, with no lock held. */
ORIEL_PRINTF(2, 3) void oriel_log(const oriel_log_t *log, const char *format, ...);

#endif
