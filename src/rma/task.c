#include "rma/task.h"

static bool read_runs(oriel_task_t *task, oriel_reader_t *reader)
{
    const oriel_record_t *record = &task->record;
    if (record->runs == 0) {
        task->count = 1;
        task->runs[0] = (oriel_run_t){0, record->size, 1, 0};
        task->span = (oriel_span_t){0, record->size};
        return record->size > 0;
    }
    size_t size;
    task->count = record->runs;
    return task->count <= ORIEL_RECORD_RUNS_MAX &&
           oriel_reader_copy(reader, task->runs, task->count * sizeof(oriel_run_t)) &&
           oriel_runs_measure(task->runs, task->count, &task->span, &size) &&
           (size == record->size || record->kind == ORIEL_RECORD_PROBE);
}

static bool read_source(oriel_task_t *task, oriel_reader_t *reader)
{
    task->source = oriel_reader_take_data(reader, task->record.size);
    return task->source != NULL;
}

static bool read_accumulate(oriel_task_t *task, oriel_reader_t *reader,
                            const oriel_kernels_t *kernels)
{
    const oriel_record_t *record = &task->record;
    if (record->element >= ORIEL_ELEMENT_COUNT || record->op >= ORIEL_OP_COUNT) {
        return false;
    }
    uint32_t element_size = (uint32_t)oriel_elements[record->element].size;
    task->kernel = kernels->of[record->element][record->op];
    if (task->kernel == NULL ||
        (record->size != element_size && record->size % element_size != 0)) {
        return false;
    }
    if (record->op != ORIEL_OP_NO_OP && !read_source(task, reader)) {
        return false;
    }
    if (record->kind == ORIEL_RECORD_SWAP) {
        task->expected = oriel_reader_take(reader, record->size);
        return task->expected != NULL && record->size == element_size;
    }
    return true;
}

bool oriel_task_read(oriel_task_t *task, oriel_reader_t *reader, const oriel_kernels_t *kernels)
{
    uint8_t kind = task->record.kind;
    task->fetches =
        kind != ORIEL_RECORD_PUT && kind != ORIEL_RECORD_ACCUMULATE && kind != ORIEL_RECORD_PROBE;
    task->kernel = NULL;
    task->source = NULL;
    task->expected = NULL;
    if (!read_runs(task, reader)) {
        return false;
    }
    switch (kind) {
    case ORIEL_RECORD_PUT:
        return read_source(task, reader);
    case ORIEL_RECORD_GET:
    case ORIEL_RECORD_PROBE:
        return true;
    case ORIEL_RECORD_GET_ATTACHED:
        return task->record.runs == 0;
    case ORIEL_RECORD_PULL:
    case ORIEL_RECORD_PUSH:
        task->source = oriel_reader_take(reader, sizeof(uint64_t));
        return task->source != NULL && task->record.runs == 0;
    case ORIEL_RECORD_ACCUMULATE:
    case ORIEL_RECORD_FETCH:
    case ORIEL_RECORD_SWAP:
        return read_accumulate(task, reader, kernels);
    default:
        return false;
    }
}
