#include "mpi/hints.h"

#include "mpi/error.h"

#include <stdio.h>
#include <string.h>

const char *osc_info_key(size_t index)
{
    if (index == 0) {
        return OSC_VERSION_KEY;
    }
    const oriel_setting_info_t *row = NULL;
    for (size_t i = 0; (row = oriel_setting_info(i)) != NULL; i++) {
        if (row->hint != NULL && --index == 0) {
            return row->hint;
        }
    }
    return NULL;
}

const char *osc_hint_named(const char *key)
{
    const oriel_setting_info_t *row = NULL;
    for (size_t i = 0; (row = oriel_setting_info(i)) != NULL; i++) {
        if (row->hint != NULL && strcmp(row->hint, key) == 0) {
            return row->hint;
        }
    }
    return NULL;
}

/* MPI has no word for an assertion that is not made: the key is then absent. */
static bool is_unset(const char *key, const char *value)
{
    return strcmp(value, "any") == 0 && strcmp(key, "mpi_assert_memory_alloc_kinds") == 0;
}

bool osc_info_value(oriel_window_t *window, const char *key,
                    char value[static ORIEL_SETTING_VALUE_MAX])
{
    if (strcmp(key, OSC_VERSION_KEY) == 0) {
        (void)snprintf(value, ORIEL_SETTING_VALUE_MAX, "%s", oriel_version());
        return true;
    }
    return oriel_window_get_hint(window, key, value, ORIEL_SETTING_VALUE_MAX) == ORIEL_OK &&
           !is_unset(key, value);
}

void osc_hint_change(oriel_window_t *window, const char *key, const char *value)
{
    if (oriel_window_set_hint(window, key, value) != ORIEL_OK) {
        osc_warn("MPI_Win_set_info ignores a hint: %s", oriel_last_error());
    }
}

/* Oriel's own hints are meant for it, so a mistake in one stays an error. */
bool osc_hint_is_dispensable(const oriel_setting_t *hint, oriel_status_t failure)
{
    if (failure == ORIEL_ERR_MEMORY_KIND && strcmp(hint->name, "mpi_memory_alloc_kinds") == 0) {
        return true;
    }
    return strncmp(hint->name, "same_", strlen("same_")) == 0 ||
           (strncmp(hint->name, "oriel_", strlen("oriel_")) != 0 &&
            oriel_hint_check(hint->name, hint->value) != ORIEL_OK);
}
