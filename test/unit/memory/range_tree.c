/* The tree is held against a search of all its ranges. */
#include "memory/range_tree.h"
#include "unit/unit.h"

#include <stdlib.h>

enum { NODES = 200, STEPS = 5000, SPACE = 2000, LENGTH_MAX = 40, MANY = 1 << 14 };

static oriel_range_tree_t tree;
static oriel_range_node_t nodes[MANY];
static bool present[NODES];

static int set_up(void **state)
{
    (void)state;
    tree = (oriel_range_tree_t){0};
    memset(present, 0, sizeof(present));
    srandom(1);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    return 0;
}

static size_t below(size_t limit)
{
    return (size_t)random() % limit;
}

static oriel_range_t random_range(void)
{
    size_t low = below(SPACE);
    return (oriel_range_t){low, low + 1 + below(LENGTH_MAX)};
}

static size_t count_overlaps(oriel_range_t range)
{
    size_t count = 0;
    for (size_t i = 0; i < NODES; i++) {
        count += present[i] && oriel_range_overlaps(nodes[i].range, range);
    }
    return count;
}

/* A random node leaves the tree, whether it was there or not. If it was not, it gets `range`. */
static void toggle(oriel_range_t range)
{
    size_t i = below(NODES);
    oriel_range_tree_remove(&tree, &nodes[i]);
    present[i] = !present[i];
    if (present[i]) {
        oriel_range_tree_insert(&tree, &nodes[i], range);
    }
}

static void every_overlap_is_found_once_and_in_order(void **state)
{
    (void)state;
    for (int step = 0; step < STEPS; step++) {
        toggle(random_range());
        const oriel_range_t range = random_range();
        size_t count = 0;
        size_t low = 0;
        const oriel_range_node_t *node = NULL;
        while ((node = oriel_range_tree_next(&tree, range, node)) != NULL) {
            assert_true(present[node - nodes] && oriel_range_overlaps(node->range, range));
            assert_true(node->range.low >= low);
            low = node->range.low;
            count++;
        }
        assert_int_equal(count, count_overlaps(range));
    }
}

static void the_first_fit_is_the_lowest(void **state)
{
    (void)state;
    for (int step = 0; step < STEPS; step++) {
        size_t size = 1 + below(4);
        size_t start = 0;
        while (count_overlaps((oriel_range_t){start, start + size}) > 0) {
            start++;
        }
        assert_int_equal(oriel_range_tree_first_fit(&tree, size), start);
        toggle((oriel_range_t){start, start + size});
    }
}

static size_t height(const oriel_range_node_t *node)
{
    return node != NULL ? 1 + oriel_max(height(node->left), height(node->right)) : 0;
}

static void ranges_that_come_in_order_leave_it_shallow(void **state)
{
    (void)state;
    for (size_t i = 0; i < MANY; i++) {
        oriel_range_tree_insert(&tree, &nodes[i], (oriel_range_t){i, i + 1});
    }
    assert_in_range(height(tree.root), 1, 100);
}

int test_range_tree(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_overlap_is_found_once_and_in_order),
        TEST(the_first_fit_is_the_lowest),
        TEST(ranges_that_come_in_order_leave_it_shallow),
    };
    return RUN_SUITE(tests);
}
