#include "check/order.h"

#include "base/hash.h"
#include "check/claim.h"
#include "check/clock.h"
#include "check/courier.h"
#include "net/control_message.h"
#include "net/wait.h"
#include "path/flush.h"

#include <stdlib.h>

static oriel_status_t note_lock(oriel_queue_t *queue, oriel_site_t *site, bool exclusive,
                                bool asserts_no_check)
{
    if (!asserts_no_check) {
        oriel_courier_meet(
            queue, 0,
            ORIEL_POINT(exclusive ? ORIEL_POINT_ANY_UNLOCK : ORIEL_POINT_EXCLUSIVE_UNLOCK));
        oriel_courier_deliver(queue->watch->checker, false);
    }
    oriel_frozen_clock_release(queue->lock.clock);
    oriel_status_t status = oriel_outset_begin(queue->watch, site, &queue->lock);
    queue->lock.use.kind = exclusive ? ORIEL_USE_EXCLUSIVE_LOCK : ORIEL_USE_SHARED_LOCK;
    queue->lock.use.asserts_no_check = asserts_no_check;
    queue->is_locked = status == ORIEL_OK;
    return status;
}

/* The grant depends on other ranks' programs, and so is awaited without the turn. */
oriel_status_t oriel_order_lock(oriel_watch_t *watch, int rank, oriel_site_t *site, bool exclusive,
                                bool asserts_no_check)
{
    oriel_status_t status =
        oriel_target_flush(oriel_window_target(watch->window, rank), ORIEL_FLUSH_GRANT);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_turn_begin(watch->checker);
    oriel_queue_t *queue = oriel_queue_of(watch, rank);
    if (queue == NULL) {
        status = ORIEL_ERR_NO_MEMORY;
    } else if (!queue->is_locked) {
        status = note_lock(queue, site, exclusive, asserts_no_check);
    }
    oriel_turn_end(watch->checker);
    return status;
}

oriel_status_t oriel_order_lock_if_due(oriel_watch_t *watch, int rank)
{
    oriel_site_t *site = watch->lock_all;
    const oriel_queue_t *queue = __atomic_load_n(&watch->queues[rank], __ATOMIC_ACQUIRE);
    return site == NULL || (queue != NULL && queue->is_locked)
               ? ORIEL_OK
               : oriel_order_lock(watch, rank, site, false, watch->lock_all_asserts_no_check);
}

static void note_unlock(oriel_queue_t *queue, const oriel_use_t *end)
{
    oriel_use_t use = queue->lock.use;
    use.ended = end->ended;
    use.ended_at = end->ended_at;
    oriel_courier_add(queue, &queue->lock, &use, (oriel_stretch_t){.end = 1});
    oriel_points_t points = ORIEL_POINT(ORIEL_POINT_ANY_UNLOCK);
    points |= use.kind == ORIEL_USE_EXCLUSIVE_LOCK ? ORIEL_POINT(ORIEL_POINT_EXCLUSIVE_UNLOCK) : 0;
    oriel_courier_meet(queue, use.asserts_no_check ? 0 : points, 0);
    queue->is_locked = false;
}

void oriel_order_unlock(oriel_watch_t *watch, oriel_queue_t *queue)
{
    const oriel_use_t end = oriel_clock_end(watch->checker);
    if (queue != NULL) {
        note_unlock(queue, &end);
    } else {
        watch->lock_all = NULL;
        ORIEL_LIST_FOR_EACH (node, &watch->used_queues) {
            if (oriel_queue_at(node)->is_locked) {
                note_unlock(oriel_queue_at(node), &end);
            }
        }
    }
    oriel_courier_deliver(watch->checker, true);
}

void oriel_order_release(oriel_checker_t *checker, uint64_t *clock)
{
    oriel_turn_begin(checker);
    oriel_courier_deliver(checker, true);
    oriel_clock_hand_on(checker, clock);
    oriel_turn_end(checker);
}

typedef struct exchange {
    oriel_port_t *port;
    uint64_t topic;
    uint64_t *clock; /* NULL if it is blind */
    size_t length;
} exchange_t;

static oriel_status_t swap_clocks(exchange_t *exchange, int to, int from)
{
    oriel_port_t *port = exchange->port;
    size_t size = exchange->clock != NULL ? exchange->length * sizeof(uint64_t) : 0;
    if (!oriel_control_message_send(oriel_port_peer(port, to), ORIEL_AM_DATA, exchange->topic,
                                    oriel_body_of(exchange->clock, size))) {
        oriel_net_fail_self(oriel_port_net(port), "it had no memory to send a message");
    }
    oriel_wait_t wait = oriel_wait_on(port, ORIEL_CAUSE_FENCE, from);
    oriel_status_t status = ORIEL_OK;
    size_t taken = 0;
    void *other = NULL;
    while (status == ORIEL_OK &&
           (other = oriel_control_message_take_any(oriel_port_peer(port, from), exchange->topic,
                                                   &taken)) == NULL) {
        status = oriel_wait_step_locked(&wait);
    }
    if (exchange->clock != NULL && other != NULL && taken == size) {
        oriel_clock_merge(exchange->clock, other, exchange->length);
    } else if (exchange->clock != NULL) {
        exchange->clock[ORIEL_CLOCK_BLIND] = true;
    }
    free(other);
    return status;
}

/* Dissemination: after each round, a rank has the clocks of twice as many. */
void oriel_order_all(oriel_checker_t *checker, oriel_port_t *port, uint64_t topic)
{
    exchange_t exchange = {port, oriel_hash_number(topic, ORIEL_AM_CHECK),
                           calloc(checker->clock_length, sizeof(uint64_t)), checker->clock_length};
    if (exchange.clock != NULL) {
        oriel_order_release(checker, exchange.clock);
    }
    const int64_t size = oriel_port_size(port);
    const int64_t own = oriel_port_rank(port);
    oriel_lane_t *lane = oriel_net_lane(checker->net);
    oriel_status_t status = ORIEL_OK;
    oriel_lane_enter(lane);
    for (int64_t distance = 1; status == ORIEL_OK && distance < size; distance *= 2) {
        status = swap_clocks(&exchange, (int)((own + distance) % size),
                             (int)((own + size - distance) % size));
    }
    oriel_lane_leave(lane);
    oriel_clock_take_in(checker, exchange.clock, exchange.length);
    oriel_findings_publish(checker);
    free(exchange.clock);
}

/* Threads may be in fences of several windows of one group at once. */
void oriel_order_window(oriel_watch_t *watch)
{
    oriel_port_t *port = oriel_window_port(watch->window);
    uint64_t group = oriel_group_id(oriel_window_group(watch->window));
    oriel_order_all(watch->checker, port, oriel_hash_number(group, oriel_port_remote_id(port, 0)));
}
