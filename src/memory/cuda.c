#include "memory/cuda.h"

#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

/* From the driver's ABI. */
enum { CUDA_SUCCESS = 0, CUDA_NOT_INITIALIZED = 3, CUDA_DEINITIALIZED = 4 };
enum { POINTER_CONTEXT = 1, POINTER_MEMORY_TYPE = 2, POINTER_IS_MANAGED = 8, POINTER_DEVICE = 9 };
enum { MEMORY_TYPE_DEVICE = 2, STREAM_NON_BLOCKING = 1 };

static struct {
    bool complete;
    int (*get_attributes)(unsigned count, const int *names, void **values, const void *address);
    int (*retain_primary)(void **context_p, int device);
    int (*release_primary)(int device);
    int (*push_context)(void *context);
    int (*pop_context)(void **context_p);
    int (*create_stream)(void **stream_p, unsigned flags);
    int (*copy)(void *to, const void *from, size_t size, void *stream);
    int (*await_stream)(void *stream);
    int (*destroy_stream)(void *stream);
} driver;

/* A UCX that has CUDA memory has loaded the driver by now, though not into the global scope. */
static void find_driver(void)
{
    const struct {
        void **call;
        const char *name;
    } calls[] = {{(void **)&driver.get_attributes, "cuPointerGetAttributes"},
                 {(void **)&driver.retain_primary, "cuDevicePrimaryCtxRetain"},
                 {(void **)&driver.release_primary, "cuDevicePrimaryCtxRelease"},
                 {(void **)&driver.push_context, "cuCtxPushCurrent_v2"},
                 {(void **)&driver.pop_context, "cuCtxPopCurrent_v2"},
                 {(void **)&driver.create_stream, "cuStreamCreate"},
                 {(void **)&driver.copy, "cuMemcpyAsync"},
                 {(void **)&driver.await_stream, "cuStreamSynchronize"},
                 {(void **)&driver.destroy_stream, "cuStreamDestroy_v2"}};
    void *loaded = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    driver.complete = true;
    for (size_t i = 0; i < ORIEL_COUNT_OF(calls); i++) {
        *calls[i].call = dlsym(loaded != NULL ? loaded : RTLD_DEFAULT, calls[i].name);
        driver.complete &= *calls[i].call != NULL;
    }
}

oriel_kind_set_t oriel_cuda_kinds(oriel_kind_set_t kinds)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    kinds &= UCS_BIT(UCS_MEMORY_TYPE_CUDA) | UCS_BIT(UCS_MEMORY_TYPE_CUDA_MANAGED);
    if (kinds == 0) {
        return 0;
    }
    pthread_once(&once, find_driver);
    return driver.complete ? kinds : 0;
}

typedef struct pointer {
    void *context; /* NULL for memory from cudaMallocAsync or cuMemCreate */
    unsigned memory_type;
    unsigned is_managed;
    int device;
} pointer_t;

/* The query needs no current context, and succeeds for an address unknown to the driver. */
static int describe(const void *address, pointer_t *about)
{
    static const int names[] = {POINTER_CONTEXT, POINTER_MEMORY_TYPE, POINTER_IS_MANAGED,
                                POINTER_DEVICE};
    void *values[] = {(void *)&about->context, &about->memory_type, &about->is_managed,
                      &about->device};
    *about = (pointer_t){0};
    return driver.get_attributes(ORIEL_COUNT_OF(names), names, values, address);
}

oriel_status_t oriel_cuda_detect(const void *address, oriel_kind_t *kind_p)
{
    pointer_t about;
    int error = describe(address, &about);
    if (error != CUDA_SUCCESS && error != CUDA_NOT_INITIALIZED && error != CUDA_DEINITIALIZED) {
        return oriel_fail(ORIEL_ERR_TRANSPORT,
                          "cannot tell what kind of memory is at %p: CUDA's driver gave error %d",
                          address, error);
    }
    if (error != CUDA_SUCCESS || about.memory_type != MEMORY_TYPE_DEVICE) {
        *kind_p = UCS_MEMORY_TYPE_HOST;
    } else {
        /* As in UCX, memory with no context counts as managed, since a NIC may refuse it. */
        *kind_p = about.is_managed != 0 || about.context == NULL ? UCS_MEMORY_TYPE_CUDA_MANAGED
                                                                 : UCS_MEMORY_TYPE_CUDA;
    }
    return ORIEL_OK;
}

static int enter(const void *address, oriel_cuda_visit_t *visit)
{
    pointer_t about;
    int error = describe(address, &about);
    *visit = (oriel_cuda_visit_t){.device = about.device};
    if (error == CUDA_SUCCESS && about.context == NULL) {
        error = driver.retain_primary(&about.context, about.device);
        visit->retained = error == CUDA_SUCCESS;
    }
    if (error == CUDA_SUCCESS) {
        error = driver.push_context(about.context);
        visit->pushed = error == CUDA_SUCCESS;
    }
    return error;
}

/* A failure is ignored here, since the work that needs the context will fail and report it. */
oriel_cuda_visit_t oriel_cuda_enter(oriel_kind_t kind, const void *address)
{
    oriel_cuda_visit_t visit = {0};
    if (oriel_cuda_kinds(UCS_BIT(kind)) != 0) {
        enter(address, &visit);
    }
    return visit;
}

void oriel_cuda_leave(oriel_cuda_visit_t visit)
{
    void *context;
    if (visit.pushed) {
        driver.pop_context(&context);
    }
    if (visit.retained) {
        driver.release_primary(visit.device);
    }
}

/*
 * Each copy has a stream of its own. The default stream would wait for the program's kernels, and
 * a stream that we kept could outlive its context.
 */
static int copy_on_new_stream(void *to, const void *from, size_t size)
{
    void *stream;
    int error = driver.create_stream(&stream, STREAM_NON_BLOCKING);
    if (error != CUDA_SUCCESS) {
        return error;
    }
    error = driver.copy(to, from, size, stream);
    if (error == CUDA_SUCCESS) {
        error = driver.await_stream(stream);
    }
    driver.destroy_stream(stream);
    return error;
}

oriel_status_t oriel_cuda_copy(void *to, const void *from, size_t size, const void *on_device)
{
    oriel_cuda_visit_t visit;
    int error = enter(on_device, &visit);
    if (error == CUDA_SUCCESS) {
        error = copy_on_new_stream(to, from, size);
    }
    oriel_cuda_leave(visit);
    if (error != CUDA_SUCCESS) {
        return oriel_fail(ORIEL_ERR_TRANSPORT,
                          "CUDA's driver could not copy between host and device memory: error %d",
                          error);
    }
    return ORIEL_OK;
}
