/* The target's side of a notification that came as a message. */
#ifndef ORIEL_NOTIFY_NOTIFY_H
#define ORIEL_NOTIFY_NOTIFY_H

#include "transport/inbox.h"
#include "window/window.h"

/* `reader` stands behind the record. */
oriel_verdict_t oriel_notify_serve(oriel_window_t *window, oriel_inbox_t *inbox,
                                   const oriel_record_t *record, oriel_reader_t *reader);

#endif
