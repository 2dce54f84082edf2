#include "mpi/loader/stop.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_REFUSED = 125 };

void stop(const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "oriel-run: %s\n", text);

    /* Not exit(): it would run the host's destructors under threads that still use it. */
    fflush(NULL);
    _exit(EXIT_REFUSED);
}
