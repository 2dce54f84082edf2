#include "net/packet.h"

#include "net/mailbox.h"

/* Staging memory is rationed in eighths. */
enum { PLENTY = 1, HALF = 4, FOR_GROWTH = 7, ALL = 8 };

static oriel_cells_t *cells_of(const oriel_endpoint_t *endpoint, oriel_packet_kind_t kind)
{
    return &endpoint->staging->cells[kind];
}

/* Fails if more than `eighths` of the memory, or of the endpoint's share, would then be in use. */
static oriel_packet_t *take(oriel_endpoint_t *endpoint, oriel_packet_kind_t kind, unsigned halvings,
                            size_t eighths)
{
    oriel_cells_t *cells = cells_of(endpoint, kind);
    size_t size = cells->sizes[halvings];
    if (ALL * (cells->used + size) > eighths * cells->size ||
        ALL * (endpoint->staged[kind] + size) > eighths * endpoint->staged_max) {
        return NULL;
    }
    oriel_packet_t *packet = (void *)oriel_cell_take(cells, halvings);
    if (packet != NULL) {
        endpoint->staged[kind] += size;
        packet->endpoint = endpoint;
        packet->size = 0;
        packet->limit = oriel_min(size - ORIEL_CELL_HEAD, endpoint->limits.message_max);
        packet->kind = kind;
        packet->on_sent = NULL;
        packet->lender = 0;
        packet->handle = NULL;
        packet->pin = NULL;
    }
    return packet;
}

/* A batch that is alone takes a whole cell, which need not be cut and joined again. */
static unsigned halvings_for_longest(const oriel_cells_t *cells, size_t message_max)
{
    unsigned halvings = 0;
    while (cells->used > 0 && halvings < cells->halvings_max &&
           cells->sizes[halvings + 1] >= ORIEL_CELL_HEAD + message_max) {
        halvings++;
    }
    return halvings;
}

/* While few batches are open, each starts at its full size, which saves the copies of growing. */
oriel_packet_t *oriel_packet_take(oriel_endpoint_t *endpoint, oriel_packet_kind_t kind, bool waits)
{
    if (oriel_mailbox_is_full(endpoint)) {
        return NULL;
    }
    if (kind == ORIEL_PACKET_REPLY) {
        return take(endpoint, kind, 0, ALL);
    }
    const oriel_cells_t *cells = cells_of(endpoint, kind);
    oriel_packet_t *packet = NULL;
    if (!waits && ALL * cells->used < PLENTY * cells->size &&
        ALL * endpoint->staged[kind] < HALF * endpoint->staged_max) {
        packet =
            take(endpoint, kind, halvings_for_longest(cells, endpoint->limits.message_max), ALL);
    }
    return packet != NULL ? packet : take(endpoint, kind, cells->halvings_max, waits ? HALF : ALL);
}

/*
 * None grows beyond an equal part, or a few would keep the others short. Some memory is kept for
 * new batches, since a wait for it would send all that are open.
 */
bool oriel_packet_grow(oriel_packet_t **packet_p, bool waits)
{
    oriel_packet_t *old = *packet_p;
    const oriel_cells_t *cells = cells_of(old->endpoint, old->kind);
    unsigned halvings = old->cell.halvings - 1U;
    if (old->limit == old->endpoint->limits.message_max ||
        cells->sizes[halvings] * cells->taken > cells->size) {
        return false;
    }
    oriel_packet_t *packet = take(old->endpoint, old->kind, halvings, waits ? HALF : FOR_GROWTH);
    if (packet != NULL) {
        memcpy(oriel_packet_append(packet, old->size), old->bytes, old->size);
        oriel_packet_drop(old);
        *packet_p = packet;
    }
    return packet != NULL;
}

void oriel_packet_drop(oriel_packet_t *packet)
{
    oriel_cells_t *cells = cells_of(packet->endpoint, packet->kind);
    packet->endpoint->staged[packet->kind] -= cells->sizes[packet->cell.halvings];
    oriel_cell_give(cells, &packet->cell);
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
    if (ORIEL_UNLIKELY(packet->pin != NULL)) {
        oriel_pin_release(packet->pin);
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
        .memh =
            attachment_size > 0 ? packet->handle : oriel_region_handle(&endpoint->staging->region),
    };
    params.op_attr_mask |= params.memh != NULL ? UCP_OP_ATTR_FIELD_MEMH : 0;
    if (attachment_size > 0) {
        return ucp_am_send_nbx(endpoint->ucp, id, packet->bytes, packet->size, attachment,
                               attachment_size, &params);
    }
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
