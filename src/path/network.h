/* What the paths that use a target's link have in common. */
#ifndef ORIEL_PATH_NETWORK_H
#define ORIEL_PATH_NETWORK_H

#include "link/entry.h"
#include "path/flush.h"

/* Finds the target's link or makes it, and enters it. */
static ORIEL_INLINE oriel_status_t oriel_target_enter(oriel_target_t *target, oriel_link_t **link_p)
{
    oriel_link_t *link = oriel_target_link(target);
    if (ORIEL_UNLIKELY(link == NULL)) {
        oriel_status_t status =
            oriel_channels_connect(&target->all->channels, target->rank, link_p);
        if (status != ORIEL_OK) {
            return status;
        }
        link = *link_p;
    }
    oriel_link_enter(link);
    *link_p = link;
    return ORIEL_OK;
}

/* Completes the link's accesses if this one could overtake one of them. It has entered the link. */
static ORIEL_INLINE oriel_status_t oriel_target_keep_order(oriel_target_t *target,
                                                           const oriel_link_t *link,
                                                           const oriel_access_t *access,
                                                           oriel_way_t way)
{
    return ORIEL_UNLIKELY(oriel_link_conflicts(link, way, oriel_access_range(access)))
               ? oriel_target_await(target, ORIEL_FLUSH_REMOTE)
               : ORIEL_OK;
}

/* The same for a path that completes within its call, and has not entered the link. */
static inline oriel_status_t oriel_target_await_earlier(oriel_target_t *target,
                                                        const oriel_access_t *access)
{
    if (!oriel_target_is_busy(target)) {
        return ORIEL_OK;
    }
    oriel_link_t *link = oriel_target_link(target);
    oriel_way_t way =
        oriel_access_writes_at(access, access->begin) ? ORIEL_WAY_CPU_WRITE : ORIEL_WAY_CPU_READ;
    oriel_link_enter(link);
    oriel_status_t status = oriel_target_keep_order(target, link, access, way);
    oriel_link_leave(link);
    return status;
}

/* Starts the access on the link, and records it there. `request` may be NULL. */
typedef oriel_status_t (*oriel_send_t)(oriel_target_t *target, oriel_link_t *link,
                                       const oriel_access_t *access, oriel_request_t *request);

/* Calls `send` within the link, after the accesses that it must follow, and with its request. */
static ORIEL_INLINE oriel_status_t oriel_target_send(oriel_target_t *target,
                                                     const oriel_access_t *access, oriel_way_t way,
                                                     oriel_send_t send)
{
    oriel_link_t *link;
    oriel_status_t status = oriel_target_enter(target, &link);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_request_t *request = NULL;
    status = oriel_target_keep_order(target, link, access, way);
    if (status == ORIEL_OK && access->request_p != NULL) {
        status = oriel_request_create(oriel_link_lane(link), oriel_link_port(link), target->rank,
                                      oriel_access_range(access).low, &request);
    }
    if (status == ORIEL_OK) {
        status = send(target, link, access, request);
    }
    if (request != NULL) {
        *access->request_p = oriel_request_hand_over(request, oriel_link_port(link), status);
    }
    if (ORIEL_UNLIKELY(status != ORIEL_OK) && oriel_port_is_revoked(oriel_link_port(link))) {
        /* The parts that did start still have the caller's buffers. */
        status = oriel_target_await(target, ORIEL_FLUSH_LOCAL);
    }
    oriel_link_leave(link);
    return status;
}

#endif
