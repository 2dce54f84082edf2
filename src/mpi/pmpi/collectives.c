#include "collectives.h"

#include "mpi/error.h"
#include "progress.h"
#include "serve.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

/* After so many seconds of other work, one more collective call costs next to nothing. */
static const double long_gap = 1e-3;

enum { SKIPS_MAX = 63 };

/* A communicator's attribute. All but the time is the same on all ranks. */
typedef struct pace {
    unsigned skips;      /* all-reduces between two gatherings */
    unsigned skips_left; /* before the next */
    double left_at;      /* when the one before that gathering ended */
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

/* NULL if @p comm has never had a window. */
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

int layer_poll_in_collectives(MPI_Comm comm)
{
    pace_t *pace = pace_of(comm);
    if (pace == NULL) {
        pace = malloc(sizeof(*pace));
        if (pace == NULL || !has_keyval() ||
            PMPI_Comm_set_attr(comm, pace_keyval, pace) != MPI_SUCCESS) {
            free(pace);
            return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a communicator's attribute");
        }
    }
    *pace = (pace_t){.left_at = PMPI_Wtime()};
    return MPI_SUCCESS;
}

void layer_forget_collectives(void)
{
    pace_keyval = MPI_KEYVAL_INVALID;
}

SERVE(Barrier, MPI_Comm comm)
{
    if (pace_of(comm) == NULL) {
        return HOST(Barrier)(comm);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    int result = PMPI_Ibarrier(comm, &request);
    return result == MPI_SUCCESS ? layer_wait_for_host(&request, MPI_STATUS_IGNORE) : result;
}

/*
 * An all-reduce stays the host's, whose non-blocking one may be slower and round differently. But
 * ranks that run out of work often wait in it, so they first *gather* in a call that polls. Where
 * all-reduces follow each other closely, the ranks agree to gather ever more seldom.
 */
static int gather(MPI_Comm comm, pace_t *pace)
{
    if (pace->skips_left > 0) {
        pace->skips_left--;
        return MPI_SUCCESS;
    }
    int has_worked = PMPI_Wtime() - pace->left_at >= long_gap;
    MPI_Request request = MPI_REQUEST_NULL;
    int result = PMPI_Iallreduce(MPI_IN_PLACE, &has_worked, 1, MPI_INT, MPI_LOR, comm, &request);
    if (result == MPI_SUCCESS) {
        result = layer_wait_for_host(&request, MPI_STATUS_IGNORE);
    }
    pace->skips = has_worked ? 0 : (2 * pace->skips + 1) & SKIPS_MAX;
    pace->skips_left = pace->skips;
    return result;
}

#if MPI_VERSION < 4
LAYER_EXPORT int PMPI_Allreduce_c(const void *source, void *result, MPI_Count count,
                                  MPI_Datatype datatype, MPI_Op op, MPI_Comm comm);
#endif

/* Ranks may differ in which form they call. */
static int allreduce(const void *source, void *result, MPI_Count count, MPI_Datatype datatype,
                     MPI_Op op, MPI_Comm comm)
{
    pace_t *pace = count > 0 ? pace_of(comm) : NULL;
    int error = pace != NULL ? gather(comm, pace) : MPI_SUCCESS;
    if (error == MPI_SUCCESS) {
        error = count >= INT_MIN && count <= INT_MAX
                    ? HOST(Allreduce)(source, result, (int)count, datatype, op, comm)
                    : HOST(Allreduce_c)(source, result, count, datatype, op, comm);
    }
    if (pace != NULL && pace->skips_left == 0) {
        pace->left_at = PMPI_Wtime();
    }
    return error;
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
