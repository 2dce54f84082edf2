/* A communicator's layout changes within a series of Open MPI, so only MPI's calls touch one. */
#include "context.h"

#include "params.h"
#include "report.h"

#include <limits.h>
#include <pmix.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JOB_NAME_MAX = 256 }; /* PMIx's limit */

/* A communicator's attribute. It is set before the ranks agree, since setting it may fail. */
typedef struct group_holder {
    oriel_group_t *group;
} group_holder_t;

/* How one rank's set-up went, in a form that can be sent to the others. */
typedef struct outcome {
    int error_class;
    char message[512];
} outcome_t;

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static oriel_context_t *context;
static int group_keyval = MPI_KEYVAL_INVALID;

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
    return (int)oriel_progress(context);
}

/* Closing the context may wait, and by then Open MPI has taken its own transports apart. */
static void progress_host(void *arg)
{
    (void)arg;
    if (!host_is_finalizing()) {
        called_by_oriel = true;
        opal_progress();
        called_by_oriel = false;
    }
}

/* Open MPI's collectives wait in opal_progress(), which drives Oriel. */
static int allgather(void *arg, const void *mine, size_t size, void *all)
{
    if (size > INT_MAX) {
        return MPI_ERR_COUNT;
    }
    return PMPI_Allgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, arg);
}

static int release_holder(MPI_Comm comm, int keyval, void *value, void *arg)
{
    (void)comm;
    (void)keyval;
    (void)arg;
    group_holder_t *holder = value;
    /* Open MPI 4.1 frees communicators after the context, which has taken their groups along. */
    if (holder->group != NULL && context != NULL) {
        (void)oriel_group_free(holder->group);
    }
    free(holder);
    return MPI_SUCCESS;
}

static void fail(outcome_t *outcome, int error_class, const char *message)
{
    outcome->error_class = error_class;
    (void)snprintf(outcome->message, sizeof(outcome->message), "%s", message);
}

/* Finds or adds the attribute of @p comm; NULL if memory has run out. */
static group_holder_t *holder_of(MPI_Comm comm)
{
    if (group_keyval == MPI_KEYVAL_INVALID &&
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_holder, &group_keyval, NULL) !=
            MPI_SUCCESS) {
        return NULL;
    }
    void *value = NULL;
    int found = 0;
    if (PMPI_Comm_get_attr(comm, group_keyval, &value, &found) == MPI_SUCCESS && found) {
        return value;
    }
    group_holder_t *holder = calloc(1, sizeof(*holder));
    if (holder != NULL && PMPI_Comm_set_attr(comm, group_keyval, holder) != MPI_SUCCESS) {
        free(holder);
        return NULL;
    }
    return holder;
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

/* The first window's communicator may be any part of the job, and differ between ranks. */
static void describe_job(oriel_context_params_t *params)
{
    int has_world = 0;
    int finalized = 0;
    (void)PMPI_Initialized(&has_world);
    (void)PMPI_Finalized(&finalized);
    if (has_world && !finalized) {
        (void)PMPI_Comm_size(MPI_COMM_WORLD, &params->job_size);
    } else {
        params->job_size = ask_about_job(PMIX_JOB_SIZE);
    }
    int nodes = ask_about_job(PMIX_NUM_NODES);
    params->ranks_per_node = nodes > 0 ? (params->job_size + nodes - 1) / nodes : 0;
}

static void open_context(outcome_t *outcome)
{
    oriel_setting_t settings[OSC_SETTINGS_MAX];
    size_t setting_count = osc_params_list(settings);
    oriel_context_params_t params = {
        .field_mask = ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_HOSTED |
                      ORIEL_CONTEXT_FIELD_PROGRESS | ORIEL_CONTEXT_FIELD_JOB_SIZE,
        .settings = settings,
        .setting_count = setting_count,
        .hosted = 1,
        .progress = progress_host,
    };
    describe_job(&params);
    oriel_status_t status = oriel_context_open(&params, &context);
    if (status != ORIEL_OK) {
        fail(outcome, osc_error_class(status), oriel_last_error());
    } else if (opal_progress_register(progress_oriel) != OPAL_SUCCESS) {
        (void)oriel_context_close(context);
        context = NULL;
        fail(outcome, MPI_ERR_NO_MEM, "there is no memory to join Open MPI's progress");
    }
}

/* Gives every rank the outcome of the lowest one that failed, and returns its error class. */
static int agree(MPI_Comm comm, outcome_t *outcome)
{
    int mine = INT_MAX;
    int first = INT_MAX;
    if (outcome->error_class != MPI_SUCCESS) {
        (void)PMPI_Comm_rank(comm, &mine);
    }
    int result = PMPI_Allreduce(&mine, &first, 1, MPI_INT, MPI_MIN, comm);
    if (result == MPI_SUCCESS && first != INT_MAX) {
        result = PMPI_Bcast(outcome, sizeof(*outcome), MPI_BYTE, first, comm);
    }
    if (result != MPI_SUCCESS) {
        return osc_report_on_comm(
            comm, MPI_ERR_OTHER,
            "a collective call on the window's communicator failed with code %d", result);
    }
    if (first != INT_MAX) {
        return osc_report_on_comm(comm, outcome->error_class, "rank %d cannot start: %s", first,
                                  outcome->message);
    }
    return MPI_SUCCESS;
}

/* MPI_Finalize has a barrier, but only over one job, and MPI_Session_finalize has none. The
 * launcher names the job; comparing MPI's groups would take time quadratic in their size. */
static bool is_covered_by_finalize(MPI_Comm comm)
{
    const char *own_job = getenv("PMIX_NAMESPACE");
    char first_job[JOB_NAME_MAX] = "";
    (void)snprintf(first_job, sizeof(first_job), "%s", own_job != NULL ? own_job : "");
    int covered = PMPI_Bcast(first_job, sizeof(first_job), MPI_CHAR, 0, comm) == MPI_SUCCESS &&
                  own_job != NULL && strcmp(own_job, first_job) == 0 && !host_has_session();
    return PMPI_Allreduce(MPI_IN_PLACE, &covered, 1, MPI_INT, MPI_LAND, comm) == MPI_SUCCESS &&
           covered;
}

static int create_group(MPI_Comm comm, oriel_group_t **group_p)
{
    oriel_group_params_t params = {
        .field_mask =
            ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER | ORIEL_GROUP_FIELD_WAIT_AT_CLOSE,
        .allgather = allgather,
        .allgather_arg = comm,
        .wait_at_close = !is_covered_by_finalize(comm),
    };
    (void)PMPI_Comm_rank(comm, &params.rank);
    (void)PMPI_Comm_size(comm, &params.size);
    oriel_status_t status = oriel_group_create_hosted(context, &params, group_p);
    if (status != ORIEL_OK) {
        return osc_report_on_comm(comm, osc_error_class(status), "%s", oriel_last_error());
    }
    return MPI_SUCCESS;
}

int osc_context_group(MPI_Comm comm, oriel_group_t **group_p)
{
    outcome_t outcome = {.error_class = MPI_SUCCESS};
    pthread_mutex_lock(&open_lock);
    group_holder_t *holder = holder_of(comm);
    if (holder != NULL && context == NULL) {
        open_context(&outcome);
    }
    pthread_mutex_unlock(&open_lock);

    if (holder == NULL) {
        fail(&outcome, MPI_ERR_NO_MEM, "there is no memory for a communicator's attribute");
        return agree(comm, &outcome);
    }
    int result = MPI_SUCCESS;
    if (holder->group == NULL) {
        result = agree(comm, &outcome);
        if (result == MPI_SUCCESS) {
            result = create_group(comm, &holder->group);
        }
    }
    *group_p = holder->group;
    return result;
}

void osc_context_close(void)
{
    if (context != NULL) {
        (void)opal_progress_unregister(progress_oriel);
        /* Leaving windows open is common in MPI programs, and no error. */
        if (oriel_context_close(context) != ORIEL_OK) {
            (void)osc_report(MPI_ERRORS_RETURN, MPI_SUCCESS, "%s", oriel_last_error());
        }
        context = NULL;
    }
    if (group_keyval != MPI_KEYVAL_INVALID) {
        /* It is too late for MPI's own call. */
        (void)ompi_attr_free_keyval(COMM_ATTR, &group_keyval, false);
    }
}
