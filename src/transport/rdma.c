#include "transport/rdma.h"

#include "transport/failure.h"

static void finish(oriel_operation_t *operation, ucs_status_t status)
{
    if (operation->link != NULL && status != UCS_OK) {
        oriel_peer_fail(operation->link->peer, ucs_status_string(status));
    } else if (operation->link != NULL && operation->destination.base != NULL) {
        oriel_operation_deliver(operation, &operation->fetched);
    } else if (operation->link != NULL && operation->rdma_writes > operation->link->rdma_flushed) {
        operation->link->rdma_flushed = operation->rdma_writes;
    }
    oriel_operation_finish(operation, status == UCS_OK ? ORIEL_OK : ORIEL_ERR_PEER_FAILED);
}

static void on_finished(void *request, ucs_status_t status, void *operation)
{
    finish(operation, status);
    ucp_request_free(request);
}

static oriel_status_t begin(oriel_link_t *link, size_t size, ucp_mem_h handle,
                            oriel_request_t *request, ucp_request_param_t *params)
{
    oriel_status_t status = oriel_link_reserve_slot(link, size > 0);
    if (status == ORIEL_OK) {
        *params = (ucp_request_param_t){
            .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
                            (handle != NULL ? UCP_OP_ATTR_FIELD_MEMH : 0),
            .cb.send = on_finished,
            .user_data = oriel_operation_begin(link, request, size, true),
            .memh = handle,
        };
    }
    return status;
}

static oriel_status_t track(const oriel_link_t *link, ucs_status_ptr_t request,
                            const ucp_request_param_t *params)
{
    if (UCS_PTR_IS_PTR(request)) {
        return ORIEL_OK;
    }
    finish(params->user_data, UCS_PTR_STATUS(request));
    return oriel_port_check(link->port);
}

oriel_status_t oriel_rdma_put(oriel_link_t *link, oriel_remote_t to, const void *source,
                              size_t size, ucp_mem_h handle, oriel_request_t *request)
{
    ucp_request_param_t params;
    oriel_status_t status = begin(link, size, handle, request, &params);
    if (status != ORIEL_OK) {
        return status;
    }
    link->rdma_writes++;
    return track(link,
                 ucp_put_nbx(link->peer->endpoint->ucp, source, size, to.address, to.key, &params),
                 &params);
}

oriel_status_t oriel_rdma_get(oriel_link_t *link, oriel_remote_t from, void *result, size_t size,
                              ucp_mem_h handle, oriel_request_t *request)
{
    ucp_request_param_t params;
    oriel_status_t status = begin(link, size, handle, request, &params);
    if (status != ORIEL_OK) {
        return status;
    }
    return track(
        link, ucp_get_nbx(link->peer->endpoint->ucp, result, size, from.address, from.key, &params),
        &params);
}

oriel_status_t oriel_rdma_flush(oriel_link_t *link)
{
    ucp_request_param_t params;
    oriel_status_t status = begin(link, 0, NULL, NULL, &params);
    if (status != ORIEL_OK) {
        return status;
    }
    ((oriel_operation_t *)params.user_data)->rdma_writes = link->rdma_writes;
    return track(link, ucp_ep_flush_nbx(link->peer->endpoint->ucp, &params), &params);
}

oriel_status_t oriel_rdma_atomic(oriel_link_t *link, oriel_remote_t at,
                                 const oriel_atomic_t *atomic, oriel_request_t *request)
{
    ucp_request_param_t params;
    oriel_status_t status = begin(link, atomic->size, NULL, request, &params);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_operation_t *operation = params.user_data;
    operation->destination = (oriel_destination_t){.base = atomic->result, .size = atomic->size};
    if (atomic->op == UCP_ATOMIC_OP_CSWAP) {
        /* UCX takes the comparand as the operand, and the new value in the reply buffer. */
        memcpy(&operation->operand, atomic->expected, atomic->size);
        memcpy(&operation->fetched, atomic->operand, atomic->size);
    } else if (atomic->operand != NULL) {
        memcpy(&operation->operand, atomic->operand, atomic->size);
    }

    /* Always the fetching form: its reply proves that it was applied, so no flush is needed. */
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    params.datatype = ucp_dt_make_contig(atomic->size);
    params.reply_buffer = &operation->fetched;
    return track(link,
                 ucp_atomic_op_nbx(link->peer->endpoint->for_atomics, atomic->op,
                                   &operation->operand, 1, at.address, at.key, &params),
                 &params);
}
