/* Blocks of registered memory: pooled and alone, shared and private. */
#include "memory/heap.h"
#include "support/random_type.h"
#include "unit/loopback.h"
#include "unit/unit.h"

#include <sys/resource.h>
#include <unistd.h>

#define POOLED_MAX (128 * ORIEL_KIB)

static oriel_heap_t *heap;

static int set_up(void **state)
{
    loopback_open(state);
    heap = ((loopback_t *)*state)->net->config.heap;
    return 0;
}

static int tear_down(void **state)
{
    return loopback_close(state);
}

static oriel_block_spec_t spec_of(size_t size, size_t alignment, bool shared)
{
    return (oriel_block_spec_t){
        .size = size, .alignment = alignment, .numa = ORIEL_NUMA_LOCAL, .shared = shared};
}

static oriel_block_t *allocate(size_t size, size_t alignment, bool shared)
{
    const oriel_block_spec_t spec = spec_of(size, alignment, shared);
    oriel_block_t *block;
    assert_ok(oriel_heap_allocate(heap, &spec, &block));
    assert_int_equal((uintptr_t)block->address % oriel_max(alignment, ORIEL_CACHE_LINE), 0);
    const oriel_region_t *region = oriel_block_region(block);
    assert_true(region->key_size > 0 && block->address >= region->address &&
                block->address + size <= region->address + region->size);
    return block;
}

static char *allocate_and_free(size_t size, bool shared)
{
    oriel_block_t *block = allocate(size, 1, shared);
    char *address = block->address;
    oriel_heap_free(heap, block);
    return address;
}

static void a_block_is_reused_within_its_class_only(void **state)
{
    (void)state;
    for (size_t size = ORIEL_CACHE_LINE; size < POOLED_MAX; size *= 2) {
        char *address = allocate_and_free(size, true);
        assert_ptr_equal(allocate_and_free(size / 2 + 1, true), address);
        assert_ptr_not_equal(allocate_and_free(size + 1, true), address);
        assert_ptr_not_equal(allocate_and_free(size, false), address);
    }
}

static void a_share_leads_a_peer_to_the_block(void **state)
{
    (void)state;
    oriel_peer_arena_t arena;
    oriel_peer_arena_init(&arena, &heap->supply.arena.server.ticket);
    oriel_list_t views;
    oriel_list_init(&views);
    for (size_t size = POOLED_MAX; size <= POOLED_MAX + 1; size++) {
        oriel_block_t *block = allocate(size, 1, true);
        const oriel_share_t share = oriel_block_share(block, block->address + size - 1);
        assert_int_equal(share.pooled, size <= POOLED_MAX);
        char *last;
        assert_ok(oriel_views_map(&views, &arena, &share, &last));
        *last = 'x';
        assert_int_equal(block->address[size - 1], 'x');
        oriel_views_clear(&views);
        oriel_heap_free(heap, block);
    }
    oriel_peer_arena_close(&arena);
    oriel_block_t *block = allocate(1, 1, false);
    const oriel_share_t none = oriel_block_share(block, block->address);
    assert_false(oriel_share_exists(&none));
    oriel_heap_free(heap, block);
}

static void large_blocks_give_their_room_back(void **state)
{
    (void)state;
    allocate_and_free(2 * POOLED_MAX, true);
    size_t file_size = heap->supply.arena.file_size;
    for (int i = 0; i < 4; i++) {
        allocate_and_free(2 * POOLED_MAX, true);
    }
    assert_int_equal(heap->supply.arena.file_size, file_size);
}

static void random_blocks_are_aligned_and_apart(void **state)
{
    (void)state;
    enum { LIVE = 96 };
    oriel_block_t *blocks[LIVE] = {0};
    size_t sizes[LIVE] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 600; step++) {
        size_t i = random_below(&seed, LIVE);
        oriel_heap_free(heap, blocks[i]);
        sizes[i] = 1 + random_below(&seed, (size_t)4 << random_below(&seed, 17));
        size_t alignment = (size_t)1 << random_below(&seed, 15);
        blocks[i] = allocate(sizes[i], alignment, random_below(&seed, 2) == 0);
        const char *start = memset(blocks[i]->address, 1, sizes[i]);
        for (size_t j = 0; j < LIVE; j++) {
            assert_true(j == i || blocks[j] == NULL || start + sizes[i] <= blocks[j]->address ||
                        blocks[j]->address + sizes[j] <= start);
        }
    }
    for (size_t i = 0; i < LIVE; i++) {
        oriel_heap_free(heap, blocks[i]);
    }
    oriel_heap_free(heap, allocate(1, 4 * ORIEL_MIB, true));
}

static void too_much_is_refused_before_it_is_touched(void **state)
{
    (void)state;
    const size_t sizes[] = {(size_t)1 << 55, PTRDIFF_MAX, SIZE_MAX - ORIEL_MIB, SIZE_MAX};
    for (size_t i = 0; i < 2 * ORIEL_COUNT_OF(sizes); i++) {
        const oriel_block_spec_t spec = spec_of(sizes[i / 2], 2 * ORIEL_MIB, i % 2 == 0);
        oriel_block_t *block = NULL;
        assert_refused(oriel_heap_allocate(heap, &spec, &block), ORIEL_ERR_NO_MEMORY, "available");
        assert_null(block);
    }
}

static void a_missing_numa_node_is_named_and_costs_no_room(void **state)
{
    (void)state;
    oriel_block_spec_t spec = spec_of(1, 1, true);
    spec.numa = 99999;
    size_t room = oriel_range_tree_first_fit(&heap->supply.arena.extents, ORIEL_MIB);
    oriel_block_t *block;
    assert_refused(oriel_heap_allocate(heap, &spec, &block), ORIEL_ERR_SETTING, "node 99999");
    assert_int_equal(oriel_range_tree_first_fit(&heap->supply.arena.extents, ORIEL_MIB), room);
}

static void the_file_size_limit_binds_only_shared_blocks(void **state)
{
    (void)state;
    const oriel_block_spec_t shared = spec_of(ORIEL_MIB, 1, true);
    const oriel_block_spec_t own = spec_of(ORIEL_MIB, 1, false);
    oriel_block_t *block = NULL;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = ORIEL_MIB, .rlim_max = usual.rlim_max});
    oriel_status_t own_status = oriel_heap_allocate(heap, &own, &block);
    oriel_status_t shared_status = oriel_heap_allocate(heap, &shared, &block);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_ok(own_status);
    assert_refused(shared_status, ORIEL_ERR_SHARED_MEMORY, "file size limit");
    oriel_heap_free(heap, block);
}

int test_heap(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_block_is_reused_within_its_class_only),
        TEST(a_share_leads_a_peer_to_the_block),
        TEST(large_blocks_give_their_room_back),
        TEST(random_blocks_are_aligned_and_apart),
        TEST(too_much_is_refused_before_it_is_touched),
        TEST(a_missing_numa_node_is_named_and_costs_no_room),
        TEST(the_file_size_limit_binds_only_shared_blocks),
    };
    return RUN_SUITE(tests);
}
