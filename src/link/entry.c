#include "link/entry.h"

#include "base/error.h"
#include "link/completion.h"
#include "net/lifecycle.h"

void oriel_link_drop_keys(oriel_link_t *link)
{
    if (link->deferrer != NULL) {
        link->deferrer->destroy(link->deferrer);
        link->deferrer = NULL;
    }
    for (size_t i = 0; i < ORIEL_COUNT_OF(link->keys); i++) {
        if (link->keys[i] != NULL) {
            ucp_rkey_destroy(link->keys[i]);
            link->keys[i] = NULL;
        }
    }
}

/* An acknowledgement that is on its way to the old lane is lost, so credits must be left. */
static bool can_move(oriel_link_t *link)
{
    oriel_link_check_idle(link);
    return link->users == 0 && !oriel_peek(&link->busy) && link->batch == NULL &&
           oriel_list_is_empty(&link->background) &&
           link->sent - link->applied <= ORIEL_CREDITS / 2;
}

/* Has the locks of both lanes. `endpoint` is NULL if the link cannot have the new one. */
static void switch_lanes(oriel_link_t *link, oriel_lane_t *lane, oriel_endpoint_t *endpoint)
{
    uint64_t id = endpoint != NULL ? oriel_table_add(oriel_lane_links(lane), link) : 0;
    link->stays = true;
    link->collisions = 0;
    if (id == 0) {
        return;
    }
    oriel_table_remove(oriel_lane_links(oriel_link_lane(link)), link->id);
    oriel_link_drop_keys(link);
    oriel_task_cancel(&link->releasing);
    link->id = id;
    link->endpoint = endpoint;
    link->ack_due = link->applied;
    link->channels->lanes |= 1U << oriel_lane_index(lane);
    atomic_store_explicit(&link->lane, lane, memory_order_release);
}

/* Has no lock, so another thread may use or move the link first. */
static void move(oriel_link_t *link, oriel_lane_t *first)
{
    oriel_saved_error_t earlier;
    oriel_error_save(&earlier);
    oriel_lane_t *lane = oriel_lane_of_thread(oriel_lane_net(first));
    oriel_endpoint_t *endpoint = NULL;
    if (lane != NULL) {
        oriel_lane_enter(lane);
        endpoint = oriel_lane_connect(lane, link->peer);
    }
    oriel_lane_enter(first);
    if (oriel_link_lane(link) == first && can_move(link)) {
        switch_lanes(link, lane, endpoint);
    }
    oriel_lane_leave(first);
    if (lane != NULL) {
        oriel_lane_leave(lane);
    }
    oriel_error_restore(&earlier);
}

void oriel_link_enter_slowly(oriel_link_t *link, oriel_lane_t *lane, bool collided)
{
    if (oriel_link_lane(link) == lane) {
        oriel_link_count_collision(link, collided);
        if (link->collisions < ORIEL_COLLISIONS_BEFORE_MOVE || !can_move(link)) {
            return;
        }
        oriel_lane_leave(lane);
        move(link, lane);
        oriel_lane_enter(lane);
    }
    if (oriel_link_lane(link) != lane) {
        oriel_lane_leave(lane);
        oriel_lane_enter(link->lane);
    }
}
