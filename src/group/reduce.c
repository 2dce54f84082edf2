#include "group/reduce.h"

#include "base/error.h"
#include "datatype/datatype.h"
#include "group/relay.h"

#include <stdlib.h>

/*
 * Long data takes the schedule in segments, which bounds the messages that a rank has to keep. On
 * one node a segment fits into a mailbox. On a network it is long enough to outweigh the latency.
 */
enum { NEAR_SEGMENT_MAX = 8192, FAR_SEGMENT_MAX = 256 * 1024, SEGMENT_ON_STACK = 256 };

/* Packed elements, or nothing yet. */
typedef struct partial {
    char *bytes;
    size_t size;
} partial_t;

typedef struct reduction {
    oriel_payload_t payload;
    oriel_kernel_t kernel;
    size_t size; /* of the segment */
    partial_t held;
    partial_t aside; /* this rank's own, until it has its turn in the round */
} reduction_t;

static reduction_t *reduction_of(oriel_payload_t *payload)
{
    return ORIEL_CONTAINER_OF(payload, reduction_t, payload);
}

static oriel_piece_t give(oriel_payload_t *payload, const oriel_step_t *step)
{
    (void)step;
    const partial_t *held = &reduction_of(payload)->held;
    return (oriel_piece_t){.bytes = held->bytes, .size = held->size};
}

static void merge(reduction_t *reduction, const char *bytes, size_t size)
{
    partial_t *held = &reduction->held;
    if (held->size == 0) {
        oriel_copy(held->bytes, bytes, size);
        held->size = size;
    } else if (size > 0) {
        reduction->kernel(held->bytes, bytes, size, 1, 0);
    }
}

static bool take(oriel_payload_t *payload, const oriel_step_t *step, const oriel_piece_t *piece)
{
    reduction_t *reduction = reduction_of(payload);
    if (piece == NULL) {
        merge(reduction, reduction->aside.bytes, reduction->aside.size);
        return true;
    }
    if (piece->size != 0 && piece->size != reduction->size) {
        return false;
    }
    if (step->restarts || step->kind == ORIEL_STEP_HEAR) {
        const partial_t empty = {reduction->aside.bytes, 0};
        reduction->aside = reduction->held;
        reduction->held = empty;
    }
    merge(reduction, piece->bytes, piece->size);
    return true;
}

static oriel_status_t reduce_segment(oriel_group_t *group, const oriel_collective_t *call,
                                     reduction_t *reduction, size_t position)
{
    oriel_element_t element = call->signature.element;
    const oriel_datatype_t *type = oriel_datatype_predefined(element);
    partial_t *held = &reduction->held;
    held->size = call->source != NULL ? reduction->size : 0;
    if (held->size > 0) {
        oriel_datatype_pack(type, call->source, position, held->size, held->bytes);
    }
    oriel_status_t status = oriel_group_relay(group, ORIEL_OK, &reduction->payload);
    if (status == ORIEL_OK && held->size > 0 && call->result != NULL) {
        oriel_elements_clear_padding(element, held->bytes, held->size);
        oriel_datatype_unpack(type, call->result, position, held->size, held->bytes);
    }
    return status;
}

static oriel_status_t reduce(oriel_group_t *group, const oriel_collective_t *call)
{
    const oriel_signature_t *signature = &call->signature;
    reduction_t reduction = {.payload = {*signature, give, take}};
    if (call->status != ORIEL_OK) {
        return oriel_group_relay(group, call->status, &reduction.payload);
    }
    size_t unit = oriel_elements[signature->element].size;
    size_t total = signature->count * unit;
    size_t most = group->nodes.leaders.count == 1 ? NEAR_SEGMENT_MAX : FAR_SEGMENT_MAX;
    size_t segment = total <= most ? total : most / unit * unit;
    char on_stack[2 * SEGMENT_ON_STACK];
    char *heap = NULL;
    if (segment > SEGMENT_ON_STACK && (heap = malloc(2 * segment)) == NULL) {
        return oriel_group_relay(group, oriel_fail_no_memory("a collective call's data"),
                                 &reduction.payload);
    }
    reduction.held.bytes = heap != NULL ? heap : on_stack;
    reduction.aside.bytes = reduction.held.bytes + segment;
    /* Which NaN an operation returns may depend on the instructions, so all CPUs use the same. */
    reduction.kernel = oriel_kernels_for(ORIEL_ISA_BASELINE)->of[signature->element][signature->op];
    oriel_status_t status;
    size_t position = 0;
    do {
        reduction.size = oriel_min(segment, total - position);
        status = reduce_segment(group, call, &reduction, position);
        position += reduction.size;
    } while (status == ORIEL_OK && position < total);
    free(heap);
    return status;
}

oriel_status_t oriel_group_reduce(oriel_group_t *group, const oriel_collective_t *call)
{
    oriel_port_enter_collective(&group->port);
    atomic_thread_fence(memory_order_release);
    oriel_status_t status = reduce(group, call);
    atomic_thread_fence(memory_order_acquire);
    return status;
}
