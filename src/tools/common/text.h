/* Users' text, which is UTF-8 whatever their locale is. */
#ifndef TOOLS_TEXT_H
#define TOOLS_TEXT_H

#include <stdio.h>
#include <string.h>

/* Add to the text in an array, as far as it has room. */
#define TEXT_APPEND(array, ...)                                                                    \
    snprintf(strchr(array, '\0'), sizeof(array) - strlen(array), __VA_ARGS__)

/* Make it one valid line: a control character becomes blanks, and a byte that is not valid '?'. */
void text_clean(char *text);

/* The columns that it takes on a terminal. */
int text_width(const char *text);

/* Print it cleaned and padded to width columns, as printf's "%*s" would. */
void text_print(FILE *stream, int width, const char *text);

/* The first offset, at or before this one, where a character starts or the text ends. */
size_t text_boundary(const char *text, size_t offset);

#endif
