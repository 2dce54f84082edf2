/*
 * Ranks that have run out of work wait in a barrier or an all-reduce. So they first *gather* in a
 * non-blocking all-reduce, in which they can poll. That costs more than the host's barrier, and
 * doubles a small all-reduce. The ranks therefore earn a gathering each millisecond, and skip ever
 * more of them while they are in debt.
 */
#include "collectives.h"

#include "mpi/error.h"
#include "progress.h"
#include "raise.h"
#include "serve.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { CREDIT_PER_SECOND = 1000, CREDIT_MAX = 32, SKIPS_MAX = 63 };

/* A communicator's attribute. All but the time is the same on all ranks. */
typedef struct pace {
    bool has_had_window;
    bool has_had_idup; /* The ranks see its end at different times, so this stays. */
    int credit;
    unsigned skips;      /* calls between two gatherings */
    unsigned skips_left; /* before the next */
    double earned_at;
} pace_t;

static pthread_mutex_t keyval_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int pace_keyval = MPI_KEYVAL_INVALID;

static int copy_pace(MPI_Comm comm, int keyval, void *arg, void *value, void *copy_p, int *copied_p)
{
    (void)comm;
    (void)keyval;
    (void)arg;
    pace_t *copy = malloc(sizeof(*copy));
    if (copy == NULL) {
        return MPI_ERR_NO_MEM;
    }
    *copy = *(const pace_t *)value;
    copy->has_had_idup = false;
    *(void **)copy_p = copy;
    *copied_p = 1;
    return MPI_SUCCESS;
}

static int free_pace(MPI_Comm comm, int keyval, void *value, void *arg)
{
    (void)comm;
    (void)keyval;
    (void)arg;
    free(value);
    return MPI_SUCCESS;
}

/* NULL if @p comm has none. */
static pace_t *pace_of(MPI_Comm comm)
{
    int keyval = pace_keyval;
    pace_t *pace = NULL;
    int found = 0;
    if (keyval != MPI_KEYVAL_INVALID && comm != MPI_COMM_NULL) {
        (void)PMPI_Comm_get_attr(comm, keyval, &pace, &found);
    }
    return found ? pace : NULL;
}

static bool has_keyval(void)
{
    pthread_mutex_lock(&keyval_lock);
    int keyval = pace_keyval;
    if (keyval == MPI_KEYVAL_INVALID &&
        PMPI_Comm_create_keyval(copy_pace, free_pace, &keyval, NULL) == MPI_SUCCESS) {
        pace_keyval = keyval;
    }
    pthread_mutex_unlock(&keyval_lock);
    return pace_keyval != MPI_KEYVAL_INVALID;
}

/* Finds or adds the attribute. Returns an error class. */
static int require_pace(MPI_Comm comm, pace_t **pace_p)
{
    pace_t *pace = pace_of(comm);
    if (pace == NULL) {
        pace = calloc(1, sizeof(*pace));
        if (pace == NULL || !has_keyval() ||
            PMPI_Comm_set_attr(comm, pace_keyval, pace) != MPI_SUCCESS) {
            free(pace);
            return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a communicator's attribute");
        }
    }
    *pace_p = pace;
    return MPI_SUCCESS;
}

int layer_poll_in_collectives(MPI_Comm comm)
{
    pace_t *pace = NULL;
    int result = require_pace(comm, &pace);
    if (pace != NULL) {
        *pace = (pace_t){.has_had_window = true,
                         .has_had_idup = pace->has_had_idup,
                         .credit = CREDIT_MAX,
                         .earned_at = PMPI_Wtime()};
    }
    return result;
}

bool door_must_block(MPI_Comm comm)
{
    const pace_t *pace = LAYER_IDUP_EXCLUDES_OTHERS ? pace_of(comm) : NULL;
    return pace != NULL && pace->has_had_idup;
}

void layer_forget_collectives(void)
{
    pace_keyval = MPI_KEYVAL_INVALID;
}

/* Returns the pace of @p comm if its ranks gather in this call, or else NULL. */
static pace_t *due_on(MPI_Comm comm)
{
    pace_t *pace = pace_of(comm);
    if (pace == NULL || !pace->has_had_window || pace->has_had_idup) {
        return NULL;
    }
    if (pace->skips_left > 0) {
        pace->skips_left--;
        return NULL;
    }
    return pace;
}

static int gather(MPI_Comm comm, pace_t *pace)
{
    double now = PMPI_Wtime();
    int earned = (int)fmin((now - pace->earned_at) * CREDIT_PER_SECOND, 2 * CREDIT_MAX);
    MPI_Request request = MPI_REQUEST_NULL;
    int result = HOST(Iallreduce)(MPI_IN_PLACE, &earned, 1, MPI_INT, MPI_MAX, comm, &request);
    if (result == MPI_SUCCESS) {
        result = layer_wait_for_host(&request, MPI_STATUS_IGNORE);
    }
    if (earned > 0) {
        pace->earned_at = PMPI_Wtime();
    }
    pace->credit = (int)fmax(fmin(pace->credit + earned - 1, CREDIT_MAX), -CREDIT_MAX);
    pace->skips = pace->credit >= 0 ? 0 : (2 * pace->skips + 1) & SKIPS_MAX;
    pace->skips_left = pace->skips;
    return result;
}

/* A gathering is a barrier. */
SERVE(Barrier, MPI_Comm comm)
{
    pace_t *pace = due_on(comm);
    return pace != NULL ? gather(comm, pace) : HOST(Barrier)(comm);
}

static int after_idup(const char *call, MPI_Comm comm, int result)
{
    if (!LAYER_IDUP_EXCLUDES_OTHERS || result != MPI_SUCCESS) {
        return result;
    }
    pace_t *pace = NULL;
    result = require_pace(comm, &pace);
    if (pace == NULL) {
        layer_call = call;
        return layer_raise_on_comm(comm, result);
    }
    pace->has_had_idup = true;
    return MPI_SUCCESS;
}

SERVE(Comm_idup, MPI_Comm comm, MPI_Comm *copy_p, MPI_Request *request_p)
{
    return after_idup(THIS_CALL, comm, HOST(Comm_idup)(comm, copy_p, request_p));
}

SERVE(Comm_idup_with_info, MPI_Comm comm, MPI_Info info, MPI_Comm *copy_p, MPI_Request *request_p)
{
    return after_idup(THIS_CALL, comm, HOST(Comm_idup_with_info)(comm, info, copy_p, request_p));
}

#if MPI_VERSION < 4
LAYER_EXPORT int PMPI_Allreduce_c(const void *source, void *result, MPI_Count count,
                                  MPI_Datatype datatype, MPI_Op op, MPI_Comm comm);
#endif

/* It stays the host's blocking one, which may be faster and round differently than the other.
 * Ranks may differ in which form they call. */
static int allreduce(const void *source, void *result, MPI_Count count, MPI_Datatype datatype,
                     MPI_Op op, MPI_Comm comm)
{
    pace_t *pace = count > 0 ? due_on(comm) : NULL;
    int error = pace != NULL ? gather(comm, pace) : MPI_SUCCESS;
    if (error != MPI_SUCCESS) {
        return error;
    }
    return count >= INT_MIN && count <= INT_MAX
               ? HOST(Allreduce)(source, result, (int)count, datatype, op, comm)
               : HOST(Allreduce_c)(source, result, count, datatype, op, comm);
}

SERVE(Allreduce, const void *source, void *result, int count, MPI_Datatype datatype, MPI_Op op,
      MPI_Comm comm)
{
    return allreduce(source, result, count, datatype, op, comm);
}

SERVE(Allreduce_c, const void *source, void *result, MPI_Count count, MPI_Datatype datatype,
      MPI_Op op, MPI_Comm comm)
{
    return allreduce(source, result, count, datatype, op, comm);
}
