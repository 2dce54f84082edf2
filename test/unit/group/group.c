/* Lists of ranks, and the subsets that they make. */
#include "group/group.h"
#include "unit/unit.h"

#define RANKS(...) ((const int[]){__VA_ARGS__})

enum { SIZE = 40 };

static oriel_peer_t *fake_peer(int rank)
{
    return oriel_pointer(64 * (uintptr_t)(rank + 1));
}

static oriel_group_t *parent_at(int rank)
{
    oriel_group_t *parent;
    assert_ok(oriel_group_new(NULL, rank, SIZE, 0, &parent));
    for (int i = 0; i < SIZE; i++) {
        parent->peers[i] = fake_peer(i);
    }
    return parent;
}

static uint64_t subset_id(int caller, const int *ranks, size_t count, uint64_t tag)
{
    oriel_group_t *parent = parent_at(caller);
    oriel_group_t *subset;
    assert_ok(oriel_group_subset(parent, ranks, count, tag, &subset));
    oriel_group_release(parent);
    assert_int_equal(subset->size, count);
    assert_int_equal(ranks[subset->rank], caller);
    for (size_t i = 0; i < count; i++) {
        assert_ptr_equal(subset->peers[i], fake_peer(ranks[i]));
    }
    uint64_t id = subset->id;
    oriel_group_release(subset);
    return id;
}

static void ranks_outside_the_group_are_named(void **state)
{
    (void)state;
    assert_ok(oriel_ranks_check(NULL, 0, 4));
    assert_ok(oriel_ranks_check(RANKS(3, 0), 2, 4));
    assert_refused(oriel_ranks_check(NULL, 1, 4), ORIEL_ERR_NULL, "ranks");
    assert_refused(oriel_ranks_check(RANKS(0, 4), 2, 4), ORIEL_ERR_RANK, "rank 4 is not");
    assert_refused(oriel_ranks_check(RANKS(-1, 0), 2, 4), ORIEL_ERR_RANK, "rank -1 is not");
}

/* Short and long lists are checked in different ways. */
static void a_repeated_rank_is_found_anywhere_in_a_list_of_any_length(void **state)
{
    (void)state;
    int ranks[SIZE];
    for (size_t count = 1; count <= SIZE; count++) {
        ranks[count - 1] = SIZE - (int)count;
        assert_ok(oriel_ranks_check(ranks, count, SIZE));
        for (size_t i = 0; i + 1 < count; i++) {
            int own = ranks[i];
            ranks[i] = ranks[count - 1];
            assert_refused(oriel_ranks_check(ranks, count, SIZE), ORIEL_ERR_RANK, "listed twice");
            ranks[i] = own;
        }
    }
}

static void members_agree_on_an_id_that_other_subsets_lack(void **state)
{
    (void)state;
    uint64_t id = subset_id(5, RANKS(9, 5, 0), 3, 1);
    assert_int_equal(subset_id(9, RANKS(9, 5, 0), 3, 1), id);
    assert_int_equal(subset_id(0, RANKS(9, 5, 0), 3, 1), id);
    assert_int_not_equal(subset_id(5, RANKS(9, 5, 0), 3, 2), id);
    assert_int_not_equal(subset_id(5, RANKS(5, 9, 0), 3, 1), id);
    assert_int_not_equal(subset_id(5, RANKS(9, 5), 2, 1), id);
}

static void a_subset_needs_its_caller_and_a_sound_list(void **state)
{
    (void)state;
    oriel_group_t *parent = parent_at(5);
    oriel_group_t *subset = NULL;
    assert_refused(oriel_group_subset(parent, RANKS(1, 2), 2, 0, &subset), ORIEL_ERR_RANK,
                   "the caller, rank 5");
    assert_refused(oriel_group_subset(parent, NULL, 0, 0, &subset), ORIEL_ERR_RANK, "the caller");
    assert_refused(oriel_group_subset(parent, RANKS(5, 5), 2, 0, &subset), ORIEL_ERR_RANK,
                   "rank 5 is listed twice");
    assert_null(subset);
    oriel_group_release(parent);
}

int test_group(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_outside_the_group_are_named),
        cmocka_unit_test(a_repeated_rank_is_found_anywhere_in_a_list_of_any_length),
        cmocka_unit_test(members_agree_on_an_id_that_other_subsets_lack),
        cmocka_unit_test(a_subset_needs_its_caller_and_a_sound_list),
    };
    return RUN_SUITE(tests);
}
