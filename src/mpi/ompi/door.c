/* Open MPI as a host. A communicator's layout changes within a series, so only MPI's calls touch
 * one. */
#include "mpi/door.h"

#include "mpi/context.h"
#include "mpi/error.h"
#include "params.h"
#include "progress.h"

#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JOB_NAME_MAX = 256 }; /* PMIx's limit */

const char door_name[] = "osc oriel";

/* The component does not see the program's calls on communicators. */
bool door_must_block(MPI_Comm comm)
{
    (void)comm;
    return true;
}

/* Open MPI's collectives wait in opal_progress(), which drives Oriel. */
int door_allgather(const void *mine, int size, void *all, MPI_Comm comm)
{
    return PMPI_Allgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, comm);
}

int door_test(MPI_Request *request_p, int *done_p)
{
    return PMPI_Test(request_p, done_p, MPI_STATUS_IGNORE);
}

void door_hold_group(MPI_Group group)
{
    OBJ_RETAIN(group);
}

void door_release_group(MPI_Group group)
{
    OBJ_RELEASE(group);
}

/* Returns 0 if PMIx does not say, as when Open MPI uses a private copy of it. */
static int ask_about_job(const char *key)
{
    const char *name = getenv("PMIX_NAMESPACE");
    pmix_proc_t job = {.rank = PMIX_RANK_WILDCARD};
    (void)snprintf(job.nspace, sizeof(job.nspace), "%s", name != NULL ? name : "");
    pmix_value_t *value = NULL;
    if (name == NULL || !PMIx_Initialized() ||
        PMIx_Get(&job, key, NULL, 0, &value) != PMIX_SUCCESS) {
        return 0;
    }
    int number = (int)value->data.uint32;
    free(value); /* a number owns nothing, and PMIx's macro needs the release it came with */
    return number;
}

int door_open_context(oriel_context_params_t params, oriel_context_t **context_p)
{
    oriel_setting_t settings[OSC_SETTINGS_MAX];
    params.field_mask |= ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_PROGRESS;
    params.settings = settings;
    params.setting_count = osc_params_list(settings);
    params.progress = osc_progress_host;
    params.job_size = params.job_size > 0 ? params.job_size : ask_about_job(PMIX_JOB_SIZE);
    int nodes = ask_about_job(PMIX_NUM_NODES);
    params.ranks_per_node = nodes > 0 ? (params.job_size + nodes - 1) / nodes : 0;

    int result = osc_result(oriel_context_open(&params, context_p));
    if (result == MPI_SUCCESS && !osc_progress_join()) {
        (void)oriel_context_close(*context_p);
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory to join Open MPI's progress");
    }
    return result;
}

/* MPI_Finalize has a barrier, but only over one job, and MPI_Session_finalize has none. The
 * launcher names the job; comparing MPI's groups would take time quadratic in their size. */
bool door_closes_together(MPI_Comm comm)
{
    const char *own_job = getenv("PMIX_NAMESPACE");
    char first_job[JOB_NAME_MAX] = "";
    (void)snprintf(first_job, sizeof(first_job), "%s", own_job != NULL ? own_job : "");
    int covered = PMPI_Bcast(first_job, sizeof(first_job), MPI_CHAR, 0, comm) == MPI_SUCCESS &&
                  own_job != NULL && strcmp(own_job, first_job) == 0 && !host_has_session();
    return PMPI_Allreduce(MPI_IN_PLACE, &covered, 1, MPI_INT, MPI_LAND, comm) == MPI_SUCCESS &&
           covered;
}
