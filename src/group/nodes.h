/*
 * How a group's members are spread over nodes. Ranks count as one node if they share memory, and
 * the lowest of them is its leader. All members come to the same picture.
 */
#ifndef ORIEL_GROUP_NODES_H
#define ORIEL_GROUP_NODES_H

#include "net/port.h"

/* Some ranks of a group, in ascending order. */
typedef struct oriel_team {
    int *ranks;
    int count;
    int own; /* the place among them of this rank, or of its leader */
} oriel_team_t;

/* All zero may be destroyed too. */
typedef struct oriel_nodes {
    oriel_team_t near; /* this rank's node */
    oriel_team_t leaders;
} oriel_nodes_t;

/* The port's members are known. */
oriel_status_t oriel_nodes_find(oriel_nodes_t *nodes, const oriel_port_t *members);
void oriel_nodes_destroy(oriel_nodes_t *nodes);

#endif
