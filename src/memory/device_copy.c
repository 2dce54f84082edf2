#include "memory/device_copy.h"

#include "base/bytes.h"
#include "memory/cuda.h"
#include "memory/survey.h"

typedef struct place {
    char *address;
    oriel_kind_t kind;
} place_t;

/* Where the kind is mixed, finds the one at the start, and cuts the size to the bytes of that. */
static oriel_status_t narrow(oriel_registry_t *registry, place_t *place, size_t *size_p)
{
    return place->kind == ORIEL_KIND_MIXED
               ? oriel_kind_ahead(registry, place->address, size_p, &place->kind)
               : ORIEL_OK;
}

static oriel_status_t copy(oriel_registry_t *registry, place_t to, place_t from, size_t size)
{
    oriel_status_t status = ORIEL_OK;
    for (size_t done = 0, step; status == ORIEL_OK && done < size; done += step) {
        place_t next_to = {to.address + done, to.kind};
        place_t next_from = {from.address + done, from.kind};
        step = size - done;
        status = narrow(registry, &next_to, &step);
        if (status == ORIEL_OK) {
            status = narrow(registry, &next_from, &step);
        }
        if (status == ORIEL_OK) {
            status = oriel_copier_copy(&registry->heap->copier, next_to.address, next_to.kind,
                                       next_from.address, next_from.kind, step);
        }
    }
    return status;
}

oriel_status_t oriel_device_copy(oriel_registry_t *registry, void *to, const void *from,
                                 size_t size)
{
    return copy(registry, (place_t){to, ORIEL_KIND_MIXED},
                (place_t){oriel_at(from, 0), ORIEL_KIND_MIXED}, size);
}

/* What lies between the rows is not ours, and may not be mapped. Only CUDA has a strided copy. */
static oriel_status_t copy_rows(const oriel_device_runs_t *runs, const void *packed, bool scatters)
{
    place_t host = {oriel_at(packed, 0), UCS_MEMORY_TYPE_HOST};
    if (oriel_cuda_kinds(UCS_BIT(runs->kind)) != 0) {
        return oriel_cuda_copy(runs->base, runs->runs, runs->count, host.address, scatters);
    }
    oriel_status_t status = ORIEL_OK;
    for (const oriel_run_t *run = runs->runs; run < runs->runs + runs->count; run++) {
        for (size_t row = 0; status == ORIEL_OK && row < run->rows; row++) {
            const place_t device = {
                oriel_at(runs->base, run->offset + (ptrdiff_t)row * run->stride), runs->kind};
            status = scatters ? copy(runs->registry, device, host, run->length)
                              : copy(runs->registry, host, device, run->length);
            host.address += run->length;
        }
    }
    return status;
}

oriel_status_t oriel_device_gather(const oriel_device_runs_t *runs, void *packed)
{
    return copy_rows(runs, packed, false);
}

oriel_status_t oriel_device_scatter(const oriel_device_runs_t *runs, const void *packed)
{
    return copy_rows(runs, packed, true);
}
