/* Put, get, the accumulates, and their request forms. */
#ifndef ORIEL_OMPI_RMA_H
#define ORIEL_OMPI_RMA_H

#include "host.h"

/* Fills their slots in @p module. */
void osc_rma_install(ompi_osc_base_module_t *module);

#endif
