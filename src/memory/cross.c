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
