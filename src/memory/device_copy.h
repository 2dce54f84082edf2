/* Copies to and from memory that may be a device's. They must not be made in a UCX callback. */
#ifndef ORIEL_MEMORY_DEVICE_COPY_H
#define ORIEL_MEMORY_DEVICE_COPY_H

#include "datatype/run.h"
#include "memory/registry.h"

/* Some runs in memory of one kind, or of ORIEL_KIND_MIXED. */
typedef struct oriel_device_runs {
    oriel_registry_t *registry;
    oriel_kind_t kind;
    void *base;
    const oriel_run_t *runs;
    size_t count;
} oriel_device_runs_t;

/* `packed` is host memory. */
oriel_status_t oriel_device_gather(const oriel_device_runs_t *runs, void *packed);
oriel_status_t oriel_device_scatter(const oriel_device_runs_t *runs, const void *packed);

/* Finds out the kinds on both sides by itself. */
oriel_status_t oriel_device_copy(oriel_registry_t *registry, void *to, const void *from,
                                 size_t size);

#endif
