/*
 * The messages. A batch is a header and records, and a reply is a header and results; each part is
 * padded to 8 bytes. One record or result may have its data attached instead, so that it is sent
 * from where it lies. All ranks have one byte order. What arrives may be misaligned.
 */
#ifndef ORIEL_TRANSPORT_WIRE_H
#define ORIEL_TRANSPORT_WIRE_H

#include "base/bytes.h"

#include <stdint.h>

/* Changes with anything here, or in the shared memory that peers read. */
enum { ORIEL_WIRE_VERSION = 2 };

enum {
    ORIEL_AM_BATCH,
    ORIEL_AM_REPLY,
    ORIEL_AM_NOTE,
    ORIEL_AM_INQUIRY,
    ORIEL_AM_MAILBOX,
    ORIEL_AM_TIDING,
    ORIEL_AM_COUNT
};

enum {
    /* The most batches of one link without an acknowledgement; it bounds what a target holds. */
    ORIEL_CREDITS = 32,
    /* The most bytes of a message that has an attachment, which UCX takes as its header. */
    ORIEL_ATTACHED_HEAD_MAX = 512,
    /* The most runs in one record. */
    ORIEL_RECORD_RUNS_MAX = 64
};

typedef struct oriel_batch_header {
    uint64_t port;
    uint64_t reply_port;
    uint64_t sequence; /* from 1, for each origin and window: UCX promises no order */
    uint32_t origin;
    uint32_t wants_ack;
} oriel_batch_header_t;

typedef enum oriel_record_kind {
    ORIEL_RECORD_PUT,
    ORIEL_RECORD_GET,
    ORIEL_RECORD_GET_ATTACHED, /* the result is to be sent straight from the window */
    ORIEL_RECORD_ACCUMULATE,
    ORIEL_RECORD_FETCH, /* get-accumulate; no data for a no-op */
    ORIEL_RECORD_SWAP,  /* the data is the new value, then the expected one */
    ORIEL_RECORD_PROBE, /* checks runs ahead of the records with the same guard */
    ORIEL_RECORD_LOCK,  /* `op` is an oriel_lock_mode_t */
    ORIEL_RECORD_UNLOCK,
    ORIEL_RECORD_SIGNAL, /* `offset` is the index of a counter */
    ORIEL_RECORD_NOTIFY, /* a notice follows */
    ORIEL_RECORD_PULL,   /* a put that the target makes itself, from the address that follows */
    ORIEL_RECORD_PUSH,   /* likewise a get; the result of both is a word, 1 if it could */
    ORIEL_RECORD_KIND_COUNT
} oriel_record_kind_t;

/* `runs` of oriel_run_t follow, and then the data. With no runs it is one row at `offset`. */
typedef struct oriel_record {
    uint8_t kind;
    uint8_t op;
    uint8_t element;
    uint8_t runs;
    uint32_t size;  /* packed bytes at the target */
    uint32_t slot;  /* where the origin awaits the result */
    uint32_t guard; /* if not 0, the record is refused with the probe that has this number */
    int64_t offset;
} oriel_record_t;

/* The latest access that a target refused. Every reply repeats it, as replies may overtake. */
typedef struct __attribute__((packed, aligned(4))) oriel_refusal {
    int64_t offset;
    uint64_t size;
    uint32_t count;
} oriel_refusal_t;

/* As a refusal's size: the target could not read a batch. No later refusal replaces this. */
#define ORIEL_MALFORMED_SIZE UINT64_MAX

typedef struct oriel_reply_header {
    uint64_t port;
    uint64_t applied; /* every batch up to this one has been applied */
    oriel_refusal_t refusal;
    uint32_t target;
} oriel_reply_header_t;

/* `size` bytes follow; 0 means that the access was refused. */
typedef struct oriel_result {
    uint32_t slot;
    uint32_t size;
} oriel_result_t;

typedef struct oriel_note_header {
    uint64_t sender;
    uint64_t sequence; /* from 0, for each sender */
    uint64_t topic;
} oriel_note_header_t;

/* The part of a received message that has not been read yet. */
typedef struct oriel_reader {
    const char *next;
    size_t left;
    const char *attachment;
    size_t attachment_size;
} oriel_reader_t;

static inline size_t oriel_wire_size(size_t size)
{
    return oriel_align_up(size, sizeof(uint64_t));
}

/* Steps over `size` bytes and returns them; NULL if the message is too short. */
static inline const char *oriel_reader_take(oriel_reader_t *reader, size_t size)
{
    if (oriel_wire_size(size) > reader->left) {
        return NULL;
    }
    const char *bytes = reader->next;
    reader->next += oriel_wire_size(size);
    reader->left -= oriel_wire_size(size);
    return bytes;
}

static inline bool oriel_reader_copy(oriel_reader_t *reader, void *to, size_t size)
{
    const char *bytes = oriel_reader_take(reader, size);
    if (bytes != NULL) {
        memcpy(to, bytes, size);
    }
    return bytes != NULL;
}

/* As oriel_reader_take(), for data: what would start at the message's end is the attachment. */
static inline const char *oriel_reader_take_data(oriel_reader_t *reader, size_t size)
{
    if (reader->left == 0 && reader->attachment_size == size) {
        return reader->attachment;
    }
    return oriel_reader_take(reader, size);
}

#endif
