#include "mpi/loader/forks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

static struct {
    void (*prepare)(void);
    void (*parent)(void);
    void (*child)(void);
    _Atomic bool is_kept;
    _Atomic bool is_taken;
} place;

static _Thread_local struct {
    bool opens_layer;
    bool has_prepared; /* another thread may take the place in the middle of a fork */
} thread __attribute__((tls_model("initial-exec")));

static void before_fork(void)
{
    thread.has_prepared = place.is_taken;
    if (thread.has_prepared) {
        place.prepare();
    }
}

static void after_fork_in_parent(void)
{
    if (thread.has_prepared) {
        place.parent();
    }
}

static void after_fork_in_child(void)
{
    if (thread.has_prepared) {
        place.child();
    }
}

/* Any earlier would be inside the handlers of a library that replaces malloc, which ours call. */
__attribute__((constructor)) static void keep_place(void)
{
    place.is_kept = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

void *forks_open_layer(const char *path, int flags)
{
    thread.opens_layer = true;
    void *handle = dlopen(path, flags);
    thread.opens_layer = false;
    return handle;
}

bool oriel_loader_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    if (!thread.opens_layer || !place.is_kept || place.is_taken) {
        return false;
    }
    place.prepare = prepare;
    place.parent = parent;
    place.child = child;
    place.is_taken = true;
    return true;
}
