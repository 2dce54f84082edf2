/* Stands between Oriel and the functions that are counted. */
#include "../harness/interpose.h"
#include "costs.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <ucp/api/ucp.h>

static _Thread_local costs_t spent;
static atomic_bool refusing;
static atomic_bool refusing_queries;

costs_t take_costs(void)
{
    costs_t costs = spent;
    spent = (costs_t){0};
    return costs;
}

void refuse_kernel_copies(bool refuse)
{
    refusing = refuse;
}

void refuse_map_queries(bool refuse)
{
    refusing_queries = refuse;
}

#if !SANITIZED

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
void *malloc(size_t size)
{
    FIND_REAL(malloc);
    spent.allocations++;
    return real(size);
}

void *calloc(size_t count, size_t size)
{
    FIND_REAL(calloc);
    spent.allocations++;
    return real(count, size);
}

void *realloc(void *old, size_t size)
{
    FIND_REAL(realloc);
    spent.allocations++;
    return real(old, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    FIND_REAL(aligned_alloc);
    spent.allocations++;
    return real(alignment, size);
}

int posix_memalign(void **memory_p, size_t alignment, size_t size)
{
    FIND_REAL(posix_memalign);
    spent.allocations++;
    return real(memory_p, alignment, size);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    FIND_REAL(pthread_mutex_lock);
    spent.locks++;
    return real(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    FIND_REAL(pthread_mutex_trylock);
    spent.locks++;
    return real(mutex);
}

int pthread_spin_lock(pthread_spinlock_t *lock)
{
    FIND_REAL(pthread_spin_lock);
    spent.locks++;
    return real(lock);
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    FIND_REAL(pthread_rwlock_rdlock);
    spent.read_locks++;
    return real(lock);
}

char *fgets(char *line, int size, FILE *stream)
{
    FIND_REAL(fgets);
    spent.lines_read++;
    return real(line, size, stream);
}

int ioctl(int fd, unsigned long request, ...)
{
    FIND_REAL(ioctl);
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    bool is_query = _IOC_TYPE(request) == 'f' && _IOC_NR(request) == 17;
    /* No file has the descriptor -1, so the kernel refuses. */
    return real(is_query && refusing_queries ? -1 : fd, request, argument);
}

int sched_yield(void)
{
    FIND_REAL(sched_yield);
    spent.yields++;
    return real();
}

static bool admit_copy(const struct iovec *local)
{
    spent.kernel_copies++;
    spent.kernel_bytes += local->iov_len;
    errno = refusing ? EPERM : errno;
    return !refusing;
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count,
                         const struct iovec *remote, unsigned long remote_count,
                         unsigned long flags)
{
    FIND_REAL(process_vm_readv);
    return admit_copy(local) ? real(pid, local, local_count, remote, remote_count, flags) : -1;
}

ssize_t process_vm_writev(pid_t pid, const struct iovec *local, unsigned long local_count,
                          const struct iovec *remote, unsigned long remote_count,
                          unsigned long flags)
{
    FIND_REAL(process_vm_writev);
    return admit_copy(local) ? real(pid, local, local_count, remote, remote_count, flags) : -1;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

unsigned ucp_worker_progress(ucp_worker_h worker)
{
    FIND_REAL(ucp_worker_progress);
    spent.polls++;
    return real(worker);
}

ucs_status_ptr_t ucp_am_send_nbx(ucp_ep_h ep, unsigned id, const void *header, size_t header_length,
                                 const void *buffer, size_t count, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_am_send_nbx);
    spent.messages++;
    return real(ep, id, header, header_length, buffer, count, param);
}

ucs_status_ptr_t ucp_put_nbx(ucp_ep_h ep, const void *buffer, size_t count, uint64_t remote_addr,
                             ucp_rkey_h rkey, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_put_nbx);
    spent.last_put_key = rkey;
    spent.rdma_calls++;
    spent.with_handle += (param->op_attr_mask & UCP_OP_ATTR_FIELD_MEMH) != 0;
    return real(ep, buffer, count, remote_addr, rkey, param);
}

ucs_status_ptr_t ucp_get_nbx(ucp_ep_h ep, void *buffer, size_t count, uint64_t remote_addr,
                             ucp_rkey_h rkey, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_get_nbx);
    spent.rdma_calls++;
    spent.with_handle += (param->op_attr_mask & UCP_OP_ATTR_FIELD_MEMH) != 0;
    return real(ep, buffer, count, remote_addr, rkey, param);
}

ucs_status_ptr_t ucp_ep_flush_nbx(ucp_ep_h ep, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_ep_flush_nbx);
    spent.network_flushes++;
    return real(ep, param);
}

ucs_status_ptr_t ucp_atomic_op_nbx(ucp_ep_h ep, ucp_atomic_op_t opcode, const void *buffer,
                                   size_t count, uint64_t remote_addr, ucp_rkey_h rkey,
                                   const ucp_request_param_t *param)
{
    FIND_REAL(ucp_atomic_op_nbx);
    spent.nic_atomics++;
    return real(ep, opcode, buffer, count, remote_addr, rkey, param);
}

#endif
