/*
 * Makes shared memory act like private memory across a fork. The parent copies it just before, and
 * the child maps the copy in its place. The parent's own pages stay, as peers and NICs have them.
 */
#ifndef ORIEL_MEMORY_SNAPSHOT_H
#define ORIEL_MEMORY_SNAPSHOT_H

#include "base/list.h"

/* Whole pages of a file that are mapped shared. The caller serialises the calls on a list. */
typedef struct oriel_snapshot {
    oriel_list_t node;
    char *address;
    size_t size;
    int fd;
    size_t offset;
    char *copy; /* during a fork, unless there was no memory for it */
} oriel_snapshot_t;

void oriel_snapshots_add(oriel_list_t *snapshots, oriel_snapshot_t *snapshot);

/* Before a fork. Copies the pages that hold data, and returns false if memory was too short. */
bool oriel_snapshots_take(oriel_list_t *snapshots);

/* After it, in the parent. */
void oriel_snapshots_drop(oriel_list_t *snapshots);

/*
 * After it, in the child, whose list is then empty. Where there is no copy, the child's writes are
 * still its own, but a page that it has not written shows the parent's later writes.
 */
void oriel_snapshots_install(oriel_list_t *snapshots);

#endif
