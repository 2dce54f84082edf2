/* What contexts tell each other about who is still there. Calls need the worker's lock. */
#ifndef ORIEL_TRANSPORT_TIDING_H
#define ORIEL_TRANSPORT_TIDING_H

#include "transport/peer.h"

/* A tiding is a note with one of these as its topic, and the id of its subject as its body. */
typedef enum oriel_tiding {
    ORIEL_TIDING_QUESTION, /* are you there? */
    ORIEL_TIDING_ANSWER,
    ORIEL_TIDING_DIED,
    ORIEL_TIDING_FAILED, /* the sender has given the subject up, which may be either of the two */
    ORIEL_TIDING_PARTING,
    ORIEL_TIDING_GOODBYE
} oriel_tiding_t;

/* Sends it if it can. Only a death and a failure have a `subject`. */
void oriel_tiding_send(oriel_peer_t *peer, oriel_tiding_t tiding, const oriel_peer_t *subject);

/* Tries those again that there was no memory for. */
void oriel_tidings_resend(oriel_peer_t *peer);

void oriel_tiding_receive(oriel_worker_t *worker, oriel_reader_t *reader);

/* Answers the questions whose handler could not, as that meant connecting. */
void oriel_tidings_answer(oriel_worker_t *worker);

#endif
