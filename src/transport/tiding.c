#include "transport/tiding.h"

#include "base/error.h"
#include "transport/failure.h"
#include "transport/worker.h"

/* UCX complains aloud about connecting to a process that has gone. */
static bool is_worth_telling(oriel_peer_t *peer)
{
    if (peer->endpoint == NULL && oriel_peer_arena_is_orphaned(&peer->arena)) {
        oriel_peer_die(peer);
    }
    return !peer->fate.dead && !peer->fate.left && !oriel_peer_is_self(peer);
}

static oriel_status_t try_send(oriel_peer_t *peer, oriel_tiding_t tiding, uint64_t subject)
{
    oriel_note_t *note = oriel_note_create(tiding, sizeof(subject));
    if (note == NULL) {
        return ORIEL_ERR_NO_MEMORY;
    }
    oriel_saved_error_t earlier;
    oriel_error_save(&earlier);
    memcpy(note->body, &subject, sizeof(subject));
    oriel_status_t status = oriel_note_send_as(peer, note, ORIEL_AM_TIDING);
    oriel_error_restore(&earlier);
    return status;
}

void oriel_tiding_send(oriel_peer_t *peer, oriel_tiding_t tiding, const oriel_peer_t *subject)
{
    if (is_worth_telling(peer) &&
        try_send(peer, tiding, subject != NULL ? subject->id : 0) == ORIEL_ERR_NO_MEMORY) {
        peer->fate.unsent |= 1U << tiding;
        peer->fate.unsent_subject = subject != NULL ? subject : peer->fate.unsent_subject;
    }
}

void oriel_tidings_resend(oriel_peer_t *peer)
{
    unsigned unsent = peer->fate.unsent;
    peer->fate.unsent = 0;
    for (; unsent != 0; unsent &= unsent - 1) {
        oriel_tiding_send(peer, (oriel_tiding_t)__builtin_ctz(unsent), peer->fate.unsent_subject);
    }
}

static void take_question(oriel_peer_t *sender)
{
    if (sender->endpoint != NULL) {
        oriel_tiding_send(sender, ORIEL_TIDING_ANSWER, NULL);
    } else {
        sender->fate.owed_answer = true;
        sender->worker->has_chores = true;
    }
}

static void take_failure(oriel_peer_t *sender, oriel_peer_t *subject, bool died)
{
    if (oriel_peer_is_self(subject)) {
        sender->fate.no_news = true; /* the others side with whoever spoke first */
        oriel_peer_fail(sender, "it has given this rank up");
    } else if (died) {
        oriel_peer_die(subject);
    } else {
        oriel_peer_fail(subject, subject == sender ? "it could not send, keep or apply a message"
                                                   : "another rank has lost touch with it");
    }
}

void oriel_tiding_receive(oriel_worker_t *worker, oriel_reader_t *reader)
{
    oriel_note_header_t header;
    uint64_t id;
    if (!oriel_reader_copy(reader, &header, sizeof(header)) ||
        !oriel_reader_copy(reader, &id, sizeof(id))) {
        return;
    }
    oriel_peer_t *sender = oriel_peer_find(worker, header.sender);
    oriel_peer_t *subject = oriel_peer_find(worker, id);
    if (sender == NULL || sender->fate.failure != NULL) {
        return;
    }
    sender->fate.silence = 0;
    sender->fate.parting |= header.topic == ORIEL_TIDING_PARTING;
    sender->fate.left |= header.topic == ORIEL_TIDING_GOODBYE;
    worker->others_part |= header.topic == ORIEL_TIDING_PARTING;
    if (header.topic == ORIEL_TIDING_QUESTION) {
        take_question(sender);
    } else if (subject != NULL &&
               (header.topic == ORIEL_TIDING_DIED || header.topic == ORIEL_TIDING_FAILED)) {
        take_failure(sender, subject, header.topic == ORIEL_TIDING_DIED);
    }
}

void oriel_tidings_answer(oriel_worker_t *worker)
{
    ORIEL_LIST_FOR_EACH (node, &worker->peers) {
        oriel_peer_t *peer = oriel_peer_at(node);
        if (peer->fate.owed_answer) {
            peer->fate.owed_answer = false;
            oriel_tiding_send(peer, ORIEL_TIDING_ANSWER, NULL);
        }
    }
}
