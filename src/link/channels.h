/* Opening and closing a window's links and inboxes. Calls must not have a lane's lock. */
#ifndef ORIEL_LINK_CHANNELS_H
#define ORIEL_LINK_CHANNELS_H

#include "link/link.h"

static inline oriel_port_t *oriel_channels_port(oriel_channels_t *channels)
{
    return &channels->port;
}

static inline oriel_channels_t *oriel_channels_of(const oriel_port_t *port)
{
    return ORIEL_CONTAINER_OF(oriel_at(port, 0), oriel_channels_t, port);
}

static inline bool oriel_channels_are_revoked(const oriel_channels_t *channels)
{
    return oriel_port_is_revoked(&channels->port);
}

/* The port has been set up. From here on, batches are served. */
oriel_status_t oriel_channels_open(oriel_channels_t *channels, const oriel_port_ops_t *ops,
                                   oriel_serve_t serve);

/* Drops whatever is still outstanding. Harmless if the channels are not open. */
void oriel_channels_close(oriel_channels_t *channels);

/* The link to `rank`, or NULL if there has been no need for one. */
static inline oriel_link_t *oriel_channels_link(const oriel_channels_t *channels, int rank)
{
    return atomic_load_explicit(&channels->of[rank].link, memory_order_acquire);
}

/* Finds that link, or makes it. */
oriel_status_t oriel_channels_connect(oriel_channels_t *channels, int rank, oriel_link_t **link_p);

/* Calls `visit` for each link that is busy, with the lock of its lane. `visit` must not wait. */
void oriel_channels_visit_busy(oriel_channels_t *channels,
                               void (*visit)(oriel_link_t *link, void *arg), void *arg);

static inline bool oriel_channels_work_in_background(const oriel_channels_t *channels)
{
    return channels->in_background > 0;
}

/* Whether any link of the window is busy. */
static inline bool oriel_channels_are_busy(const oriel_channels_t *channels)
{
    for (unsigned left = channels->lanes; left != 0; left &= left - 1) {
        if (channels->busy[__builtin_ctz(left)].count > 0) {
            return true;
        }
    }
    return false;
}

#endif
