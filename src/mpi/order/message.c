#include "message.h"

#include "tracked.h"

/* Where all sends have their destination and tag, and immediate probes their flag. */
enum { DESTINATION = 3, SEND_TAG = 4, PROBE_FLAG = 3 };

/* Open MPI's MPI_Sendrecv_replace calls PMPI_Sendrecv, and the layer's MPI_Probe calls PMPI_Iprobe.
 * So a call within one of the same kind is not the program's. */
static _Thread_local const followed_call_t *outer_call;

/* Returns false if the message needs no clock, or the host will refuse it. */
static bool find_channel(const followed_call_t *call, const intptr_t *words,
                         order_channel_t *channel_p)
{
    const order_comm_t *comm = order_comm_find((MPI_Comm)words[call->comm]);
    int destination = (int)words[DESTINATION];
    int tag = (int)words[SEND_TAG];
    if (comm == NULL || destination < 0 || destination >= comm->peer_count || tag < 0) {
        return false;
    }
    *channel_p = (order_channel_t){comm->id, tag, comm->peers[destination]};
    return true;
}

/* Makes the call, after the clock of what it sends. */
static int pass_with_clock(const followed_call_t *call, intptr_t *words)
{
    order_channel_t channel;
    if (!find_channel(call, words, &channel)) {
        return order_pass(call, words);
    }
    order_mail_enter();
    order_mail_send(channel);
    int result = order_pass(call, words);
    order_mail_leave(result != MPI_SUCCESS);
    return result;
}

int order_follow_send(const followed_call_t *call, intptr_t *words)
{
    bool is_persistent = call->form == FOLLOW_PERSISTENT;
    int result = is_persistent ? order_pass(call, words) : pass_with_clock(call, words);
    if (result != MPI_SUCCESS || (int)words[DESTINATION] == MPI_PROC_NULL) {
        return result;
    }
    bool is_synchronous = call->kind == FOLLOW_SYNCHRONOUS_SEND;
    order_channel_t channel;
    if (!is_persistent && !is_synchronous) {
        return result;
    }
    if (!find_channel(call, words, &channel)) {
        (void)order_comm_require(call, (MPI_Comm)words[call->comm]);
    } else if (call->form == FOLLOW_BLOCKING) {
        order_acquire_from_receiver(channel.peer);
    } else {
        pthread_mutex_lock(&order_lock);
        order_tracked_t *tracked = order_tracked_create(call, NULL);
        tracked->channel = channel;
        tracked->is_active = !is_persistent;
        order_tracked_add(tracked, *(MPI_Request *)order_output(call, words));
        pthread_mutex_unlock(&order_lock);
    }
    return result;
}

static int pass_receive(const followed_call_t *call, intptr_t *words)
{
    const followed_call_t *outer = outer_call;
    outer_call = call->kind == FOLLOW_SEND_RECEIVE || call->kind == FOLLOW_PROBE ? call : NULL;
    int result =
        call->kind == FOLLOW_SEND_RECEIVE ? pass_with_clock(call, words) : order_pass(call, words);
    outer_call = outer;
    return result;
}

static bool is_probe(const followed_call_t *call)
{
    return call->kind == FOLLOW_PROBE || call->kind == FOLLOW_MATCHING_PROBE;
}

static int receive_now(const followed_call_t *call, intptr_t *words, order_receive_t *receive)
{
    MPI_Status spare;
    if (order_output(call, words) == MPI_STATUS_IGNORE) {
        words[call->count - 1] = (intptr_t)&spare;
    }
    order_comm_hold(receive->comm);
    order_receive_open(receive);
    int result = pass_receive(call, words);
    if (result != MPI_SUCCESS) {
        order_lose(call->name, "it has failed");
    } else if (call->form == FOLLOW_BLOCKING || *(int *)words[PROBE_FLAG]) {
        order_receive_match(receive, order_output(call, words));
        order_receive_acquire(receive, call->kind != FOLLOW_PROBE);
    }
    order_receive_close(receive);
    order_comm_drop(receive->comm);
    return result;
}

static int receive_later(const followed_call_t *call, intptr_t *words,
                         const order_receive_t *receive)
{
    if (call->kind == FOLLOW_SEND_RECEIVE &&
        (receive->source == MPI_ANY_SOURCE || receive->tag == MPI_ANY_TAG)) {
        order_lose(call->name, "MPICH does not say what its wildcard has matched");
    }
    pthread_mutex_lock(&order_lock);
    order_tracked_t *tracked = order_tracked_create(call, receive);
    if (call->form != FOLLOW_PERSISTENT) {
        order_tracked_activate(tracked);
    }
    pthread_mutex_unlock(&order_lock);

    int result = pass_receive(call, words);

    pthread_mutex_lock(&order_lock);
    if (result == MPI_SUCCESS) {
        order_tracked_add(tracked, *(MPI_Request *)order_output(call, words));
    } else {
        order_tracked_destroy(tracked);
    }
    pthread_mutex_unlock(&order_lock);
    return result;
}

/* In all of these calls, the source and the tag come just before the communicator. */
int order_follow_receive(const followed_call_t *call, intptr_t *words)
{
    if (outer_call != NULL && outer_call->kind == call->kind) {
        return order_pass(call, words);
    }
    order_receive_t receive = {.name = call->name,
                               .source = (int)words[call->comm - 2],
                               .tag = (int)words[call->comm - 1]};
    if (receive.source != MPI_PROC_NULL) {
        receive.comm = order_comm_require(call, (MPI_Comm)words[call->comm]);
    }
    if (receive.comm == NULL) {
        return pass_receive(call, words);
    }
    if (call->kind != FOLLOW_PROBE && call->form != FOLLOW_PERSISTENT) {
        order_release_to_senders();
    }
    return call->form == FOLLOW_BLOCKING || is_probe(call) ? receive_now(call, words, &receive)
                                                           : receive_later(call, words, &receive);
}

static void start(MPI_Request handle)
{
    pthread_mutex_lock(&order_lock);
    order_tracked_t *tracked = order_tracked_find(handle);
    bool starts = tracked != NULL && !tracked->is_active;
    bool sends = starts && tracked->posted.comm == NULL;
    if (starts && !sends) {
        order_tracked_activate(tracked);
    } else if (sends) {
        tracked->is_active = tracked->call->kind == FOLLOW_SYNCHRONOUS_SEND;
    }
    pthread_mutex_unlock(&order_lock);
    if (sends) {
        order_mail_send(tracked->channel);
    }
}

int order_follow_start(const followed_call_t *call, intptr_t *words)
{
    int count = call->kind == FOLLOW_START ? 1 : (int)words[0];
    const MPI_Request *handles = order_output(call, words);
    order_release_to_senders();
    order_mail_enter();
    for (int i = 0; i < count && handles != NULL; i++) {
        start(handles[i]);
    }
    int result = order_pass(call, words);
    order_mail_leave(result != MPI_SUCCESS);
    if (result != MPI_SUCCESS) {
        order_lose(call->name, "it has failed");
    }
    return result;
}
