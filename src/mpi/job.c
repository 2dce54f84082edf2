#include "mpi/job.h"

#include <stdlib.h>

bool osc_has_world(void)
{
    int initialized = 0;
    int finalized = 0;
    (void)PMPI_Initialized(&initialized);
    (void)PMPI_Finalized(&finalized);
    return initialized && !finalized;
}

int osc_job_rank(void)
{
    int rank = -1;
    if (osc_has_world()) {
        (void)PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        return rank;
    }
    const char *given = getenv("PMIX_RANK");
    given = given != NULL ? given : getenv("PMI_RANK");
    return given != NULL ? (int)strtol(given, NULL, 10) : -1;
}
