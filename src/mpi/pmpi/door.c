/* Any MPI as a host: from the context's opening to MPI's end. */
#include "mpi/door.h"

#include "collectives.h"
#include "grequest.h"
#include "mpi/context.h"
#include "mpi/error.h"
#include "mpi/type_cache.h"
#include "mpi/unmaps.h"
#include "progress.h"
#include "shadow.h"

#include <stdlib.h>
#include <strings.h>

#ifndef MPI_SESSION_NULL
typedef void *MPI_Session; /* Only pointers to one pass through here. */
#endif

const char door_name[] = "oriel";

static atomic_int open_sessions;

/* Open MPI patches the C library's memory functions, as UCX does. Other hosts leave that to UCX. */
static bool begin_unmaps(void)
{
#ifdef OPEN_MPI
    return osc_unmaps_open();
#else
    return true;
#endif
}

static void end_unmaps(bool for_good)
{
#ifdef OPEN_MPI
    osc_unmaps_close(for_good);
#else
    (void)for_good;
#endif
}

static const char *current_call(void)
{
    return layer_call;
}

int door_open_context(oriel_context_params_t params, oriel_context_t **context_p)
{
    /* Without the thread, a rank in most of the host's calls would leave its origins waiting. */
    static const oriel_setting_t with_thread = {"progress", "thread"};
    const char *asked = getenv("ORIEL_PROGRESS");
    if (asked != NULL && asked[0] != '\0' && strcasecmp(asked, "thread") != 0 &&
        params.job_rank <= 0) {
        osc_warn("ORIEL_PROGRESS=%s is ignored: a preloaded layer needs the progress thread",
                 asked);
    }
    params.field_mask |=
        ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_PROGRESS | ORIEL_CONTEXT_FIELD_CALLER;
    params.settings = &with_thread;
    params.setting_count = 1;
    params.progress = layer_progress_host;
    params.caller = current_call;
    params.field_mask |= ORIEL_CONTEXT_FIELD_PASSES_CLOCKS;
    params.passes_clocks = layer_is_following;
    if (!begin_unmaps()) {
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory to listen for unmaps");
    }
    int result = osc_result(oriel_context_open(&params, context_p));
    if (result != MPI_SUCCESS) {
        end_unmaps(false);
    }
    return result;
}

int door_allgather(const void *mine, int size, void *all, MPI_Comm comm)
{
    if (door_must_block(comm)) {
        return HOST(Allgather)(mine, size, MPI_BYTE, all, size, MPI_BYTE, comm);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    int result = HOST(Iallgather)(mine, size, MPI_BYTE, all, size, MPI_BYTE, comm, &request);
    return result == MPI_SUCCESS ? layer_wait_for_host(&request, MPI_STATUS_IGNORE) : result;
}

int door_test(MPI_Request *request_p, int *done_p)
{
    return HOST(Test)(request_p, done_p, MPI_STATUS_IGNORE);
}

/* The standard does not say that MPI_Finalize is a barrier. */
bool door_closes_together(MPI_Comm comm)
{
    (void)comm;
    return false;
}

/* To take the address of MPI's calls would keep the layer from loading in a process without MPI. */
static int delete_type_attribute(MPI_Datatype datatype, int keyval)
{
    return PMPI_Type_delete_attr(datatype, keyval);
}

static int free_type_keyval(int *keyval)
{
    return PMPI_Type_free_keyval(keyval);
}

static void before_mpi_ends(bool for_good)
{
    osc_type_cache_clear(delete_type_attribute, free_type_keyval);
    if (osc_context != NULL) {
        end_unmaps(for_good);
    }
}

/* The context outlasts the host, whose last callbacks may still use windows. */
static void after_mpi_has_ended(const char *call)
{
    layer_call = call;
    layer_self = MPI_COMM_NULL;
    layer_idle_request = MPI_REQUEST_NULL;
    layer_windows_to_serve = 0;
    layer_forget_collectives();
    (void)osc_context_close();
}

static int meet_world(MPI_Comm self, int keyval, void *value, void *arg)
{
    (void)self;
    (void)keyval;
    (void)value;
    (void)arg;
    oriel_group_t *group = NULL;
    layer_call = "MPI_Finalize";
    if (osc_context_must_meet() && osc_context_group(NULL, MPI_COMM_WORLD, &group) != MPI_SUCCESS) {
        osc_warn("the profile may lack ranks: %s", osc_cause());
    }
    return MPI_SUCCESS;
}

/* Other ranks may be waiting for what the program's callbacks on MPI_COMM_SELF do. MPI_Finalize
 * runs the callbacks in reverse order, so the meeting comes after those. */
void oriel_layer_start(void)
{
    if (osc_context_must_meet()) {
        layer_call_at_finalize(meet_world);
    }
}

SERVE(Finalize, void)
{
    bool is_last = open_sessions == 0;
    layer_call = THIS_CALL;
    if (osc_context_must_meet()) {
        (void)osc_context_open(); /* In the meeting, it would be too late for what follows here. */
    }
    layer_shadows_tidy();
    if (is_last) {
        before_mpi_ends(true);
    }
    int result = HOST(Finalize)();
    if (is_last) {
        after_mpi_has_ended(THIS_CALL);
    }
    return result;
}

SERVE(Session_init, MPI_Info info, MPI_Errhandler handler, MPI_Session *session_p)
{
    int result = HOST(Session_init)(info, handler, session_p);
    open_sessions += result == MPI_SUCCESS;
    return result;
}

SERVE(Session_finalize, MPI_Session *session_p)
{
    bool is_last = open_sessions == 1 && !osc_has_world();
    if (!osc_has_world()) {
        layer_shadows_tidy(); /* The layer's communicator may stem from this session. */
    }
    if (is_last) {
        before_mpi_ends(false);
    }
    int result = HOST(Session_finalize)(session_p);
    if (result == MPI_SUCCESS && --open_sessions == 0 && !osc_has_world()) {
        after_mpi_has_ended(THIS_CALL);
    }
    return result;
}
