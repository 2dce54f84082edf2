#include "api/check.h"

#include "window/label.h"

void oriel_window_prefix_error(const oriel_window_t *window, const char *call)
{
    if (window == NULL) {
        oriel_error_set("%s: %s", call, oriel_last_error());
        return;
    }
    const oriel_label_t label = oriel_window_label(window);
    oriel_error_set("%s on %s at rank %d: %s", call, label.text, oriel_window_rank(window),
                    oriel_last_error());
}
