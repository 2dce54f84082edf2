/* The table of a dynamic window's regions. It never touches them, so they need not exist. */
#include "path/regions.h"
#include "path/direct/dynamic.h"
#include "path/range.h"
#include "path/region_tree.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { BASE = 0x10000, SPACE = 20000, LENGTH_MAX = 12 };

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
    return oriel_regions_cover(oriel_window_self(window), BASE, span, ORIEL_SPAN_ROW);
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

static const oriel_region_node_t *root(void)
{
    return oriel_region_root(oriel_window_self(window)->regions);
}

static unsigned height(void)
{
    return root()->copies[root()->version % 2].level + 1;
}

static void compare(const model_t *model, size_t start)
{
    for (size_t size = 1; size <= 2 * LENGTH_MAX; size += 1 + size / 4) {
        assert_int_equal(covers(start, size), memchr(&model->attached[start], false, size) == NULL);
        if (memchr(&model->attached[start], true, size) != NULL) {
            assert_true(
                oriel_regions_touch(oriel_window_self(window), BASE + start, BASE + start + size));
        }
    }
}

/* The table fills and empties in turn, so that regions come to lie across the edges of leaves. */
static void random_changes_agree_with_a_map_of_bytes(void **state)
{
    (void)state;
    static model_t model;
    uint64_t seed = 3;
    for (int round = 0; round < 6; round++) {
        bool fills = round % 2 == 0;
        for (int step = 0; step < 12000; step++) {
            size_t start = random_below(&seed, SPACE);
            if (random_below(&seed, 16) < (fills ? 12U : 1U)) {
                attach_to_both(&model, start, random_below(&seed, LENGTH_MAX));
            } else {
                while (!fills && start < SPACE - 1 && !model.starts[start]) {
                    start++;
                }
                detach_from_both(&model, start);
            }
            compare(&model, start);
            compare(&model, random_below(&seed, SPACE));
        }
        assert_true(fills ? height() == 3 : height() < 3);
    }
}

/* Each version of a node is one copy written. Freed nodes keep theirs. */
static uint64_t nodes_written(void)
{
    const oriel_region_table_t *table = oriel_window_self(window)->regions;
    size_t stride = oriel_align_up(oriel_region_node_size(0), ORIEL_CACHE_LINE);
    uint64_t sum = root()->version;
    for (unsigned chunk = 0; chunk < table->chunk_count; chunk++) {
        for (size_t i = 0; i < (size_t)ORIEL_REGION_FIRST_CHUNK << chunk; i++) {
            const oriel_region_node_t *node =
                oriel_pointer(table->chunks[chunk].address + i * stride);
            sum += node->version;
        }
    }
    return sum;
}

static void a_change_writes_one_node_or_so_in_any_order(void **state)
{
    (void)state;
    const size_t count = 100000;
    const size_t steps[] = {1, count - 1, 7919}; /* upwards, downwards and scattered */
    unsigned chunks = 0;
    for (size_t order = 0; order < ORIEL_COUNT_OF(steps); order++) {
        size_t offset = order * 2 * count; /* other addresses, which must reuse the same nodes */
        uint64_t before = nodes_written();
        for (size_t i = 0; i < count; i++) {
            assert_ok(attach(offset + i * steps[order] % count * 2, 1));
        }
        assert_in_range(nodes_written() - before, count, count * 5 / 4);
        assert_int_equal(height(), 4);
        before = nodes_written();
        for (size_t i = 0; i < count; i++) {
            assert_ok(detach(offset + i * steps[order] % count * 2));
        }
        assert_in_range(nodes_written() - before, count, count * 5 / 4);
        assert_int_equal(height(), 1);
        chunks = order == 0 ? oriel_window_self(window)->regions->chunk_count : chunks;
        assert_int_equal(oriel_window_self(window)->regions->chunk_count, chunks);
    }
}

/* A thread that attaches and detaches without end, and that a signal stops wherever it is. */
static struct {
    sem_t stopped;
    sem_t resumed;
    atomic_bool ends;
    atomic_size_t changes;
} owner;

enum { STEADY_EVERY = 40, STEADY_COUNT = 20, STEADY_SPACE = STEADY_EVERY * STEADY_COUNT };

static void stand_still(int signal)
{
    (void)signal;
    sem_post(&owner.stopped);
    while (sem_wait(&owner.resumed) != 0) {
    }
}

static void *change_for_ever(void *arg)
{
    for (size_t step = 0; !owner.ends; step++) {
        size_t start = step % STEADY_SPACE;
        if (start % STEADY_EVERY != 0) {
            bool fills = step / STEADY_SPACE % 2 == 0;
            owner.changes += (fills ? attach(2 * start, 1) : detach(2 * start)) == ORIEL_OK;
        }
    }
    return arg;
}

static void look_at_steady_regions(void)
{
    for (size_t start = 0; start < STEADY_SPACE; start += STEADY_EVERY) {
        assert_true(covers(2 * start, 1));
        assert_false(covers(2 * start, 2));
    }
}

static void lookups_go_on_while_the_owner_is_stopped_in_a_change(void **state)
{
    (void)state;
    for (size_t start = 0; start < STEADY_SPACE; start += STEADY_EVERY) {
        assert_ok(attach(2 * start, 1));
    }
    sem_init(&owner.stopped, 0, 0);
    sem_init(&owner.resumed, 0, 0);
    struct sigaction earlier;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stand_still}, &earlier);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, change_for_ever, NULL), 0);
    for (int stop = 0; stop < 500; stop++) {
        for (size_t seen = owner.changes; owner.changes == seen;) {
            look_at_steady_regions();
            nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL); /* the two may share a core */
        }
        pthread_kill(thread, SIGUSR1);
        while (sem_wait(&owner.stopped) != 0) {
        }
        look_at_steady_regions();
        sem_post(&owner.resumed);
    }
    owner.ends = true;
    pthread_join(thread, NULL);
    sigaction(SIGUSR1, &earlier, NULL);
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
    assert_true(oriel_regions_cover(self, -17, (oriel_span_t){.high = 16}, ORIEL_SPAN_ROW));
    assert_false(oriel_regions_cover(self, -17, (oriel_span_t){.high = 17}, ORIEL_SPAN_ROW));
    assert_false(oriel_regions_cover(self, -17, (oriel_span_t){.high = 24}, ORIEL_SPAN_ROW));
}

/* A peer on the node starts with only the root mapped. */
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
    assert_false(oriel_regions_cover(&target, BASE, all, ORIEL_SPAN_ROW));
    assert_ok(oriel_regions_refresh(&target));
    assert_true(oriel_regions_cover(&target, BASE, all, ORIEL_SPAN_ROW));
    assert_ok(detach(0));
    assert_false(oriel_regions_cover(&target, BASE, all, ORIEL_SPAN_ROW));
    free(origin.region_views);
    oriel_views_clear(&origin.views);
}

/* The page of the leaf that has the region at `address`. */
static void *page_of_leaf(uintptr_t address)
{
    const oriel_region_node_t *node = oriel_region_root(oriel_window_self(window)->regions);
    for (const oriel_region_copy_t *copy; (copy = &node->copies[node->version % 2])->level > 0;) {
        uintptr_t child = copy->entries[oriel_region_copy_search(copy, address) - 1].value;
        node = oriel_pointer(child & ~(uintptr_t)ORIEL_REGION_CHUNK_MASK);
    }
    return oriel_pointer((uintptr_t)node & -oriel_page_size());
}

/* Each of the two rows lies in two regions. To read a leaf halfway between them would crash. */
static void the_regions_between_rows_are_not_visited(void **state)
{
    enum { WORDS = 10000, WORD = sizeof(int64_t), ROW = 2 * WORD, STRIDE = (WORDS - 2) * WORD };
    int64_t *words;
    assert_ok(oriel_alloc_mem(((loopback_t *)*state)->context, (size_t)WORDS * WORD, 0, &words));
    for (size_t i = 0; i < WORDS; i++) {
        assert_ok(oriel_window_attach(window, &words[i], WORD));
    }
    oriel_datatype_t *rows;
    assert_ok(oriel_datatype_vector(2, ROW, STRIDE, oriel_datatype_of(ORIEL_BYTE), &rows));
    int64_t values[] = {1, 2, 3, 4};
    oriel_access_t put = {.kind = ORIEL_ACCESS_PUT,
                          .element = ORIEL_BYTE,
                          .source.base = values,
                          .layout = rows,
                          .span.high = STRIDE + ROW,
                          .end = sizeof(values),
                          .source_end = sizeof(values)};
    oriel_target_t *self = oriel_window_self(window);
    void *page = page_of_leaf((uintptr_t)&words[WORDS / 2]);
    assert_int_equal(mprotect(page, oriel_page_size(), PROT_NONE), 0);
    assert_ok(oriel_target_locate(self, &put, (ptrdiff_t)words));
    assert_ok(oriel_dynamic_direct_path.access(self, 0, &put));
    assert_int_equal(mprotect(page, oriel_page_size(), PROT_READ | PROT_WRITE), 0);
    assert_memory_equal(words, values, ROW);
    assert_memory_equal(&words[WORDS - 2], &values[2], ROW);
    assert_ok(oriel_datatype_free(rows));
}

/* Only the head of this table can be read. */
static void the_short_cut_does_not_search_a_peer_without_shared_regions(void **state)
{
    (void)state;
    size_t half = oriel_align_up(sizeof(oriel_region_table_t), oriel_page_size());
    char *pages = mmap(NULL, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages, half, PROT_READ), 0);
    oriel_targets_t origin = {.rank = 1};
    const oriel_target_t target = {
        .all = &origin, .regions = (void *)(pages + half - sizeof(oriel_region_table_t))};
    assert_null(oriel_regions_address(&target, BASE, 8));
    munmap(pages, 2 * half);
}

int test_regions(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_changes_agree_with_a_map_of_bytes),
        TEST(a_change_writes_one_node_or_so_in_any_order),
        TEST(lookups_go_on_while_the_owner_is_stopped_in_a_change),
        TEST(rows_may_lie_in_different_regions),
        TEST(a_span_that_wraps_around_is_not_covered),
        TEST(a_peer_follows_the_table_as_it_grows),
        TEST(the_regions_between_rows_are_not_visited),
        TEST(the_short_cut_does_not_search_a_peer_without_shared_regions),
    };
    return RUN_SUITE(tests);
}
