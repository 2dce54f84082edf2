#include "link/operation.h"

oriel_operation_t *oriel_operation_begin(oriel_link_t *link, oriel_request_t *request, size_t size,
                                         bool unordered)
{
    oriel_pool_t *slots = oriel_lane_slots(oriel_link_lane(link));
    oriel_operation_t *operation = oriel_pool_take(slots);
    *operation = (oriel_operation_t){.slots = slots,
                                     .link = link,
                                     .ticket = link->tickets++,
                                     .size = size,
                                     .request = request,
                                     .unordered = unordered};
    oriel_list_append(&link->operations, &operation->node);
    link->unordered_operations += unordered;
    if (unordered && oriel_channels_are_ordered(link->channels)) {
        oriel_poke(&link->channels->any_unordered, true);
    }
    link->bytes_in_flight += size;
    oriel_link_mark_busy(link);
    if (request != NULL) {
        oriel_request_count_up(request);
    }
    return operation;
}

static void detach(oriel_operation_t *operation, oriel_status_t status)
{
    oriel_link_t *link = operation->link;
    if (link == NULL) {
        return;
    }
    link->unordered_operations -= operation->unordered;
    link->bytes_in_flight -= operation->size;
    operation->link = NULL;
    oriel_list_remove(&operation->node);
    if (operation->destination.type != NULL) {
        oriel_datatype_release(operation->destination.type);
    }
    if (operation->request != NULL) {
        oriel_request_count_down(operation->request, oriel_link_port(link), status);
    }
}

static void finish(void *arg, oriel_status_t status)
{
    oriel_operation_t *operation = arg;
    detach(operation, status);
    oriel_pool_give(operation->slots, operation);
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
    finish(operation, result.size > 0 ? ORIEL_OK : ORIEL_ERR_RANGE);
    return true;
}

void oriel_operation_send_attached(oriel_link_t *link, oriel_request_t *request, const void *data,
                                   size_t size, bool wants_ack)
{
    oriel_packet_on_sent(link->batch, finish, oriel_operation_begin(link, request, size, false));
    oriel_link_send(link, wants_ack, data, size);
}

static void finish_ucx(oriel_operation_t *operation, ucs_status_t status)
{
    if (operation->link != NULL && status != UCS_OK) {
        oriel_peer_fail(operation->link->peer, ucs_status_string(status));
    } else if (operation->link != NULL && operation->destination.base != NULL) {
        deliver(&operation->destination, &operation->words[1]);
    }
    finish(operation, status == UCS_OK ? ORIEL_OK : ORIEL_ERR_PEER_FAILED);
}

static void on_finished(void *request, ucs_status_t status, void *operation)
{
    finish_ucx(operation, status);
    ucp_request_free(request);
}

uint64_t *oriel_operation_begin_ucx(oriel_link_t *link, oriel_request_t *request, size_t size,
                                    void *result, ucp_request_param_t *params)
{
    oriel_operation_t *operation = oriel_operation_begin(link, request, size, true);
    operation->destination = (oriel_destination_t){.base = result, .size = size};
    *params = (ucp_request_param_t){
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
        .cb.send = on_finished,
        .user_data = operation,
    };
    return operation->words;
}

oriel_status_t oriel_operation_track_ucx(const oriel_link_t *link, ucs_status_ptr_t request,
                                         const ucp_request_param_t *params)
{
    if (UCS_PTR_IS_PTR(request)) {
        return ORIEL_OK;
    }
    finish_ucx(params->user_data, UCS_PTR_STATUS(request));
    return oriel_port_check(oriel_link_port(link));
}

void oriel_operations_abandon(oriel_link_t *link, bool all)
{
    ORIEL_LIST_FOR_EACH (node, &link->operations) {
        oriel_operation_t *operation = ORIEL_CONTAINER_OF(node, oriel_operation_t, node);
        if (operation->awaits_reply) {
            finish(operation, ORIEL_ERR_PEER_FAILED);
        } else if (all) {
            detach(operation, ORIEL_ERR_PEER_FAILED);
        }
    }
}
