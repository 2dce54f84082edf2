/*
 * Accumulates as NIC atomics. These are not coherent with a CPU's, so the choice depends on nothing
 * but the element: in a window that has them, the NIC does every update of an aligned word.
 */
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

static bool is_aligned(const oriel_target_t *target, const oriel_access_t *access)
{
    return oriel_rdma_address(target, access) % oriel_elements[access->element].size == 0;
}

oriel_status_t oriel_nic_atomics_check(const oriel_target_t *target, const oriel_access_t *access)
{
    const oriel_element_info_t *element = &oriel_elements[access->element];
    if (!oriel_element_is_word(access->element) || access->end != element->size ||
        !oriel_access_is_contiguous(access) ||
        nic_op(access->kind, access->op) == UCP_ATOMIC_OP_LAST || !is_aligned(target, access)) {
        return oriel_fail(ORIEL_ERR_OP,
                          "%s on %zu of %s at byte offset %td breaks the promise of "
                          "oriel_nic_atomics: one aligned 32- or 64-bit integer, and an operation "
                          "that a NIC has",
                          oriel_op_name(access->op), access->end / element->size, element->name,
                          access->offset);
    }
    return ORIEL_OK;
}

oriel_status_t oriel_rdma_aim_atomic(oriel_transfer_t *atomic, const oriel_target_t *target,
                                     oriel_link_t *link, oriel_key_use_t use)
{
    oriel_part_t part = use == ORIEL_KEY_CONTROL ? ORIEL_PART_CONTROL : ORIEL_PART_MEMORY;
    oriel_status_t status = oriel_transfer_aim(
        atomic, link, use, oriel_descriptor_key(oriel_target_descriptor(target), part).bytes);
    /* UCX would have the target's CPU do it, which could undo what a NIC does at that moment. */
    if (status == ORIEL_OK && oriel_net_has_nic_atomics(target->all->net) &&
        !oriel_endpoint_has_nic_atomics(oriel_link_endpoint(link))) {
        return oriel_fail(ORIEL_ERR_TRANSPORT,
                          "the window relies on NIC atomics, but the NIC that has them does not "
                          "reach rank %d (see UCX_NET_DEVICES, or set UCX_ATOMIC_MODE=cpu)",
                          target->rank);
    }
    return status;
}

/* Updates that have the same number here, other than 0, give the same result in any order. */
static uint16_t class_of(const oriel_access_t *access)
{
    return oriel_access_fetches(access) || access->op == ORIEL_OP_REPLACE
               ? 0
               : (uint16_t)(1 + access->element * ORIEL_OP_COUNT + access->op);
}

/* It follows the last wait, in which other threads may have started atomics of another class. */
static void record(oriel_target_t *target, oriel_link_t *link, const oriel_access_t *access)
{
    const oriel_range_t everything = {0, SIZE_MAX};
    bool alike = class_of(access) == target->atomics_class ||
                 !oriel_link_has_outstanding(link, ORIEL_WAY_UCX_ATOMIC, everything);
    target->atomics_class = alike ? class_of(access) : 0;
    oriel_link_add_access(link, ORIEL_WAY_UCX_ATOMIC, oriel_access_range(access));
}

/* From here on, an access is one aligned word. */
static oriel_status_t start(oriel_target_t *target, oriel_link_t *link,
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
    oriel_status_t status = oriel_rdma_aim_atomic(&transfer, target, link, ORIEL_KEY_ATOMICS);
    if (status == ORIEL_OK) {
        status = oriel_transfer_start(link, &transfer, request);
    }
    record(target, link, access);
    return status;
}

/*
 * Some builds of UCX, Debian 12's among them, get the fetching and, or and xor of their self and
 * shared-memory transports wrong: the operand is lost. Their compare-and-swap is sound.
 */
static bool must_swap(const oriel_target_t *target, ucp_atomic_op_t op)
{
    return op == UCP_ATOMIC_OP_LAST ||
           (oriel_peer_is_on_node(oriel_target_peer(target)) &&
            (op == UCP_ATOMIC_OP_AND || op == UCP_ATOMIC_OP_OR || op == UCP_ATOMIC_OP_XOR));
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
        /* Even after a failure, `found` must outlast the atomic. */
        oriel_keep_first(&status, oriel_target_await(target, ORIEL_FLUSH_LOCAL));
    } while (status == ORIEL_OK && found != expected);
    if (status == ORIEL_OK && update->result != NULL) {
        memcpy(update->result, &found, access->end);
    }
    return status;
}

/* UCX orders nothing, so earlier atomics on that word have to finish first, if order would show. */
static oriel_status_t keep_order(oriel_target_t *target, const oriel_link_t *link,
                                 const oriel_access_t *access)
{
    uint16_t own = class_of(access);
    return oriel_peek(&target->all->ordered_atomics) &&
                   (own == 0 || own != target->atomics_class) &&
                   oriel_link_has_outstanding(link, ORIEL_WAY_UCX_ATOMIC,
                                              oriel_access_range(access))
               ? oriel_target_await(target, ORIEL_FLUSH_LOCAL)
               : ORIEL_OK;
}

static oriel_status_t update(oriel_target_t *target, oriel_link_t *link,
                             const oriel_access_t *access, oriel_request_t *request)
{
    oriel_status_t status = keep_order(target, link, access);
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

static oriel_buffer_t word_of(const oriel_buffer_t *buffer, size_t position, size_t size)
{
    return (oriel_buffer_t){oriel_at(buffer->base, oriel_stream_row(buffer->type, position, &size)),
                            NULL};
}

/* The access to just the word at `position`. */
static oriel_access_t single_out(const oriel_access_t *access, size_t position)
{
    size_t size = oriel_elements[access->element].size;
    bool writes = oriel_access_writes_at(access, position);
    return (oriel_access_t){
        .kind = access->kind,
        .element = access->element,
        .op = oriel_access_op_at(access, position),
        .source = writes ? word_of(&access->source, position, size) : (oriel_buffer_t){0},
        .result = oriel_access_fetches(access) ? word_of(&access->result, position, size)
                                               : (oriel_buffer_t){0},
        .expected = access->expected,
        .offset = access->offset + oriel_stream_row(access->layout, position, &(size_t){size}),
        .span.high = (ptrdiff_t)size,
        .end = size,
        .source_end = writes ? size : 0};
}

static oriel_status_t access_by_atomic(oriel_target_t *target, oriel_stack_t below,
                                       oriel_access_t *access)
{
    if (!oriel_access_updates_words(access)) {
        return oriel_stack_access(target, below, access);
    }
    size_t size = oriel_elements[access->element].size;
    bool several = access->end - access->begin > size;
    oriel_status_t status = ORIEL_OK;
    for (size_t at = access->begin; status == ORIEL_OK && at < access->end; at += size) {
        oriel_access_t word = single_out(access, at);
        word.path = ORIEL_PATH_RDMA;
        word.request_p = several ? NULL : access->request_p;
        status = is_aligned(target, &word)
                     ? oriel_target_send(target, &word, ORIEL_WAY_UCX_ATOMIC, update)
                     : oriel_stack_access(target, below, &word);
        access->path = word.path;
    }
    return status == ORIEL_OK && several && access->request_p != NULL
               ? oriel_target_request_flush(target, access->request_p)
               : status;
}

static bool try_short_row(oriel_target_t *target, oriel_stack_t below, const oriel_short_row_t *row)
{
    return !target->all->only_nic_atomics && !oriel_element_is_word(row->element) &&
           oriel_stack_try_short_row(target, below, row);
}

static oriel_status_t open_atomics(oriel_target_t *target, bool *reaches_p)
{
    *reaches_p = target->all->nic_atomics;
    return ORIEL_OK;
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    (void)target;
    return work == ORIEL_WORK_WORD ? ORIEL_PATH_RDMA : -1;
}

const oriel_path_ops_t oriel_nic_atomics_path = {
    .open = open_atomics,
    .identify = identify,
    .access = access_by_atomic,
    .try_short_row = try_short_row,
};
