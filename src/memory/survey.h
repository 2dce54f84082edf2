/* The kind of the memory at an address, in a row, or in the runs of a datatype. */
#ifndef ORIEL_MEMORY_SURVEY_H
#define ORIEL_MEMORY_SURVEY_H

#include "datatype/run.h"
#include "memory/registry.h"

/* The kind of registered memory. Other memory is the host's, unless the call `detects`. */
oriel_status_t oriel_kind_at(oriel_registry_t *registry, const void *address, bool detects,
                             oriel_kind_t *kind_p);

/* The kind of the first of `*size_p` bytes, at least one. Cuts the size to those that share it. */
oriel_status_t oriel_kind_ahead(oriel_registry_t *registry, const void *address, size_t *size_p,
                                oriel_kind_t *kind_p);

/* Gathers the kind of several pieces. Each is judged by its two ends, and each page only once. */
typedef struct oriel_survey {
    oriel_registry_t *registry;
    bool detects;
    bool begun;
    uintptr_t page;
    oriel_kind_t kind; /* ORIEL_KIND_MIXED once two differ */
} oriel_survey_t;

static inline oriel_survey_t oriel_survey_begin(oriel_registry_t *registry, bool detects)
{
    return (oriel_survey_t){.registry = registry, .detects = detects, .kind = UCS_MEMORY_TYPE_HOST};
}

static inline oriel_kind_t oriel_survey_kind(const oriel_survey_t *survey)
{
    return survey->kind;
}

oriel_status_t oriel_survey_row(oriel_survey_t *survey, const void *row, size_t size);
oriel_status_t oriel_survey_runs(oriel_survey_t *survey, const void *base, const oriel_run_t *runs,
                                 size_t count);

/*
 * For memory that is to be registered. Declares a device's kind in `mapping`, unless one is
 * declared already, since UCX might overlook it. Refuses memory of two kinds.
 */
oriel_status_t oriel_kind_declare(oriel_registry_t *registry, const void *address, size_t size,
                                  oriel_mapping_t *mapping);

#endif
