/* The public calls that read and change a live window's hints. */
#include "window/kinds.h"

oriel_status_t oriel_window_get_hint(oriel_window_t *window, const char *name, char *value,
                                     size_t size)
{
    oriel_status_t status = oriel_window_check(window, 0);
    if (status == ORIEL_OK) {
        oriel_spin_lock(&window->epoch.guard);
        status = oriel_settings_get_hint(&window->hints, name, value, size);
        oriel_spin_unlock(&window->epoch.guard);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_window_set_hint(oriel_window_t *window, const char *name, const char *value)
{
    oriel_status_t status = oriel_window_check(window, 0);
    if (status == ORIEL_OK) {
        oriel_spin_lock(&window->epoch.guard);
        status = oriel_settings_set_hint(&window->hints, name, value, true);
        oriel_spin_unlock(&window->epoch.guard);
        oriel_kinds_reconsider(window);
    }
    return oriel_window_blame(window, __func__, status);
}
