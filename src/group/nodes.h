/*
 * How a group's members are spread over nodes. Ranks count as one node if they share memory, and
 * the lowest of them is its leader. All members come to the same picture.
 */
#ifndef ORIEL_GROUP_NODES_H
#define ORIEL_GROUP_NODES_H

#include <oriel/status.h>
#include <stdint.h>

/*
 * The most ranks that meet in a round. On a network, a round's latency is that of sending ten or
 * twenty messages. On a node it is that of two signals, but where ranks share cores each round
 * needs them all to be scheduled again.
 */
enum { ORIEL_NEAR_RADIX = 8, ORIEL_FAR_RADIX = 16 };

/* Some ranks of a group, in ascending order. */
typedef struct oriel_team {
    int *ranks;
    int count;
    int own;   /* the place among them of this rank, or of its leader */
    int radix; /* in a round of a barrier, each sends to one fewer than so many */
} oriel_team_t;

/* All zero may be destroyed too. */
typedef struct oriel_nodes {
    oriel_team_t near; /* this rank's node */
    oriel_team_t leaders;
    int *partners; /* with which this rank exchanges signals in a barrier; some may repeat */
    int partner_count;

    /* Only a leader has these two, which lay out all ranks node by node. */
    int *starts;    /* of each node, and last the group's size */
    int *positions; /* by rank */
} oriel_nodes_t;

/* Returns a hash that is the same for the ranks of one node. */
typedef uint64_t (*oriel_node_of_t)(const void *arg, int rank);

oriel_status_t oriel_nodes_find(oriel_nodes_t *nodes, int rank, int size, oriel_node_of_t node_of,
                                const void *arg);
void oriel_nodes_destroy(oriel_nodes_t *nodes);

#endif
