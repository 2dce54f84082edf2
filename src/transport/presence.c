#include "transport/presence.h"

#include "base/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void oriel_presence_ring(oriel_presence_t *presence)
{
    atomic_fetch_add(&presence->bell, 1);
    syscall(SYS_futex, &presence->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void oriel_presence_nap(oriel_presence_t *presence, unsigned rings, uint64_t time)
{
    const struct timespec timeout = oriel_timespec(time);
    syscall(SYS_futex, &presence->bell, FUTEX_WAIT, rings, &timeout, NULL, 0);
}
