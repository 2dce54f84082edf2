#include "memory/cuda.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

/* From the driver's ABI. */
enum { CUDA_SUCCESS = 0, CUDA_POINTER_CONTEXT = 1 };

static struct {
    int (*get_attribute)(void *value, int attribute, const void *address);
    int (*push_context)(void *context);
    int (*pop_context)(void **context_p);
} driver;

/* A UCX that has CUDA memory has loaded the driver by now, though not into the global scope. */
static void find_driver(void)
{
    void *loaded = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *scope = loaded != NULL ? loaded : RTLD_DEFAULT;
    *(void **)&driver.get_attribute = dlsym(scope, "cuPointerGetAttribute");
    *(void **)&driver.push_context = dlsym(scope, "cuCtxPushCurrent_v2");
    *(void **)&driver.pop_context = dlsym(scope, "cuCtxPopCurrent_v2");
}

bool oriel_cuda_enter(const void *address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    void *context = NULL;
    return driver.get_attribute != NULL && driver.push_context != NULL &&
           driver.pop_context != NULL &&
           driver.get_attribute((void *)&context, CUDA_POINTER_CONTEXT, address) == CUDA_SUCCESS &&
           context != NULL && driver.push_context(context) == CUDA_SUCCESS;
}

void oriel_cuda_leave(bool entered)
{
    void *context;
    if (entered) {
        driver.pop_context(&context);
    }
}
