/*
 * Before 1.19, UCX can use CUDA memory only on a thread that has a current CUDA context, which the
 * progress thread has not. The driver is used only if the process has loaded it already.
 */
#ifndef ORIEL_MEMORY_CUDA_H
#define ORIEL_MEMORY_CUDA_H

#include <stdbool.h>

/* Makes the context that owns `address` current, and tells whether there is one. */
bool oriel_cuda_enter(const void *address);

/* Takes what oriel_cuda_enter() returned. */
void oriel_cuda_leave(bool entered);

#endif
