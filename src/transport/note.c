#include "transport/note.h"

#include "memory/domain.h"
#include "transport/endpoint.h"
#include "transport/worker.h"

#include <stdlib.h>

static oriel_note_t *note_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_note_t, node);
}

oriel_note_t *oriel_note_create(uint64_t topic, size_t size)
{
    oriel_note_t *note = malloc(sizeof(*note) + size);
    if (note != NULL) {
        *note = (oriel_note_t){.size = size, .header.topic = topic};
    }
    return note;
}

static void on_sent(void *request, ucs_status_t status, void *arg)
{
    oriel_note_t *note = arg;
    note->peer->endpoint->sends_ended++;
    if (status != UCS_OK) {
        oriel_peer_fail(note->peer, ucs_status_string(status));
    }
    free(note);
    ucp_request_free(request);
}

oriel_status_t oriel_note_send_as(oriel_peer_t *peer, oriel_note_t *note, unsigned handler)
{
    oriel_status_t status = oriel_endpoint_open(peer);
    if (status != ORIEL_OK) {
        free(note);
        return status;
    }
    note->peer = peer;
    note->header.sender = peer->worker->presence->id;
    note->header.sequence = handler == ORIEL_AM_NOTE ? peer->notes_sent++ : 0;
    const ucp_request_param_t params = {
        .op_attr_mask =
            UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
        .flags = UCP_AM_SEND_FLAG_EAGER,
        .cb.send = on_sent,
        .user_data = note,
    };
    ucs_status_ptr_t request = ucp_am_send_nbx(peer->endpoint->ucp, handler, NULL, 0, &note->header,
                                               sizeof(note->header) + note->size, &params);
    if (UCS_PTR_IS_PTR(request)) {
        peer->endpoint->sends_begun++;
        return ORIEL_OK;
    }
    free(note);
    if (UCS_PTR_STATUS(request) != UCS_OK) {
        oriel_peer_fail(peer, ucs_status_string(UCS_PTR_STATUS(request)));
    }
    return oriel_ucx_check(UCS_PTR_STATUS(request), "send to a rank");
}

oriel_status_t oriel_note_send(oriel_peer_t *peer, oriel_note_t *note)
{
    return oriel_note_send_as(peer, note, ORIEL_AM_NOTE);
}

void oriel_note_receive(oriel_worker_t *worker, oriel_reader_t *reader)
{
    oriel_note_header_t header;
    if (!oriel_reader_copy(reader, &header, sizeof(header))) {
        return;
    }
    oriel_note_t *note = oriel_note_create(header.topic, reader->left);
    if (note != NULL) {
        note->header = header;
        memcpy(note->body, reader->next, reader->left);
        oriel_list_append(&worker->notes, &note->node);
        return;
    }
    oriel_worker_resign(worker, "it had no memory to keep a message");
}

/* Moves the peer's next note to the list's end, so that ordered notes stand in their order. */
static bool order_next(oriel_peer_t *peer)
{
    ORIEL_LIST_FOR_EACH (node, &peer->worker->notes) {
        oriel_note_t *note = note_at(node);
        if (note->header.sender == peer->id && note->header.sequence == peer->notes_ordered) {
            peer->notes_ordered++;
            note->ordered = true;
            oriel_list_remove(node);
            oriel_list_append(&peer->worker->notes, node);
            return true;
        }
    }
    return false;
}

oriel_note_t *oriel_note_take(oriel_peer_t *peer, uint64_t topic)
{
    while (order_next(peer)) {
    }
    ORIEL_LIST_FOR_EACH (node, &peer->worker->notes) {
        oriel_note_t *note = note_at(node);
        if (note->ordered && note->header.sender == peer->id && note->header.topic == topic) {
            oriel_list_remove(node);
            return note;
        }
    }
    return NULL;
}

void oriel_notes_destroy(oriel_worker_t *worker)
{
    ORIEL_LIST_FOR_EACH (node, &worker->notes) {
        free(note_at(node));
    }
}
