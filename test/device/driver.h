/* The calls of CUDA's driver that Oriel and the tests make, declared here to need no kit. */
#ifndef TEST_DEVICE_DRIVER_H
#define TEST_DEVICE_DRIVER_H

#include <stddef.h>

/* Each returns 0 on success. A device pointer is passed as the address that it is. */
/* NOLINTBEGIN(readability-identifier-naming): the names are the driver's. */
int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void **context_p, int device);
int cuDevicePrimaryCtxRelease(int device);
int cuCtxSetCurrent(void *context);
int cuCtxPushCurrent_v2(void *context);
int cuCtxPopCurrent_v2(void **context_p);
int cuCtxSynchronize(void);
int cuPointerGetAttributes(unsigned count, const int *names, void **values, const void *address);
int cuMemAlloc_v2(void **address_p, size_t size);
int cuMemFree_v2(void *address);
int cuMemcpy(void *to, const void *from, size_t size);
int cuMemcpyAsync(void *to, const void *from, size_t size, void *stream);
int cuStreamCreate(void **stream_p, unsigned flags);
int cuStreamSynchronize(void *stream);
int cuStreamDestroy_v2(void *stream);
/* NOLINTEND(readability-identifier-naming) */

#endif
