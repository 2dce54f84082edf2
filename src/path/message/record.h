/* The records in a batch, and reading those that move data. Nothing in a record is trusted. */
#ifndef ORIEL_PATH_MESSAGE_RECORD_H
#define ORIEL_PATH_MESSAGE_RECORD_H

#include "net/packet.h"
#include "path/access.h"

typedef enum oriel_record_kind {
    ORIEL_RECORD_PUT = ORIEL_ACCESS_PUT,
    ORIEL_RECORD_GET = ORIEL_ACCESS_GET,
    ORIEL_RECORD_ACCUMULATE = ORIEL_ACCESS_ACCUMULATE,
    ORIEL_RECORD_FETCH = ORIEL_ACCESS_FETCH, /* has no data for a no-op */
    ORIEL_RECORD_SWAP = ORIEL_ACCESS_SWAP,   /* the data is the new value, then the expected one */
    ORIEL_RECORD_GET_ATTACHED,               /* the result is sent straight from the window */
    ORIEL_RECORD_PROBE, /* has its runs checked ahead of the records with the same guard */
    ORIEL_RECORD_PULL,  /* a put that the target makes itself, from the address that follows */
    ORIEL_RECORD_PUSH,  /* likewise a get; the result of both is a word, which is 1 if it could */
    ORIEL_RECORD_LOCK,  /* `op` is an oriel_lock_mode_t */
    ORIEL_RECORD_UNLOCK,
    ORIEL_RECORD_SIGNAL, /* `op` is its kind and `offset` its index; its notice, if any, follows */
    ORIEL_RECORD_KIND_COUNT
} oriel_record_kind_t;

/* A probe's `op`. The origin hears of a refusal only once, for the access itself. */
typedef enum oriel_probe { ORIEL_PROBE_FOR_ACCESS, ORIEL_PROBE_FOR_SIGNAL } oriel_probe_t;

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

/* Adds a record and the `size` bytes that follow it to a batch that has room for them. */
static inline void oriel_record_append(oriel_packet_t *batch, const oriel_record_t *record,
                                       const void *rest, size_t size)
{
    *(oriel_record_t *)oriel_packet_append(batch, sizeof(*record)) = *record;
    if (size > 0) {
        memcpy(oriel_packet_append(batch, size), rest, size);
    }
}

/* A record that moves data. It has been checked for sense, but not yet for range. */
typedef struct oriel_parsed_record {
    oriel_record_t record;
    bool fetches;
    oriel_kernel_t kernel; /* of an accumulate */
    const char *source;    /* NULL if it carries no data */
    const char *expected;
    oriel_span_t span; /* this and the runs count from the record's offset */
    size_t count;
    oriel_run_t runs[ORIEL_RUNS_MAX];
} oriel_parsed_record_t;

/* Reads what follows parsed->record. Returns false if it is malformed. */
bool oriel_record_parse(oriel_parsed_record_t *parsed, oriel_reader_t *reader,
                        const oriel_kernels_t *kernels);

#endif
