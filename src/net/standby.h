/*
 * A rank on another node cannot wake this one's progress thread, except by a message. So the thread
 * stands by: it sleeps on UCX's descriptor even while the application makes calls, and a request
 * that arrives just after the last call wakes it at once.
 *
 * That is not free. A message that the application would have polled for wakes the thread in vain,
 * and a wait takes system calls to keep its replies from doing so. The lane therefore sets these
 * costs against the time that origins were spared, and the thread stands by only while it has
 * credit. It is also granted a two-hundredth of all time, with which it can try again.
 *
 * Calls need the lane's lock unless they say otherwise.
 */
#ifndef ORIEL_NET_STANDBY_H
#define ORIEL_NET_STANDBY_H

#include "base/spin.h"

#include <stdint.h>
#include <ucp/api/ucp.h>

typedef struct oriel_standby {
    atomic_bool on;
    atomic_bool wanted; /* some origin is on another node */
    bool muted;         /* a wait keeps UCX's events from the thread */
    unsigned waits;     /* that have let go of the lock for a moment */
    int64_t credit;     /* in nanoseconds */
    uint64_t settled_at;
    uint64_t served_at; /* when the thread first had work since then, or 0 */
    uint64_t spent;     /* by the thread since then */
    ucp_worker_h ucp;
    int ucx_fd;
    int fd; /* is readable when that one is, unless it is muted */
} oriel_standby_t;

/* These two need no lock. The first returns 0 or an errno. */
int oriel_standby_open(oriel_standby_t *standby, ucp_worker_h ucp, int ucx_fd);
void oriel_standby_close(oriel_standby_t *standby);

/* Needs no lock. */
static inline bool oriel_standby_is_on(const oriel_standby_t *standby)
{
    return oriel_peek(&standby->on);
}

/* Whether it is wanted, but not on. Needs no lock. */
static inline bool oriel_standby_is_due(const oriel_standby_t *standby)
{
    return oriel_peek(&standby->wanted) && !oriel_standby_is_on(standby);
}

/* For the progress thread. */

/* Begins to stand by, if that is due. The thread then has to arm UCX. */
void oriel_standby_begin(oriel_standby_t *standby);

/* Notes that an event woke the thread at that time, and whether there was work to do. */
void oriel_standby_note_wake(oriel_standby_t *standby, uint64_t woken_at, bool worked);

/* For the application. */

/* Notes that it has the lock again after the thread. */
void oriel_standby_note_return(oriel_standby_t *standby);

/* Notes that it has polled for an event of UCX's. Returns whether that woke the thread too. */
bool oriel_standby_note_event(oriel_standby_t *standby);

/* Keeps UCX's events from waking the thread, until the next call. */
void oriel_standby_mute(oriel_standby_t *standby);
void oriel_standby_unmute(oriel_standby_t *standby);

#endif
