#include "link/transfer.h"

#include "memory/domain.h"

static bool is_being_introduced(const oriel_link_t *link)
{
    return oriel_endpoint_is_being_introduced(link->endpoint);
}

oriel_status_t oriel_transfer_aim(oriel_transfer_t *transfer, oriel_link_t *link,
                                  oriel_key_use_t use, const void *packed_key)
{
    bool for_atomics = use != ORIEL_KEY_DATA;
    oriel_status_t status = for_atomics ? oriel_link_wait_while(link, is_being_introduced)
                                        : oriel_port_check(oriel_link_port(link));
    if (status == ORIEL_OK) {
        status = oriel_endpoint_handle(link->endpoint, for_atomics, &transfer->ep);
    }
    transfer->key = link->keys[use];
    if (status == ORIEL_OK && transfer->key == NULL) {
        status = oriel_ucx_check(ucp_ep_rkey_unpack(transfer->ep, packed_key, &transfer->key),
                                 "unpack the target's key");
    }
    if (status == ORIEL_OK) {
        link->keys[use] = transfer->key;
    }
    return status;
}

static void finish(oriel_operation_t *operation, ucs_status_t status)
{
    const oriel_transfer_t *transfer = &operation->transfer;
    if (operation->link != NULL && status != UCS_OK) {
        oriel_peer_fail(operation->link->peer, ucs_status_string(status));
    } else if (operation->link != NULL && transfer->kind == ORIEL_TRANSFER_ATOMIC &&
               transfer->local != NULL) {
        memcpy(transfer->local, &transfer->reply, transfer->size);
    }
    oriel_operation_finish(operation, status == UCS_OK ? ORIEL_OK : ORIEL_ERR_PEER_FAILED);
}

static void on_finished(void *request, ucs_status_t status, void *operation)
{
    finish(operation, status);
    ucp_request_free(request);
}

static ucs_status_ptr_t call_ucx(oriel_transfer_t *transfer, ucp_request_param_t *params)
{
    if (transfer->kind == ORIEL_TRANSFER_ATOMIC) {
        /* It always fetches, since the reply proves that it was applied, with no flush. */
        params->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
        params->datatype = ucp_dt_make_contig(transfer->size);
        params->reply_buffer = &transfer->reply;
        return ucp_atomic_op_nbx(transfer->ep, transfer->op, &transfer->operand, 1,
                                 transfer->remote, transfer->key, params);
    }
    params->op_attr_mask |= transfer->memh != NULL ? UCP_OP_ATTR_FIELD_MEMH : 0;
    params->memh = transfer->memh;
    return transfer->kind == ORIEL_TRANSFER_PUT
               ? ucp_put_nbx(transfer->ep, transfer->local, transfer->size, transfer->remote,
                             transfer->key, params)
               : ucp_get_nbx(transfer->ep, transfer->local, transfer->size, transfer->remote,
                             transfer->key, params);
}

static void issue(oriel_operation_t *operation)
{
    ucp_request_param_t params = {
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
        .cb.send = on_finished,
        .user_data = operation,
    };
    ucs_status_ptr_t request = call_ucx(&operation->transfer, &params);
    if (!UCS_PTR_IS_PTR(request)) {
        finish(operation, UCS_PTR_STATUS(request));
    }
}

static bool lacks_slot(const oriel_link_t *link)
{
    return !oriel_link_has_slot(link);
}

oriel_status_t oriel_transfer_start(oriel_link_t *link, const oriel_transfer_t *transfer,
                                    oriel_request_t *request)
{
    oriel_status_t status = oriel_link_wait_while(link, lacks_slot);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_operation_t *operation = oriel_operation_begin(link, request, transfer->size, true);
    operation->transfer = *transfer;
    link->writes += transfer->kind == ORIEL_TRANSFER_PUT;
    if (oriel_link_awaits_grant(link) || link->held > 0) {
        operation->held = true;
        link->held++;
    } else {
        issue(operation);
    }
    return oriel_port_check(oriel_link_port(link));
}

oriel_task_result_t oriel_transfers_release(oriel_task_t *task)
{
    oriel_link_t *link = ORIEL_CONTAINER_OF(task, oriel_link_t, releasing);
    /* UCX may finish any transfer within a call, but none that it has not been given yet. */
    oriel_list_t *node = link->operations.next;
    while (link->held > 0 && !oriel_link_awaits_grant(link) &&
           !oriel_port_is_revoked(oriel_link_port(link))) {
        oriel_operation_t *operation = ORIEL_CONTAINER_OF(node, oriel_operation_t, node);
        do {
            node = node->next;
        } while (node != &link->operations &&
                 !ORIEL_CONTAINER_OF(node, oriel_operation_t, node)->held);
        if (operation->held) {
            operation->held = false;
            link->held--;
            issue(operation);
        }
    }
    return ORIEL_TASK_DONE;
}

static bool lacks_any_slot(const oriel_link_t *link)
{
    return oriel_pool_available(oriel_lane_slots(oriel_link_lane(link))) == 0;
}

bool oriel_transfer_try_in_background(oriel_link_t *link, const oriel_transfer_t *transfer,
                                      oriel_task_t *then)
{
    if (lacks_any_slot(link)) {
        return false;
    }
    oriel_operation_t *operation = oriel_operation_begin_in_background(link, then);
    operation->transfer = *transfer;
    issue(operation);
    return true;
}

oriel_status_t oriel_transfer_start_in_background(oriel_link_t *link,
                                                  const oriel_transfer_t *transfer)
{
    oriel_status_t status = oriel_link_wait_while(link, lacks_any_slot);
    if (status == ORIEL_OK) {
        oriel_transfer_try_in_background(link, transfer, NULL);
        status = oriel_port_check(oriel_link_port(link));
    }
    return status;
}
