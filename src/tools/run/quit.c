#include "tools/run/quit.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_REFUSED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

void quit(const char *format, ...)
{
    /* One write keeps the lines of several ranks apart. */
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "oriel-run: %s\n", text);
    exit(EXIT_REFUSED);
}

void quit_cannot_run(const char *program, int error)
{
    fprintf(stderr, "oriel-run: cannot run '%s': %s\n", program, strerror(error));
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

char *format_or_quit(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        quit("there is no memory left");
    }
    return text;
}
