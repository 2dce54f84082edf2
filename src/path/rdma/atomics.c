/* Accumulates as NIC atomics. These are not coherent with a CPU's, so they take all or none. */
#include "base/error.h"
#include "path/network.h"
#include "path/rdma/rdma.h"

typedef struct atomic {
    ucp_atomic_op_t op;
    const void *operand;  /* NULL for 0 */
    const void *expected; /* for compare-and-swap */
    void *result;         /* may be NULL */
} atomic_t;

/* Returns UCP_ATOMIC_OP_LAST if the NIC has no such operation. */
static ucp_atomic_op_t nic_op(oriel_access_kind_t kind, oriel_op_t op)
{
    switch (op) {
    case ORIEL_OP_REPLACE:
        return kind == ORIEL_ACCESS_SWAP ? UCP_ATOMIC_OP_CSWAP : UCP_ATOMIC_OP_SWAP;
    case ORIEL_OP_NO_OP:
    case ORIEL_OP_SUM:
        return UCP_ATOMIC_OP_ADD;
    case ORIEL_OP_BAND:
        return UCP_ATOMIC_OP_AND;
    case ORIEL_OP_BOR:
        return UCP_ATOMIC_OP_OR;
    case ORIEL_OP_BXOR:
        return UCP_ATOMIC_OP_XOR;
    default:
        return UCP_ATOMIC_OP_LAST;
    }
}

oriel_status_t oriel_nic_atomics_check(const oriel_target_t *target, const oriel_access_t *access)
{
    const oriel_element_info_t *element = &oriel_elements[access->element];
    bool is_word = access->element <= ORIEL_UINT64 && element->size >= sizeof(uint32_t);
    if (!is_word || access->end != element->size || !oriel_access_is_contiguous(access) ||
        nic_op(access->kind, access->op) == UCP_ATOMIC_OP_LAST ||
        oriel_rdma_address(target, access) % element->size != 0) {
        return oriel_fail(ORIEL_ERR_OP,
                          "%s on %zu of %s at byte offset %td breaks the promise of "
                          "oriel_nic_atomics: one aligned 32- or 64-bit integer, and an operation "
                          "that a NIC has",
                          oriel_op_name(access->op), access->end / element->size, element->name,
                          access->offset);
    }
    return ORIEL_OK;
}

/* It always takes the fetching form, whose reply proves that it was applied without a flush. */
static oriel_status_t start(const oriel_target_t *target, oriel_link_t *link,
                            const oriel_access_t *access, const atomic_t *atomic,
                            oriel_request_t *request)
{
    ucp_ep_h ep;
    ucp_rkey_h key;
    oriel_status_t status = oriel_rdma_prepare(target, link, true, &ep, &key);
    if (status != ORIEL_OK) {
        return status;
    }
    size_t size = access->end;
    ucp_request_param_t params;
    uint64_t *words = oriel_operation_begin_ucx(link, request, size, atomic->result, &params);
    if (atomic->op == UCP_ATOMIC_OP_CSWAP) {
        /* UCX takes the comparand as the operand, and the new value in the reply buffer. */
        memcpy(&words[0], atomic->expected, size);
        memcpy(&words[1], atomic->operand, size);
    } else if (atomic->operand != NULL) {
        memcpy(&words[0], atomic->operand, size);
    }
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    params.datatype = ucp_dt_make_contig(size);
    params.reply_buffer = &words[1];
    oriel_link_add_access(link, ORIEL_WAY_UCX_ATOMIC, oriel_access_range(access));
    uint64_t remote = oriel_rdma_address(target, access);
    return oriel_operation_track_ucx(
        link, ucp_atomic_op_nbx(ep, atomic->op, &words[0], 1, remote, key, &params), &params);
}

/*
 * Some builds of UCX, Debian 12's among them, get the fetching and, or and xor of their self and
 * shared-memory transports wrong: the operand is lost. Their compare-and-swap is sound.
 */
static bool must_swap(const oriel_target_t *target, ucp_atomic_op_t op)
{
    return oriel_peer_is_on_node(oriel_target_peer(target)) &&
           (op == UCP_ATOMIC_OP_AND || op == UCP_ATOMIC_OP_OR || op == UCP_ATOMIC_OP_XOR);
}

static oriel_status_t update_by_swapping(oriel_target_t *target, oriel_link_t *link,
                                         const oriel_access_t *access, const atomic_t *update)
{
    oriel_kernel_t kernel = target->all->kernels->of[access->element][access->op];
    uint64_t expected;
    uint64_t updated;
    uint64_t found = 0;
    const atomic_t swap = {UCP_ATOMIC_OP_CSWAP, &updated, &expected, &found};
    oriel_status_t status;
    do {
        expected = updated = found;
        kernel(&updated, update->operand, access->end, 1, 0);
        status = start(target, link, access, &swap, NULL);
        if (status == ORIEL_OK) {
            status = oriel_target_await(target, ORIEL_FLUSH_LOCAL);
        }
    } while (status == ORIEL_OK && found != expected);
    if (status == ORIEL_OK && update->result != NULL) {
        memcpy(update->result, &found, access->end);
    }
    return status;
}

static oriel_status_t update(oriel_target_t *target, oriel_link_t *link,
                             const oriel_access_t *access, oriel_request_t *request)
{
    /* UCX orders nothing, so the one before has to finish first. */
    oriel_status_t status = oriel_peek(&target->all->ordered_atomics)
                                ? oriel_target_await(target, ORIEL_FLUSH_LOCAL)
                                : ORIEL_OK;
    if (status != ORIEL_OK) {
        return status;
    }
    const atomic_t atomic = {.op = nic_op(access->kind, oriel_access_op_at(access, 0)),
                             .operand =
                                 oriel_access_writes_at(access, 0) ? access->source.base : NULL,
                             .expected = access->expected,
                             .result = oriel_access_fetches(access) ? access->result.base : NULL};
    return must_swap(target, atomic.op) ? update_by_swapping(target, link, access, &atomic)
                                        : start(target, link, access, &atomic, request);
}

static oriel_status_t open_atomics(oriel_target_t *target, bool *reaches_p)
{
    *reaches_p = target->all->nic_atomics;
    return ORIEL_OK;
}

static oriel_status_t access_by_atomic(oriel_target_t *target, oriel_stack_t below,
                                       oriel_access_t *access)
{
    if (!oriel_access_is_atomic(access)) {
        return oriel_stack_access(target, below, access);
    }
    access->path = ORIEL_PATH_RDMA;
    return oriel_target_send(target, access, ORIEL_WAY_UCX_ATOMIC, update);
}

const oriel_path_ops_t oriel_nic_atomics_path = {
    .open = open_atomics,
    .access = access_by_atomic,
};
