/* Accumulates as NIC atomics. These are not coherent with a CPU's, so they take all or none. */
#include "base/error.h"
#include "link/transfer.h"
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

static oriel_status_t start(const oriel_target_t *target, oriel_link_t *link,
                            const oriel_access_t *access, const atomic_t *atomic,
                            oriel_request_t *request)
{
    oriel_transfer_t transfer = {.kind = ORIEL_TRANSFER_ATOMIC,
                                 .op = atomic->op,
                                 .remote = oriel_rdma_address(target, access),
                                 .size = access->end,
                                 .local = atomic->result};
    if (atomic->op == UCP_ATOMIC_OP_CSWAP) {
        memcpy(&transfer.operand, atomic->expected, transfer.size);
        memcpy(&transfer.reply, atomic->operand, transfer.size);
    } else if (atomic->operand != NULL) {
        memcpy(&transfer.operand, atomic->operand, transfer.size);
    }
    oriel_status_t status =
        oriel_transfer_aim(&transfer, link, ORIEL_KEY_ATOMICS, oriel_rdma_key(target));
    if (status == ORIEL_OK) {
        status = oriel_transfer_start(link, &transfer, request);
    }
    oriel_link_add_access(link, ORIEL_WAY_UCX_ATOMIC, oriel_access_range(access));
    return status;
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
