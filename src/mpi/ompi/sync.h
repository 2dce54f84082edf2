/* The synchronisation calls. */
#ifndef ORIEL_OMPI_SYNC_H
#define ORIEL_OMPI_SYNC_H

#include "host.h"

/* Fills their slots in @p module. */
void osc_sync_install(ompi_osc_base_module_t *module);

#endif
