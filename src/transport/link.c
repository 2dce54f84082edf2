#include "transport/link.h"

#include "base/error.h"
#include "transport/endpoint.h"
#include "transport/worker.h"

#include <stdlib.h>

oriel_status_t oriel_link_open(oriel_port_t *port, int rank, uint64_t remote_port,
                               oriel_link_t **link_p)
{
    oriel_link_t *link = oriel_peek(&port->channels[rank].link);
    if (link == NULL) {
        oriel_status_t status = oriel_endpoint_open(port->peers[rank]);
        if (status != ORIEL_OK) {
            return oriel_port_is_poisoned(port) ? oriel_port_check(port) : status;
        }
        link = malloc(sizeof(*link));
        if (link == NULL) {
            return oriel_fail_no_memory("a link");
        }
        *link = (oriel_link_t){
            .port = port, .peer = port->peers[rank], .rank = rank, .remote_port = remote_port};
        oriel_list_init(&link->open_node);
        oriel_list_init(&link->operations);
        oriel_list_init(&link->dirty_node);
        oriel_list_init(&link->flush_requests);
        oriel_list_init(&link->flushing_node);
        port->channels[rank].link = link;
    }
    *link_p = link;
    return ORIEL_OK;
}

void oriel_link_destroy(oriel_link_t *link)
{
    if (link == NULL) {
        return;
    }
    ORIEL_LIST_FOR_EACH (node, &link->operations) {
        oriel_operation_abandon(ORIEL_CONTAINER_OF(node, oriel_operation_t, link_node));
    }
    if (link->batch != NULL) {
        oriel_packet_drop(link->batch);
    }
    if (link->rdma_flush != NULL) {
        ucp_request_free(link->rdma_flush);
    }
    oriel_list_remove(&link->open_node);
    oriel_list_remove(&link->dirty_node);
    free(link);
}

void oriel_link_mark_dirty(oriel_link_t *link)
{
    oriel_port_t *port = link->port;
    if (!oriel_peek(&link->dirty)) {
        oriel_poke(&link->dirty, true);
        oriel_poke(&port->dirty_count, oriel_peek(&port->dirty_count) + 1);
        link->dirty_since = port->clock++;
        oriel_list_append(&port->dirty_links, &link->dirty_node);
    }
}

static oriel_packet_t *seal(oriel_link_t *link, bool wants_ack)
{
    oriel_packet_t *batch = link->batch;
    link->batch = NULL;
    oriel_list_remove(&link->open_node);
    link->sent++;

    /* Acknowledgements return credits before they run out, and tell of a lock's grant. */
    wants_ack |= link->sent - link->ack_due >= ORIEL_CREDITS / 2 || link->gate == link->sent;
    if (wants_ack) {
        link->ack_due = link->sent;
    }
    const oriel_batch_header_t header = {.port = link->remote_port,
                                         .reply_port = link->port->id,
                                         .sequence = link->sent,
                                         .origin = (uint32_t)link->port->rank,
                                         .wants_ack = wants_ack};
    memcpy(batch->bytes, &header, sizeof(header));
    return batch;
}

void oriel_link_send(oriel_link_t *link, bool wants_ack)
{
    if (link->batch != NULL) {
        oriel_packet_send(seal(link, wants_ack), NULL, 0);
    }
}

void oriel_link_send_attached(oriel_link_t *link, const void *data, size_t size,
                              oriel_operation_t *operation, bool wants_ack)
{
    link->batch->operation = operation;
    oriel_packet_send(seal(link, wants_ack), data, size);
}

static bool is_gated(const oriel_link_t *link)
{
    return link->gate > link->applied;
}

/*
 * Whatever else goes to that peer waits behind these bytes. They take a 100 Gbit/s link about a
 * millisecond, which is ample to keep it busy.
 */
#define IN_FLIGHT_MAX (16 * ORIEL_MIB)

/* Work that waits for a lock leaves half the slots to work that can go on, and may release one. */
static bool has_slot(const oriel_link_t *link, bool moves_data)
{
    const oriel_pool_t *slots = &link->port->worker->slots;
    return (link->bytes_in_flight < IN_FLIGHT_MAX || !moves_data) &&
           slots->available > (is_gated(link) ? (slots->count + 1) / 2 : 0);
}

static bool fits(const oriel_packet_t *batch, size_t size, unsigned needs)
{
    return oriel_packet_room(batch) >= size &&
           ((needs & ORIEL_NEED_SHORT_BATCH) == 0 || batch->size + size <= ORIEL_ATTACHED_HEAD_MAX);
}

bool oriel_link_try_reserve(oriel_link_t *link, size_t size, unsigned needs)
{
    if (oriel_port_is_poisoned(link->port) ||
        ((needs & ORIEL_NEED_SLOT) != 0 && !has_slot(link, true))) {
        return false;
    }
    if (link->batch != NULL && fits(link->batch, size, needs)) {
        return true;
    }
    oriel_link_send(link, false);
    if (link->sent - link->applied >= ORIEL_CREDITS ||
        (is_gated(link) && (needs & ORIEL_NEED_NO_GRANT) == 0)) {
        return false;
    }
    link->batch = oriel_packet_take(link->peer, ORIEL_PACKET_BATCH);
    if (link->batch == NULL) {
        return false;
    }
    oriel_packet_append(link->batch, sizeof(oriel_batch_header_t));
    oriel_list_append(&link->port->worker->open_links, &link->open_node);
    return true;
}

oriel_status_t oriel_link_reserve_slowly(oriel_link_t *link, size_t size, unsigned needs)
{
    if (ORIEL_LIKELY(oriel_link_try_reserve(link, size, needs))) {
        return ORIEL_OK;
    }
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
    oriel_status_t status;
    do {
        status = oriel_wait_step_locked(&wait);
    } while (status == ORIEL_OK && !oriel_link_try_reserve(link, size, needs));
    return status;
}

oriel_status_t oriel_link_reserve_slot(oriel_link_t *link, bool moves_data)
{
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK &&
           (is_gated(link) || !has_slot(link, moves_data) || oriel_port_is_poisoned(link->port))) {
        status = oriel_wait_step_locked(&wait);
    }
    return status;
}

oriel_status_t oriel_link_send_control(oriel_link_t *link, oriel_record_t record)
{
    oriel_status_t status = oriel_link_reserve(link, sizeof(record), ORIEL_NEED_NO_GRANT);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_link_append_record(link, &record);
    /* Unlocking goes on to wait until the data has been applied, whereas a signal does not. */
    oriel_link_send(link, record.kind == ORIEL_RECORD_UNLOCK && link->owed > link->ack_due);
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
    return oriel_wait_until_sent(&wait, link->peer);
}

static bool take_result(oriel_link_t *link, oriel_reader_t *reader)
{
    oriel_result_t result;
    if (!oriel_reader_copy(reader, &result, sizeof(result))) {
        return false;
    }
    oriel_operation_t *operation = oriel_operation_find(link, result.slot);
    if (operation == NULL) {
        return false;
    }
    if (result.size > 0) {
        const char *data = oriel_reader_take_data(reader, result.size);
        if (data == NULL || result.size != operation->destination.size) {
            return false;
        }
        oriel_operation_deliver(operation, data);
    }
    oriel_operation_finish(operation, result.size > 0 ? ORIEL_OK : ORIEL_ERR_RANGE);
    return true;
}

static void take_refusal(oriel_link_t *link, const oriel_refusal_t *refusal)
{
    link->refusal = *refusal;
    link->port->refusals += !link->refusal_unreported;
    link->refusal_unreported = true;
    oriel_link_mark_dirty(link);
    if (refusal->size == ORIEL_MALFORMED_SIZE) {
        oriel_peer_fail(link->peer, "it found a message from this rank malformed");
    }
}

void oriel_link_receive(oriel_worker_t *worker, oriel_reader_t *reader)
{
    oriel_reply_header_t header;
    if (!oriel_reader_copy(reader, &header, sizeof(header))) {
        return;
    }
    const oriel_port_t *port = oriel_port_find(worker, header.port, header.target);
    oriel_link_t *link = port != NULL ? oriel_peek(&port->channels[header.target].link) : NULL;
    if (link == NULL || oriel_port_is_poisoned(port)) {
        return; /* the last acknowledgement of a window that has been freed, say */
    }
    link->peer->fate.silence = 0;
    if ((int32_t)(header.refusal.count - link->refusal.count) > 0) {
        take_refusal(link, &header.refusal);
    }
    bool sound = header.applied <= link->sent;
    while (sound && reader->left > 0) {
        sound = take_result(link, reader);
    }
    if (!sound) {
        oriel_peer_fail(link->peer, "it sent a malformed reply");
    } else if (header.applied > link->applied) {
        link->applied = header.applied;
    }
}
