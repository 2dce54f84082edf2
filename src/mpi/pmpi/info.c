#include "info.h"

#include "mpi/hints.h"
#include "raise.h"
#include "shadow.h"

#include <string.h>

/* Its successor needs MPI 4, which many hosts with the same ABI lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

bool layer_info_get(MPI_Info info, const char *key, layer_info_value_t value)
{
    enum {
        LONGEST =
            MPI_MAX_INFO_VAL < ORIEL_SETTING_VALUE_MAX ? MPI_MAX_INFO_VAL : ORIEL_SETTING_VALUE_MAX
    };
    int found = 0;
    return info != MPI_INFO_NULL &&
           PMPI_Info_get(info, key, LONGEST - 1, value, &found) == MPI_SUCCESS && found;
}

size_t layer_info_list_hints(MPI_Info info, oriel_setting_t hints[static OSC_SETTINGS_MAX],
                             layer_info_value_t values[static OSC_SETTINGS_MAX])
{
    int keys = 0;
    size_t count = 0;
    if (info != MPI_INFO_NULL) {
        (void)PMPI_Info_get_nkeys(info, &keys);
    }
    for (int i = 0; i < keys; i++) {
        char key[MPI_MAX_INFO_KEY + 1] = "";
        (void)PMPI_Info_get_nthkey(info, i, key);
        const char *hint = osc_hint_named(key);
        if (hint != NULL && layer_info_get(info, hint, values[count])) {
            hints[count] = (oriel_setting_t){hint, values[count]};
            count++;
        }
    }
    return count;
}

SERVE(Win_get_info, MPI_Win win, MPI_Info *info_p)
{
    layer_window_t *window = layer_enter(THIS_CALL, win);
    if (window == NULL) {
        return layer_refuse_window();
    }
    int result = PMPI_Info_create(info_p);
    for (size_t i = 0; result == MPI_SUCCESS && osc_info_key(i) != NULL; i++) {
        layer_info_value_t value;
        if (layer_info_get(window->restated, osc_info_key(i), value) ||
            osc_info_value(window->window.oriel, osc_info_key(i), value)) {
            result = PMPI_Info_set(*info_p, osc_info_key(i), value);
        }
    }
    return result;
}

/* These hints have done their work once the window is made. MPICH gives back their latest value. */
static void restate(layer_window_t *window, const oriel_setting_t *hint)
{
    bool is_spent = strncmp(hint->name, "same_", strlen("same_")) == 0 ||
                    strcmp(hint->name, "alloc_shared_noncontig") == 0;
    if (is_spent && oriel_hint_check(hint->name, hint->value) == ORIEL_OK &&
        (window->restated != MPI_INFO_NULL || PMPI_Info_create(&window->restated) == MPI_SUCCESS)) {
        (void)PMPI_Info_set(window->restated, hint->name, hint->value);
    }
}

SERVE(Win_set_info, MPI_Win win, MPI_Info info)
{
    layer_window_t *window = layer_enter(THIS_CALL, win);
    if (window == NULL) {
        return layer_refuse_window();
    }
    oriel_setting_t hints[OSC_SETTINGS_MAX];
    layer_info_value_t values[OSC_SETTINGS_MAX];
    size_t count = layer_info_list_hints(info, hints, values);
    for (size_t i = 0; i < count; i++) {
        osc_hint_change(window->window.oriel, hints[i].name, hints[i].value);
        restate(window, &hints[i]);
    }
    return MPI_SUCCESS;
}
