/*
 * Notes are messages between contexts that belong to no window; groups are built on them. Those
 * from one sender on one topic are taken in the order sent. Calls need the worker's lock.
 */
#ifndef ORIEL_TRANSPORT_NOTE_H
#define ORIEL_TRANSPORT_NOTE_H

#include "transport/peer.h"
#include "transport/wire.h"

typedef struct oriel_note {
    oriel_list_t node;
    oriel_peer_t *peer; /* when sending */
    bool ordered;       /* when received: every earlier note of its sender has come too */
    size_t size;
    oriel_note_header_t header;
    char body[];
} oriel_note_t;

/* A note whose body the caller fills; NULL if there is no memory. free() frees it. */
oriel_note_t *oriel_note_create(uint64_t topic, size_t size);

/* Sends and frees the note. */
oriel_status_t oriel_note_send(oriel_peer_t *peer, oriel_note_t *note);

/* The same to another handler, which gets it at once and in no order. */
oriel_status_t oriel_note_send_as(oriel_peer_t *peer, oriel_note_t *note, unsigned handler);

/* The next note from `peer` on `topic`, which the caller frees; NULL if it has not come. */
oriel_note_t *oriel_note_take(oriel_peer_t *peer, uint64_t topic);

/* Keeps a note that has arrived. */
void oriel_note_receive(oriel_worker_t *worker, oriel_reader_t *reader);

void oriel_notes_destroy(oriel_worker_t *worker);

#endif
