#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void oriel_log(const oriel_log_t *log, const char *format, ...)
{
    static const char prefix[] = "oriel: ";
    char line[2048] = "oriel: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + sizeof(prefix) - 1, sizeof(line) - sizeof(prefix), format, arguments);
    va_end(arguments);

    if (log->write != NULL) {
        log->write(log->arg, line);
    } else {
        fprintf(stderr, "%s\n", line);
    }
}
