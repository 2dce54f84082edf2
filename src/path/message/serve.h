/* The target's side of the message path. */
#ifndef ORIEL_PATH_MESSAGE_SERVE_H
#define ORIEL_PATH_MESSAGE_SERVE_H

#include "link/inbox.h"

/* What a target remembers about one origin between records. */
typedef struct __attribute__((may_alias)) oriel_origin {
    uint64_t notice_ticket;
    uint32_t lock_ticket;
    uint32_t refused_guard;
    bool holds_lock;
    uint8_t lock_mode;
} oriel_origin_t;

_Static_assert(sizeof(oriel_origin_t) <= ORIEL_SERVER_STATE_SIZE, "an inbox has room for it");

static inline oriel_origin_t *oriel_message_origin(oriel_inbox_t *inbox)
{
    return oriel_inbox_server_state(inbox);
}

/* The oriel_serve_t of every window. */
bool oriel_message_serve(oriel_channels_t *channels, oriel_inbox_t *inbox, oriel_reader_t *reader);

#endif
