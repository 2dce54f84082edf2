/* Copies to and from another process on this node, made by the kernel. */
#ifndef ORIEL_MEMORY_CROSS_H
#define ORIEL_MEMORY_CROSS_H

#include "datatype/run.h"

#include <oriel/status.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Lets peers copy where Yama would allow it only to this process's ancestors (ptrace scope 1). */
void oriel_cross_allow(void);

oriel_status_t oriel_cross_read(pid_t pid, void *to, uintptr_t from, size_t size);
oriel_status_t oriel_cross_write(pid_t pid, uintptr_t to, const void *from, size_t size);

enum {
    ORIEL_CROSS_ROWS_MAX = 256,
    /* The kernel takes as long to find a row as to copy this many bytes. */
    ORIEL_CROSS_ROW_COST = 4096,
    /* Rows that lie within so many bytes can be read along with their gaps. */
    ORIEL_CROSS_SPAN_MAX = 32768
};

/* The same for runs from `base` on, with at most ORIEL_CROSS_ROWS_MAX rows and 1 GiB in all. */
oriel_status_t oriel_cross_gather(pid_t pid, const oriel_run_t *runs, size_t count, uintptr_t base,
                                  void *packed);
oriel_status_t oriel_cross_scatter(pid_t pid, const oriel_run_t *runs, size_t count, uintptr_t base,
                                   const void *packed);

#endif
