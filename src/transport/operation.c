#include "transport/operation.h"

#include "transport/link.h"
#include "transport/worker.h"

oriel_operation_t *oriel_operation_begin(oriel_link_t *link, oriel_request_t *request, size_t size,
                                         bool unordered)
{
    oriel_port_t *port = link->port;
    oriel_operation_t *operation = oriel_pool_take(&port->worker->slots);
    *operation = (oriel_operation_t){.worker = port->worker,
                                     .link = link,
                                     .ticket = port->tickets++,
                                     .size = size,
                                     .request = request,
                                     .unordered = unordered};
    oriel_list_append(&link->operations, &operation->link_node);
    oriel_list_append(&port->operations, &operation->port_node);
    link->unordered_operations += unordered;
    link->bytes_in_flight += size;
    oriel_link_mark_dirty(link);
    if (request != NULL) {
        request->pending++;
    }
    return operation;
}

uint32_t oriel_operation_expect(oriel_operation_t *operation, oriel_destination_t destination)
{
    operation->awaits_reply = true;
    operation->destination = destination;
    if (destination.type != NULL) {
        oriel_datatype_retain(destination.type);
    }
    const oriel_operation_t *first = oriel_pool_item(&operation->worker->slots, 0);
    return (uint32_t)(operation - first);
}

oriel_operation_t *oriel_operation_find(const oriel_link_t *link, uint32_t slot)
{
    const oriel_pool_t *slots = &link->port->worker->slots;
    if (slot >= slots->touched) {
        return NULL;
    }
    oriel_operation_t *operation = oriel_pool_item(slots, slot);
    return operation->link == link && operation->awaits_reply ? operation : NULL;
}

void oriel_operation_deliver(const oriel_operation_t *operation, const void *data)
{
    const oriel_destination_t *to = &operation->destination;
    if (to->type == NULL) {
        oriel_copy(oriel_at(to->base, (ptrdiff_t)to->position), data, to->size);
    } else {
        oriel_datatype_unpack(to->type, to->base, to->position, to->size, data);
    }
}

static void detach(oriel_operation_t *operation, oriel_status_t status)
{
    if (operation->link == NULL) {
        return;
    }
    operation->link->unordered_operations -= operation->unordered;
    operation->link->bytes_in_flight -= operation->size;
    operation->link = NULL;
    oriel_list_remove(&operation->link_node);
    oriel_list_remove(&operation->port_node);
    if (operation->destination.type != NULL) {
        oriel_datatype_release(operation->destination.type);
    }
    if (operation->request != NULL) {
        oriel_request_count_down(operation->request, status);
    }
}

void oriel_operation_finish(oriel_operation_t *operation, oriel_status_t status)
{
    detach(operation, status);
    oriel_pool_give(&operation->worker->slots, operation);
}

void oriel_operation_abandon(oriel_operation_t *operation)
{
    if (operation->awaits_reply) {
        oriel_operation_finish(operation, ORIEL_ERR_PEER_FAILED);
    } else {
        detach(operation, ORIEL_ERR_PEER_FAILED);
    }
}
