/* Oriel's requests as MPI requests. */
#ifndef ORIEL_OMPI_REQUEST_H
#define ORIEL_OMPI_REQUEST_H

#include "host.h"
#include "module.h"

#include <oriel/oriel.h>

/* Takes over @p started, which may be NULL, and makes an MPI request that completes with it.
 * Returns an MPI error class. */
int osc_request_adopt(ompi_win_t *win, oriel_request_t *started, ompi_request_t **request_p);

/* Lets the requests of a window that is being freed outlive it. */
void osc_request_disown_all(osc_module_t *module);

#endif
