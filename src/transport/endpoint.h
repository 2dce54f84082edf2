/* Connections to peers. Calls need the worker's lock. */
#ifndef ORIEL_TRANSPORT_ENDPOINT_H
#define ORIEL_TRANSPORT_ENDPOINT_H

#include "transport/peer.h"

/* Makes peer->endpoint unless it exists. UCX connects in the background, and a peer that it
 * cannot connect to has failed. */
oriel_status_t oriel_endpoint_open(oriel_peer_t *peer);

/* Sets for_atomics in an endpoint that is open. */
oriel_status_t oriel_endpoint_open_for_atomics(oriel_peer_t *peer);

/* Nothing more is sent to a failed peer, and where UCX can, it cancels what is on its way. */
void oriel_endpoint_sever(oriel_peer_t *peer);

/* Lets what was sent leave, for a limited time, and closes every endpoint. */
void oriel_endpoints_close(oriel_worker_t *worker);

#endif
