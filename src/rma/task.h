/* A record that moves data, read from a batch and checked for sense, but not yet for range. */
#ifndef ORIEL_RMA_TASK_H
#define ORIEL_RMA_TASK_H

#include "datatype/run.h"
#include "transport/wire.h"

typedef struct oriel_task {
    oriel_record_t record;
    bool fetches;
    oriel_kernel_t kernel; /* of an accumulate */
    const char *source;    /* NULL if it carries no data */
    const char *expected;
    oriel_span_t span; /* this and the runs count from the record's offset */
    size_t count;
    oriel_run_t runs[ORIEL_RECORD_RUNS_MAX];
} oriel_task_t;

/* Reads what follows task->record. False if it is malformed; nothing in it is trusted. */
bool oriel_task_read(oriel_task_t *task, oriel_reader_t *reader, const oriel_kernels_t *kernels);

#endif
