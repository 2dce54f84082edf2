/*
 * All the memory that a context shares lies in one sparse, nameless file, which peers on the node
 * get from its server. It needs no room in /dev/shm, costs the same few descriptors however many
 * windows there are, is closed to other users, and vanishes with the last process that has it.
 */
#ifndef ORIEL_MEMORY_ARENA_H
#define ORIEL_MEMORY_ARENA_H

#include "memory/fd_server.h"
#include "memory/range_tree.h"

#include <oriel/status.h>
#include <stddef.h>
#include <stdint.h>

/* The caller serialises the calls on one arena. */
typedef struct oriel_arena {
    int fd;
    oriel_fd_server_t server;
    size_t file_size;
    oriel_range_tree_t extents;
    bool stays_open; /* the descriptor is still needed after the arena has closed */
} oriel_arena_t;

/* A range of the file, in whole pages. */
typedef struct oriel_extent {
    oriel_range_node_t node;
    size_t offset;
    size_t size;
} oriel_extent_t;

oriel_status_t oriel_arena_open(oriel_arena_t *arena);
void oriel_arena_close(oriel_arena_t *arena);

/* Finds room for `size` bytes. They have no pages until they are filled or written. */
oriel_status_t oriel_arena_claim(oriel_arena_t *arena, size_t size, oriel_extent_t *extent);

/* Claims and maps them. */
oriel_status_t oriel_arena_map(oriel_arena_t *arena, size_t size, oriel_extent_t *extent,
                               char **address_p);

/* Gives pages to a part of an extent now, so that a shortage is an error and never a signal. */
oriel_status_t oriel_arena_fill(oriel_arena_t *arena, size_t offset, size_t size);

/* Gives the extent's pages back to the system. The caller has unmapped it. */
void oriel_arena_release(oriel_arena_t *arena, oriel_extent_t *extent);

/* Drops the record of an extent, and leaves its pages as they are. */
void oriel_arena_forget(oriel_arena_t *arena, oriel_extent_t *extent);

/* Maps a range that a peer has named in the file of its own arena. */
oriel_status_t oriel_arena_map_file(int fd, size_t offset, size_t size, char **address_p);

#endif
