/*
 * Asking another rank about its side of a window, for a stall report or after a failure. An
 * inquiry passes the link, which may be the very thing that is stuck. Calls need the worker's lock.
 */
#ifndef ORIEL_TRANSPORT_INQUIRY_H
#define ORIEL_TRANSPORT_INQUIRY_H

#include "base/text.h"
#include "transport/note.h"
#include "transport/port.h"

/* What a rank's control block says. The answer to an inquiry is a note that holds this. */
typedef struct oriel_standing {
    uint32_t barriers; /* how many it has entered */
    uint32_t exclusive;
    uint32_t waiters;
    uint32_t done;        /* it will touch no other rank through this window any more */
    oriel_roll_t holders; /* of the lock on it */
} oriel_standing_t;

/* False if it could not be sent. */
bool oriel_inquire(const oriel_port_t *port, int rank, uint64_t remote_port, uint64_t topic);

/* Keeps an inquiry that has arrived. Answering may connect, which a handler must not do. */
void oriel_inquiry_receive(oriel_worker_t *worker, oriel_reader_t *reader);
void oriel_inquiries_answer(oriel_worker_t *worker);

#endif
