#include "receive.h"

#include "mail.h"

bool order_has_threads;

static order_receive_t open_receives = {.earlier = &open_receives, .later = &open_receives};

void order_receive_open(order_receive_t *receive)
{
    pthread_mutex_lock(&order_lock);
    receive->later = &open_receives;
    receive->earlier = open_receives.earlier;
    receive->earlier->later = receive;
    open_receives.earlier = receive;
    pthread_mutex_unlock(&order_lock);
}

void order_receive_close(order_receive_t *receive)
{
    pthread_mutex_lock(&order_lock);
    receive->earlier->later = receive->later;
    receive->later->earlier = receive->earlier;
    receive->earlier = receive;
    receive->later = receive;
    pthread_mutex_unlock(&order_lock);
}

void order_receive_match(order_receive_t *receive, const MPI_Status *status)
{
    int is_cancelled = 0;
    pthread_mutex_lock(&order_lock);
    if (atomic_exchange(&receive->may_be_cancelled, false)) {
        (void)PMPI_Test_cancelled(status, &is_cancelled);
    }
    if (is_cancelled) {
        receive->source = MPI_PROC_NULL;
    } else if (receive->source == MPI_ANY_SOURCE) {
        receive->source = status->MPI_SOURCE;
    }
    if (receive->tag == MPI_ANY_TAG) {
        receive->tag = status->MPI_TAG;
    }
    pthread_mutex_unlock(&order_lock);
}

static bool could_match(const order_receive_t *open, const order_receive_t *matched)
{
    return open->comm == matched->comm &&
           (open->source == matched->source || open->source == MPI_ANY_SOURCE) &&
           (open->tag == matched->tag || open->tag == MPI_ANY_TAG);
}

/* Then an earlier receive has had an earlier message of the same channel. */
static bool must_match(const order_receive_t *open)
{
    return open->source != MPI_ANY_SOURCE && open->tag != MPI_ANY_TAG && !open->may_be_cancelled &&
           !order_has_threads;
}

static bool acquire(const order_receive_t *receive, bool take)
{
    size_t sure = 1;
    size_t unsure = 0;
    const order_receive_t *end = order_has_threads ? &open_receives : receive;
    for (const order_receive_t *open = open_receives.later; open != end; open = open->later) {
        if (open != receive && could_match(open, receive)) {
            *(must_match(open) ? &sure : &unsure) += 1;
        }
    }
    const order_comm_t *comm = receive->comm;
    order_channel_t channel = {comm->id, receive->tag, comm->peers[receive->source]};
    return order_mail_acquire(channel, sure, unsure, take);
}

/* It leaves the list at once, so that the other receives of one call need not walk past it. */
void order_receive_acquire(order_receive_t *receive, bool take)
{
    pthread_mutex_lock(&order_lock);
    if (receive->source >= 0 && receive->source < receive->comm->peer_count &&
        !acquire(receive, take)) {
        order_lose(receive->name, "the sender's clock has not come");
    }
    receive->source = MPI_PROC_NULL; /* It no longer stands for a clock in the inbox. */
    order_receive_close(receive);
    pthread_mutex_unlock(&order_lock);
}
