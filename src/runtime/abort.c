#include "runtime/abort.h"

#include "base/bytes.h"
#include "base/thread.h"
#include "runtime/pmix_library.h"

#include <unistd.h>

enum { PATIENCE_SECONDS = 5 };

static void *exit_when_overdue(void *exit_status)
{
    sleep(PATIENCE_SECONDS);
    _exit((int)(uintptr_t)exit_status);
}

void oriel_abort_begin(int exit_status)
{
    pthread_t watchdog;
    oriel_thread_start(&watchdog, "oriel-abort", exit_when_overdue,
                       oriel_pointer((uintptr_t)exit_status));
}

void oriel_abort_by_launcher(int exit_status)
{
    if (oriel_pmix_is_connected() &&
        oriel_pmix()->Abort(exit_status, "oriel_group_abort() was called", NULL, 0) ==
            PMIX_SUCCESS) {
        sleep(1);
    }
}
