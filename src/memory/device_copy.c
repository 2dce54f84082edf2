#include "memory/device_copy.h"

#include "base/bytes.h"
#include "memory/cuda.h"
#include "memory/survey.h"

#include <stdlib.h>

/* Rows that are this close have no page between them, which might not be mapped. */
enum { CLOSE_STRIDE_MAX = 2048, HULL_MAX = 64 << 10 };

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

static place_t row_of(const oriel_device_runs_t *runs, const oriel_run_t *run, size_t row)
{
    return (place_t){oriel_at(runs->base, run->offset + (ptrdiff_t)row * run->stride), runs->kind};
}

static bool has_close_rows(const oriel_device_runs_t *runs, const oriel_run_t *run)
{
    return runs->kind != ORIEL_KIND_MIXED && run->rows > 1 &&
           run->stride >= (ptrdiff_t)run->length && run->stride <= CLOSE_STRIDE_MAX;
}

/* UCX waits for each copy, so close rows are read with their gaps. `hull` has HULL_MAX bytes. */
static oriel_status_t gather_close_rows(const oriel_device_runs_t *runs, const oriel_run_t *run,
                                        char *hull, char *packed)
{
    size_t stride = (size_t)run->stride;
    oriel_status_t status = ORIEL_OK;
    oriel_run_t part = {0, run->length, 0, run->stride};
    for (size_t row = 0; status == ORIEL_OK && row < run->rows; row += part.rows) {
        part.rows = oriel_min(run->rows - row, HULL_MAX / stride);
        status = copy(runs->registry, (place_t){hull, UCS_MEMORY_TYPE_HOST}, row_of(runs, run, row),
                      (part.rows - 1) * stride + run->length);
        if (status == ORIEL_OK) {
            oriel_runs_gather(&part, 1, hull, packed + row * run->length);
        }
    }
    return status;
}

static oriel_status_t copy_run(const oriel_device_runs_t *runs, const oriel_run_t *run,
                               char *packed, bool scatters)
{
    char *hull = !scatters && has_close_rows(runs, run) ? malloc(HULL_MAX) : NULL;
    oriel_status_t status = hull != NULL ? gather_close_rows(runs, run, hull, packed) : ORIEL_OK;
    for (size_t row = 0; hull == NULL && status == ORIEL_OK && row < run->rows; row++) {
        const place_t host = {packed + row * run->length, UCS_MEMORY_TYPE_HOST};
        status = scatters ? copy(runs->registry, row_of(runs, run, row), host, run->length)
                          : copy(runs->registry, host, row_of(runs, run, row), run->length);
    }
    free(hull);
    return status;
}

/* Only CUDA has a strided copy. */
static oriel_status_t copy_rows(const oriel_device_runs_t *runs, const void *packed, bool scatters)
{
    char *host = oriel_at(packed, 0);
    if (oriel_cuda_kinds(UCS_BIT(runs->kind)) != 0) {
        return oriel_cuda_copy(runs->base, runs->runs, runs->count, host, scatters);
    }
    oriel_status_t status = ORIEL_OK;
    for (size_t i = 0; status == ORIEL_OK && i < runs->count; i++) {
        status = copy_run(runs, &runs->runs[i], host, scatters);
        host += runs->runs[i].rows * runs->runs[i].length;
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
