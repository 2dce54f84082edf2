/*
 * Taking the lock of a link's lane. A link starts on the first lane. If threads keep colliding
 * there, the link moves to the lane of the thread that uses it, at a moment when it is idle. So the
 * accesses of one origin to one target of a window are never on two lanes at once.
 */
#ifndef ORIEL_LINK_ENTRY_H
#define ORIEL_LINK_ENTRY_H

#include "link/link.h"

/* A new lane costs milliseconds and a connection, so a few chance collisions do not open one. */
enum { ORIEL_COLLISIONS_BEFORE_MOVE = 16 };

/* The slow half of oriel_link_enter(). The caller has the lock of `lane`. */
void oriel_link_enter_slowly(oriel_link_t *link, oriel_lane_t *lane, bool collided);

static inline void oriel_link_count_collision(oriel_link_t *link, bool collided)
{
    link->collisions += collided && !link->stays && link->collisions < ORIEL_COLLISIONS_BEFORE_MOVE;
}

/* A link that is pinned stays on its lane, even while the lock is released. */
static inline void oriel_link_pin(oriel_link_t *link)
{
    link->users++;
}

static inline void oriel_link_unpin(oriel_link_t *link)
{
    link->users--;
}

/* Takes the lock and pins the link. Must not have a lane's lock. */
static ORIEL_INLINE void oriel_link_enter(oriel_link_t *link)
{
    oriel_lane_t *lane = atomic_load_explicit(&link->lane, memory_order_acquire);
    bool collided = oriel_lane_enter(lane);
    if (ORIEL_UNLIKELY(collided || oriel_link_lane(link) != lane ||
                       link->collisions >= ORIEL_COLLISIONS_BEFORE_MOVE)) {
        oriel_link_enter_slowly(link, lane, collided);
    }
    oriel_link_pin(link);
}

static ORIEL_INLINE void oriel_link_leave(oriel_link_t *link)
{
    oriel_link_unpin(link);
    oriel_lane_leave(oriel_link_lane(link));
}

/* Destroys the unpacked keys, which belong to an endpoint. Needs the lock. */
void oriel_link_drop_keys(oriel_link_t *link);

#endif
