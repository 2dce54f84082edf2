/* The RDMA path, and the accumulates of a window that has NIC atomics. */
#include "transport/rdma.h"
#include "rma/access.h"
#include "transport/completion.h"
#include "window/offer.h"
#include "window/target.h"

/* Smaller data is copied or sent inline, so looking for its registration would be wasted. */
enum { ZERO_COPY_MIN = 256 };

static uint64_t remote_address(const oriel_window_t *window, const oriel_access_t *access)
{
    return oriel_window_offer(window, access->rank)->base + (uint64_t)access->offset;
}

/* UCP_ATOMIC_OP_LAST if the NIC has no such operation. */
static ucp_atomic_op_t nic_op(const oriel_access_t *access)
{
    switch (access->op) {
    case ORIEL_OP_REPLACE:
        return access->kind == ORIEL_RECORD_SWAP ? UCP_ATOMIC_OP_CSWAP : UCP_ATOMIC_OP_SWAP;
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

oriel_status_t oriel_rdma_check_atomic(const oriel_window_t *window, const oriel_access_t *access)
{
    const oriel_element_info_t *element = &oriel_elements[access->element];
    bool is_word = access->element <= ORIEL_UINT64 && element->size >= sizeof(uint32_t);
    if (!is_word || access->end != element->size || !oriel_access_is_contiguous(access) ||
        nic_op(access) == UCP_ATOMIC_OP_LAST ||
        remote_address(window, access) % element->size != 0) {
        return oriel_fail(ORIEL_ERR_OP,
                          "%s on %zu of %s at byte offset %td breaks the promise of "
                          "oriel_nic_atomics: one aligned 32- or 64-bit integer, and an operation "
                          "that a NIC has",
                          oriel_op_name(access->op), access->end / element->size, element->name,
                          access->offset);
    }
    return ORIEL_OK;
}

static bool wants_order(oriel_window_t *window)
{
    oriel_spin_lock(&window->epoch.guard);
    bool ordered = window->hints.accumulate_ordering != 0;
    oriel_spin_unlock(&window->epoch.guard);
    return ordered;
}

/*
 * Some builds of UCX, Debian 12's among them, get the fetching and, or and xor of their self and
 * shared-memory transports wrong: the operand is lost. Their compare-and-swap is sound.
 */
static bool must_swap(const oriel_link_t *link, ucp_atomic_op_t op)
{
    return link->peer->same_node &&
           (op == UCP_ATOMIC_OP_AND || op == UCP_ATOMIC_OP_OR || op == UCP_ATOMIC_OP_XOR);
}

static oriel_status_t update_by_swapping(oriel_link_t *link, const oriel_atomic_t *update,
                                         oriel_kernel_t kernel, oriel_remote_t remote)
{
    uint64_t expected;
    uint64_t updated;
    uint64_t found = 0;
    const oriel_atomic_t swap = {UCP_ATOMIC_OP_CSWAP, update->size, &updated, &expected, &found};
    oriel_status_t status;
    do {
        expected = updated = found;
        kernel(&updated, update->operand, update->size, 1, 0);
        status = oriel_rdma_atomic(link, remote, &swap, NULL);
        if (status == ORIEL_OK) {
            status = oriel_link_complete(link, ORIEL_COMPLETE_HERE);
        }
    } while (status == ORIEL_OK && found != expected);
    if (status == ORIEL_OK && update->result != NULL) {
        memcpy(update->result, &found, update->size);
    }
    return status;
}

static oriel_status_t start_atomic(oriel_window_t *window, oriel_link_t *link,
                                   const oriel_access_t *access, oriel_remote_t remote)
{
    /* UCX orders nothing, so the one before has to finish first. */
    oriel_status_t status =
        wants_order(window) ? oriel_link_complete(link, ORIEL_COMPLETE_HERE) : ORIEL_OK;
    const oriel_atomic_t atomic = {
        .op = nic_op(access),
        .size = access->end,
        .operand = oriel_access_has_source(access) ? access->source.base : NULL,
        .expected = access->expected,
        .result = oriel_access_fetches(access) ? access->result.base : NULL};
    if (status == ORIEL_OK && must_swap(link, atomic.op)) {
        return update_by_swapping(link, &atomic, window->kernels->of[access->element][access->op],
                                  remote);
    }
    return status == ORIEL_OK ? oriel_rdma_atomic(link, remote, &atomic, access->request) : status;
}

oriel_status_t oriel_rdma_access(oriel_window_t *window, oriel_link_t *link,
                                 const oriel_access_t *access)
{
    ucp_rkey_h key;
    oriel_status_t status =
        oriel_target_key(window, access->rank, oriel_access_is_atomic(access), &key);
    if (status != ORIEL_OK) {
        return status;
    }
    const oriel_remote_t remote = {key, remote_address(window, access) + access->begin};
    if (oriel_access_is_atomic(access)) {
        return start_atomic(window, link, access, remote);
    }
    bool puts = access->kind == ORIEL_RECORD_PUT;
    void *local =
        oriel_at(puts ? access->source.base : access->result.base, (ptrdiff_t)access->begin);
    size_t size = access->end - access->begin;
    ucp_mem_h handle = size >= ZERO_COPY_MIN
                           ? oriel_registry_find(window->set->registry, local, size).handle
                           : NULL;
    return puts ? oriel_rdma_put(link, remote, local, size, handle, access->request)
                : oriel_rdma_get(link, remote, local, size, handle, access->request);
}
