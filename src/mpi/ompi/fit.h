/* Whether the Open MPI that loaded the component is one that it can work in. */
#ifndef ORIEL_OMPI_FIT_H
#define ORIEL_OMPI_FIT_H

#include <stdbool.h>

/* The host's release within the component's series, such as 7 for 5.0.7; -1 in another series. */
int osc_host_release(void);

/* Says why, on one rank of each node, if the host does not fit. */
bool osc_host_fits(void);

#endif
