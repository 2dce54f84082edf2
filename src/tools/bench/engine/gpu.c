#include "tools/bench/engine/gpu.h"

#include <dlfcn.h>
#include <string.h>

/* The calls are looked up, so that the program builds and runs with no vendor's kit. */
typedef struct driver {
    int (*init)(unsigned flags);
    int (*retain_context)(void **context_p, int device);
    int (*set_context)(void *context);
} driver_t;

/* Any other name is left to the library, which knows what this UCX has. */
bool field_accelerator(const field_t *field, const char *text, void *value, problem_t *problem)
{
    static const char *const kinds[][2] = {{"host", "host"},
                                           {"cuda", "cuda"},
                                           {"openacc", "cuda"},
                                           {"managed", "cuda-managed"},
                                           {"rocm", "rocm"}};
    for (size_t i = 0; i < LENGTH_OF(kinds); i++) {
        if (name_matches(text, kinds[i][0])) {
            return field_text(field, kinds[i][1], value, problem);
        }
    }
    return field_text(field, text, value, problem);
}

static bool find_driver(driver_t *driver)
{
    if (dlsym(RTLD_DEFAULT, "cuInit") == NULL &&
        dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL) == NULL) {
        return false;
    }
    *(void **)&driver->init = dlsym(RTLD_DEFAULT, "cuInit");
    *(void **)&driver->retain_context = dlsym(RTLD_DEFAULT, "cuDevicePrimaryCtxRetain");
    *(void **)&driver->set_context = dlsym(RTLD_DEFAULT, "cuCtxSetCurrent");
    return driver->init != NULL && driver->retain_context != NULL && driver->set_context != NULL;
}

bool gpu_select(const char *kind, problem_t *problem)
{
    driver_t driver;
    if (strncmp(kind, "cuda", strlen("cuda")) != 0 || !find_driver(&driver)) {
        return true;
    }
    void *context = NULL;
    int error = driver.init(0);
    if (error == 0) {
        error = driver.retain_context(&context, 0);
    }
    if (error == 0) {
        error = driver.set_context(context);
    }
    return error == 0 ||
           problem_refuse(problem, "-d: CUDA's driver has no device to give (error %d)", error);
}
