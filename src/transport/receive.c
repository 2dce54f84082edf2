#include "transport/receive.h"

#include "memory/domain.h"
#include "transport/inbox.h"
#include "transport/link.h"
#include "transport/tiding.h"
#include "transport/worker.h"

static ucs_status_t on_message(void *arg, const void *header, size_t header_size, void *data,
                               size_t size, const ucp_am_recv_param_t *about)
{
    if ((about->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) != 0) {
        return UCS_OK; /* we send none such, and `data` is only a descriptor */
    }
    /* With an attachment, the message proper travels as UCX's header. */
    oriel_reader_t reader = header_size > 0 ? (oriel_reader_t){header, header_size, data, size}
                                            : (oriel_reader_t){data, size, NULL, 0};
    const oriel_receiver_t *receiver = arg;
    oriel_worker_t *worker = receiver->worker;
    bool nested = worker->in_handler; /* UCX delivers a message to oneself within the send */
    worker->in_handler = true;
    receiver->receive(worker, &reader);
    worker->in_handler = nested;
    return UCS_OK;
}

oriel_status_t oriel_receivers_install(oriel_worker_t *worker)
{
    oriel_receiver_t *receivers = worker->receivers;
    receivers[ORIEL_AM_BATCH].receive = oriel_inbox_receive;
    receivers[ORIEL_AM_REPLY].receive = oriel_link_receive;
    receivers[ORIEL_AM_NOTE].receive = oriel_note_receive;
    receivers[ORIEL_AM_INQUIRY].receive = oriel_inquiry_receive;
    receivers[ORIEL_AM_MAILBOX].receive = oriel_mailbox_accept;
    receivers[ORIEL_AM_TIDING].receive = oriel_tiding_receive;

    oriel_status_t status = ORIEL_OK;
    for (unsigned id = 0; status == ORIEL_OK && id < ORIEL_AM_COUNT; id++) {
        receivers[id].worker = worker;
        const ucp_am_handler_param_t handler = {
            .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                          UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
            .id = id,
            .flags = UCP_AM_FLAG_WHOLE_MSG,
            .cb = on_message,
            .arg = &receivers[id],
        };
        status =
            oriel_ucx_check(ucp_worker_set_am_recv_handler(worker->ucp, &handler), "set a handler");
    }
    return status;
}
