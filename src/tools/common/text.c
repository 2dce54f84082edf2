#include "tools/common/text.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

__attribute__((constructor)) static void choose_utf8(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

typedef struct character {
    size_t size;
    int width;
    char stand_in; /* for each of its bytes; 0 if it can be shown */
} character_t;

static character_t character_at(const char *text)
{
    wchar_t code = 0;
    size_t size = mbrtowc(&code, text, strnlen(text, MB_CUR_MAX), &(mbstate_t){0});

    /* The C library decodes more than JSON and XML allow. */
    if (size > MB_CUR_MAX || code > 0x10ffff || code == 0xfffe || code == 0xffff) {
        return (character_t){1, 1, '?'};
    }
    if (iswcntrl((wint_t)code)) {
        return (character_t){size, (int)size, ' '};
    }
    int width = wcwidth(code);
    return (character_t){size, width >= 0 ? width : 1, 0};
}

void text_clean(char *text)
{
    for (character_t next; *text != '\0'; text += next.size) {
        next = character_at(text);
        if (next.stand_in != 0) {
            memset(text, next.stand_in, next.size);
        }
    }
}

int text_width(const char *text)
{
    int width = 0;
    for (character_t next; *text != '\0'; text += next.size) {
        next = character_at(text);
        width += next.width;
    }
    return width;
}

void text_print(FILE *stream, int width, const char *text)
{
    int room = abs(width) - text_width(text);
    fprintf(stream, "%*s", width > 0 && room > 0 ? room : 0, "");
    for (character_t next; *text != '\0'; text += next.size) {
        next = character_at(text);
        for (size_t i = 0; i < next.size; i++) {
            fputc(next.stand_in != 0 ? next.stand_in : text[i], stream);
        }
    }
    fprintf(stream, "%*s", width < 0 && room > 0 ? room : 0, "");
}

size_t text_boundary(const char *text, size_t offset)
{
    offset = strnlen(text, offset);
    while (offset > 0 && ((unsigned char)text[offset] & 0xc0) == 0x80) {
        offset--;
    }
    return offset;
}
