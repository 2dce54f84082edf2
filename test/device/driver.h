/* The calls of CUDA's driver that Oriel and the tests make, declared here to need no kit. */
#ifndef TEST_DEVICE_DRIVER_H
#define TEST_DEVICE_DRIVER_H

#include <stddef.h>

/* CUDA_MEMCPY2D */
typedef struct cuda_plane {
    size_t x;
    size_t y;
    unsigned memory_type;
    char *host;
    char *device;
    void *array;
    size_t pitch;
} cuda_plane_t;

typedef struct cuda_copy_2d {
    cuda_plane_t from;
    cuda_plane_t to;
    size_t width;
    size_t height;
} cuda_copy_2d_t;

/* Each returns 0 on success. A device pointer is passed as the address that it is. */
/* NOLINTBEGIN(readability-identifier-naming): the names are the driver's. */
int cuInit(unsigned flags);
int cuDeviceGetCount(int *count_p);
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
int cuMemcpy2DAsync_v2(const cuda_copy_2d_t *copy, void *stream);
int cuMemHostRegister_v2(void *address, size_t size, unsigned flags);
int cuStreamCreate(void **stream_p, unsigned flags);
int cuStreamSynchronize(void *stream);
int cuStreamDestroy_v2(void *stream);
/* NOLINTEND(readability-identifier-naming) */

#endif
