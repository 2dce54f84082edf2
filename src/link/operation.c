#include "link/operation.h"

static ORIEL_INLINE oriel_operation_t *take_slot(oriel_link_t *link, oriel_list_t *list)
{
    oriel_pool_t *slots = oriel_lane_slots(oriel_link_lane(link));
    oriel_operation_t *operation = oriel_pool_take_reserved(slots);
    memset(operation, 0, offsetof(oriel_operation_t, destination));
    operation->slots = slots;
    operation->link = link;
    oriel_list_append(list, &operation->node);
    return operation;
}

oriel_operation_t *oriel_operation_begin_in_background(oriel_link_t *link, oriel_task_t *then)
{
    oriel_operation_t *operation = take_slot(link, &link->background);
    operation->in_background = true;
    operation->then = then;
    link->channels->in_background++;
    return operation;
}

static ORIEL_INLINE void issue_ticket(oriel_operation_t *operation, oriel_request_t *request)
{
    operation->ticket = operation->link->tickets++;
    operation->request = request;
    oriel_link_mark_busy(operation->link);
    if (request != NULL) {
        oriel_request_count_up(request);
    }
}

void oriel_operation_attach(oriel_operation_t *operation, oriel_link_t *link,
                            oriel_request_t *request)
{
    *operation = (oriel_operation_t){.link = link};
    oriel_list_append(&link->operations, &operation->node);
    issue_ticket(operation, request);
}

oriel_operation_t *oriel_operation_begin(oriel_link_t *link, oriel_request_t *request, size_t size,
                                         bool unordered)
{
    oriel_operation_t *operation = take_slot(link, &link->operations);
    operation->size = size;
    operation->unordered = unordered;
    link->unordered_operations += unordered;
    if (unordered) {
        oriel_channels_note_unordered(link->channels);
    }
    link->bytes_in_flight += size;
    issue_ticket(operation, request);
    return operation;
}

void oriel_operation_detach(oriel_operation_t *operation, oriel_status_t status)
{
    oriel_link_t *link = operation->link;
    if (link == NULL) {
        return;
    }
    link->unordered_operations -= operation->unordered;
    link->bytes_in_flight -= operation->size;
    link->held -= operation->held;
    operation->link = NULL;
    oriel_list_remove(&operation->node);
    if (operation->in_background) {
        link->channels->in_background--;
    }
    if (operation->then != NULL) {
        oriel_lane_schedule(oriel_link_lane(link), operation->then);
    }
    if (operation->awaits_reply && operation->destination.type != NULL) {
        oriel_datatype_release(operation->destination.type);
    }
    if (operation->request != NULL) {
        oriel_request_count_down(operation->request, oriel_link_port(link), status);
    }
}

void oriel_operation_finish(oriel_operation_t *operation, oriel_status_t status)
{
    oriel_operation_detach(operation, status);
    oriel_pool_give(operation->slots, operation);
}

static void on_sent(void *operation, oriel_status_t status)
{
    oriel_operation_finish(operation, status);
}

static void deliver(const oriel_destination_t *to, const void *data)
{
    if (to->type == NULL) {
        oriel_copy(oriel_at(to->base, (ptrdiff_t)to->position), data, to->size);
    } else {
        oriel_datatype_unpack(to->type, to->base, to->position, to->size, data);
    }
}

bool oriel_operation_take_result(oriel_link_t *link, oriel_reader_t *reader)
{
    const oriel_pool_t *slots = oriel_lane_slots(oriel_link_lane(link));
    oriel_result_t result;
    if (!oriel_reader_copy(reader, &result, sizeof(result)) ||
        !oriel_pool_has_used(slots, result.slot)) {
        return false;
    }
    oriel_operation_t *operation = oriel_pool_item(slots, result.slot);
    if (operation->link != link || !operation->awaits_reply) {
        return false;
    }
    if (result.size > 0) {
        const char *data = oriel_reader_take_data(reader, result.size);
        if (data == NULL || result.size != operation->size) {
            return false;
        }
        deliver(&operation->destination, data);
    }
    oriel_operation_finish(operation, result.size > 0 ? ORIEL_OK : ORIEL_ERR_RANGE);
    return true;
}

void oriel_operation_send_attached(oriel_link_t *link, oriel_request_t *request, const void *data,
                                   size_t size, bool wants_ack)
{
    oriel_packet_on_sent(link->batch, on_sent, oriel_operation_begin(link, request, size, false));
    oriel_link_send(link, wants_ack, data, size);
}

static void abandon(oriel_list_t *operations, bool all)
{
    ORIEL_LIST_FOR_EACH (node, operations) {
        oriel_operation_t *operation = ORIEL_CONTAINER_OF(node, oriel_operation_t, node);
        if (operation->awaits_reply || operation->held) {
            oriel_operation_finish(operation, ORIEL_ERR_PEER_FAILED);
        } else if (all) {
            oriel_operation_detach(operation, ORIEL_ERR_PEER_FAILED);
        }
    }
}

void oriel_operations_abandon(oriel_link_t *link, bool all)
{
    abandon(&link->operations, all);
    abandon(&link->background, all);
}
