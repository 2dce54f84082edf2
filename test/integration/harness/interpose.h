/* For a program that defines a library's function, to see or change the calls of it. */
#ifndef TEST_HARNESS_INTERPOSE_H
#define TEST_HARNESS_INTERPOSE_H

#include "process.h"

#include <dlfcn.h>

/* Declares `real`, the definition of `name` that this program hides. */
#define FIND_REAL(name)                                                                            \
    static _Thread_local void *found;                                                              \
    __typeof__(name) *real = (__typeof__(name) *)find_once(&found, #name, "__interceptor_" #name)

/* A sanitizer that is linked statically is not among the next objects, yet must see the call. */
static inline void *find_once(void **found, const char *name, const char *interceptor)
{
    if (SANITIZED && *found == NULL) {
        *found = dlsym(RTLD_DEFAULT, interceptor);
    }
    if (*found == NULL) {
        *found = dlsym(RTLD_NEXT, name);
    }
    return *found;
}

#endif
