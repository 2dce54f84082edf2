/* A treap: a search tree by start, and a heap by a hash, which keeps it balanced. */
#include "memory/range_tree.h"

typedef oriel_range_node_t node_t;

/* Nodes often lie at even distances, which one multiplication would not hide. */
static uint64_t priority(const node_t *node)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = (uintptr_t)node * golden_ratio;
    return (bits ^ (bits >> 32)) * golden_ratio;
}

static bool precedes(const node_t *a, const node_t *b)
{
    return a->range.low != b->range.low ? a->range.low < b->range.low : (uintptr_t)a < (uintptr_t)b;
}

static void add_child(node_t *node, const node_t *child)
{
    if (child != NULL) {
        size_t start = oriel_min(node->hull.high, child->hull.high);
        size_t end = oriel_max(node->hull.low, child->hull.low);
        size_t between = end - oriel_min(start, end);
        node->widest_gap = oriel_max(node->widest_gap, oriel_max(between, child->widest_gap));
        oriel_range_widen(&node->hull, child->hull);
    }
}

static node_t *summarise(node_t *node)
{
    node->hull = node->range;
    node->widest_gap = 0;
    add_child(node, node->left);
    add_child(node, node->right);
    return node;
}

/* All of `left` precedes all of `right`. */
static node_t *join(node_t *left, node_t *right)
{
    if (left == NULL || right == NULL) {
        return left != NULL ? left : right;
    }
    if (priority(left) > priority(right)) {
        left->right = join(left->right, right);
        return summarise(left);
    }
    right->left = join(left, right->left);
    return summarise(right);
}

/* Gives what precedes `pivot` and what follows it. The pivot itself is in neither. */
static void split(node_t *root, const node_t *pivot, node_t **left_p, node_t **right_p)
{
    if (root == NULL) {
        *left_p = NULL;
        *right_p = NULL;
    } else if (root == pivot) {
        *left_p = root->left;
        *right_p = root->right;
    } else if (precedes(root, pivot)) {
        split(root->right, pivot, &root->right, right_p);
        *left_p = summarise(root);
    } else {
        split(root->left, pivot, left_p, &root->left);
        *right_p = summarise(root);
    }
}

void oriel_range_tree_insert(oriel_range_tree_t *tree, node_t *node, oriel_range_t range)
{
    *node = (node_t){.range = range, .hull = range};
    node_t *left;
    node_t *right;
    split(tree->root, node, &left, &right);
    tree->root = join(join(left, node), right);
}

void oriel_range_tree_remove(oriel_range_tree_t *tree, node_t *node)
{
    node_t *left;
    node_t *right;
    split(tree->root, node, &left, &right);
    tree->root = join(left, right);
}

static node_t *next_below(node_t *root, oriel_range_t range, const node_t *after)
{
    if (root == NULL || !oriel_range_overlaps(root->hull, range)) {
        return NULL;
    }
    if (after == NULL || precedes(after, root)) {
        node_t *found = next_below(root->left, range, after);
        if (found != NULL || oriel_range_overlaps(root->range, range)) {
            return found != NULL ? found : root;
        }
    }
    return next_below(root->right, range, after);
}

node_t *oriel_range_tree_next(const oriel_range_tree_t *tree, oriel_range_t range,
                              const node_t *after)
{
    return next_below(tree->root, range, after);
}

/* The first fit from `start` on, where the subtree has all the ranges that follow `start`. */
static size_t fit_below(const node_t *root, size_t start, size_t size)
{
    if (root == NULL || root->hull.low - start >= size) {
        return start;
    }
    if (root->widest_gap < size) {
        return root->hull.high;
    }
    start = fit_below(root->left, start, size);
    return root->range.low - start >= size ? start : fit_below(root->right, root->range.high, size);
}

size_t oriel_range_tree_first_fit(const oriel_range_tree_t *tree, size_t size)
{
    return fit_below(tree->root, 0, size);
}
