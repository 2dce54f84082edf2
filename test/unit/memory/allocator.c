/* The memory of oriel_alloc_mem(): its slots, and the pages and mappings that they take. */
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

#include <sys/resource.h>
#include <sys/stat.h>

static oriel_context_t *context;

static int set_up(void **state)
{
    loopback_open(state);
    context = ((loopback_t *)*state)->context;
    return 0;
}

static int tear_down(void **state)
{
    return loopback_close(state);
}

static char *take(size_t size, size_t alignment)
{
    char *base = NULL;
    assert_ok(oriel_alloc_mem(context, size, alignment, &base));
    assert_int_equal((uintptr_t)base % oriel_max(alignment, ORIEL_CACHE_LINE), 0);
    return base;
}

static size_t bytes_with_pages(void)
{
    struct stat file;
    assert_int_equal(fstat(context->heap.supply.arena.fd, &file), 0);
    return (size_t)file.st_blocks * 512;
}

static void random_allocations_are_aligned_and_apart(void **state)
{
    (void)state;
    enum { LIVE = 300 };
    oriel_range_node_t live[LIVE] = {0};
    oriel_range_tree_t taken = {0};
    uint64_t seed = 5;
    for (int step = 0; step < 6000; step++) {
        oriel_range_node_t *node = &live[random_below(&seed, LIVE)];
        if (node->range.low != 0) {
            oriel_range_tree_remove(&taken, node);
            assert_int_equal(*(char *)oriel_pointer(node->range.high - 1), (char)(node - live));
            assert_ok(oriel_free_mem(context, oriel_pointer(node->range.low)));
        }
        size_t size = random_below(&seed, (size_t)2 << random_below(&seed, 26));
        char *base = take(size, step % 4 == 0 ? (size_t)1 << random_below(&seed, 24) : 0);
        const oriel_range_t range = {(uintptr_t)base, (uintptr_t)base + oriel_max(size, 1)};
        assert_null(oriel_range_tree_next(&taken, range, NULL));
        oriel_range_tree_insert(&taken, node, range);
        *(char *)oriel_pointer(range.high - 1) = (char)(node - live);
    }
    for (size_t i = 0; i < LIVE; i++) {
        assert_ok(oriel_free_mem(context, oriel_pointer(live[i].range.low)));
    }
}

static void small_allocations_share_one_mapping_and_waste_little(void **state)
{
    (void)state;
    enum { COUNT = 100000, SIZE = 100 };
    static char *bases[COUNT];
    size_t before = bytes_with_pages();
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            bases[i] = memset(take(SIZE, 0), 1, SIZE);
        }
        assert_int_equal(context->registry.count, 1);
        assert_in_range(bytes_with_pages() - before, COUNT * SIZE, COUNT * SIZE * 3 / 2);
        for (size_t i = 0; i < COUNT; i++) {
            assert_ok(oriel_free_mem(context, bases[i * 7919 % COUNT]));
        }
    }
}

static void pages_come_at_first_touch_and_go_at_free(void **state)
{
    (void)state;
    const size_t size = 200 * ORIEL_MIB;
    size_t before = bytes_with_pages();
    char *base = take(size, 0);
    assert_int_equal(bytes_with_pages(), before);
    base[size - 1] = 1;
    assert_in_range(bytes_with_pages() - before, 1, 2 * ORIEL_MIB);
    assert_ok(oriel_free_mem(context, base));
    assert_int_equal(bytes_with_pages(), before);
    assert_int_equal(context->registry.count, 0);
}

static void freed_pages_are_kept_for_reuse_up_to_a_bound(void **state)
{
    (void)state;
    char *bases[100];
    size_t before = bytes_with_pages();
    for (size_t i = 0; i < ORIEL_COUNT_OF(bases); i++) {
        bases[i] = memset(take(ORIEL_MIB, 0), 1, ORIEL_MIB);
    }
    for (size_t i = 0; i < ORIEL_COUNT_OF(bases); i++) {
        assert_ok(oriel_free_mem(context, bases[i * 7 % ORIEL_COUNT_OF(bases)]));
    }
    assert_int_equal(bytes_with_pages() - before, 64 * ORIEL_MIB);
    char *again = memset(take(ORIEL_MIB - 100, 0), 2, ORIEL_MIB - 100);
    assert_int_equal(bytes_with_pages() - before, 64 * ORIEL_MIB);
    assert_ok(oriel_free_mem(context, again));
}

static void only_the_start_of_a_live_allocation_can_be_freed(void **state)
{
    (void)state;
    char *first = take(0, 0);
    char *second = take(0, 0);
    char *large = take(40 * ORIEL_MIB + 8, 0);
    oriel_memory_t *other;
    assert_ok(oriel_memory_allocate(context, 8, NULL, &other));
    assert_ptr_not_equal(first, second);
    assert_ok(oriel_free_mem(context, second));
    void *const wrong[] = {NULL,
                           &first,
                           first + 1,
                           second,
                           large + 64,
                           large + 40 * ORIEL_MIB + 8,
                           oriel_memory_address(other),
                           oriel_pointer(UINTPTR_MAX)};
    for (size_t i = 0; i < ORIEL_COUNT_OF(wrong); i++) {
        assert_refused(oriel_free_mem(context, wrong[i]), ORIEL_ERR_ARGUMENT, "no allocation");
    }
    assert_ok(oriel_free_mem(context, first));
    assert_ok(oriel_free_mem(context, large));
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    void *base = NULL;
    assert_refused(oriel_alloc_mem(context, SIZE_MAX, 0, &base), ORIEL_ERR_NO_MEMORY, "bytes");
    assert_refused(oriel_alloc_mem(context, (size_t)1 << 46, 0, &base), ORIEL_ERR_NO_MEMORY,
                   "available");
    assert_refused(oriel_alloc_mem(context, 8, 48, &base), ORIEL_ERR_ARGUMENT, "48");
    assert_refused(oriel_alloc_mem(NULL, 8, 0, &base), ORIEL_ERR_NULL, "context");
    assert_refused(oriel_alloc_mem(context, 8, 0, NULL), ORIEL_ERR_NULL, "base_p");
    assert_refused(oriel_free_mem(NULL, &base), ORIEL_ERR_NULL, "context");
    assert_null(base);
}

static void a_tight_limit_gives_a_smaller_area(void **state)
{
    (void)state;
    struct rlimit earlier;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &earlier), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){8 * ORIEL_MIB, earlier.rlim_max}), 0);
    void *base;
    oriel_status_t small = oriel_alloc_mem(context, 8, 0, &base);
    oriel_status_t large = oriel_alloc_mem(context, 8 * ORIEL_MIB, 0, &base);
    setrlimit(RLIMIT_FSIZE, &earlier);
    assert_ok(small);
    assert_refused(large, ORIEL_ERR_SHARED_MEMORY, "ulimit -f");
    assert_ok(oriel_free_mem(context, base));
}

/* The second round finds the room that the first has freed. */
static void half_of_a_file_size_limit_is_left_for_windows(void **state)
{
    (void)state;
    const size_t limit = 400 * ORIEL_MIB;
    struct rlimit earlier;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &earlier), 0);
    for (int round = 0; round < 2; round++) {
        void *bases[10];
        size_t count = 0;
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, earlier.rlim_max}), 0);
        while (count < ORIEL_COUNT_OF(bases) &&
               oriel_alloc_mem(context, 64 * ORIEL_MIB, 0, &bases[count]) == ORIEL_OK) {
            count++;
        }
        setrlimit(RLIMIT_FSIZE, &earlier);
        assert_int_equal(count, 3);
        while (count > 0) {
            assert_ok(oriel_free_mem(context, bases[--count]));
        }
    }
}

static void the_memory_is_registered_only_on_request(void **state)
{
    (void)state;
    char *base = take(100, 0);
    assert_null(oriel_registry_find(&context->registry, base, 100).handle);
    oriel_memory_t *registration;
    assert_ok(oriel_memory_register(context, base, 100, NULL, &registration));
    const oriel_coverage_t coverage = oriel_registry_find(&context->registry, base, 100);
    assert_non_null(coverage.handle);
    assert_non_null(coverage.block);
    assert_ok(oriel_memory_free(registration));
    assert_ok(oriel_free_mem(context, base));
}

int test_allocator(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_allocations_are_aligned_and_apart),
        TEST(small_allocations_share_one_mapping_and_waste_little),
        TEST(pages_come_at_first_touch_and_go_at_free),
        TEST(freed_pages_are_kept_for_reuse_up_to_a_bound),
        TEST(only_the_start_of_a_live_allocation_can_be_freed),
        TEST(bad_requests_are_refused),
        TEST(a_tight_limit_gives_a_smaller_area),
        TEST(half_of_a_file_size_limit_is_left_for_windows),
        TEST(the_memory_is_registered_only_on_request),
    };
    return RUN_SUITE(tests);
}
