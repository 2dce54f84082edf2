/* What messages call a window. */
#ifndef ORIEL_WINDOW_LABEL_H
#define ORIEL_WINDOW_LABEL_H

#include "window/window.h"

typedef struct oriel_label {
    unsigned number;
    char name[ORIEL_WINDOW_NAME_MAX];
    char text[80]; /* "window 3" or "window 'halo'" */
} oriel_label_t;

oriel_label_t oriel_window_label(const oriel_window_t *window);
void oriel_window_rename(oriel_window_t *window, const char *name);

const char *oriel_flavor_name(oriel_flavor_t flavor);

#endif
