/* A window's MPI info: its hints on the way in, and the values in effect on the way out. */
#ifndef ORIEL_OMPI_INFO_H
#define ORIEL_OMPI_INFO_H

#include "host.h"
#include "params.h"

#include <oriel/oriel.h>

/* Lists the entries of @p info that are hints to Oriel, and returns their number. */
size_t osc_info_list_hints(opal_info_t *info, oriel_setting_t hints[static OSC_SETTINGS_MAX]);

/* Sets oriel_version and the hints in the info of a new window, and subscribes to their changes. */
void osc_info_publish(ompi_win_t *win);

/* For a window that is about to go: keeps what osc_info_publish() built, for the next. */
void osc_info_recycle(ompi_win_t *win);

void osc_info_finalize(void);

#endif
