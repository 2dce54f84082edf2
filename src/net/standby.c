#include "net/standby.h"

#include "base/clock.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    /* All but the last are in nanoseconds. The costs are those of a virtual machine. */
    WAKE_COST = 15000,
    MUTE_COST = 1500,
    CREDIT_MAX = 2000000, /* what one origin can lose if the thread does not stand by */
    TIME_PER_CREDIT = 200
};

static int control(const oriel_standby_t *standby, int operation, uint32_t events)
{
    return epoll_ctl(standby->fd, operation, standby->ucx_fd,
                     &(struct epoll_event){.events = events});
}

int oriel_standby_open(oriel_standby_t *standby, ucp_worker_h ucp, int ucx_fd)
{
    standby->credit = CREDIT_MAX;
    standby->settled_at = oriel_now();
    standby->ucp = ucp;
    standby->ucx_fd = ucx_fd;
    standby->fd = epoll_create1(EPOLL_CLOEXEC);
    if (standby->fd < 0) {
        return errno;
    }
    int error = control(standby, EPOLL_CTL_ADD, EPOLLIN) == 0 ? 0 : errno;
    if (error != 0) {
        close(standby->fd);
    }
    return error;
}

void oriel_standby_close(oriel_standby_t *standby)
{
    oriel_poke(&standby->on, false);
    close(standby->fd);
}

void oriel_standby_begin(oriel_standby_t *standby)
{
    if (oriel_standby_is_due(standby)) {
        standby->served_at = 0;
        standby->spent = 0;
        oriel_poke(&standby->on, true);
    }
}

/* While it works, the application may only seem to be away, as the thread has taken its core. */
void oriel_standby_note_wake(oriel_standby_t *standby, uint64_t woken_at, bool worked)
{
    standby->spent += WAKE_COST + (worked ? oriel_now() - woken_at : 0);
    if (worked && standby->served_at == 0) {
        standby->served_at = woken_at;
    }
}

/* Without credit, the thread is woken so that it stops sleeping on the descriptor. */
static void settle(oriel_standby_t *standby, int64_t cost)
{
    uint64_t now = oriel_now();
    uint64_t saved = standby->served_at != 0 ? now - standby->served_at : 0;
    int64_t credit = standby->credit + (int64_t)((now - standby->settled_at) / TIME_PER_CREDIT +
                                                 saved - standby->spent);
    standby->credit = (credit < CREDIT_MAX ? credit : CREDIT_MAX) - cost;
    standby->settled_at = now;
    standby->served_at = 0;
    standby->spent = 0;
    if (standby->credit < 0) {
        standby->credit = 0;
        oriel_poke(&standby->on, false);
        ucp_worker_signal(standby->ucp);
    }
}

void oriel_standby_note_return(oriel_standby_t *standby)
{
    if (oriel_standby_is_on(standby)) {
        settle(standby, 0);
    }
}

bool oriel_standby_note_event(oriel_standby_t *standby)
{
    bool woke = oriel_standby_is_on(standby) && !standby->muted;
    if (woke) {
        settle(standby, WAKE_COST);
    }
    return woke;
}

void oriel_standby_mute(oriel_standby_t *standby)
{
    settle(standby, MUTE_COST);
    standby->muted = oriel_standby_is_on(standby) && control(standby, EPOLL_CTL_MOD, 0) == 0;
}

/* The wait may have used up what the thread had armed. If UCX is busy, the thread sees to it. */
void oriel_standby_unmute(oriel_standby_t *standby)
{
    standby->muted = false;
    if (!oriel_standby_is_on(standby) || ucp_worker_arm(standby->ucp) != UCS_OK) {
        ucp_worker_signal(standby->ucp);
    }
    control(standby, EPOLL_CTL_MOD, EPOLLIN);
}
