/* Copies to and from another process on this node, made by the kernel. */
#ifndef ORIEL_MEMORY_CROSS_H
#define ORIEL_MEMORY_CROSS_H

#include <oriel/status.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Lets peers copy where Yama would allow it only to this process's ancestors (ptrace scope 1). */
void oriel_cross_allow(void);

oriel_status_t oriel_cross_read(pid_t pid, void *to, uintptr_t from, size_t size);
oriel_status_t oriel_cross_write(pid_t pid, uintptr_t to, const void *from, size_t size);

#endif
