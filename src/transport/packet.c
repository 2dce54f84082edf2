#include "transport/packet.h"

#include "transport/operation.h"
#include "transport/worker.h"

oriel_packet_t *oriel_packet_take(oriel_peer_t *peer, oriel_packet_kind_t kind)
{
    oriel_endpoint_t *endpoint = peer->endpoint;
    if (endpoint->staged[kind] >= peer->worker->packets_per_peer || oriel_mailbox_is_full(peer)) {
        return NULL;
    }
    oriel_packet_t *packet = oriel_pool_take(&endpoint->staging->pools[kind]);
    if (packet != NULL) {
        endpoint->staged[kind]++;
        *packet = (oriel_packet_t){.peer = peer, .kind = kind};
    }
    return packet;
}

void oriel_packet_drop(oriel_packet_t *packet)
{
    oriel_endpoint_t *endpoint = packet->peer->endpoint;
    endpoint->staged[packet->kind]--;
    oriel_pool_give(&endpoint->staging->pools[packet->kind], packet);
}

static void finish(oriel_packet_t *packet, ucs_status_t status)
{
    if (status != UCS_OK) {
        oriel_peer_fail(packet->peer, ucs_status_string(status));
    }
    if (packet->operation != NULL) {
        oriel_operation_finish(packet->operation,
                               status == UCS_OK ? ORIEL_OK : ORIEL_ERR_PEER_FAILED);
    }
    oriel_packet_drop(packet);
}

static void on_sent(void *request, ucs_status_t status, void *arg)
{
    oriel_packet_t *packet = arg;
    packet->peer->endpoint->sends_ended++;
    finish(packet, status);
    ucp_request_free(request);
}

void oriel_packet_send(oriel_packet_t *packet, const void *attachment, size_t attachment_size)
{
    oriel_endpoint_t *endpoint = packet->peer->endpoint;
    unsigned id = packet->kind == ORIEL_PACKET_BATCH ? ORIEL_AM_BATCH : ORIEL_AM_REPLY;
    const oriel_reader_t message = {packet->bytes, packet->size, attachment, attachment_size};
    if (ORIEL_UNLIKELY(packet->peer->fate.severed)) {
        finish(packet, UCS_ERR_CANCELED);
        return;
    }
    /* It may tell the peer that memory has been read, and UCX orders only stores before a send. */
    atomic_thread_fence(memory_order_release);
    if (oriel_mailbox_send(packet->peer, id, &message)) {
        finish(packet, UCS_OK);
        return;
    }
    ucp_request_param_t params = {
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
                        UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMORY_TYPE,
        .flags = UCP_AM_SEND_FLAG_EAGER,
        .cb.send = on_sent,
        .user_data = packet,
        .memory_type = UCS_MEMORY_TYPE_HOST,
        .memh = endpoint->staging->region.handle,
    };
    ucs_status_ptr_t request;
    if (attachment_size > 0) {
        request = ucp_am_send_nbx(endpoint->ucp, id, packet->bytes, packet->size, attachment,
                                  attachment_size, &params);
    } else {
        params.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
        request = ucp_am_send_nbx(endpoint->ucp, id, NULL, 0, packet->bytes, packet->size, &params);
    }
    if (UCS_PTR_IS_PTR(request)) {
        endpoint->sends_begun++;
    } else {
        finish(packet, UCS_PTR_STATUS(request));
    }
}
