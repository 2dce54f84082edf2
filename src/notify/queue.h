/* The bounded queue of notices in a control block, for any number of senders and takers. */
#ifndef ORIEL_NOTIFY_QUEUE_H
#define ORIEL_NOTIFY_QUEUE_H

#include "window/control.h"

#include <oriel/notify.h>
#include <stdbool.h>

/*
 * False if the queue is full. The sender then has a place in line, and must call again with the
 * same ticket until it succeeds; the ticket is 0 before and after. `ranks` is the window's size.
 */
bool oriel_notices_push(oriel_control_t *control, int ranks, const oriel_notice_t *notice,
                        uint64_t *ticket);

/* False if the next notice has not been written. */
bool oriel_notices_pop(oriel_control_t *control, int ranks, oriel_notice_t *notice);

#endif
