/* One put, get or accumulate, in the form that every path takes. */
#ifndef ORIEL_PATH_ACCESS_H
#define ORIEL_PATH_ACCESS_H

#include "base/ranges.h"
#include "datatype/datatype.h"

#include <oriel/profile.h>
#include <oriel/request.h>

/* The most runs in a piece. */
enum { ORIEL_RUNS_MAX = 64 };

typedef enum oriel_access_kind {
    ORIEL_ACCESS_PUT = ORIEL_TRAFFIC_PUT,
    ORIEL_ACCESS_GET = ORIEL_TRAFFIC_GET,
    ORIEL_ACCESS_ACCUMULATE = ORIEL_TRAFFIC_ACCUMULATE,
    ORIEL_ACCESS_FETCH = ORIEL_TRAFFIC_GET_ACCUMULATE,
    ORIEL_ACCESS_SWAP = ORIEL_TRAFFIC_COMPARE_AND_SWAP
} oriel_access_kind_t;

/* A stream of packed bytes in the caller's memory. It is one row at `base` if `type` is NULL. */
typedef struct oriel_buffer {
    void *base;
    const oriel_datatype_t *type;
} oriel_buffer_t;

typedef struct oriel_access {
    oriel_access_kind_t kind;
    oriel_element_t element; /* ORIEL_BYTE for put and get */
    oriel_op_t op;
    uint8_t path;           /* the oriel_path_t that carried it, which that path sets */
    bool notified : 1;      /* a notification follows it */
    bool frees_source : 1;  /* its call has to be done with the source when it returns */
    bool only_checks;       /* a target that checks the range itself is to do only that */
    bool has_device_buffer; /* which a path has said that it takes */
    oriel_buffer_t source;
    oriel_buffer_t result;
    const void *expected;

    ptrdiff_t offset;               /* of the target's stream in its window, in bytes */
    const oriel_datatype_t *layout; /* of that stream; NULL for one row */
    oriel_span_t span;              /* where the stream lies, counted from `offset` */

    /* The part of the streams that is to be done. From `source_end` on, the access only reads. */
    size_t begin;
    size_t end;
    size_t source_end;

    /* If not NULL, a path that does not finish within the call stores a request here. */
    oriel_request_t **request_p;
} oriel_access_t;

/* On the message path, a row up to this size is always one record. */
enum { ORIEL_SHORT_ROW_MAX = 128 };

/* The commonest access, one short row with no request, in a form that is quicker to pass. */
typedef struct oriel_short_row {
    oriel_access_kind_t kind;
    oriel_element_t element;
    oriel_op_t op;
    uint32_t size;
    const void *source; /* NULL if it only reads */
    const void *expected;
    void *result; /* NULL if it does not fetch */
    ptrdiff_t offset;
} oriel_short_row_t;

static inline bool oriel_access_is_atomic(const oriel_access_t *access)
{
    return access->kind != ORIEL_ACCESS_PUT && access->kind != ORIEL_ACCESS_GET;
}

/* A 32- or 64-bit integer, which is what a NIC's atomics work on. */
static inline bool oriel_element_is_word(oriel_element_t element)
{
    return element <= ORIEL_UINT64 && oriel_elements[element].size >= sizeof(uint32_t);
}

static inline bool oriel_access_updates_words(const oriel_access_t *access)
{
    return oriel_access_is_atomic(access) && oriel_element_is_word(access->element);
}

static inline bool oriel_access_fetches(const oriel_access_t *access)
{
    return access->kind != ORIEL_ACCESS_PUT && access->kind != ORIEL_ACCESS_ACCUMULATE;
}

/*
 * Whether it is copied into the messages that carry its notification, if it needs the network. By
 * RDMA the notification would wait for a round trip, which is worth only a larger copy.
 */
static inline bool oriel_access_goes_with_signal(const oriel_access_t *access)
{
    return access->notified && access->end <= 64 * ORIEL_KIB;
}

static inline bool oriel_access_writes_at(const oriel_access_t *access, size_t position)
{
    return position < access->source_end;
}

static inline oriel_op_t oriel_access_op_at(const oriel_access_t *access, size_t position)
{
    return oriel_access_writes_at(access, position) ? access->op : ORIEL_OP_NO_OP;
}

static inline bool oriel_access_is_contiguous(const oriel_access_t *access)
{
    return access->layout == NULL && access->source.type == NULL && access->result.type == NULL;
}

/* The bytes of the target's window that the access may touch. */
static inline oriel_range_t oriel_access_range(const oriel_access_t *access)
{
    return (oriel_range_t){(size_t)access->offset + (size_t)access->span.low,
                           (size_t)access->offset + (size_t)access->span.high};
}

/* Where the stretch from `position` on ends that either writes throughout or only reads. */
static inline size_t oriel_access_stretch_end(const oriel_access_t *access, size_t position)
{
    return oriel_access_writes_at(access, position) ? oriel_min(access->end, access->source_end)
                                                    : access->end;
}

/* A part of the target's stream, as runs from the access's offset. */
typedef struct oriel_piece {
    size_t size;
    size_t count;
    oriel_run_t runs[ORIEL_RUNS_MAX];
} oriel_piece_t;

/*
 * Cuts whole elements from `position` on, within one stretch: at most `size_max` bytes, in at most
 * `runs_max` runs, which is 4 or more.
 */
static inline void oriel_access_cut(const oriel_access_t *access, size_t position, size_t size_max,
                                    size_t runs_max, oriel_piece_t *piece)
{
    size_t granule = oriel_elements[access->element].size;
    size_t left = oriel_access_stretch_end(access, position) - position;
    piece->size = left <= size_max ? left : size_max - size_max % granule;
    if (access->layout == NULL) {
        piece->count = 1;
        piece->runs[0] = (oriel_run_t){(ptrdiff_t)position, piece->size, 1, 0};
    } else {
        piece->count = oriel_datatype_runs(access->layout, position, piece->size, granule,
                                           piece->runs, runs_max, &piece->size);
    }
}

/* Returns where a stream's byte `position` lies, and cuts `*size_p` to what is left of its row. */
static inline ptrdiff_t oriel_stream_row(const oriel_datatype_t *type, size_t position,
                                         size_t *size_p)
{
    if (type == NULL) {
        return (ptrdiff_t)position;
    }
    oriel_run_t runs[4];
    size_t described;
    oriel_datatype_runs(type, position, *size_p, 1, runs, ORIEL_COUNT_OF(runs), &described);
    *size_p = runs[0].length;
    return runs[0].offset;
}

/* Counts the rows in a stream's first `size` bytes, but stops once there are more than `limit`. */
static inline size_t oriel_stream_rows(const oriel_datatype_t *type, size_t size, size_t limit)
{
    oriel_run_t runs[ORIEL_RUNS_MAX];
    size_t rows = type == NULL;
    for (size_t at = 0, step; type != NULL && at < size && rows <= limit; at += step) {
        size_t count = oriel_datatype_runs(type, at, size - at, 1, runs, ORIEL_RUNS_MAX, &step);
        rows += oriel_runs_rows(runs, count);
    }
    return rows;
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

#endif
