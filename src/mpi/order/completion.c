#include "completion.h"

#include "tracked.h"

#include <stdlib.h>

/* One of the requests that a call was given. */
typedef struct claim {
    order_tracked_t *tracked;
    const MPI_Status *status; /* NULL unless it is complete */
} claim_t;

/* Returns an entry for each of @p handles, or NULL if none of them is tracked and active. */
static claim_t *claim(int count, const MPI_Request *handles)
{
    claim_t *claims = NULL;
    pthread_mutex_lock(&order_lock);
    for (int i = 0; i < count && handles != NULL; i++) {
        order_tracked_t *tracked = order_tracked_find(handles[i]);
        if (tracked != NULL && tracked->is_active && !tracked->is_claimed) {
            claims = claims != NULL ? claims : order_allocate((size_t)count * sizeof(*claims));
            claims[i].tracked = tracked;
            tracked->is_claimed = true;
        }
    }
    pthread_mutex_unlock(&order_lock);
    return claims;
}

/* Reads from the results of a call that has succeeded which requests are complete. */
static void note_statuses(const followed_call_t *call, const intptr_t *words, int count,
                          claim_t *claims)
{
    const MPI_Status *statuses = order_output(call, words);
    if (call->kind == FOLLOW_SOME) {
        const int *indices = (const int *)words[3];
        int done_count = *(const int *)words[2];
        for (int i = 0; i < done_count && done_count != MPI_UNDEFINED; i++) {
            claims[indices[i]].status = &statuses[i];
        }
    } else if (call->form != FOLLOW_BLOCKING && !*(const int *)words[call->count - 2]) {
        return;
    } else if (call->kind != FOLLOW_ANY) {
        for (int i = 0; i < count; i++) {
            claims[i].status = &statuses[i];
        }
    } else if (*(const int *)words[2] != MPI_UNDEFINED) {
        claims[*(const int *)words[2]].status = statuses;
    }
}

static void acquire(const followed_call_t *call, int count, const claim_t *claims)
{
    /* A call that waits for any request must not wait for the ranks of one alone. */
    bool may_block =
        call->form == FOLLOW_BLOCKING && (call->kind == FOLLOW_ONE || call->kind == FOLLOW_ALL);
    for (const claim_t *c = claims; c < claims + count; c++) {
        if (c->tracked != NULL && c->status != NULL && c->tracked->posted.comm != NULL) {
            order_receive_match(&c->tracked->receive, c->status);
        }
    }
    for (const claim_t *c = claims; c < claims + count; c++) {
        if (c->tracked == NULL || c->status == NULL) {
            continue;
        }
        if (c->tracked->posted.comm != NULL) {
            order_receive_acquire(&c->tracked->receive, true);
        } else if (c->tracked->call->kind == FOLLOW_SYNCHRONOUS_SEND) {
            order_acquire_from_receiver(c->tracked->channel.peer);
        } else {
            order_exchange_finish(&c->tracked->exchange, may_block);
        }
    }
}

/* After a failure, all count as complete: nothing more can be learnt from them. */
static void give_back(int count, claim_t *claims, bool has_failed)
{
    pthread_mutex_lock(&order_lock);
    for (const claim_t *c = claims; c < claims + count; c++) {
        if (c->tracked == NULL) {
            continue;
        }
        c->tracked->is_claimed = false;
        if (has_failed || (c->status != NULL && c->tracked->call->form != FOLLOW_PERSISTENT)) {
            order_tracked_destroy(c->tracked);
        } else if (c->status != NULL) {
            order_tracked_deactivate(c->tracked);
        }
    }
    pthread_mutex_unlock(&order_lock);
    free(claims);
}

int order_follow_completion(const followed_call_t *call, intptr_t *words)
{
    bool is_one = call->kind == FOLLOW_ONE;
    int count = is_one ? 1 : (int)words[0];
    MPI_Request by_value = (MPI_Request)words[0];
    claim_t *claims = claim(count, is_one && call->form == FOLLOW_ASKING
                                       ? &by_value
                                       : (const MPI_Request *)words[is_one ? 0 : 1]);
    if (claims == NULL) {
        return order_pass(call, words);
    }
    MPI_Status *spare = NULL;
    const MPI_Status *statuses = order_output(call, words);
    bool has_one_status = is_one || call->kind == FOLLOW_ANY;
    /* NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): they need not be equal. */
    if (statuses == (has_one_status ? MPI_STATUS_IGNORE : MPI_STATUSES_IGNORE)) {
        spare = order_allocate((has_one_status ? 1 : (size_t)count) * sizeof(*spare));
        words[call->count - 1] = (intptr_t)spare;
    }
    int result = order_pass(call, words);
    if (result == MPI_SUCCESS) {
        note_statuses(call, words, count, claims);
        acquire(call, count, claims);
    } else {
        order_lose(call->name, "it has failed");
    }
    give_back(count, claims, result != MPI_SUCCESS);
    free(spare);
    return result;
}

int order_follow_cancel(const followed_call_t *call, intptr_t *words)
{
    const MPI_Request *handle = order_output(call, words);
    pthread_mutex_lock(&order_lock);
    order_tracked_t *tracked = handle != NULL ? order_tracked_find(*handle) : NULL;
    if (tracked != NULL && tracked->posted.comm != NULL) {
        tracked->receive.may_be_cancelled = true;
    } else {
        order_mail_disorder(); /* It may be a send, whose clock has left. */
    }
    pthread_mutex_unlock(&order_lock);
    return order_pass(call, words);
}

int order_follow_free(const followed_call_t *call, intptr_t *words)
{
    MPI_Request *handle = order_output(call, words);
    pthread_mutex_lock(&order_lock);
    order_tracked_t *tracked = handle != NULL ? order_tracked_find(*handle) : NULL;
    bool is_known = tracked != NULL && !tracked->is_claimed;
    bool is_kept = is_known && tracked->is_active && tracked->posted.comm != NULL;
    if (is_kept) {
        order_tracked_orphan(tracked);
        *handle = MPI_REQUEST_NULL;
    } else if (is_known) {
        order_tracked_destroy(tracked);
    }
    pthread_mutex_unlock(&order_lock);
    return is_kept ? MPI_SUCCESS : order_pass(call, words);
}
