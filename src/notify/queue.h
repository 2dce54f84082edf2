/* The bounded queue of notices in a control block, for any number of senders and takers. */
#ifndef ORIEL_NOTIFY_QUEUE_H
#define ORIEL_NOTIFY_QUEUE_H

#include "window/control.h"

#include <oriel/notify.h>
#include <stdbool.h>

/* Neither waits. False if the queue is full, or empty. `ranks` is the window's size. */
bool oriel_notices_push(oriel_control_t *control, int ranks, const oriel_notice_t *notice);
bool oriel_notices_pop(oriel_control_t *control, int ranks, oriel_notice_t *notice);

#endif
