/* A window's MPI info. */
#ifndef ORIEL_PMPI_INFO_H
#define ORIEL_PMPI_INFO_H

#include "mpi/door.h"

typedef char layer_info_value_t[ORIEL_SETTING_VALUE_MAX];

/* Whether @p info, which may be null, has @p key. */
bool layer_info_get(MPI_Info info, const char *key, layer_info_value_t value);

/* Lists the entries of @p info that are hints to Oriel, and returns their number. */
size_t layer_info_list_hints(MPI_Info info, oriel_setting_t hints[static OSC_SETTINGS_MAX],
                             layer_info_value_t values[static OSC_SETTINGS_MAX]);

#endif
