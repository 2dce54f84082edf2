/*
 * A job that is about to be killed. Each rank prints its process id and its launcher's at once,
 * and "ready" when it has reached the moment that the argument names.
 */
#include "../integration/harness/harness.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pmix.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

static const char *wanted_moment;

static bool announce(const char *moment)
{
    bool wanted = strcmp(moment, wanted_moment) == 0;
    if (wanted) {
        puts("ready");
    }
    return wanted;
}

static void stay_if_wanted(const char *moment)
{
    if (announce(moment)) {
        for (;;) {
            pause();
        }
    }
}

/* The moments within Oriel's calls are found by standing in for what those call. */
#define CALL_REAL(function, ...)                                                                   \
    (__extension__(__typeof__(&function)) dlsym(RTLD_NEXT, #function))(__VA_ARGS__)

ucs_status_t ucp_worker_create(ucp_context_h context, const ucp_worker_params_t *params,
                               ucp_worker_h *worker_p)
{
    stay_if_wanted("before-worker");
    return CALL_REAL(ucp_worker_create, context, params, worker_p);
}

ucs_status_t ucp_worker_get_address(ucp_worker_h worker, ucp_address_t **address_p,
                                    size_t *address_length_p)
{
    stay_if_wanted("after-worker");
    return CALL_REAL(ucp_worker_get_address, worker, address_p, address_length_p);
}

/* UCX names a POSIX segment first and fills it then, so that a kill meanwhile would leave it. */
int shm_open(const char *name, int oflag, mode_t mode)
{
    check_note("%s", name);
    CHECK((oflag & O_CREAT) == 0);
    return CALL_REAL(shm_open, name, oflag, mode);
}

pmix_status_t PMIx_Commit(void)
{
    stay_if_wanted(job.context == NULL ? "greeting" : job.flavor == ALLOCATE ? "window" : "");
    return CALL_REAL(PMIx_Commit);
}

void ucp_worker_destroy(ucp_worker_h worker)
{
    stay_if_wanted("closing");
    CALL_REAL(ucp_worker_destroy, worker);
}

static void use_windows(window_t **windows)
{
    for (; *windows != NULL; windows++) {
        check_window_works(*windows);
    }
}

int main(int argc, char **argv)
{
    wanted_moment = argc > 1 ? argv[1] : "";
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("processes %d %d\n", getpid(), getppid());
    job_start();

    window_t *windows[5] = {0};
    for (size_t i = 0; i < 4; i++) {
        job.flavor = (flavor_t)(1 << i);
        windows[i] = window_open(MIB);
    }
    use_windows(windows);
    if (announce("traffic")) {
        for (;;) {
            use_windows(windows);
        }
    }
    for (size_t i = 0; i < 4; i++) {
        window_close(windows[i]);
    }
    job_finish();
    return EXIT_SUCCESS;
}
