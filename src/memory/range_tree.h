/*
 * Ranges in the order of their starts, which may overlap. Every call takes logarithmic time on
 * average, and none allocates. Not thread safe.
 */
#ifndef ORIEL_MEMORY_RANGE_TREE_H
#define ORIEL_MEMORY_RANGE_TREE_H

#include "base/ranges.h"

/* It is embedded in whatever has the range. */
typedef struct oriel_range_node {
    oriel_range_t range;
    struct oriel_range_node *left;
    struct oriel_range_node *right;
    oriel_range_t hull; /* of its subtree */
    size_t widest_gap;  /* within that hull, if no ranges overlap */
} oriel_range_node_t;

/* All zero is empty. */
typedef struct oriel_range_tree {
    oriel_range_node_t *root;
} oriel_range_tree_t;

#define ORIEL_RANGE_ALL ((oriel_range_t){0, SIZE_MAX})

void oriel_range_tree_insert(oriel_range_tree_t *tree, oriel_range_node_t *node,
                             oriel_range_t range);

/* Harmless for a node that is in no tree. */
void oriel_range_tree_remove(oriel_range_tree_t *tree, oriel_range_node_t *node);

/* The first node that overlaps `range` and follows `after`, which may be NULL; or else NULL. */
oriel_range_node_t *oriel_range_tree_next(const oriel_range_tree_t *tree, oriel_range_t range,
                                          const oriel_range_node_t *after);

/* The lowest start at which `size` bytes overlap no range. The ranges must not overlap. */
size_t oriel_range_tree_first_fit(const oriel_range_tree_t *tree, size_t size);

#endif
