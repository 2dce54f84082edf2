/* The intrusive list. */
#include "base/list.h"
#include "unit/unit.h"

typedef struct item {
    char letter;
    oriel_list_t node;
} item_t;

static item_t items[4];

static void fill(oriel_list_t *list, size_t count)
{
    oriel_list_init(list);
    for (size_t i = 0; i < count; i++) {
        items[i].letter = (char)('a' + i);
        oriel_list_append(list, &items[i].node);
    }
}

static void check_letters(const oriel_list_t *list, const char *letters)
{
    assert_int_equal(oriel_list_is_empty(list), letters[0] == '\0');
    ORIEL_LIST_FOR_EACH (node, list) {
        assert_int_equal(ORIEL_CONTAINER_OF(node, item_t, node)->letter, *letters++);
        assert_ptr_equal(node->next->previous, node);
        assert_ptr_equal(node->previous->next, node);
    }
    assert_string_equal(letters, "");
}

static void a_node_goes_before_its_position(void **state)
{
    (void)state;
    oriel_list_t list;
    fill(&list, 3);
    check_letters(&list, "abc");
    items[3].letter = 'x';
    oriel_list_append(&items[1].node, &items[3].node);
    check_letters(&list, "axbc");
}

static void removing_twice_is_harmless(void **state)
{
    (void)state;
    oriel_list_t list;
    fill(&list, 3);
    assert_true(oriel_list_is_linked(&items[1].node));
    oriel_list_remove(&items[1].node);
    assert_false(oriel_list_is_linked(&items[1].node));
    oriel_list_remove(&items[0].node);
    oriel_list_remove(&items[1].node);
    check_letters(&list, "c");
}

static void a_walk_may_remove_its_node(void **state)
{
    (void)state;
    oriel_list_t list;
    fill(&list, 4);
    ORIEL_LIST_FOR_EACH (node, &list) {
        if (node != &items[2].node) {
            oriel_list_remove(node);
        }
    }
    check_letters(&list, "c");
}

static void moving_all_leaves_nothing_behind(void **state)
{
    (void)state;
    static const char *const letters[] = {"", "a", "ab"};
    for (size_t count = 0; count < ORIEL_COUNT_OF(letters); count++) {
        oriel_list_t from;
        oriel_list_t to;
        fill(&from, count);
        oriel_list_move_all(&to, &from);
        check_letters(&from, "");
        check_letters(&to, letters[count]);
    }
}

int test_list(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_goes_before_its_position),
        cmocka_unit_test(removing_twice_is_harmless),
        cmocka_unit_test(a_walk_may_remove_its_node),
        cmocka_unit_test(moving_all_leaves_nothing_behind),
    };
    return RUN_SUITE(tests);
}
