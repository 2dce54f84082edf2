/* Oriel's settings as MCA parameters: osc_oriel_NAME for each row of its table. */
#ifndef ORIEL_OMPI_PARAMS_H
#define ORIEL_OMPI_PARAMS_H

#include "host.h"
#include "mpi/door.h"

/* Returns an Open MPI error code. */
int osc_params_register(const mca_base_component_t *component);

/* Lists the parameters that the user has set, and returns their number. The others are left to
 * Oriel, which reads its own variables for them. */
size_t osc_params_list(oriel_setting_t settings[static OSC_SETTINGS_MAX]);

#endif
