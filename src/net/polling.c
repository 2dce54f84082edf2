#include "net/polling.h"

#include "base/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

bool oriel_polling_wake(oriel_polling_t *polling)
{
    atomic_fetch_add(&polling->wakeups, 1);
    if (polling->listens) {
        return false;
    }
    syscall(SYS_futex, &polling->wakeups, FUTEX_WAKE, 1, NULL, NULL, 0);
    return true;
}

bool oriel_polling_nap(oriel_polling_t *polling, unsigned wakeups, uint64_t time)
{
    const struct timespec timeout = oriel_timespec(time);
    syscall(SYS_futex, &polling->wakeups, FUTEX_WAIT, wakeups, &timeout, NULL, 0);
    return polling->wakeups != wakeups;
}
