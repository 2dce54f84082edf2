#include "tools/run/quit.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_REFUSED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

void quit(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    verrx(EXIT_REFUSED, format, arguments);
}

void quit_cannot_run(const char *program, int error)
{
    errx(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run '%s': %s", program,
         strerror(error));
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
