#include "group/relay.h"

#include "base/error.h"
#include "net/failure.h"
#include "net/mailbox.h"
#include "net/wait.h"

#include <stdlib.h>

/* In place of a call's kind: the message has the cause of a failure, whose status is the count. */
enum { FAILURE = UINT16_MAX };

/* Every message starts with this. With one word of data, it just fills a cache line of a mailbox.
 */
typedef struct heading {
    oriel_signature_t signature;
    oriel_rank_span_t wanted;
} heading_t;

typedef struct relay {
    oriel_group_t *group;
    oriel_payload_t *payload;
    char *received;         /* the latest message */
    oriel_status_t verdict; /* the first failure that this rank has found or heard of */
    char cause[ORIEL_ERROR_MAX];
} relay_t;

static oriel_status_t send_to(oriel_group_t *group, int rank, oriel_body_t body)
{
    oriel_peer_t *peer = oriel_port_peer(&group->port, rank);
    if (oriel_mailbox_send_data(peer, group->id, &body)) {
        return ORIEL_OK;
    }
    oriel_lane_claim(oriel_net_lane(group->net));
    if (!oriel_control_message_send(peer, ORIEL_AM_DATA, group->id, body)) {
        return oriel_fail_no_memory("a collective call's message");
    }
    /* A message is a copy, so a rank lets each leave before it makes the next. */
    oriel_wait_t wait = oriel_wait_on(&group->port, ORIEL_CAUSE_FENCE, rank);
    const oriel_endpoint_t *endpoint = oriel_endpoint_find(oriel_net_lane(group->net), peer, 0);
    oriel_status_t status = oriel_port_check(&group->port);
    return status == ORIEL_OK && endpoint != NULL ? oriel_wait_for_sends(&wait, endpoint) : status;
}

static oriel_status_t give(relay_t *relay, const oriel_step_t *step)
{
    heading_t heading = {.signature = {.count = (uint64_t)relay->verdict, .kind = FAILURE}};
    oriel_piece_t piece = {.bytes = relay->cause};
    if (relay->verdict == ORIEL_OK) {
        piece = relay->payload->give(relay->payload, step);
        heading = (heading_t){relay->payload->signature, piece.wanted};
    } else {
        piece.size = strlen(relay->cause);
    }
    return send_to(
        relay->group, step->rank,
        (oriel_body_t){{{&heading, sizeof(heading)}, {oriel_at(piece.bytes, 0), piece.size}}});
}

static oriel_status_t receive_from(relay_t *relay, int rank, size_t *size_p)
{
    oriel_group_t *group = relay->group;
    oriel_peer_t *peer = oriel_port_peer(&group->port, rank);
    oriel_wait_t wait = oriel_wait_on(&group->port, ORIEL_CAUSE_FENCE, rank);
    oriel_status_t status = ORIEL_OK;
    free(relay->received);
    while ((relay->received = oriel_control_message_take_any(peer, group->id, size_p)) == NULL &&
           status == ORIEL_OK) {
        status = oriel_wait_step_for_data(&wait, peer);
    }
    /* The sender may have finished, and closed its context, since it sent this. */
    return relay->received != NULL ? ORIEL_OK : status;
}

/* Returns the text in which to write the cause. */
static oriel_text_t fail_with(relay_t *relay, oriel_status_t verdict)
{
    relay->verdict = verdict;
    return oriel_text_in(relay->cause, sizeof(relay->cause));
}

static void note_difference(relay_t *relay, int rank, const oriel_signature_t *signature)
{
    oriel_text_t text = fail_with(relay, ORIEL_ERR_ARGUMENT);
    oriel_text_add(&text, "rank %d is in another collective call than rank %d: ", rank,
                   relay->group->rank);
    oriel_text_add_signature(&text, signature);
    oriel_text_add(&text, ", and not ");
    oriel_text_add_signature(&text, &relay->payload->signature);
}

/* Returns false if the message is malformed. */
static bool open_message(relay_t *relay, const oriel_step_t *step, size_t size)
{
    if (size == 0) {
        oriel_text_t text = fail_with(relay, ORIEL_ERR_PEER_FAILED);
        oriel_text_add(&text, "rank %d has closed its context", step->rank);
        return true;
    }
    heading_t heading;
    if (size < sizeof(heading)) {
        return false;
    }
    memcpy(&heading, relay->received, sizeof(heading));
    const oriel_piece_t piece = {relay->received + sizeof(heading), size - sizeof(heading),
                                 heading.wanted};
    if (heading.signature.kind == FAILURE) {
        oriel_text_t text = fail_with(relay, (oriel_status_t)heading.signature.count);
        oriel_text_add(&text, "%.*s", (int)oriel_min(piece.size, ORIEL_ERROR_MAX), piece.bytes);
        return relay->verdict != ORIEL_OK;
    }
    if (memcmp(&heading.signature, &relay->payload->signature, sizeof(heading.signature)) != 0) {
        note_difference(relay, step->rank, &heading.signature);
        return true;
    }
    return relay->payload->take(relay->payload, step, &piece);
}

static oriel_status_t take(relay_t *relay, const oriel_step_t *step)
{
    if (step->rank == relay->group->rank) {
        if (relay->verdict == ORIEL_OK) {
            relay->payload->take(relay->payload, step, NULL);
        }
        return ORIEL_OK;
    }
    size_t size = 0;
    oriel_status_t status = receive_from(relay, step->rank, &size);
    if (status == ORIEL_OK && relay->verdict == ORIEL_OK && !open_message(relay, step, size)) {
        oriel_text_t text = fail_with(relay, ORIEL_ERR_RUNTIME);
        oriel_text_add(&text, "rank %d has sent a malformed message", step->rank);
    }
    return status;
}

static oriel_status_t follow_schedule(relay_t *relay)
{
    oriel_group_t *group = relay->group;
    oriel_status_t status = oriel_port_check(&group->port);
    oriel_lane_borrow(oriel_net_lane(group->net));
    if (group->schedule.is_root && group->nodes.leaders.count > 1) {
        oriel_lane_mute(oriel_net_lane(group->net)); /* other nodes may send before it waits */
    }
    for (int i = 0; status == ORIEL_OK && i < group->schedule.step_count; i++) {
        const oriel_step_t *step = &group->schedule.steps[i];
        status = oriel_step_sends(step) ? give(relay, step) : take(relay, step);
    }
    oriel_port_note_all_present(&group->port);
    oriel_lane_leave(oriel_net_lane(group->net));
    free(relay->received);
    return status;
}

oriel_status_t oriel_group_relay(oriel_group_t *group, oriel_status_t status,
                                 oriel_payload_t *payload)
{
    relay_t relay; /* an initialiser would clear the cause, which takes as long as a message */
    relay.group = group;
    relay.payload = payload;
    relay.received = NULL;
    relay.verdict = ORIEL_OK;
    if (status != ORIEL_OK) {
        oriel_text_t text = fail_with(&relay, status);
        oriel_text_add(&text, "rank %d failed: %s", group->rank, oriel_last_error());
    }
    status = follow_schedule(&relay);
    if (status != ORIEL_OK) {
        return oriel_group_break_off(group, status);
    }
    return relay.verdict == ORIEL_OK ? ORIEL_OK : oriel_fail(relay.verdict, "%s", relay.cause);
}

oriel_status_t oriel_group_break_off(oriel_group_t *group, oriel_status_t status)
{
    if (!oriel_group_is_open(group)) {
        return status;
    }
    if (status == ORIEL_ERR_NO_MEMORY && !oriel_port_is_revoked(&group->port)) {
        oriel_net_fail_self(group->net, "it had no memory to send a message");
    }
    oriel_failures_announce(&group->port);
    return oriel_port_is_revoked(&group->port) ? oriel_port_check(&group->port) : status;
}
