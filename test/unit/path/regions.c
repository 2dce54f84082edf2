/* The table of a dynamic window's regions. It never touches them, so they need not exist. */
#include "path/regions.h"
#include "path/range.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

enum { BASE = 0x10000, SPACE = 1500, LENGTH_MAX = 12 };

/* The reference: what is true of each byte. */
typedef struct model {
    bool attached[SPACE + 64];
    bool starts[SPACE + 64];
    size_t sizes[SPACE];
    size_t count;
} model_t;

static oriel_window_t *window;

static int set_up(void **state)
{
    loopback_open(state);
    assert_ok(oriel_window_create_dynamic(((loopback_t *)*state)->group, NULL, &window));
    return 0;
}

static int tear_down(void **state)
{
    return loopback_close(state);
}

static oriel_status_t attach(size_t start, size_t size)
{
    return oriel_window_attach(window, oriel_pointer(BASE + start), size);
}

static oriel_status_t detach(size_t start)
{
    return oriel_window_detach(window, oriel_pointer(BASE + start));
}

static bool covers(size_t start, size_t size)
{
    const oriel_span_t span = {.low = (ptrdiff_t)start, .high = (ptrdiff_t)(start + size)};
    return oriel_regions_cover(oriel_window_self(window), BASE, span);
}

static void attach_to_both(model_t *model, size_t start, size_t size)
{
    bool collides = false;
    for (size_t i = start; i < start + oriel_max(size, 1); i++) {
        collides |= model->attached[i] || model->starts[i];
    }
    if (collides) {
        assert_refused(attach(start, size), ORIEL_ERR_ATTACH, "overlap");
        return;
    }
    assert_ok(attach(start, size));
    memset(&model->attached[start], true, size);
    model->starts[start] = true;
    model->sizes[start] = size;
    model->count++;
}

static void detach_from_both(model_t *model, size_t start)
{
    if (!model->starts[start]) {
        assert_refused(detach(start), ORIEL_ERR_ATTACH, "no region is attached");
        return;
    }
    assert_ok(detach(start));
    memset(&model->attached[start], false, model->sizes[start]);
    model->starts[start] = false;
    model->count--;
}

static void random_changes_agree_with_a_map_of_bytes(void **state)
{
    (void)state;
    model_t model = {0};
    uint64_t seed = 3;
    for (int step = 0; step < 10000; step++) {
        size_t start = random_below(&seed, SPACE);
        if (random_below(&seed, 2) == 0) {
            attach_to_both(&model, start, random_below(&seed, LENGTH_MAX));
        } else {
            detach_from_both(&model, start);
        }
        for (size_t size = 1; size <= 2 * LENGTH_MAX; size++) {
            assert_int_equal(covers(start, size),
                             memchr(&model.attached[start], false, size) == NULL);
        }
    }
    assert_true(model.count > 100); /* so the table has grown twice */
}

static void rows_may_lie_in_different_regions(void **state)
{
    (void)state;
    const oriel_target_t *self = oriel_window_self(window);
    for (size_t start = 0; start < 300; start += 100) {
        assert_ok(attach(start, 10));
    }
    const oriel_run_t runs[] = {
        {.offset = 0, .length = 10, .rows = 3, .stride = 100},
        {.offset = 202, .length = 8, .rows = 3, .stride = -100},
        {.offset = 0, .length = 10, .rows = 4, .stride = 100},
        {.offset = 0, .length = 10, .rows = 3, .stride = PTRDIFF_MAX},
    };
    assert_true(oriel_target_exposes_runs(self, BASE, runs, 2));
    assert_false(oriel_target_exposes_runs(self, BASE + 1, runs, 1));
    assert_false(oriel_target_exposes_runs(self, BASE, runs, 3));
    assert_false(oriel_target_exposes_runs(self, BASE, &runs[3], 1));
    assert_ok(detach(100));
    assert_false(oriel_target_exposes_runs(self, BASE, runs, 1));
}

static void a_span_that_wraps_around_is_not_covered(void **state)
{
    (void)state;
    assert_ok(oriel_window_attach(window, oriel_pointer(UINTPTR_MAX - 16), 16));
    const oriel_target_t *self = oriel_window_self(window);
    assert_true(oriel_regions_cover(self, -17, (oriel_span_t){.high = 16}));
    assert_false(oriel_regions_cover(self, -17, (oriel_span_t){.high = 17}));
    assert_false(oriel_regions_cover(self, -17, (oriel_span_t){.high = 24}));
}

/* A peer on the node starts from the first table, however often that has been outgrown. */
static void a_peer_follows_the_table_as_it_grows(void **state)
{
    loopback_t *loopback = *state;
    oriel_targets_t origin = {.rank = 1, .net = loopback->net};
    oriel_port_init(oriel_targets_port(&origin), loopback->net, 1, 1, &loopback->peer);
    oriel_list_init(&origin.views);
    oriel_target_t target = {.all = &origin, .regions = oriel_window_self(window)->regions};
    for (size_t start = 0; start < 500; start++) {
        assert_ok(attach(start, 1));
    }
    const oriel_span_t all = {.high = 500};
    assert_false(oriel_regions_cover(&target, BASE, all));
    assert_ok(oriel_regions_refresh(&target));
    assert_true(oriel_regions_cover(&target, BASE, all));
    assert_ok(detach(0));
    assert_false(oriel_regions_cover(&target, BASE, all));
    oriel_views_clear(&origin.views);
}

int test_regions(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_changes_agree_with_a_map_of_bytes),
        TEST(rows_may_lie_in_different_regions),
        TEST(a_span_that_wraps_around_is_not_covered),
        TEST(a_peer_follows_the_table_as_it_grows),
    };
    return RUN_SUITE(tests);
}
