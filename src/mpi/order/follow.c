/* The entry from the checking loader, and the start and end of passing clocks. */
#include "collective.h"
#include "completion.h"
#include "message.h"
#include "mpi/context.h"
#include "mpi/error.h"
#include "mpi/pmpi/grequest.h"
#include "mpi/pmpi/progress.h"
#include "tracked.h"

#include <stdlib.h>
#include <time.h>

enum { ABORT_SECONDS = 2 };

static bool has_early_session;

/* The program's own callbacks on MPI_COMM_SELF have run by now, and all of MPI still works. */
static int stop(MPI_Comm self, int keyval, void *value, void *arg)
{
    (void)self;
    (void)keyval;
    (void)value;
    (void)arg;
    layer_call = "MPI_Finalize";
    pthread_mutex_lock(&order_lock);
    order_tracked_reap(true);
    pthread_mutex_unlock(&order_lock);

    /* After the first, all accesses have been seen, and the second prints what they have shown. */
    (void)order_exchange_with_all(MPI_COMM_WORLD, 0);
    (void)order_exchange_with_all(MPI_COMM_WORLD, 0);
    order_mail_close();
    order_length = 0;
    order_comms_close();
    return MPI_SUCCESS;
}

/* Without a context there is nothing to serve, but the other ranks must not be left waiting. */
static MPI_Comm copy_world(void)
{
    MPI_Comm world = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    (void)HOST(Comm_idup)(MPI_COMM_WORLD, &world, &request);
    if (osc_context != NULL && !order_await_request(&request)) {
        osc_warn("warning: MPI_Init still waits for other ranks. If one rank runs under "
                 "oriel-run --check, all must.");
    }
    (void)HOST(Wait)(&request, MPI_STATUS_IGNORE);
    return world;
}

static bool is_same_on_all(MPI_Comm world, size_t length)
{
    int64_t bounds[] = {(int64_t)length, -(int64_t)length};
    (void)HOST(Allreduce)(MPI_IN_PLACE, bounds, 2, MPI_INT64_T, MPI_MAX, world);
    return bounds[0] == -bounds[1];
}

/* Ranks without windows pass order on too, so every rank opens its context. If that fails, the
 * first window says why. */
void oriel_layer_start_following(void)
{
    layer_call = "MPI_Init";
    layer_is_following = true;
    bool can_follow = osc_context_open() == MPI_SUCCESS && !has_early_session;
    size_t length = can_follow ? oriel_clock_length(osc_context) : 0;
    MPI_Comm world = copy_world();
    if (!is_same_on_all(world, length) || length == 0) {
        order_lose("PMPI_Init", length > 0 ? "another rank cannot pass clocks" : NULL);
        (void)PMPI_Comm_free(&world);
        return;
    }
    int level = MPI_THREAD_SINGLE;
    (void)PMPI_Query_thread(&level);
    order_has_threads = level == MPI_THREAD_MULTIPLE;
    order_length = length;
    order_mail_open(world);
    order_comms_open();
    layer_call_at_finalize(stop);

    /* With this group, all ranks can also ask rank 0 whether a finding has been printed. */
    (void)osc_context_group(layer_call, MPI_COMM_WORLD, &order_world);
}

static void *print_findings(void *arg)
{
    (void)arg;
    order_release_to_senders(); /* as any release does */
    return NULL;
}

/* A target may be stuck, or this thread may hold a lock. So another thread does it, without MPI. */
static int follow_abort(const followed_call_t *call, intptr_t *words)
{
    pthread_t thread;
    struct timespec deadline;
    layer_idle_request = MPI_REQUEST_NULL;
    (void)clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += ABORT_SECONDS;
    if (pthread_create(&thread, NULL, print_findings, NULL) == 0) {
        (void)pthread_timedjoin_np(thread, NULL, &deadline);
    }
    return order_pass(call, words);
}

/* Before MPI_Init and after MPI_Finalize, a program may still have sessions. */
static int follow_without_clocks(const followed_call_t *call, intptr_t *words)
{
    if (call->kind == FOLLOW_SESSION && !layer_is_following) {
        has_early_session = true;
        order_lose(call->name, "MPI_Init has not come before it");
    } else if (layer_is_following && !order_is_lost()) {
        order_lose(call->name, NULL);
    }
    return order_pass(call, words);
}

/* With MPI_COMM_WORLD there, a session's communicators are like any others. */
static int follow_session(const followed_call_t *call, intptr_t *words)
{
    return order_pass(call, words);
}

static int follow_unknown(const followed_call_t *call, intptr_t *words)
{
    order_lose(call->name, "no clock can go with such a request");
    return order_pass(call, words);
}

/* Only after calls in which the host makes progress anyway. Elsewhere, that could mix the steps of
 * Open MPI's MPI_Comm_idup up with the program's next non-blocking collective. */
static void tidy_after(const followed_call_t *call)
{
    bool tests = call->kind >= FOLLOW_ONE && call->kind <= FOLLOW_SOME;
    if (tests || call->form == FOLLOW_BLOCKING) {
        pthread_mutex_lock(&order_lock);
        order_tracked_reap(false);
        order_parcels_tidy();
        pthread_mutex_unlock(&order_lock);
    }
}

int oriel_layer_follow(const followed_call_t *call, intptr_t words[FOLLOWED_WORDS])
{
    static int (*const handlers[])(const followed_call_t *, intptr_t *) = {
        [FOLLOW_SEND] = order_follow_send,
        [FOLLOW_SYNCHRONOUS_SEND] = order_follow_send,
        [FOLLOW_RECEIVE] = order_follow_receive,
        [FOLLOW_SEND_RECEIVE] = order_follow_receive,
        [FOLLOW_PROBE] = order_follow_receive,
        [FOLLOW_MATCHING_PROBE] = order_follow_receive,
        [FOLLOW_ALL_TO_ALL] = order_follow_collective,
        [FOLLOW_FROM_ROOT] = order_follow_collective,
        [FOLLOW_TO_ROOT] = order_follow_collective,
        [FOLLOW_PREFIX] = order_follow_collective,
        [FOLLOW_IDUP] = order_follow_idup,
        [FOLLOW_DISCONNECT] = order_follow_disconnect,
        [FOLLOW_SPLIT] = order_follow_new_comm,
        [FOLLOW_JOIN] = order_follow_new_comm,
        [FOLLOW_FILE_OPEN] = order_follow_file_open,
        [FOLLOW_FILE] = order_follow_file,
        [FOLLOW_FILE_CLOSE] = order_follow_file,
        [FOLLOW_ONE] = order_follow_completion,
        [FOLLOW_ALL] = order_follow_completion,
        [FOLLOW_ANY] = order_follow_completion,
        [FOLLOW_SOME] = order_follow_completion,
        [FOLLOW_START] = order_follow_start,
        [FOLLOW_START_ALL] = order_follow_start,
        [FOLLOW_CANCEL] = order_follow_cancel,
        [FOLLOW_FREE] = order_follow_free,
        [FOLLOW_SESSION] = follow_session,
        [FOLLOW_ABORT] = follow_abort,
        [FOLLOW_UNKNOWN] = follow_unknown,
    };
    if (osc_is_agreeing) {
        return order_pass(call, words);
    }
    if (order_length == 0) {
        return follow_without_clocks(call, words);
    }
    int result = handlers[call->kind](call, words);
    tidy_after(call);
    return result;
}
