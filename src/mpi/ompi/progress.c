#include "progress.h"

#include "host.h"
#include "mpi/context.h"

static _Thread_local bool called_by_oriel;

/*
 * When Oriel has called Open MPI, it decides itself whether to poll and to yield. Open MPI yields
 * if nothing has happened and ranks outnumber cores, so an event is reported.
 */
static int progress_oriel(void)
{
    if (called_by_oriel) {
        called_by_oriel = false; /* a second call would come from a wait within Open MPI */
        return 1;
    }
    return (int)oriel_progress(osc_context);
}

/* Closing the context may wait, and by then Open MPI has taken its own transports apart. */
void osc_progress_host(void *arg)
{
    (void)arg;
    if (!host_is_finalizing()) {
        called_by_oriel = true;
        opal_progress();
        called_by_oriel = false;
    }
}

bool osc_progress_join(void)
{
    return opal_progress_register(progress_oriel) == OPAL_SUCCESS;
}

void osc_progress_leave(void)
{
    if (osc_context != NULL) {
        (void)opal_progress_unregister(progress_oriel);
    }
}
