/* The origin's side of the message path: accesses and signals become records in batches. */
#ifndef ORIEL_PATH_MESSAGE_SEND_H
#define ORIEL_PATH_MESSAGE_SEND_H

#include "path/path.h"

oriel_status_t oriel_message_access(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access);
bool oriel_message_try_short_row(oriel_target_t *target, oriel_stack_t below,
                                 const oriel_short_row_t *row);
oriel_status_t oriel_message_signal(oriel_target_t *target, oriel_stack_t below,
                                    const oriel_signal_t *signal);

/* How far an access has been sent. It starts as all zero. */
typedef struct oriel_message_cursor {
    size_t probed; /* both are positions in its stream */
    size_t position;
    uint32_t guard;
} oriel_message_cursor_t;

/*
 * Sends as much of an access as needs no wait, and returns whether that was the rest of it. Needs
 * the link's lock. `request` may be NULL.
 */
bool oriel_message_try_send(oriel_target_t *target, oriel_link_t *link,
                            const oriel_access_t *access, oriel_request_t *request,
                            oriel_message_cursor_t *cursor);

#endif
