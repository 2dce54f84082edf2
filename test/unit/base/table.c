/* The ids by which messages name ports and links. */
#include "base/table.h"
#include "unit/unit.h"

enum { ITEMS = 40 };

static oriel_table_t table;
static char items[ITEMS];

static int set_up(void **state)
{
    (void)state;
    table = (oriel_table_t){0};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    oriel_table_destroy(&table);
    return 0;
}

static uint64_t add(void *item)
{
    uint64_t id = oriel_table_add(&table, item);
    assert_int_not_equal(id, 0);
    return id;
}

static void an_item_is_found_only_by_its_id(void **state)
{
    (void)state;
    assert_null(oriel_table_find(&table, 0));
    uint64_t id = add(items);
    assert_ptr_equal(oriel_table_find(&table, id), items);
    for (int bit = 0; bit < 64; bit++) {
        assert_null(oriel_table_find(&table, id ^ UINT64_C(1) << bit));
    }
    oriel_table_remove(&table, id);
    assert_null(oriel_table_find(&table, id));
}

static void entries_are_reused_but_ids_are_not(void **state)
{
    (void)state;
    enum { ROUNDS = 3 };
    uint64_t ids[ROUNDS * ITEMS];
    for (int round = 0; round < ROUNDS; round++) {
        int first = round * ITEMS;
        for (int i = 0; i < ITEMS; i++) {
            ids[first + i] = add(&items[i]);
        }
        for (int i = 0; i < first + ITEMS; i++) {
            assert_ptr_equal(oriel_table_find(&table, ids[i]),
                             i < first ? NULL : &items[i - first]);
        }
        for (int i = 0; i < ITEMS; i++) {
            oriel_table_remove(&table, ids[first + i * 7 % ITEMS]);
        }
    }
    assert_int_equal(table.count, ITEMS);
}

static void no_id_is_0_when_a_generation_wraps_around(void **state)
{
    (void)state;
    oriel_table_remove(&table, add(items));
    table.entries[0].generation = UINT32_MAX;
    assert_ptr_equal(oriel_table_find(&table, add(items)), items);
}

int test_table(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_item_is_found_only_by_its_id),
        TEST(entries_are_reused_but_ids_are_not),
        TEST(no_id_is_0_when_a_generation_wraps_around),
    };
    return RUN_SUITE(tests);
}
