/* The arena of another context on this node. The caller serialises the calls on one. */
#ifndef ORIEL_MEMORY_PEER_ARENA_H
#define ORIEL_MEMORY_PEER_ARENA_H

#include "memory/fd_server.h"

#include <stddef.h>

typedef struct oriel_peer_arena {
    oriel_fd_ticket_t ticket;
    bool answered; /* its owner has, at some time */
    int32_t pid;   /* the owner's in this PID namespace, or 0; constant once it has answered */
    int fd;        /* -1 unless the descriptor is kept */
} oriel_peer_arena_t;

void oriel_peer_arena_init(oriel_peer_arena_t *arena, const oriel_fd_ticket_t *ticket);

/*
 * Learns the owner's pid. If the arena `will_be_mapped`, keeps its descriptor while there are
 * plenty, so that mapping needs nothing more of the owner. What fails here is tried again then.
 */
void oriel_peer_arena_meet(oriel_peer_arena_t *arena, bool will_be_mapped);

oriel_status_t oriel_peer_arena_map(oriel_peer_arena_t *arena, size_t offset, size_t size,
                                    char **address_p);

/* True only if the owner has ended for certain, or has closed the arena. */
bool oriel_peer_arena_is_orphaned(oriel_peer_arena_t *arena);

/* Lets go of the descriptor. Mappings stay valid. */
void oriel_peer_arena_close(oriel_peer_arena_t *arena);

static inline int32_t oriel_peer_arena_pid(const oriel_peer_arena_t *arena)
{
    return arena->pid;
}

#endif
