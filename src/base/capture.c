#include "base/capture.h"

#include <stdbool.h>
#include <stdlib.h>

char *oriel_capture(void (*print)(void *subject, FILE *stream), void *subject)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (stream == NULL) {
        return NULL;
    }
    print(subject, stream);
    bool whole = !ferror(stream);
    if (fclose(stream) != 0 || !whole) {
        free(text);
        return NULL;
    }
    return text;
}
