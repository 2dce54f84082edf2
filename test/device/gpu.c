#include "gpu.h"

#include "driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define DRIVER(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

static void insist(int result, const char *action)
{
    if (result != 0) {
        fprintf(stderr, "CUDA's driver cannot %s: error %d\n", action, result);
        abort();
    }
}

bool gpu_start(void)
{
    const char *rank = getenv("PMIX_RANK");
    long index = rank != NULL ? strtol(rank, NULL, 10) : 0;
    int count = 0;
    void *context;
    return (DRIVER(cuInit) != NULL || dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL) != NULL) &&
           DRIVER(cuInit)(0) == 0 && DRIVER(cuDeviceGetCount)(&count) == 0 && count > 0 &&
           DRIVER(cuDevicePrimaryCtxRetain)(&context, (int)(index % count)) == 0 &&
           DRIVER(cuCtxSetCurrent)(context) == 0;
}

void *gpu_allocate(size_t size)
{
    void *address = NULL;
    insist(DRIVER(cuMemAlloc_v2)(&address, size), "allocate");
    return address;
}

void gpu_free(void *address)
{
    insist(DRIVER(cuMemFree_v2)(address), "free");
}

void gpu_copy(void *to, const void *from, size_t size)
{
    insist(DRIVER(cuMemcpy)(to, from, size), "copy");
    insist(DRIVER(cuCtxSynchronize)(), "finish a copy");
}
