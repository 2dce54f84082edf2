/* Opening and closing a context's end of the network, and its lanes. */
#ifndef ORIEL_NET_LIFECYCLE_H
#define ORIEL_NET_LIFECYCLE_H

#include "net/endpoint.h"

/* The net is all zero before. */
oriel_status_t oriel_net_open(oriel_net_t *net, const oriel_net_config_t *config);

/* Stops the threads and closes the connections. Every window's port has been closed. */
void oriel_net_disconnect(oriel_net_t *net);

/* Follows oriel_net_disconnect(). */
void oriel_net_close(oriel_net_t *net);

/*
 * Returns the calling thread's own lane, and opens it if need be. Threads share these lanes once
 * there are more threads than the setting allows. Returns NULL if there can be no lane but the
 * first. Must not have a lane's lock.
 */
oriel_lane_t *oriel_lane_of_thread(oriel_net_t *net);

/*
 * Connects such a lane to a peer, and sends the peer the lane's address for its replies. Returns
 * NULL if that cannot be done. Needs the lane's lock.
 */
oriel_endpoint_t *oriel_lane_connect(oriel_lane_t *lane, oriel_peer_t *peer);

#endif
