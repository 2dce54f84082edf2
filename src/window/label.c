/* What sentences call a window. */
#include "window/window.h"

#include <stdio.h>
#include <string.h>

const char *oriel_flavor_name(oriel_flavor_t flavor)
{
    static const char *const names[] = {"allocate", "shared", "create", "dynamic"};
    return (size_t)flavor < ORIEL_COUNT_OF(names) ? names[flavor] : "unknown";
}

oriel_label_t oriel_label_of(const char *name, unsigned number)
{
    oriel_label_t label;
    if (name[0] != '\0') {
        snprintf(label.text, sizeof(label.text), "window '%s'", name);
    } else {
        snprintf(label.text, sizeof(label.text), "window %u", number);
    }
    return label;
}

oriel_label_t oriel_window_label(const oriel_window_t *window)
{
    char name[ORIEL_WINDOW_NAME_MAX];
    oriel_window_copy_name(window, name);
    return oriel_label_of(name, window->number);
}

/* The last byte stays 0, so a reader that meets a renaming gets a string, if a mixed one. */
void oriel_window_rename(oriel_window_t *window, const char *name)
{
    size_t length = strnlen(name, ORIEL_WINDOW_NAME_MAX - 1);
    for (size_t i = 0; i < length; i++) {
        atomic_store_explicit(&window->name[i], name[i], memory_order_relaxed);
    }
    atomic_store_explicit(&window->name[length], '\0', memory_order_relaxed);
}

void oriel_window_copy_name(const oriel_window_t *window, char name[ORIEL_WINDOW_NAME_MAX])
{
    for (size_t i = 0; i < ORIEL_WINDOW_NAME_MAX; i++) {
        name[i] = oriel_peek(&window->name[i]);
    }
}

oriel_status_t oriel_window_set_name(oriel_window_t *window, const char *name)
{
    if (window == NULL || name == NULL) {
        return oriel_window_blame(window, __func__,
                                  oriel_fail_null(window == NULL ? "window" : "name"));
    }
    oriel_window_rename(window, name);
    return ORIEL_OK;
}

void oriel_window_prefix_error(const oriel_window_t *window, const char *call)
{
    if (window == NULL) {
        oriel_error_set("%s: %s", call, oriel_last_error());
        return;
    }
    const oriel_label_t label = oriel_window_label(window);
    oriel_error_set("%s on %s at rank %d: %s", call, label.text, window->rank, oriel_last_error());
}
