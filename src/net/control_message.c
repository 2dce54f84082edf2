#include "net/control_message.h"

#include "base/error.h"

#include <stdlib.h>

typedef struct message {
    oriel_task_t task; /* data waits in its sender's list instead, by this node */
    oriel_control_action_t action;
    oriel_peer_t *sender;
    oriel_endpoint_t *endpoint; /* while it is being sent */
    size_t size;
    oriel_control_header_t header;
    char body[];
} message_t;

static message_t *message_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, message_t, task.node);
}

static void finish_sending(message_t *message, ucs_status_t status)
{
    if (status != UCS_OK) {
        oriel_peer_fail(message->endpoint->peer, ucs_status_string(status));
    }
    free(message);
}

static void on_sent(void *request, ucs_status_t status, void *arg)
{
    message_t *message = arg;
    message->endpoint->sends_ended++;
    finish_sending(message, status);
    ucp_request_free(request);
}

static void send_by_ucx(message_t *message, unsigned id)
{
    const ucp_request_param_t params = {
        .op_attr_mask =
            UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
        .flags = UCP_AM_SEND_FLAG_EAGER,
        .cb.send = on_sent,
        .user_data = message,
    };
    ucs_status_ptr_t request =
        ucp_am_send_nbx(message->endpoint->ucp, id, NULL, 0, &message->header,
                        sizeof(message->header) + message->size, &params);
    if (UCS_PTR_IS_PTR(request)) {
        message->endpoint->sends_begun++;
    } else {
        finish_sending(message, UCS_PTR_STATUS(request));
    }
}

bool oriel_control_message_send_on(oriel_endpoint_t *endpoint, unsigned id, uint64_t topic,
                                   oriel_body_t body)
{
    oriel_peer_t *peer = endpoint->peer;
    if (oriel_peer_is_severed(peer) || oriel_peer_is_gone(peer) || peer->net->disconnected) {
        return true;
    }
    message_t *message = malloc(sizeof(*message) + oriel_body_size(&body));
    if (message == NULL) {
        return false;
    }
    *message =
        (message_t){.endpoint = endpoint,
                    .size = oriel_body_size(&body),
                    .header = {peer->net->id, id == ORIEL_AM_DATA ? peer->data_sent++ : 0, topic}};
    oriel_body_pack(&body, message->body);
    send_by_ucx(message, id);
    return true; /* NOLINT(clang-analyzer-unix.Malloc): on_sent() frees it */
}

/* Returns NULL if there can be none. */
static oriel_endpoint_t *connect_quietly(oriel_lane_t *lane, oriel_peer_t *peer)
{
    /* UCX complains aloud about connecting to a process that has gone. */
    if (!oriel_peer_is_gone(peer) && oriel_peer_arena_is_orphaned(&peer->arena)) {
        oriel_peer_fail_dead(peer);
    }
    oriel_endpoint_t *endpoint = NULL;
    if (!oriel_peer_is_gone(peer)) {
        oriel_saved_error_t earlier;
        oriel_error_save(&earlier);
        oriel_endpoint_open(lane, peer, &endpoint);
        oriel_error_restore(&earlier);
    }
    return endpoint;
}

bool oriel_control_message_send(oriel_peer_t *peer, unsigned id, uint64_t topic, oriel_body_t body)
{
    if (id == ORIEL_AM_DATA && oriel_peer_has_left(peer)) {
        oriel_peer_fail(peer, "it has closed its context"); /* so the caller does not wait for it */
    }
    oriel_lane_t *lane = peer->net->lanes[0];
    oriel_endpoint_t *endpoint = oriel_endpoint_find(lane, peer, 0);
    if (endpoint == NULL && (endpoint = connect_quietly(lane, peer)) == NULL) {
        return oriel_peer_has_failed(peer) || oriel_peer_is_gone(peer) || peer->net->disconnected;
    }
    return oriel_control_message_send_on(endpoint, id, topic, body);
}

oriel_peer_t *oriel_control_message_open(oriel_lane_t *lane, oriel_reader_t *reader,
                                         oriel_control_header_t *header)
{
    oriel_peer_t *sender = oriel_reader_copy(reader, header, sizeof(*header))
                               ? oriel_peer_find(lane->net, header->sender)
                               : NULL;
    if (sender != NULL && !oriel_peer_has_failed(sender)) {
        oriel_peer_note_heard(sender);
    }
    return sender;
}

/* Returns NULL if the message is to be ignored. */
static message_t *copy_received(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_control_header_t header;
    oriel_peer_t *sender = oriel_control_message_open(lane, reader, &header);
    if (sender == NULL) {
        return NULL;
    }
    message_t *message = malloc(sizeof(*message) + reader->left);
    if (message == NULL) {
        oriel_net_fail_self(lane->net, "it had no memory to keep a message");
        return NULL;
    }
    *message = (message_t){.sender = sender, .size = reader->left, .header = header};
    memcpy(message->body, reader->next, reader->left);
    return message;
}

static oriel_task_result_t act(oriel_task_t *task)
{
    message_t *message = message_at(&task->node);
    const oriel_reader_t body = {message->body, message->size, NULL, 0};
    if (!message->sender->net->disconnected &&
        !message->action(message->sender, message->header.topic, body)) {
        return ORIEL_TASK_BLOCKED;
    }
    free(message);
    return ORIEL_TASK_DONE;
}

void oriel_control_message_defer(oriel_lane_t *lane, oriel_reader_t *reader,
                                 oriel_control_action_t action)
{
    message_t *message = copy_received(lane, reader);
    if (message != NULL) {
        message->action = action;
        oriel_task_init(&message->task, act);
        oriel_lane_schedule(lane, &message->task);
    }
}

void oriel_control_message_keep(oriel_lane_t *lane, oriel_reader_t *reader)
{
    message_t *message = copy_received(lane, reader);
    if (message == NULL) {
        return;
    }
    oriel_list_t *list = &message->sender->data;
    oriel_list_t *after = list->previous;
    while (after != list && message_at(after)->header.sequence > message->header.sequence) {
        after = after->previous;
    }
    if (message->header.sequence < message->sender->data_ordered ||
        (after != list && message_at(after)->header.sequence == message->header.sequence)) {
        free(message); /* its number has come before */
        return;
    }
    oriel_list_append(after->next, &message->task.node);
}

static oriel_taken_t hand_over(message_t *message, const oriel_body_t *body)
{
    bool fits = message->size == oriel_body_size(body);
    const char *next = message->body;
    for (size_t i = 0; fits && i < ORIEL_COUNT_OF(body->parts) && body->parts[i].iov_len > 0; i++) {
        memcpy(body->parts[i].iov_base, next, body->parts[i].iov_len);
        next += body->parts[i].iov_len;
    }
    oriel_list_remove(&message->task.node);
    free(message);
    return fits ? ORIEL_TAKEN : ORIEL_WRONG_SIZE;
}

static message_t *next_on(oriel_peer_t *sender, uint64_t topic)
{
    ORIEL_LIST_FOR_EACH (node, &sender->data) {
        message_t *message = message_at(node);
        if (message->header.sequence > sender->data_ordered) {
            break; /* an earlier one is still on its way */
        }
        sender->data_ordered += message->header.sequence == sender->data_ordered;
        if (message->header.topic == topic) {
            return message;
        }
    }
    return NULL;
}

oriel_taken_t oriel_control_message_take(oriel_peer_t *sender, uint64_t topic, oriel_body_t body)
{
    message_t *message = next_on(sender, topic);
    return message != NULL ? hand_over(message, &body) : ORIEL_NOT_YET;
}

void *oriel_control_message_take_any(oriel_peer_t *sender, uint64_t topic, size_t *size_p)
{
    message_t *message = next_on(sender, topic);
    if (message == NULL) {
        return NULL;
    }
    oriel_list_remove(&message->task.node);
    *size_p = message->size;
    return memmove(message, message->body, *size_p);
}

void oriel_control_messages_drop(oriel_peer_t *sender)
{
    ORIEL_LIST_FOR_EACH (node, &sender->data) {
        free(message_at(node));
    }
    oriel_list_init(&sender->data);
}
