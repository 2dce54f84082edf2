#include "link/completion.h"

#include "base/error.h"

#include <inttypes.h>

void oriel_link_advance(oriel_link_t *link, const oriel_goal_t *goal)
{
    bool needs_ack = goal->applied > link->ack_due && goal->applied > link->applied;
    if (needs_ack && link->batch == NULL) {
        oriel_link_try_reserve(link, 0, ORIEL_NEED_NO_GRANT);
    }
    if (link->batch != NULL) {
        oriel_link_send(link, needs_ack, NULL, 0);
    }
}

oriel_status_t oriel_link_report_refusal(oriel_link_t *link)
{
    if (ORIEL_LIKELY(!link->refusal_unreported)) {
        return ORIEL_OK;
    }
    link->refusal_unreported = false;
    return oriel_fail(ORIEL_ERR_RANGE,
                      "rank %d refused an access to %" PRIu64 " bytes at 0x%" PRIx64
                      ", which it has not attached",
                      link->rank, link->refusal.size, (uint64_t)link->refusal.offset);
}

void oriel_link_check_idle(oriel_link_t *link)
{
    if (!oriel_peek(&link->busy) || !oriel_list_is_empty(&link->operations) || link->barred ||
        oriel_link_deferred(link) > 0) {
        return;
    }
    /* The reads have ended, but writes may still be on their way. */
    unsigned ways = (link->applied < link->owed ? 1U << ORIEL_WAY_BATCH_WRITE : 0) |
                    (link->writes_confirmed < link->writes ? 1U << ORIEL_WAY_UCX_WRITE : 0);
    oriel_footprint_keep(&link->footprint, ways);
    if (ways == 0 && !link->refusal_unreported) {
        oriel_busy_links_t *busy = &link->channels->busy[oriel_lane_index(oriel_link_lane(link))];
        link->calls = 0;
        oriel_list_remove(&link->busy_node);
        atomic_store_explicit(&link->busy, false, memory_order_release);
        atomic_store_explicit(&busy->count, oriel_peek(&busy->count) - 1, memory_order_release);
    }
}

static void take_refusal(oriel_link_t *link, const oriel_refusal_t *refusal)
{
    link->refusal = *refusal;
    link->refusal_unreported = true;
    oriel_link_mark_busy(link);
    if (refusal->size == ORIEL_MALFORMED_SIZE) {
        oriel_peer_fail(link->peer, "it found a message from this rank malformed");
    }
}

void oriel_link_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    oriel_reply_header_t header;
    oriel_link_t *link = oriel_reader_copy(reader, &header, sizeof(header))
                             ? oriel_table_find(oriel_lane_links(lane), header.link)
                             : NULL;
    if (link == NULL || oriel_port_is_revoked(oriel_link_port(link))) {
        return; /* it may be the last acknowledgement for a window that has been freed */
    }
    oriel_peer_note_heard(link->peer);
    oriel_peer_note_reply(link->peer);
    if (header.refusal.count > link->refusal.count) {
        take_refusal(link, &header.refusal);
    }
    bool sound = header.applied <= link->sent;
    while (sound && reader->left > 0) {
        sound = oriel_operation_take_result(link, reader);
    }
    if (!sound) {
        oriel_peer_fail(link->peer, "it sent a malformed reply");
    } else if (header.applied > link->applied) {
        link->applied = header.applied;
    }
    if (link->held > 0 && !oriel_link_awaits_grant(link)) {
        oriel_lane_schedule(lane, &link->releasing);
    }
}

void oriel_links_review(oriel_lane_t *lane)
{
    oriel_link_t *link;
    for (uint32_t cursor = 0; (link = oriel_table_next(oriel_lane_links(lane), &cursor)) != NULL;) {
        if (oriel_port_is_revoked(oriel_link_port(link))) {
            /* What UCX still moves for a peer that may answer uses a buffer, and ends by itself. */
            oriel_operations_abandon(link, oriel_endpoint_is_cut_off(link->endpoint));
        } else if (oriel_link_awaits_grant(link)) {
            oriel_port_expect_all(oriel_link_port(link)); /* any member may hold the lock */
        }
        /* A request's wait knows no link, and may be for a flush as well as for an operation. */
        if (link->users > 0 || !oriel_list_is_empty(&link->operations) ||
            !oriel_list_is_empty(&link->background) || oriel_link_deferred(link) > 0) {
            oriel_peer_expect(link->peer);
        }
    }
}
