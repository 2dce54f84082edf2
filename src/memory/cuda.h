/*
 * CUDA's memory, through its driver, which is used only if the process has loaded it already.
 * UCX would do the same work, but overlooks memory whose allocation it has not seen, and before
 * 1.19 it copies only within the first context that it met, and only on a thread that has one.
 */
#ifndef ORIEL_MEMORY_CUDA_H
#define ORIEL_MEMORY_CUDA_H

#include "datatype/run.h"
#include "memory/kind.h"

/* The kinds among `kinds` that the driver is there for. */
oriel_kind_set_t oriel_cuda_kinds(oriel_kind_set_t kinds);

/* These two need the driver. What is not CUDA's counts as host memory. */
oriel_status_t oriel_cuda_detect(const void *address, oriel_kind_t *kind_p);

/* Whether `kind` is CUDA's and the bytes lie in one allocation. Gives that one's device. */
bool oriel_cuda_locate(oriel_kind_t kind, const void *address, size_t size, int *device_p);

/* Runs of up to this many bytes in all are copied with a single wait. */
enum { ORIEL_CUDA_BOUNCE_SIZE = 256 << 10 };

/*
 * Gathers runs of CUDA's memory into `packed`, or scatters them from there. `packed` is host memory
 * unless there is only one row. The copy is complete on return.
 */
oriel_status_t oriel_cuda_copy(void *base, const oriel_run_t *runs, size_t count, void *packed,
                               bool scatters);

typedef struct oriel_cuda_visit {
    bool pushed;
    bool retained;
    int device;
} oriel_cuda_visit_t;

/* If `kind` is CUDA's, makes a context current in which the memory at `address` can be used. */
oriel_cuda_visit_t oriel_cuda_enter(oriel_kind_t kind, const void *address);
void oriel_cuda_leave(oriel_cuda_visit_t visit);

#endif
