#include "window/label.h"

#include <stdio.h>

const char *oriel_flavor_name(oriel_flavor_t flavor)
{
    static const char *const names[] = {"allocate", "shared", "create", "dynamic"};
    return (size_t)flavor < ORIEL_COUNT_OF(names) ? names[flavor] : "unknown";
}

oriel_label_t oriel_window_label(const oriel_window_t *window)
{
    oriel_label_t label = {.number = window->number};
    for (size_t i = 0; i < ORIEL_WINDOW_NAME_MAX; i++) {
        label.name[i] = oriel_peek(&window->name[i]);
    }
    if (label.name[0] != '\0') {
        snprintf(label.text, sizeof(label.text), "window '%s'", label.name);
    } else {
        snprintf(label.text, sizeof(label.text), "window %u", label.number);
    }
    return label;
}

/* The last byte stays 0, so a reader that meets a renaming still gets a string. */
void oriel_window_rename(oriel_window_t *window, const char *name)
{
    size_t length = strnlen(name, ORIEL_WINDOW_NAME_MAX - 1);
    for (size_t i = 0; i < length; i++) {
        oriel_poke(&window->name[i], name[i]);
    }
    oriel_poke(&window->name[length], '\0');
}
