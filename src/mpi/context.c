#include "mpi/context.h"

#include "mpi/arrival.h"
#include "mpi/error.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A communicator's attribute. It is set before the ranks agree, since setting it may fail. */
typedef struct group_holder {
    oriel_group_t *group;
} group_holder_t;

oriel_context_t *_Atomic osc_context;
atomic_bool osc_context_has_closed;
_Thread_local bool osc_is_agreeing;

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static int group_keyval = MPI_KEYVAL_INVALID;
static atomic_bool world_has_met; /* in one group; it is noted only under a profile flag */

bool osc_is_verbose(void)
{
    char value[ORIEL_SETTING_VALUE_MAX];
    return osc_context != NULL &&
           oriel_context_get_setting(osc_context, "verbose", value, sizeof(value)) == ORIEL_OK &&
           strcmp(value, "true") == 0;
}

/* The first window's communicator may be any part of the job, and differ between ranks. */
static int open_context(void)
{
    oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_HOSTED |
                                                   ORIEL_CONTEXT_FIELD_JOB_SIZE |
                                                   ORIEL_CONTEXT_FIELD_JOB_RANK,
                                     .hosted = 1,
                                     .job_rank = osc_job_rank()};
    if (osc_has_world()) {
        (void)PMPI_Comm_size(MPI_COMM_WORLD, &params.job_size);
    }
    oriel_context_t *context = NULL;
    int result = door_open_context(params, &context);
    if (result == MPI_SUCCESS) {
        osc_context = context;
    }
    return result;
}

int osc_context_open(void)
{
    if (osc_context != NULL) {
        return MPI_SUCCESS;
    }
    pthread_mutex_lock(&open_lock);
    int result = osc_context != NULL ? MPI_SUCCESS : open_context();
    pthread_mutex_unlock(&open_lock);
    return result;
}

static int release_holder(MPI_Comm comm, int keyval, void *value, void *arg)
{
    (void)comm;
    (void)arg;
    group_holder_t *holder = value;
    /* Communicators may be freed after the context, which has taken their groups along. */
    if (holder->group != NULL && keyval == group_keyval) {
        (void)oriel_group_free(holder->group);
    }
    free(holder);
    return MPI_SUCCESS;
}

static bool has_keyval(void)
{
    pthread_mutex_lock(&open_lock);
    bool made = group_keyval != MPI_KEYVAL_INVALID ||
                PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_holder, &group_keyval,
                                        NULL) == MPI_SUCCESS;
    pthread_mutex_unlock(&open_lock);
    return made;
}

/* Finds or adds the attribute of @p comm; NULL if memory has run out. */
static group_holder_t *holder_of(MPI_Comm comm)
{
    if (!has_keyval()) {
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

/* Gives every rank the failure of the lowest one that has one, and returns its error class. */
static int agree(const char *call, MPI_Comm comm, int own_result)
{
    struct {
        int error_class;
        char cause[OSC_CAUSE_MAX];
    } outcome = {.error_class = own_result};
    int first = INT_MAX;
    if (own_result != MPI_SUCCESS) {
        (void)PMPI_Comm_rank(comm, &first);
        (void)snprintf(outcome.cause, sizeof(outcome.cause), "%s", osc_cause());
    }
    osc_is_agreeing = true;
    int result = osc_arrive(osc_context, call, comm, &first);
    if (result == MPI_SUCCESS && first != INT_MAX) {
        result = PMPI_Bcast(&outcome, sizeof(outcome), MPI_BYTE, first, comm);
    }
    osc_is_agreeing = false;
    if (result != MPI_SUCCESS) {
        return osc_fail(MPI_ERR_OTHER,
                        "a collective call on the window's communicator failed with code %d",
                        result);
    }
    if (first != INT_MAX) {
        return osc_fail(outcome.error_class, "rank %d cannot start: %s", first, outcome.cause);
    }
    return MPI_SUCCESS;
}

static int allgather(void *comm, const void *mine, size_t size, void *all)
{
    return size > INT_MAX ? MPI_ERR_COUNT
                          : door_allgather(mine, (int)size, all, (MPI_Comm)(intptr_t)comm);
}

static bool is_whole_world(MPI_Comm comm)
{
    int relation = MPI_UNEQUAL;
    return osc_has_world() && PMPI_Comm_compare(comm, MPI_COMM_WORLD, &relation) == MPI_SUCCESS &&
           relation != MPI_UNEQUAL;
}

static int create_group(MPI_Comm comm, oriel_group_t **group_p)
{
    oriel_group_params_t params = {
        .field_mask =
            ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER | ORIEL_GROUP_FIELD_WAIT_AT_CLOSE,
        .allgather = allgather,
        .allgather_arg = (void *)(intptr_t)comm,
        .wait_at_close = !door_closes_together(comm),
    };
    (void)PMPI_Comm_rank(comm, &params.rank);
    (void)PMPI_Comm_size(comm, &params.size);
    return osc_result(oriel_group_create_hosted(osc_context, &params, group_p));
}

int osc_context_group(const char *call, MPI_Comm comm, oriel_group_t **group_p)
{
    group_holder_t *holder = holder_of(comm);
    if (holder == NULL) {
        return agree(call, comm,
                     osc_fail(MPI_ERR_NO_MEM, "there is no memory for a communicator's attribute"));
    }
    int result = MPI_SUCCESS;
    if (holder->group == NULL) {
        result = agree(call, comm, osc_context_open());
        if (result == MPI_SUCCESS) {
            result = create_group(comm, &holder->group);
        }
        if (osc_profile_flag() != NULL && !world_has_met && is_whole_world(comm)) {
            world_has_met = true;
        }
    }
    *group_p = holder->group;
    return result;
}

char *osc_profile_flag(void)
{
    return getenv("LIBORIEL_PROFILE_FLAG");
}

/* ORIEL_PROFILE alone would not do, since it may be set on only some ranks. */
bool osc_context_must_meet(void)
{
    const char *flag = osc_profile_flag();
    return flag != NULL && strchr(flag, '=') == NULL && !world_has_met && osc_has_world();
}

int osc_context_close(void)
{
    bool verbose = osc_is_verbose();
    oriel_context_t *context = atomic_exchange(&osc_context, NULL);
    oriel_status_t status = context != NULL ? oriel_context_close(context) : ORIEL_OK;
    osc_context_has_closed |= context != NULL;
    /* Leaving windows open is common in MPI programs, and no error. */
    if (status != ORIEL_OK && (status != ORIEL_ERR_LEFT_OPEN || verbose)) {
        osc_warn("%s", oriel_last_error());
    }
    int keyval = group_keyval;
    group_keyval = MPI_KEYVAL_INVALID;
    return keyval;
}
