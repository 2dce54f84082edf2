/*
 * A directory is the roster of a large group's peer addresses. With it, a rank need not keep a peer
 * for a member until it first uses that member or hears from it.
 */
#ifndef ORIEL_NET_DIRECTORY_H
#define ORIEL_NET_DIRECTORY_H

#include "memory/roster.h"
#include "net/net.h"

/* A peer address tells another context all that it needs to reach this one. */
typedef struct oriel_peer_address {
    uint64_t id;
    uint64_t node_id; /* the same for all contexts that share memory with this one */
    oriel_location_t location;
    oriel_identity_t identity;
    oriel_fd_ticket_t arena;
    oriel_share_t polling; /* none if the context does not share memory */
    uint64_t polling_address;
    uint64_t ucx_size;
    char ucx[]; /* the address of its first lane */
} oriel_peer_address_t;

typedef struct oriel_directory {
    oriel_list_t node;
    oriel_roster_t *addresses;
    atomic_size_t references;
} oriel_directory_t;

/* Makes one with one reference, and takes `addresses` over. Returns NULL if there is no memory. */
oriel_directory_t *oriel_directory_open(oriel_net_t *net, oriel_roster_t *addresses);

/* These two take NULL too. */
void oriel_directory_retain(oriel_directory_t *directory);
void oriel_directory_release(oriel_net_t *net, oriel_directory_t *directory);

/* The addresses that list that context, and its place in them; or NULL. Needs the net's mutex. */
const oriel_roster_t *oriel_directories_find(oriel_net_t *net, uint64_t id, int *place_p);

/* For a net that is closing. */
void oriel_directories_destroy(oriel_net_t *net);

#endif
