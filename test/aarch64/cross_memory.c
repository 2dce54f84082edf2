/*
 * qemu-user lacks the two system calls of the cross-memory path, so this library is preloaded to
 * stand in for them. It relies on qemu giving a guest the addresses of its host process. Unlike the
 * real calls, it ignores the protection of pages.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

/* Oriel and UCX pass one remote stretch. */
static ssize_t move(bool writes, pid_t pid, const struct iovec *local, unsigned long local_count,
                    const struct iovec *remote, unsigned long remote_count)
{
    size_t size = 0;
    for (unsigned long i = 0; i < local_count; i++) {
        size += local[i].iov_len;
    }
    if (remote_count != 1 || size > remote->iov_len) {
        errno = EINVAL;
        return -1;
    }
    char path[32];
    snprintf(path, sizeof(path), "/proc/%d/mem", (int)pid);
    int memory = open(path, O_RDWR | O_CLOEXEC);
    if (memory < 0) {
        errno = errno == ENOENT ? ESRCH : EPERM;
        return -1;
    }
    off_t address = (off_t)(uintptr_t)remote->iov_base;
    ssize_t moved = writes ? pwritev(memory, local, (int)local_count, address)
                           : preadv(memory, local, (int)local_count, address);
    close(memory);
    if (moved < 0) {
        errno = EFAULT;
    }
    return moved;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count,
                         const struct iovec *remote, unsigned long remote_count,
                         unsigned long flags)
{
    (void)flags;
    return move(false, pid, local, local_count, remote, remote_count);
}

ssize_t process_vm_writev(pid_t pid, const struct iovec *local, unsigned long local_count,
                          const struct iovec *remote, unsigned long remote_count,
                          unsigned long flags)
{
    (void)flags;
    return move(true, pid, local, local_count, remote, remote_count);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
