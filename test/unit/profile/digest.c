/* The funnel's trees and the digests that pass along them, for more ranks than a test can start. */
#include "profile/digest.h"
#include "base/clock.h"
#include "group/funnel.h"
#include "profile/summary.h"
#include "unit/unit.h"

#include <stdlib.h>

enum { RANKS = 3000, ON_NODE = 100, LATE = 1234 };

static oriel_tree_t plan(const oriel_funnel_mark_t *marks, int rank, int size)
{
    oriel_group_t group = {.rank = rank, .size = size};
    oriel_funnel_plan(&group, marks, sizeof(*marks));
    return group.tree;
}

/* Each node has its own window. In one of them all wait a second for one rank. */
static void gather(const oriel_funnel_mark_t *marks, int rank, int parent, oriel_digest_t *sum)
{
    const oriel_tree_t tree = plan(marks, rank, RANKS);
    assert_int_equal(tree.parent, parent);
    assert_in_range(tree.child_count, 0, 12);
    uint64_t waited = rank / ON_NODE == LATE / ON_NODE && rank != LATE ? ORIEL_SECOND : 0;
    *sum = (oriel_digest_t){.identity.job_rank = rank, .ranks = 1, .elapsed = ORIEL_SECOND};
    sum->counts.time[ORIEL_CAUSE_FENCE] = waited;
    oriel_digest_add_fences(sum, 1 + (uint64_t)rank / ON_NODE, ON_NODE, waited);
    oriel_digest_blame(sum, (oriel_culprit_t){{.job_rank = rank ^ 1}, ORIEL_FAULT_SLOW, 1000});
    oriel_digest_blame(sum, (oriel_culprit_t){{.job_rank = 7}, ORIEL_FAULT_LOCKED, 4000000});
    for (int i = 0; i < tree.child_count; i++) {
        oriel_digest_t other;
        gather(marks, tree.children[i], rank, &other);
        oriel_digest_add(sum, &other);
    }
}

static void one_late_rank_is_found_among_thousands(void **state)
{
    (void)state;
    static oriel_funnel_mark_t marks[RANKS];
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        marks[rank] = (oriel_funnel_mark_t){rank + 1, rank + 1};
    }
    oriel_digest_t sum;
    gather(marks, 0, -1, &sum);
    oriel_digest_finish(&sum);
    assert_int_equal(sum.ranks, RANKS);
    char line[512];
    oriel_text_t text = oriel_text_in(line, sizeof(line));
    oriel_text_add_summary(&text, &sum, true, "; ");
    assert_string_equal(line, "99.0 s of 3000 s in one-sided calls; time by cause: fence 99.0 s; "
                              "waited for: job rank 1234, 99.0 s to reach a fence or a free; "
                              "waited for: job rank 7, 12.0 s for locks on it");
}

static void a_tree_has_only_the_ranks_with_a_mark(void **state)
{
    (void)state;
    const oriel_funnel_mark_t marks[] = {{9, 9}, {0, 0}, {3, 3}, {0, 0}, {5, 1}};
    const oriel_tree_t root = plan(marks, 2, 5);
    assert_int_equal(root.parent, -1);
    assert_int_equal(root.child_count, 2);
    assert_memory_equal(root.children, ((int[]){4, 0}), sizeof(int[2]));
    assert_int_equal(plan(marks, 0, 5).parent, 2);
    assert_int_equal(plan(marks, 1, 5).root, 0);
}

static void a_group_that_leads_nobody_further_is_not_kept(void **state)
{
    (void)state;
    const oriel_funnel_mark_t marks[] = {{3, 1}, {4, 3}, {5, 1}};
    for (int rank = 0; rank < 3; rank++) {
        assert_int_equal(plan(marks, rank, 3).root, 0);
    }
}

int test_digest(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_late_rank_is_found_among_thousands),
        cmocka_unit_test(a_tree_has_only_the_ranks_with_a_mark),
        cmocka_unit_test(a_group_that_leads_nobody_further_is_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
