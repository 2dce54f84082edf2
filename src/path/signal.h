/* A signal tells a rank that something has happened, by a change in its control block. */
#ifndef ORIEL_PATH_SIGNAL_H
#define ORIEL_PATH_SIGNAL_H

#include "path/control.h"

typedef enum oriel_signal_kind {
    ORIEL_SIGNAL_BARRIER, /* adds 1 to the barrier's counter `index` */
    ORIEL_SIGNAL_POST,    /* these three change the marks of the notice's source */
    ORIEL_SIGNAL_COMPLETE,
    ORIEL_SIGNAL_DEPARTURE,
    ORIEL_SIGNAL_COUNTER, /* adds 1 to the user's counter whose number is the notice's tag */
    ORIEL_SIGNAL_NOTICE   /* puts the notice in the queue */
} oriel_signal_kind_t;

typedef struct oriel_signal {
    oriel_signal_kind_t kind;
    bool after_data; /* it takes effect after the accesses that this rank has started there */
    size_t index;
    oriel_notice_t notice;
    const struct oriel_access *access; /* that a notification tells of, at its origin; or NULL */
} oriel_signal_t;

/* The others need nothing of their notice but its source. */
static inline bool oriel_signal_is_notification(const oriel_signal_t *signal)
{
    return signal->kind >= ORIEL_SIGNAL_COUNTER;
}

/*
 * Applies a signal to the control block. Returns false if the queue is full.
 * The sender then has a place in line, and must call again with the same ticket until it succeeds.
 * The ticket is 0 before and after.
 */
bool oriel_signal_deliver(oriel_control_t *control, const oriel_signal_t *signal, uint64_t *ticket);

/* Returns false if the next notice has not been written. Any number of threads may take notices. */
bool oriel_notices_pop(oriel_control_t *control, oriel_notice_t *notice);

#endif
