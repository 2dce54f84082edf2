/* Stand-ins for the C library and the kernel. */
#include "fault.h"
#include "holdings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

STAND_IN(malloc);
STAND_IN(calloc);
STAND_IN(aligned_alloc);
STAND_IN(realloc);
STAND_IN(reallocarray);
STAND_IN(free);
STAND_IN(tsearch);
STAND_IN(mmap);
STAND_IN(munmap);
STAND_IN(memfd_create);
STAND_IN(socket);
STAND_IN(socketpair);
STAND_IN(getentropy);
STAND_IN(open);
STAND_IN(close);
STAND_IN(ftruncate);
STAND_IN(fallocate);
STAND_IN(pwrite);
STAND_IN(fopen);
STAND_IN(fdopen);
STAND_IN(open_memstream);
STAND_IN(fgets);
STAND_IN(fclose);
STAND_IN(pthread_create);
STAND_IN(pthread_join);
STAND_IN(process_vm_readv);
STAND_IN(process_vm_writev);

/* A macro, so that the caller on record is the library. */
#define HOLD_UNLESS(failed, kind, key) ((failed) ? (void)0 : HOLD(kind, key))

void *faulty_malloc(size_t size)
{
    void *memory = fault_strikes_allocation("malloc") ? NULL : malloc(size);
    HOLD_UNLESS(memory == NULL, "memory", memory);
    return memory;
}

void *faulty_calloc(size_t count, size_t size)
{
    void *memory = fault_strikes_allocation("calloc") ? NULL : calloc(count, size);
    HOLD_UNLESS(memory == NULL, "memory", memory);
    return memory;
}

void *faulty_aligned_alloc(size_t alignment, size_t size)
{
    void *memory =
        fault_strikes_allocation("aligned_alloc") ? NULL : aligned_alloc(alignment, size);
    HOLD_UNLESS(memory == NULL, "memory", memory);
    return memory;
}

void *faulty_reallocarray(void *old, size_t count, size_t size)
{
    if (fault_strikes_allocation("realloc")) {
        return NULL;
    }
    LET_GO("memory", old);
    void *memory = reallocarray(old, count, size);
    HOLD_UNLESS(memory == NULL, "memory", memory);
    return memory;
}

void *faulty_realloc(void *old, size_t size)
{
    return faulty_reallocarray(old, 1, size);
}

void faulty_free(void *memory)
{
    LET_GO("memory", memory);
    free(memory);
}

void *faulty_tsearch(const void *key, void **root, int (*compare)(const void *, const void *))
{
    return fault_strikes_allocation("tsearch") ? NULL : tsearch(key, root, compare);
}

void *faulty_mmap(void *wanted, size_t size, int access, int flags, int fd, off_t offset)
{
    void *address = fault_strikes_allocation("mmap")
                        ? MAP_FAILED
                        : mmap(wanted, size, access, flags, fd, offset);
    HOLD_UNLESS(address == MAP_FAILED || (flags & MAP_FIXED) != 0, "a mapping", address);
    return address;
}

int faulty_munmap(void *address, size_t size)
{
    LET_GO("a mapping", address);
    return munmap(address, size);
}

int faulty_memfd_create(const char *name, unsigned flags)
{
    int fd = fault_strikes("memfd_create") ? -1 : memfd_create(name, flags);
    HOLD_UNLESS(fd < 0, "a descriptor", fd);
    return fd;
}

int faulty_socket(int domain, int type, int protocol)
{
    int fd = fault_strikes("socket") ? -1 : socket(domain, type, protocol);
    HOLD_UNLESS(fd < 0, "a descriptor", fd);
    return fd;
}

int faulty_socketpair(int domain, int type, int protocol, int ends[2])
{
    int result = fault_strikes("socketpair") ? -1 : socketpair(domain, type, protocol, ends);
    HOLD_UNLESS(result != 0, "a descriptor", ends[0]);
    HOLD_UNLESS(result != 0, "a descriptor", ends[1]);
    return result;
}

int faulty_getentropy(void *buffer, size_t size)
{
    return fault_strikes("getentropy") ? -1 : getentropy(buffer, size);
}

int faulty_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    int fd = fault_strikes("open") ? -1 : open(path, flags, mode);
    HOLD_UNLESS(fd < 0, "a descriptor", fd);
    return fd;
}

int faulty_close(int fd)
{
    LET_GO("a descriptor", fd);
    return close(fd);
}

int faulty_ftruncate(int fd, off_t size)
{
    return fault_strikes("ftruncate") ? -1 : ftruncate(fd, size);
}

int faulty_fallocate(int fd, int mode, off_t offset, off_t size)
{
    return fault_strikes("fallocate") ? -1 : fallocate(fd, mode, offset, size);
}

ssize_t faulty_pwrite(int fd, const void *from, size_t size, off_t offset)
{
    return fault_strikes("pwrite") ? -1 : pwrite(fd, from, size, offset);
}

FILE *faulty_fopen(const char *path, const char *mode)
{
    FILE *stream = fault_strikes_allocation("fopen") ? NULL : fopen(path, mode);
    HOLD_UNLESS(stream == NULL, "a stream", stream);
    return stream;
}

FILE *faulty_fdopen(int fd, const char *mode)
{
    FILE *stream = fault_strikes_allocation("fdopen") ? NULL : fdopen(fd, mode);
    if (stream != NULL) {
        LET_GO("a descriptor", fd);
        HOLD("a stream", stream);
    }
    return stream;
}

FILE *faulty_open_memstream(char **text_p, size_t *size_p)
{
    FILE *stream =
        fault_strikes_allocation("open_memstream") ? NULL : open_memstream(text_p, size_p);
    HOLD_UNLESS(stream == NULL, "a stream", stream);
    return stream;
}

/* Only a stream's first line counts: /proc/self/maps has hundreds. */
char *faulty_fgets(char *line, int size, FILE *stream)
{
    return ftell(stream) == 0 && fault_strikes("fgets") ? NULL : fgets(line, size, stream);
}

int faulty_fclose(FILE *stream)
{
    LET_GO("a stream", stream);
    return fclose(stream) != 0 || fault_strikes("fclose") ? EOF : 0;
}

int faulty_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *arg)
{
    int error =
        fault_strikes("pthread_create") ? EAGAIN : pthread_create(thread, attributes, run, arg);
    HOLD_UNLESS(error != 0, "a thread", *thread);
    return error;
}

int faulty_pthread_join(pthread_t thread, void **result_p)
{
    LET_GO("a thread", thread);
    return pthread_join(thread, result_p);
}

ssize_t faulty_process_vm_readv(pid_t pid, const struct iovec *here, unsigned long here_count,
                                const struct iovec *there, unsigned long there_count,
                                unsigned long flags)
{
    return fault_strikes("process_vm_readv")
               ? -1
               : process_vm_readv(pid, here, here_count, there, there_count, flags);
}

ssize_t faulty_process_vm_writev(pid_t pid, const struct iovec *here, unsigned long here_count,
                                 const struct iovec *there, unsigned long there_count,
                                 unsigned long flags)
{
    return fault_strikes("process_vm_writev")
               ? -1
               : process_vm_writev(pid, here, here_count, there, there_count, flags);
}
