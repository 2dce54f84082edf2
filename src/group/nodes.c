#include "group/nodes.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/sparse.h"

#include <stdlib.h>

/* What is needed only while the nodes are found. They are numbered in their leaders' order. */
typedef struct tally {
    int *slots;   /* a hash table with room for twice the ranks, of a node's number plus one */
    int *numbers; /* by rank */
    int *leaders; /* this and the next by node */
    int *sizes;
    int count;
} tally_t;

enum {
    TALLY_INTS_PER_RANK = 5,
    PARTNERS_MAX = 2 * (11 * (ORIEL_NEAR_RADIX - 1) + 8 * (ORIEL_FAR_RADIX - 1))
};

static void count_ranks(tally_t *tally, int size, oriel_node_of_t node_of, const void *arg)
{
    size_t slot_count = 2 * (size_t)size;
    for (int rank = 0; rank < size; rank++) {
        uint64_t node = node_of(arg, rank);
        size_t slot = node % slot_count;
        while (tally->slots[slot] != 0 &&
               node_of(arg, tally->leaders[tally->slots[slot] - 1]) != node) {
            slot = (slot + 1) % slot_count;
        }
        if (tally->slots[slot] == 0) {
            tally->leaders[tally->count] = rank;
            tally->slots[slot] = ++tally->count;
        }
        tally->numbers[rank] = tally->slots[slot] - 1;
        tally->sizes[tally->numbers[rank]]++;
    }
}

static void list_teams(oriel_nodes_t *nodes, const tally_t *tally, int own, int size)
{
    for (int rank = 0; rank < size; rank++) {
        if (rank == own) {
            nodes->near.own = nodes->near.count;
        }
        if (tally->numbers[rank] == tally->numbers[own]) {
            nodes->near.ranks[nodes->near.count++] = rank;
        }
    }
    nodes->leaders.own = tally->numbers[own];
    for (; nodes->leaders.count < tally->count; nodes->leaders.count++) {
        nodes->leaders.ranks[nodes->leaders.count] = tally->leaders[nodes->leaders.count];
    }
}

/* The least radix that needs no more rounds than `most` does, and so the fewest connections. */
static size_t choose_radix(size_t size, size_t most)
{
    for (size_t radix = 2;; radix++) {
        size_t reach = 1;
        for (size_t widest = 1; widest < size; widest *= most) {
            reach *= radix;
        }
        if (reach >= size) {
            return radix;
        }
    }
}

static void add_partners(oriel_nodes_t *nodes, const oriel_team_t *team)
{
    long count = team->count;
    for (long distance = 1; distance < count; distance *= team->radix) {
        for (long step = distance; step < count && step < distance * team->radix;
             step += distance) {
            nodes->partners[nodes->partner_count++] = team->ranks[(team->own + step) % count];
            nodes->partners[nodes->partner_count++] =
                team->ranks[(team->own + count - step) % count];
        }
    }
}

static void lay_out(oriel_nodes_t *nodes, tally_t *tally, int size)
{
    nodes->starts[0] = 0;
    for (int node = 0; node < tally->count; node++) {
        nodes->starts[node + 1] = nodes->starts[node] + tally->sizes[node];
    }
    for (int rank = 0; rank < size; rank++) {
        int node = tally->numbers[rank];
        nodes->positions[rank] = nodes->starts[node + 1] - tally->sizes[node]--;
    }
}

static oriel_status_t describe(oriel_nodes_t *nodes, tally_t *tally, int rank, int size)
{
    size_t near = (size_t)tally->sizes[tally->numbers[rank]];
    size_t count = (size_t)tally->count;
    bool leads = tally->leaders[tally->numbers[rank]] == rank;
    size_t partners = oriel_min(2 * (near + count), PARTNERS_MAX);
    size_t layout = leads ? count + 1 + (size_t)size : 0;
    int *ints = malloc((near + count + partners + layout) * sizeof(int));
    if (ints == NULL) {
        return oriel_fail_no_memory("a group's nodes");
    }
    *nodes = (oriel_nodes_t){
        .near = {.ranks = ints, .radix = (int)choose_radix(near, ORIEL_NEAR_RADIX)},
        .leaders = {.ranks = ints + near, .radix = (int)choose_radix(count, ORIEL_FAR_RADIX)},
        .partners = ints + near + count};
    list_teams(nodes, tally, rank, size);
    add_partners(nodes, &nodes->near);
    if (leads) {
        add_partners(nodes, &nodes->leaders);
        nodes->starts = nodes->partners + partners;
        nodes->positions = nodes->starts + count + 1;
        lay_out(nodes, tally, size);
    }
    return ORIEL_OK;
}

oriel_status_t oriel_nodes_find(oriel_nodes_t *nodes, int rank, int size, oriel_node_of_t node_of,
                                const void *arg)
{
    size_t ranks = (size_t)size;
    size_t bytes = TALLY_INTS_PER_RANK * ranks * sizeof(int);
    int *ints = oriel_sparse_allocate(bytes);
    if (ints == NULL) {
        return oriel_fail_no_memory("a group's nodes");
    }
    tally_t tally = {ints, ints + 2 * ranks, ints + 3 * ranks, ints + 4 * ranks, 0};
    count_ranks(&tally, size, node_of, arg);
    oriel_status_t status = describe(nodes, &tally, rank, size);
    oriel_sparse_free(ints, bytes);
    return status;
}

void oriel_nodes_destroy(oriel_nodes_t *nodes)
{
    free(nodes->near.ranks);
}
