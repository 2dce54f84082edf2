/*
 * The two messages of a link. A batch is a header and records, which path/message/record.h defines.
 * A reply is a header and results. The last record or result may have its data attached, so that
 * the data is sent from where it lies. All ranks have one byte order.
 */
#ifndef ORIEL_LINK_WIRE_H
#define ORIEL_LINK_WIRE_H

#include <stdint.h>

/* The most batches of one link without an acknowledgement. It bounds what a target holds. */
enum { ORIEL_CREDITS = 32 };

/* A mailbox leaves the first two fields out while they stay the same. */
typedef struct oriel_batch_header {
    uint64_t port;     /* the target's */
    uint64_t link;     /* the origin's, for the reply */
    uint64_t sequence; /* from 1, for each origin and window, as UCX promises no order */
    uint32_t origin;
    uint16_t lane; /* the origin's, for the reply */
    uint16_t wants_ack;
} oriel_batch_header_t;

/* The latest access that a target refused. Every reply repeats it, as replies may overtake. */
typedef struct oriel_refusal {
    int64_t offset;
    uint64_t size;
    uint64_t count;
} oriel_refusal_t;

/* As a refusal's size: the target could not read a batch. No later refusal replaces this one. */
#define ORIEL_MALFORMED_SIZE UINT64_MAX

typedef struct oriel_reply_header {
    uint64_t link;
    uint64_t applied; /* every batch up to this one has been applied */
    oriel_refusal_t refusal;
} oriel_reply_header_t;

/* `size` bytes follow. A size of 0 means that the access was refused. */
typedef struct oriel_result {
    uint32_t slot;
    uint32_t size;
} oriel_result_t;

#endif
