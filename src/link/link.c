#include "link/link.h"

/*
 * Whatever else goes to that peer waits behind these bytes. They take a 100 Gbit/s link about a
 * millisecond, which is ample to keep it busy.
 */
#define IN_FLIGHT_MAX (16 * ORIEL_MIB)

void oriel_link_mark_busy(oriel_link_t *link)
{
    if (!oriel_peek(&link->busy)) {
        oriel_busy_links_t *busy = &link->channels->busy[oriel_lane_index(oriel_link_lane(link))];
        oriel_poke(&link->busy, true);
        oriel_poke(&busy->count, oriel_peek(&busy->count) + 1);
        oriel_list_append(&busy->list, &link->busy_node);
    }
}

void oriel_link_send(oriel_link_t *link, bool wants_ack, const void *attachment, size_t size)
{
    oriel_packet_t *batch = link->batch;
    if (batch == NULL || link->barred) {
        return;
    }
    link->batch = NULL;
    oriel_task_cancel(&link->sending);
    link->sent++;
    /* Acknowledgements return credits before they run out, and tell of a lock's grant. */
    wants_ack |= link->sent - link->ack_due >= ORIEL_CREDITS / 2 || link->gate == link->sent;
    if (wants_ack) {
        link->ack_due = link->sent;
    }
    *(oriel_batch_header_t *)oriel_packet_bytes(batch) =
        (oriel_batch_header_t){.port = link->remote_port,
                               .link = link->id,
                               .sequence = link->sent,
                               .origin = (uint32_t)oriel_port_rank(oriel_link_port(link)),
                               .lane = (uint16_t)oriel_lane_index(oriel_link_lane(link)),
                               .wants_ack = wants_ack};
    oriel_packet_send(batch, attachment, size);
}

oriel_status_t oriel_link_send_for_good(oriel_link_t *link, bool wants_ack)
{
    oriel_link_send(link, wants_ack && link->owed > link->ack_due, NULL, 0);
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
    return oriel_wait_until_sent(&wait, link->endpoint);
}

/* Work that waits for a lock leaves half the slots to work that can go on, and may release one. */
bool oriel_link_has_slot(const oriel_link_t *link)
{
    const oriel_pool_t *slots = oriel_lane_slots(oriel_link_lane(link));
    size_t spared = oriel_link_awaits_grant(link) ? (oriel_pool_count(slots) + 1) / 2 : 0;
    return link->bytes_in_flight < IN_FLIGHT_MAX && oriel_pool_available(slots) > spared;
}

/* The open batch may grow for it. */
static bool fits(oriel_link_t *link, size_t size, unsigned needs)
{
    if ((needs & ORIEL_NEED_SHORT_BATCH) != 0 &&
        oriel_packet_size(link->batch) + size > ORIEL_ATTACHED_HEAD_MAX) {
        return false;
    }
    return oriel_packet_room(link->batch) >= size ||
           (oriel_packet_grow(&link->batch, link->barred) &&
            oriel_packet_room(link->batch) >= size);
}

bool oriel_link_try_reserve(oriel_link_t *link, size_t size, unsigned needs)
{
    if (oriel_port_is_revoked(oriel_link_port(link)) ||
        ((needs & ORIEL_NEED_SLOT) != 0 && !oriel_link_has_slot(link)) ||
        (link->barred && (needs & (ORIEL_NEED_SHORT_BATCH | ORIEL_NEED_TO_SEND)) != 0)) {
        return false;
    }
    if (link->batch != NULL) {
        if (fits(link, size, needs)) {
            return true;
        }
        oriel_link_send(link, false, NULL, 0);
    }
    if (link->batch != NULL || link->sent - link->applied >= ORIEL_CREDITS ||
        (link->gate > link->applied && (needs & ORIEL_NEED_NO_GRANT) == 0)) {
        return false;
    }
    link->batch = oriel_packet_take(link->endpoint, ORIEL_PACKET_BATCH, link->barred);
    if (link->batch == NULL) {
        return false;
    }
    oriel_packet_append(link->batch, sizeof(oriel_batch_header_t));
    oriel_lane_schedule_send(oriel_link_lane(link), &link->sending);
    return true;
}

oriel_status_t oriel_link_reserve(oriel_link_t *link, size_t size, unsigned needs)
{
    if (oriel_link_try_reserve(link, size, needs)) {
        return ORIEL_OK;
    }
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
    oriel_status_t status;
    do {
        status = oriel_wait_step_locked(&wait);
    } while (status == ORIEL_OK && !oriel_link_try_reserve(link, size, needs));
    return status;
}

void oriel_link_lift_bar(oriel_link_t *link, bool granted)
{
    link->barred = false;
    oriel_task_cancel(&link->sending);
    if (link->batch != NULL && granted) {
        oriel_lane_schedule_send(oriel_link_lane(link), &link->sending);
    } else if (link->batch != NULL) {
        oriel_packet_drop(link->batch);
        link->batch = NULL;
    }
    if (link->held > 0 && granted) {
        oriel_lane_schedule(oriel_link_lane(link), &link->releasing);
    }
}
