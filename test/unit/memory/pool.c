/* The pool of equal items. */
#include "memory/pool.h"
#include "unit/unit.h"

enum { COUNT = 5 };

static void a_pool_runs_out_and_refills_last_in_first_out(void **state)
{
    (void)state;
    uint64_t items[COUNT][3];
    oriel_pool_t pool;
    oriel_pool_init(&pool, items, sizeof(items[0]), COUNT);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < COUNT; i++) {
            assert_int_equal(pool.available, COUNT - i);
            assert_ptr_equal(oriel_pool_take(&pool), items[i]);
            memset(items[i], 0xff, sizeof(items[i]));
        }
        assert_null(oriel_pool_take(&pool));
        for (int i = COUNT - 1; i >= 0; i--) {
            oriel_pool_give(&pool, items[i]);
        }
    }
}

static void only_the_first_words_of_used_items_are_touched(void **state)
{
    (void)state;
    uint64_t items[COUNT][3];
    uint64_t before[COUNT][3];
    memcpy(before, memset(items, 0x5a, sizeof(items)), sizeof(items));
    oriel_pool_t pool;
    oriel_pool_init(&pool, items, sizeof(items[0]), COUNT);
    for (int i = 0; i < 2 * COUNT; i++) {
        assert_ptr_equal(oriel_pool_take(&pool), items[0]);
        oriel_pool_give(&pool, items[0]);
    }
    assert_int_equal(pool.touched, 1);
    items[0][0] = before[0][0];
    assert_memory_equal(items, before, sizeof(items));
}

int test_pool(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_runs_out_and_refills_last_in_first_out),
        cmocka_unit_test(only_the_first_words_of_used_items_are_touched),
    };
    return RUN_SUITE(tests);
}
