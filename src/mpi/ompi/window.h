/* Making and freeing windows, and the calls on their memory. */
#ifndef ORIEL_OMPI_WINDOW_H
#define ORIEL_OMPI_WINDOW_H

#include "host.h"

/* Makes the Oriel window behind @p win. Collective. Returns an MPI error class. */
int osc_window_select(ompi_win_t *win, void **base, size_t size, int disp_unit,
                      ompi_communicator_t *comm, opal_info_t *info, int flavor, int *model);

#endif
