#include "path/message/record.h"

static bool read_runs(oriel_parsed_record_t *parsed, oriel_reader_t *reader)
{
    const oriel_record_t *record = &parsed->record;
    if (record->runs == 0) {
        parsed->count = 1;
        parsed->runs[0] = (oriel_run_t){0, record->size, 1, 0};
        parsed->span = (oriel_span_t){0, record->size};
        return record->size > 0;
    }
    size_t size;
    parsed->count = record->runs;
    return parsed->count <= ORIEL_RUNS_MAX &&
           oriel_reader_copy(reader, parsed->runs, parsed->count * sizeof(oriel_run_t)) &&
           oriel_runs_measure(parsed->runs, parsed->count, &parsed->span, &size) &&
           (size == record->size || record->kind == ORIEL_RECORD_PROBE);
}

static bool read_source(oriel_parsed_record_t *parsed, oriel_reader_t *reader)
{
    parsed->source = oriel_reader_take_data(reader, parsed->record.size);
    return parsed->source != NULL;
}

static bool read_accumulate(oriel_parsed_record_t *parsed, oriel_reader_t *reader,
                            const oriel_kernels_t *kernels)
{
    const oriel_record_t *record = &parsed->record;
    if (record->element >= ORIEL_ELEMENT_COUNT || record->op >= ORIEL_OP_COUNT) {
        return false;
    }
    uint32_t element_size = (uint32_t)oriel_elements[record->element].size;
    parsed->kernel = kernels->of[record->element][record->op];
    if (parsed->kernel == NULL ||
        (record->size != element_size && record->size % element_size != 0)) {
        return false;
    }
    if (record->op != ORIEL_OP_NO_OP && !read_source(parsed, reader)) {
        return false;
    }
    if (record->kind == ORIEL_RECORD_SWAP) {
        parsed->expected = oriel_reader_take(reader, record->size);
        return parsed->expected != NULL && record->size == element_size && record->runs == 0;
    }
    return true;
}

bool oriel_record_parse(oriel_parsed_record_t *parsed, oriel_reader_t *reader,
                        const oriel_kernels_t *kernels)
{
    uint8_t kind = parsed->record.kind;
    parsed->fetches =
        kind != ORIEL_RECORD_PUT && kind != ORIEL_RECORD_ACCUMULATE && kind != ORIEL_RECORD_PROBE;
    parsed->kernel = NULL;
    parsed->source = NULL;
    parsed->expected = NULL;
    if (!read_runs(parsed, reader)) {
        return false;
    }
    switch (kind) {
    case ORIEL_RECORD_PUT:
        return read_source(parsed, reader);
    case ORIEL_RECORD_GET:
    case ORIEL_RECORD_PROBE:
        return true;
    case ORIEL_RECORD_GET_ATTACHED:
        return parsed->record.runs == 0;
    case ORIEL_RECORD_PULL:
    case ORIEL_RECORD_PUSH:
        parsed->source = oriel_reader_take(reader, sizeof(uint64_t));
        return parsed->source != NULL && parsed->record.runs == 0;
    case ORIEL_RECORD_ACCUMULATE:
    case ORIEL_RECORD_FETCH:
    case ORIEL_RECORD_SWAP:
        return read_accumulate(parsed, reader, kernels);
    default:
        return false;
    }
}
