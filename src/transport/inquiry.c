#include "transport/inquiry.h"

#include "transport/worker.h"

#include <stdlib.h>

typedef struct inquiry {
    uint64_t port;
} inquiry_t;

bool oriel_inquire(const oriel_port_t *port, int rank, uint64_t remote_port, uint64_t topic)
{
    const inquiry_t inquiry = {remote_port};
    oriel_note_t *note = oriel_note_create(topic, sizeof(inquiry));
    if (note == NULL) {
        return false;
    }
    memcpy(note->body, &inquiry, sizeof(inquiry));
    return oriel_note_send_as(port->peers[rank], note, ORIEL_AM_INQUIRY) == ORIEL_OK;
}

void oriel_inquiry_receive(oriel_worker_t *worker, oriel_reader_t *reader)
{
    oriel_note_header_t header;
    if (!oriel_reader_copy(reader, &header, sizeof(header)) || reader->left != sizeof(inquiry_t)) {
        return;
    }
    oriel_note_t *note = oriel_note_create(header.topic, sizeof(oriel_standing_t));
    if (note == NULL) {
        oriel_worker_resign(worker, "it had no memory to keep a message");
    } else {
        memcpy(note->body, reader->next, sizeof(inquiry_t));
        note->header.sender = header.sender;
        oriel_list_append(&worker->inquiries, &note->node);
        worker->has_chores = true;
    }
}

/* The note holds the inquiry, and then the answer. */
static void answer(oriel_worker_t *worker, oriel_note_t *note)
{
    inquiry_t inquiry;
    memcpy(&inquiry, note->body, sizeof(inquiry));
    oriel_peer_t *sender = oriel_peer_find(worker, note->header.sender);
    if (sender == NULL) {
        free(note);
        return;
    }
    oriel_port_t *port = oriel_port_find(worker, inquiry.port, 0);
    const oriel_standing_t standing =
        port != NULL ? worker->describe_port(port) : (oriel_standing_t){.done = true};
    memcpy(note->body, &standing, sizeof(standing));
    oriel_note_send(sender, note);
}

void oriel_inquiries_answer(oriel_worker_t *worker)
{
    ORIEL_LIST_FOR_EACH (node, &worker->inquiries) {
        oriel_list_remove(node);
        answer(worker, ORIEL_CONTAINER_OF(node, oriel_note_t, node));
    }
}
