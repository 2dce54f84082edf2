#include "mail.h"

#include "mpi/pmpi/progress.h"

#include <stdlib.h>

/* The words of a parcel. One that is only a notice of disorder has a tag that no message has. */
enum { COMM_ID, TAG, IS_DISORDERED, CLOCK };
enum { NOTICE = -1 };

/* The clocks from one rank, oldest first. */
typedef struct inbox {
    order_parcel_t *first;
    order_parcel_t **end;
    bool is_disordered;
} inbox_t;

static struct {
    MPI_Comm comm;
    int rank;
    int size;
    inbox_t *inboxes;
    int64_t *sent; /* to each rank */
    int64_t received;
    atomic_int senders; /* the threads that are in a call that sends */
    bool is_disordered;
} mail;

static int word_count(void)
{
    return CLOCK + (int)order_length;
}

void order_mail_open(MPI_Comm world)
{
    mail.comm = world;
    (void)PMPI_Comm_rank(world, &mail.rank);
    (void)PMPI_Comm_size(world, &mail.size);
    mail.sent = order_allocate((size_t)mail.size * sizeof(*mail.sent));
    mail.inboxes = order_allocate((size_t)mail.size * sizeof(*mail.inboxes));
    for (int rank = 0; rank < mail.size; rank++) {
        mail.inboxes[rank].end = &mail.inboxes[rank].first;
    }
}

static void post(order_parcel_t *parcel, order_channel_t channel)
{
    parcel->words[COMM_ID] = channel.comm_id;
    parcel->words[TAG] = (uint64_t)channel.tag;
    parcel->words[IS_DISORDERED] = mail.is_disordered;
    mail.sent[channel.peer]++;
    (void)HOST(Isend)(parcel->words, word_count(), MPI_UINT64_T, channel.peer, 0, mail.comm,
                      &parcel->request);
    order_parcel_abandon(parcel);
}

void order_mail_disorder(void)
{
    pthread_mutex_lock(&order_lock);
    bool is_new = !mail.is_disordered;
    mail.is_disordered = true;
    for (int rank = 0; rank < mail.size && is_new; rank++) {
        if (mail.sent[rank] > 0) {
            post(order_parcel_create((size_t)word_count()),
                 (order_channel_t){.tag = NOTICE, .peer = rank});
        }
    }
    pthread_mutex_unlock(&order_lock);
}

void order_mail_enter(void)
{
    mail.senders++;
}

void order_mail_leave(bool has_failed)
{
    if (has_failed) {
        order_mail_disorder();
    }
    mail.senders--;
}

void order_mail_send(order_channel_t channel)
{
    if (channel.peer == mail.rank) {
        return;
    }
    order_parcel_t *parcel = order_parcel_create((size_t)word_count());
    order_release(parcel->words + CLOCK);
    pthread_mutex_lock(&order_lock);
    if (mail.senders > 1) {
        order_mail_disorder(); /* This thread's message may overtake another's. */
    }
    post(parcel, channel);
    pthread_mutex_unlock(&order_lock);
}

static void file(inbox_t *inbox, order_parcel_t *parcel)
{
    inbox->is_disordered |= parcel->words[IS_DISORDERED] != 0;
    if ((int)parcel->words[TAG] == NOTICE || order_is_lost()) {
        free(parcel);
    } else {
        *inbox->end = parcel;
        inbox->end = &parcel->next;
    }
}

/* Receives what has come from @p source. A long clock may need its sender's help, and if that does
 * not come, it returns false. */
static bool collect(int source)
{
    for (;;) {
        int found = 0;
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Status status;
        (void)HOST(Improbe)(source, 0, mail.comm, &found, &message, &status);
        if (!found) {
            return true;
        }
        mail.received++;
        order_parcel_t *parcel = order_parcel_create((size_t)word_count());
        (void)PMPI_Imrecv(parcel->words, word_count(), MPI_UINT64_T, &message, &parcel->request);
        if (order_is_lost() || !order_await_request(&parcel->request)) {
            order_parcel_abandon(parcel);
            if (!order_is_lost()) {
                return false;
            }
        } else {
            file(&mail.inboxes[status.MPI_SOURCE], parcel);
        }
    }
}

/* The link to the next parcel of @p channel, from @p link on. It leads to NULL if there is none. */
static order_parcel_t **seek(order_parcel_t **link, order_channel_t channel)
{
    while (*link != NULL && ((*link)->words[COMM_ID] != channel.comm_id ||
                             (int)(*link)->words[TAG] != channel.tag)) {
        link = &(*link)->next;
    }
    return link;
}

static void discard(inbox_t *inbox, order_parcel_t **link)
{
    order_parcel_t *parcel = *link;
    *link = parcel->next;
    if (*link == NULL) {
        inbox->end = link;
    }
    free(parcel);
}

typedef struct demand {
    order_channel_t channel;
    size_t count;
    bool has_failed;
} demand_t;

static int is_met(void *arg)
{
    demand_t *demand = arg;
    demand->has_failed = !collect(demand->channel.peer);
    order_parcel_t **link = &mail.inboxes[demand->channel.peer].first;
    size_t count = 0;
    while (count < demand->count && *(link = seek(link, demand->channel)) != NULL) {
        link = &(*link)->next;
        count++;
    }
    return count == demand->count || demand->has_failed || order_is_lost();
}

bool order_mail_acquire(order_channel_t channel, size_t sure, size_t unsure, bool take)
{
    if (channel.peer == mail.rank) {
        return true;
    }
    demand_t demand = {channel, sure, false};
    if (!order_await(is_met, &demand) || demand.has_failed) {
        return false;
    }
    inbox_t *inbox = &mail.inboxes[channel.peer];
    size_t left = inbox->is_disordered ? SIZE_MAX : sure + unsure;
    order_parcel_t **link = &inbox->first;
    for (; left > 0 && *(link = seek(link, channel)) != NULL; left--) {
        order_acquire((*link)->words + CLOCK);
        link = &(*link)->next;
    }
    if (take && *(link = seek(&inbox->first, channel)) != NULL) {
        discard(inbox, link);
    }
    return true;
}

static int has_received(void *count)
{
    (void)collect(MPI_ANY_SOURCE);
    return mail.received == *(int64_t *)count;
}

void order_mail_close(void)
{
    int64_t count = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    (void)HOST(Ireduce_scatter_block)(mail.sent, &count, 1, MPI_INT64_T, MPI_SUM, mail.comm,
                                      &request);
    (void)layer_wait_for_host(&request, MPI_STATUS_IGNORE);
    layer_serve_until(has_received, &count);
    order_parcels_finish();
    for (int rank = 0; rank < mail.size; rank++) {
        while (mail.inboxes[rank].first != NULL) {
            discard(&mail.inboxes[rank], &mail.inboxes[rank].first);
        }
    }
    free(mail.inboxes);
    free(mail.sent);
    (void)PMPI_Comm_free(&mail.comm);
}
