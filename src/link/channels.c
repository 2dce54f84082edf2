#include "link/channels.h"

#include "base/error.h"
#include "base/sparse.h"
#include "link/entry.h"
#include "link/inbox.h"
#include "link/transfer.h"

#include <stdlib.h>

static size_t size_of(const oriel_channels_t *channels)
{
    return oriel_net_settings(oriel_port_net(&channels->port))->lanes * sizeof(oriel_busy_links_t) +
           (size_t)oriel_port_size(&channels->port) * (sizeof(oriel_channel_t) + sizeof(int));
}

oriel_status_t oriel_channels_open(oriel_channels_t *channels, const oriel_port_ops_t *ops,
                                   oriel_serve_t serve)
{
    size_t lanes = oriel_net_settings(oriel_port_net(&channels->port))->lanes;
    channels->busy = oriel_sparse_allocate(size_of(channels));
    if (channels->busy == NULL) {
        return oriel_fail_no_memory("a window's channels");
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        oriel_list_init(&channels->busy[lane].list);
        atomic_init(&channels->busy[lane].count, 0);
    }
    channels->of = (void *)(channels->busy + lanes);
    channels->used = (void *)(channels->of + oriel_port_size(&channels->port));
    channels->used_count = 0;
    channels->serve = serve;
    return oriel_port_open(&channels->port, ops);
}

static oriel_task_result_t send_open_batch(oriel_task_t *task)
{
    oriel_link_send(ORIEL_CONTAINER_OF(task, oriel_link_t, sending), false, NULL, 0);
    return ORIEL_TASK_DONE;
}

static oriel_status_t create_link(oriel_channels_t *channels, oriel_lane_t *lane, int rank)
{
    oriel_peer_t *peer = oriel_port_peer(&channels->port, rank);
    oriel_endpoint_t *endpoint;
    oriel_status_t status = oriel_endpoint_open(lane, peer, &endpoint);
    if (status != ORIEL_OK) {
        return oriel_port_is_revoked(&channels->port) ? oriel_port_check(&channels->port) : status;
    }
    /* Links that lie side by side may belong to different threads. */
    oriel_link_t *link =
        aligned_alloc(ORIEL_CACHE_LINE, oriel_align_up(sizeof(*link), ORIEL_CACHE_LINE));
    uint64_t id = link != NULL ? oriel_table_add(oriel_lane_links(lane), link) : 0;
    if (id == 0) {
        free(link);
        return oriel_fail_no_memory("a link");
    }
    *link = (oriel_link_t){.lane = lane,
                           .stays = oriel_peer_is_self(peer),
                           .endpoint = endpoint,
                           .channels = channels,
                           .peer = peer,
                           .rank = rank,
                           .id = id,
                           .remote_port = oriel_port_remote_id(&channels->port, rank)};
    oriel_task_init(&link->sending, send_open_batch);
    oriel_task_init(&link->releasing, oriel_transfers_release);
    oriel_list_init(&link->operations);
    oriel_list_init(&link->background);
    oriel_list_init(&link->busy_node);
    channels->lanes |= 1;
    oriel_channels_use(channels, rank)->link = link;
    return ORIEL_OK;
}

oriel_status_t oriel_channels_connect(oriel_channels_t *channels, int rank, oriel_link_t **link_p)
{
    oriel_lane_t *lane = oriel_net_lane(oriel_port_net(&channels->port));
    oriel_lane_enter(lane);
    oriel_status_t status =
        channels->of[rank].link == NULL ? create_link(channels, lane, rank) : ORIEL_OK;
    oriel_lane_leave(lane);
    *link_p = channels->of[rank].link;
    return status;
}

/* Tasks pin the link. The first run finishes those that are due, and the later ones the rest. */
static void destroy_link(oriel_link_t *link)
{
    oriel_lane_t *lane = link->lane;
    oriel_lane_enter(lane);
    if (link->users > 0) {
        oriel_lane_run_tasks(lane);
    }
    link->closing = true;
    oriel_operations_abandon(link, true);
    while (link->users > 0 && oriel_lane_run_tasks(lane) > 0) {
    }
    if (link->batch != NULL) {
        oriel_packet_drop(link->batch);
    }
    oriel_task_cancel(&link->sending);
    oriel_task_cancel(&link->releasing);
    oriel_link_drop_keys(link);
    oriel_list_remove(&link->busy_node);
    oriel_table_remove(oriel_lane_links(lane), link->id);
    oriel_lane_leave(lane);
    free(link);
}

void oriel_channels_close(oriel_channels_t *channels)
{
    if (channels->busy == NULL) {
        return;
    }
    oriel_port_close(&channels->port);
    oriel_lane_t *first = oriel_net_lane(oriel_port_net(&channels->port));
    oriel_lane_enter(first);
    for (int i = 0; i < channels->used_count; i++) {
        oriel_inbox_destroy(channels->of[channels->used[i]].inbox);
    }
    oriel_pin_release(channels->pin);
    channels->pin = NULL;
    oriel_lane_leave(first);
    for (int i = 0; i < channels->used_count; i++) {
        oriel_link_t *link = channels->of[channels->used[i]].link;
        if (link != NULL) {
            destroy_link(link);
        }
    }
    oriel_sparse_free(channels->busy, size_of(channels));
    channels->busy = NULL;
    channels->lanes = 0;
}

void oriel_channels_visit_busy(oriel_channels_t *channels,
                               void (*visit)(oriel_link_t *link, void *arg), void *arg)
{
    for (unsigned left = channels->lanes; left != 0; left &= left - 1) {
        unsigned index = (unsigned)__builtin_ctz(left);
        if (channels->busy[index].count == 0) {
            continue;
        }
        oriel_lane_t *lane = oriel_lane_at(oriel_port_net(&channels->port), index);
        bool collided = oriel_lane_enter(lane);
        ORIEL_LIST_FOR_EACH (node, &channels->busy[index].list) {
            oriel_link_t *link = ORIEL_CONTAINER_OF(node, oriel_link_t, busy_node);
            oriel_link_count_collision(link, collided);
            visit(link, arg);
        }
        oriel_lane_leave(lane);
    }
}
