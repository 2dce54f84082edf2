/* One put, get or accumulate in the form that all paths take, and the paths themselves. */
#ifndef ORIEL_RMA_ACCESS_H
#define ORIEL_RMA_ACCESS_H

#include "datatype/datatype.h"
#include "window/window.h"

/* On the message path, a row up to this size is always one record. */
enum { ORIEL_UNSPLIT_MAX = 128 };

/* A stream of packed bytes in the caller's memory: one row at `base` if `type` is NULL. */
typedef struct oriel_buffer {
    void *base;
    const oriel_datatype_t *type;
} oriel_buffer_t;

typedef struct oriel_access {
    oriel_record_kind_t kind; /* PUT, GET, ACCUMULATE, FETCH or SWAP */
    oriel_element_t element;  /* ORIEL_BYTE for put and get */
    oriel_op_t op;
    int rank;
    oriel_buffer_t source;
    oriel_buffer_t result;
    const void *expected;

    ptrdiff_t offset;               /* of the target's stream in its window, in bytes */
    const oriel_datatype_t *layout; /* of that stream; NULL for one row */
    oriel_span_t span;              /* where it lies, from `offset` */

    /* The part of the streams that is to be done. */
    size_t begin;
    size_t end;
    size_t source_end; /* a fetch only reads beyond it */

    oriel_request_t *request; /* or NULL */
    uint32_t guard;           /* or 0 */
    bool notified; /* a notification follows, and should be able to share a message with it */
} oriel_access_t;

/*
 * Checks the rank, the epoch and the range, and starts the access on the right path. Its offset is
 * still relative to `disp`. With `request_p`, it is a request-based call.
 */
oriel_status_t oriel_access_start(oriel_window_t *window, oriel_access_t *access, ptrdiff_t disp,
                                  oriel_request_t **request_p);

/* Starts an access that has been checked. `*request_p` is set only if the request is still open. */
oriel_status_t oriel_access_route(oriel_window_t *window, oriel_access_t *access,
                                  oriel_request_t **request_p);

/* Describes a contiguous put or get. */
static inline oriel_status_t oriel_access_of_bytes(oriel_access_t *access, oriel_record_kind_t kind,
                                                   const void *buffer, size_t size, int rank)
{
    if (buffer == NULL && size > 0) {
        return oriel_fail_null(kind == ORIEL_RECORD_PUT ? "source" : "result");
    }
    if (size > PTRDIFF_MAX) {
        return oriel_fail(ORIEL_ERR_RANGE, "%zu bytes are more than rank %d can expose", size,
                          rank);
    }
    *access = (oriel_access_t){.kind = kind,
                               .rank = rank,
                               .source.base = oriel_at(buffer, 0),
                               .result.base = oriel_at(buffer, 0),
                               .span.high = (ptrdiff_t)size,
                               .end = size,
                               .source_end = size};
    return ORIEL_OK;
}

/* Has a target that checks the range itself do so for the whole access, and waits for its word. */
oriel_status_t oriel_access_probe(oriel_window_t *window, const oriel_access_t *access);

static inline bool oriel_access_is_atomic(const oriel_access_t *access)
{
    return access->kind != ORIEL_RECORD_PUT && access->kind != ORIEL_RECORD_GET;
}

static inline bool oriel_access_fetches(const oriel_access_t *access)
{
    return access->kind != ORIEL_RECORD_PUT && access->kind != ORIEL_RECORD_ACCUMULATE;
}

static inline bool oriel_access_has_source(const oriel_access_t *access)
{
    return access->kind != ORIEL_RECORD_GET && access->op != ORIEL_OP_NO_OP;
}

static inline bool oriel_access_is_contiguous(const oriel_access_t *access)
{
    return access->layout == NULL && access->source.type == NULL && access->result.type == NULL;
}

/* The bytes of the target's window that it may touch. */
static inline oriel_range_t oriel_access_range(const oriel_access_t *access)
{
    return (oriel_range_t){(size_t)access->offset + (size_t)access->span.low,
                           (size_t)access->offset + (size_t)access->span.high};
}

/* The next stretch of the target's stream, as runs from the access's offset. */
typedef struct oriel_piece {
    size_t size;
    size_t count;
    oriel_run_t runs[ORIEL_RECORD_RUNS_MAX];
} oriel_piece_t;

/* Cuts whole elements from `position` on: at most `size_max` bytes, in `runs_max` runs (from 4). */
static inline void oriel_access_cut(const oriel_access_t *access, size_t position, size_t size_max,
                                    size_t runs_max, oriel_piece_t *piece)
{
    size_t granule = oriel_elements[access->element].size;
    size_t left = access->end - position;
    piece->size = left <= size_max ? left : size_max - size_max % granule;
    if (access->layout == NULL) {
        piece->count = 1;
        piece->runs[0] = (oriel_run_t){(ptrdiff_t)position, piece->size, 1, 0};
    } else {
        piece->count = oriel_datatype_runs(access->layout, position, piece->size, granule,
                                           piece->runs, runs_max, &piece->size);
    }
}

static inline void oriel_buffer_read(const oriel_buffer_t *buffer, size_t position, size_t size,
                                     void *packed)
{
    if (buffer->type == NULL) {
        oriel_copy(packed, oriel_at(buffer->base, (ptrdiff_t)position), size);
    } else {
        oriel_datatype_pack(buffer->type, buffer->base, position, size, packed);
    }
}

static inline void oriel_buffer_write(const oriel_buffer_t *buffer, size_t position, size_t size,
                                      const void *packed)
{
    if (buffer->type == NULL) {
        oriel_copy(oriel_at(buffer->base, (ptrdiff_t)position), packed, size);
    } else {
        oriel_datatype_unpack(buffer->type, buffer->base, position, size, packed);
    }
}

/* These finish within the call. The cross-memory path takes only contiguous accesses. */
oriel_status_t oriel_direct_access(oriel_window_t *window, const oriel_access_t *access);
oriel_status_t oriel_cross_access(oriel_window_t *window, const oriel_access_t *access);

/* These need the worker's lock. RDMA takes contiguous puts and gets, and what the NIC can do. */
oriel_status_t oriel_message_access(oriel_window_t *window, oriel_link_t *link,
                                    const oriel_access_t *access);
oriel_status_t oriel_rdma_access(oriel_window_t *window, oriel_link_t *link,
                                 const oriel_access_t *access);

/*
 * For a target that checks the range itself: if the access may take several records, sends probes
 * ahead and gives it a guard, so that all or none are applied. The caller then clears
 * link->guarding once it has sent them. Needs the worker's lock.
 */
oriel_status_t oriel_message_guard(oriel_link_t *link, oriel_access_t *access);

/* Refuses an accumulate that breaks the promise of the hint oriel_nic_atomics. */
oriel_status_t oriel_rdma_check_atomic(const oriel_window_t *window, const oriel_access_t *access);

/*
 * The fast paths' one test: the address of the target's `size` bytes at `disp` if the call is
 * legal and they are on the direct path, and otherwise NULL. Also gives their offset.
 */
static ORIEL_INLINE char *oriel_direct_address(const oriel_window_t *window, int rank,
                                               ptrdiff_t disp, size_t size, size_t *offset_p)
{
    if (ORIEL_UNLIKELY(window == NULL || !oriel_window_has_rank(window, rank) ||
                       (oriel_window_rights(window, rank) & ORIEL_MAY_ACCESS) == 0)) {
        return NULL;
    }
    const oriel_target_t *target = &window->targets[rank];
    size_t direct_size = atomic_load_explicit(&target->direct_size, memory_order_acquire);
    if (ORIEL_UNLIKELY(size - 1 >= direct_size ||
                       __builtin_mul_overflow((size_t)disp, target->disp_unit, offset_p))) {
        return NULL;
    }
    size_t within = *offset_p - target->direct_start;
    return ORIEL_LIKELY(within <= direct_size - size) ? target->direct + within : NULL;
}

#endif
