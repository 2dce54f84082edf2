#include "net/packet.h"

#include "net/mailbox.h"

oriel_packet_t *oriel_packet_take(oriel_endpoint_t *endpoint, oriel_packet_kind_t kind)
{
    if (endpoint->staged[kind] >= endpoint->staged_max || oriel_mailbox_is_full(endpoint)) {
        return NULL;
    }
    oriel_packet_t *packet = oriel_pool_take(&endpoint->staging->pools[kind]);
    if (packet != NULL) {
        endpoint->staged[kind]++;
        *packet = (oriel_packet_t){.endpoint = endpoint, .kind = kind};
    }
    return packet;
}

void oriel_packet_drop(oriel_packet_t *packet)
{
    oriel_endpoint_t *endpoint = packet->endpoint;
    endpoint->staged[packet->kind]--;
    oriel_pool_give(&endpoint->staging->pools[packet->kind], packet);
}

void oriel_packet_borrow(oriel_packet_t *packet, const oriel_port_t *port)
{
    packet->lender = port->id;
    oriel_list_append(&packet->endpoint->loans, &packet->loan);
}

bool oriel_packets_have_borrowed(const oriel_port_t *port, const oriel_peer_t *peer)
{
    for (oriel_endpoint_t *endpoint = peer->endpoints; endpoint != NULL;
         endpoint = endpoint->next) {
        ORIEL_LIST_FOR_EACH (node, &endpoint->loans) {
            if (ORIEL_CONTAINER_OF(node, oriel_packet_t, loan)->lender == port->id &&
                !oriel_endpoint_is_cut_off(endpoint)) {
                return true;
            }
        }
    }
    return false;
}

static void finish(oriel_packet_t *packet, ucs_status_t status)
{
    if (packet->lender != 0) {
        oriel_list_remove(&packet->loan);
    }
    if (status != UCS_OK) {
        oriel_peer_fail(packet->endpoint->peer, ucs_status_string(status));
    }
    if (packet->on_sent != NULL) {
        packet->on_sent(packet->on_sent_arg, status == UCS_OK ? ORIEL_OK : ORIEL_ERR_PEER_FAILED);
    }
    oriel_packet_drop(packet);
}

static void on_sent(void *request, ucs_status_t status, void *arg)
{
    oriel_packet_t *packet = arg;
    packet->endpoint->sends_ended++;
    finish(packet, status);
    ucp_request_free(request);
}

/* With an attachment, the message proper travels as UCX's header. */
static ucs_status_ptr_t send_by_ucx(oriel_packet_t *packet, unsigned id, const void *attachment,
                                    size_t attachment_size)
{
    oriel_endpoint_t *endpoint = packet->endpoint;
    ucp_request_param_t params = {
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
                        UCP_OP_ATTR_FIELD_FLAGS | UCP_OP_ATTR_FIELD_MEMORY_TYPE,
        .flags = UCP_AM_SEND_FLAG_EAGER,
        .cb.send = on_sent,
        .user_data = packet,
        .memory_type = UCS_MEMORY_TYPE_HOST,
        .memh = oriel_region_handle(&endpoint->staging->region),
    };
    if (attachment_size > 0) {
        return ucp_am_send_nbx(endpoint->ucp, id, packet->bytes, packet->size, attachment,
                               attachment_size, &params);
    }
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_MEMH;
    return ucp_am_send_nbx(endpoint->ucp, id, NULL, 0, packet->bytes, packet->size, &params);
}

void oriel_packet_send(oriel_packet_t *packet, const void *attachment, size_t attachment_size)
{
    oriel_endpoint_t *endpoint = packet->endpoint;
    unsigned id = packet->kind == ORIEL_PACKET_BATCH ? ORIEL_AM_BATCH : ORIEL_AM_REPLY;
    const oriel_reader_t message = {packet->bytes, packet->size, attachment, attachment_size};
    if (ORIEL_UNLIKELY(endpoint->severed)) {
        finish(packet, UCS_ERR_CANCELED);
        return;
    }
    /* The message may say that memory has been read, and UCX orders only stores before a send. */
    atomic_thread_fence(memory_order_release);
    ucs_status_ptr_t request = oriel_mailbox_send(endpoint, id, &message)
                                   ? UCS_STATUS_PTR(UCS_OK)
                                   : send_by_ucx(packet, id, attachment, attachment_size);
    if (UCS_PTR_IS_PTR(request)) {
        endpoint->sends_begun++;
    } else {
        finish(packet, UCS_PTR_STATUS(request));
    }
}
