/* Ending connections: one to a peer that has failed, or all as the context closes. */
#ifndef ORIEL_NET_DISCONNECT_H
#define ORIEL_NET_DISCONNECT_H

#include "net/endpoint.h"

/* For a severed peer. Where UCX can, it cancels what is on its way. Needs the lane's lock. */
void oriel_endpoint_sever(oriel_endpoint_t *endpoint);

/* Waits, for a limited time, for the peers that are connecting back. No other thread runs. */
void oriel_endpoints_await_welcomes(oriel_net_t *net);

/* Lets what was sent leave, for a limited time, and closes every endpoint. No other thread runs. */
void oriel_endpoints_close(oriel_net_t *net);

#endif
