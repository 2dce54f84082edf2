#include "memory/cross.h"

#include "base/bytes.h"
#include "base/error.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/uio.h>

typedef ssize_t (*mover_t)(pid_t, const struct iovec *, unsigned long, const struct iovec *,
                           unsigned long, unsigned long);

/*
 * Yama keeps one permitted tracer for each process. UCX and Open MPI both permit any, so naming a
 * narrower one here would undo theirs. The kernel's other checks still hold, and without Yama the
 * call just fails.
 */
void oriel_cross_allow(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
}

static oriel_status_t explain(pid_t pid, uintptr_t remote, size_t size)
{
    oriel_status_t status = ORIEL_ERR_SYSTEM;
    if (errno == ESRCH) {
        status = ORIEL_ERR_PEER_FAILED;
    } else if (errno == EFAULT) {
        status = ORIEL_ERR_RANGE;
    }
    return oriel_fail(status, "the kernel could not copy %zu bytes at %p in process %d: %s", size,
                      oriel_pointer(remote), (int)pid, strerror(errno));
}

/* One call moves at most about 2 GiB. */
static oriel_status_t move(mover_t mover, pid_t pid, const void *local, uintptr_t remote,
                           size_t size)
{
    for (size_t done = 0; done < size;) {
        const struct iovec here = {oriel_at(local, (ptrdiff_t)done), size - done};
        const struct iovec there = {oriel_pointer(remote + done), size - done};
        ssize_t moved = mover(pid, &here, 1, &there, 1, 0);
        if (moved <= 0) {
            return explain(pid, remote + done, size - done);
        }
        done += (size_t)moved;
    }
    return ORIEL_OK;
}

oriel_status_t oriel_cross_read(pid_t pid, void *to, uintptr_t from, size_t size)
{
    return move(process_vm_readv, pid, to, from, size);
}

oriel_status_t oriel_cross_write(pid_t pid, uintptr_t to, const void *from, size_t size)
{
    return move(process_vm_writev, pid, from, to, size);
}

static oriel_status_t move_rows(mover_t mover, pid_t pid, const oriel_run_t *runs, size_t count,
                                uintptr_t base, const void *packed)
{
    struct iovec there[ORIEL_CROSS_ROWS_MAX];
    struct iovec here = {oriel_at(packed, 0), 0};
    size_t rows = 0;
    for (const oriel_run_t *run = runs; run < runs + count; run++) {
        for (size_t row = 0; row < run->rows; row++) {
            uintptr_t address = base + (uintptr_t)run->offset + row * (uintptr_t)run->stride;
            there[rows++] = (struct iovec){oriel_pointer(address), run->length};
            here.iov_len += run->length;
        }
    }
    errno = EFAULT; /* which is why a call would stop short */
    return mover(pid, &here, 1, there, rows, 0) == (ssize_t)here.iov_len
               ? ORIEL_OK
               : explain(pid, base + (uintptr_t)runs->offset, here.iov_len);
}

/* It fails if a gap is not mapped, say. Only this function has the large frame. */
static ORIEL_NOINLINE bool gather_with_gaps(pid_t pid, const oriel_run_t *runs, size_t count,
                                            uintptr_t base, oriel_span_t span, void *packed)
{
    char copy[ORIEL_CROSS_SPAN_MAX];
    size_t width = (size_t)span.high - (size_t)span.low;
    const struct iovec here = {copy, width};
    const struct iovec there = {oriel_pointer(base + (uintptr_t)span.low), width};
    bool copied = process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)width;
    if (copied) {
        oriel_runs_gather(runs, count, oriel_at(copy, -span.low), packed);
    }
    return copied;
}

oriel_status_t oriel_cross_gather(pid_t pid, const oriel_run_t *runs, size_t count, uintptr_t base,
                                  void *packed)
{
    oriel_span_t span;
    size_t size;
    oriel_runs_measure(runs, count, &span, &size);
    size_t width = (size_t)span.high - (size_t)span.low;
    size_t rows = oriel_runs_rows(runs, count);
    bool dense = width <= ORIEL_CROSS_SPAN_MAX && width < size + (rows - 1) * ORIEL_CROSS_ROW_COST;
    return dense && gather_with_gaps(pid, runs, count, base, span, packed)
               ? ORIEL_OK
               : move_rows(process_vm_readv, pid, runs, count, base, packed);
}

oriel_status_t oriel_cross_scatter(pid_t pid, const oriel_run_t *runs, size_t count, uintptr_t base,
                                   const void *packed)
{
    return move_rows(process_vm_writev, pid, runs, count, base, packed);
}
