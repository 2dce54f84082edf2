#include "group/relay.h"

#include "base/error.h"
#include "net/control_message.h"
#include "net/wait.h"

#include <stdlib.h>

/* Every message starts with this. */
typedef struct heading {
    int32_t misfit; /* a rank that gave another size, or -1; the rest goes on, so that all hear */
    int32_t first;  /* these two are the records that a rank wants from its leader */
    int32_t count;
} heading_t;

typedef struct relay {
    oriel_group_t *group;
    size_t size;
    heading_t own;
    char *records; /* at a leader: all of them, node by node */
} relay_t;

static oriel_status_t send_to(relay_t *relay, int rank, oriel_body_t body)
{
    oriel_group_t *group = relay->group;
    oriel_peer_t *peer = oriel_port_peer(&group->port, rank);
    body.parts[0] = (struct iovec){&relay->own, sizeof(relay->own)};
    if (!oriel_control_message_send(peer, ORIEL_AM_DATA, group->id, body)) {
        return oriel_fail_no_memory("an all-gather's message");
    }
    /* A message is a copy, so a leader lets each leave before it makes the next. */
    oriel_wait_t wait = oriel_wait_on(&group->port, ORIEL_CAUSE_FENCE, rank);
    const oriel_endpoint_t *endpoint = oriel_endpoint_find(oriel_net_lane(group->net), peer, 0);
    oriel_status_t status = oriel_port_check(&group->port);
    return status == ORIEL_OK && endpoint != NULL ? oriel_wait_for_sends(&wait, endpoint) : status;
}

static oriel_status_t receive_from(relay_t *relay, int rank, oriel_body_t body, heading_t *heading)
{
    oriel_group_t *group = relay->group;
    oriel_peer_t *peer = oriel_port_peer(&group->port, rank);
    oriel_wait_t wait = oriel_wait_on(&group->port, ORIEL_CAUSE_FENCE, rank);
    *heading = (heading_t){.misfit = rank}; /* which stays if the message has the wrong size */
    body.parts[0] = (struct iovec){heading, sizeof(*heading)};
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK &&
           oriel_control_message_take(peer, group->id, body) == ORIEL_NOT_YET) {
        status = oriel_wait_step_locked(&wait);
    }
    if (heading->first < 0 || heading->count < 0 || heading->count > group->size - heading->first) {
        *heading = (heading_t){.misfit = rank};
    }
    if (relay->own.misfit < 0) {
        relay->own.misfit = heading->misfit;
    }
    return status;
}

/* These two leave the first part of the body for the heading. */
static oriel_body_t body_of(const relay_t *relay, const void *records, int count)
{
    return (oriel_body_t){.parts[1] = {oriel_at(records, 0), (size_t)count * relay->size}};
}

/* The records of `count` nodes from `first` on, which may wrap around the last node. */
static oriel_body_t body_of_nodes(const relay_t *relay, size_t first, size_t count)
{
    const oriel_nodes_t *nodes = &relay->group->nodes;
    size_t end = oriel_min(first + count, (size_t)nodes->leaders.count);
    int start = nodes->starts[first];
    oriel_body_t body =
        body_of(relay, relay->records + (size_t)start * relay->size, nodes->starts[end] - start);
    body.parts[2] =
        (struct iovec){relay->records, (size_t)nodes->starts[first + count - end] * relay->size};
    return body;
}

static oriel_status_t follow(relay_t *relay, const void *mine, oriel_wanted_t wanted)
{
    int leader = relay->group->nodes.near.ranks[0];
    heading_t heading;
    oriel_status_t status = send_to(relay, leader, body_of(relay, mine, 1));
    return status == ORIEL_OK
               ? receive_from(relay, leader, body_of(relay, wanted.records, wanted.count), &heading)
               : status;
}

static oriel_status_t collect(relay_t *relay, const void *mine, heading_t *requests)
{
    const oriel_nodes_t *nodes = &relay->group->nodes;
    char *record = relay->records + (size_t)nodes->starts[nodes->leaders.own] * relay->size;
    if (relay->size > 0) {
        memcpy(record, mine, relay->size);
    }
    oriel_status_t status = ORIEL_OK;
    for (int i = 1; status == ORIEL_OK && i < nodes->near.count; i++) {
        record += relay->size;
        status = receive_from(relay, nodes->near.ranks[i], body_of(relay, record, 1), &requests[i]);
    }
    return status;
}

/* A round of Bruck's algorithm, before which each leader has the records of `held` nodes. */
static oriel_status_t run_round(relay_t *relay, size_t held)
{
    const oriel_team_t *leaders = &relay->group->nodes.leaders;
    size_t own = (size_t)leaders->own;
    size_t nodes = (size_t)leaders->count;
    size_t end = oriel_min(held * (size_t)leaders->radix, nodes);
    oriel_status_t status = ORIEL_OK;
    for (size_t step = held; status == ORIEL_OK && step < end; step += held) {
        status = send_to(relay, leaders->ranks[(own + nodes - step) % nodes],
                         body_of_nodes(relay, own, oriel_min(held, nodes - step)));
    }
    for (size_t step = held; status == ORIEL_OK && step < end; step += held) {
        size_t from = (own + step) % nodes;
        heading_t heading;
        status = receive_from(relay, leaders->ranks[from],
                              body_of_nodes(relay, from, oriel_min(held, nodes - step)), &heading);
    }
    return status;
}

static void copy_by_rank(const relay_t *relay, oriel_wanted_t wanted)
{
    const int *positions = relay->group->nodes.positions + wanted.first;
    for (size_t i = 0; relay->size > 0 && i < (size_t)wanted.count; i++) {
        memcpy(wanted.records + i * relay->size,
               relay->records + (size_t)positions[i] * relay->size, relay->size);
    }
}

/* Ranks mostly want the same, which is put into `room` only once. */
static oriel_status_t answer(relay_t *relay, const heading_t *requests, char *room)
{
    const oriel_team_t *near = &relay->group->nodes.near;
    oriel_wanted_t held = {.records = room};
    oriel_status_t status = ORIEL_OK;
    for (int i = 1; status == ORIEL_OK && i < near->count; i++) {
        if (requests[i].first != held.first || requests[i].count != held.count) {
            held = (oriel_wanted_t){requests[i].first, requests[i].count, room};
            copy_by_rank(relay, held);
        }
        status = send_to(relay, near->ranks[i], body_of(relay, room, held.count));
    }
    return status;
}

static oriel_status_t lead(relay_t *relay, const void *mine, oriel_wanted_t wanted)
{
    size_t near = (size_t)relay->group->nodes.near.count;
    size_t total = (size_t)relay->group->size * relay->size;
    heading_t *requests = calloc(near > 1 ? 2 : 1, near * sizeof(heading_t) + total);
    if (requests == NULL) {
        return oriel_fail_no_memory("an all-gather");
    }
    relay->records = (char *)(requests + near);
    oriel_status_t status = collect(relay, mine, requests);
    const oriel_team_t *leaders = &relay->group->nodes.leaders;
    for (long held = 1; status == ORIEL_OK && held < leaders->count; held *= leaders->radix) {
        status = run_round(relay, (size_t)held);
    }
    if (status == ORIEL_OK) {
        status = answer(relay, requests, relay->records + total);
        copy_by_rank(relay, wanted);
    }
    free(requests);
    return status;
}

oriel_status_t oriel_group_relay(oriel_group_t *group, const void *mine, size_t size,
                                 oriel_wanted_t wanted)
{
    oriel_status_t status = oriel_port_check(&group->port);
    if (status != ORIEL_OK || group->size == 1) {
        if (size > 0 && wanted.count > 0) {
            memmove(wanted.records, mine, size);
        }
        return status;
    }
    relay_t relay = {.group = group, .size = size, .own = {-1, wanted.first, wanted.count}};
    oriel_lane_enter(oriel_net_lane(group->net));
    status = group->nodes.near.own == 0 ? lead(&relay, mine, wanted) : follow(&relay, mine, wanted);
    oriel_port_note_all_present(&group->port);
    oriel_lane_leave(oriel_net_lane(group->net));
    if (status == ORIEL_OK && relay.own.misfit >= 0) {
        return oriel_fail(ORIEL_ERR_ARGUMENT,
                          "rank %d is in another collective call, or gave another size",
                          relay.own.misfit);
    }
    return status;
}
