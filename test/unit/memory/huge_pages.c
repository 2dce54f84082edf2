#include "memory/huge_pages.h"

#include "base/bytes.h"
#include "memory/arena.h"
#include "unit/unit.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static oriel_arena_t arena;
static oriel_extent_t small;
static oriel_extent_t large;
static char *address;

/* The small extent comes first, so the large one does not begin the file. */
static int set_up(void **state)
{
    (void)state;
    assert_ok(oriel_arena_open(&arena));
    assert_ok(oriel_arena_claim(&arena, oriel_page_size(), &small));
    assert_ok(
        oriel_arena_map(&arena, oriel_huge_page_size() + oriel_page_size(), &large, &address));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    munmap(address, large.size);
    oriel_arena_release(&arena, &large);
    oriel_arena_release(&arena, &small);
    oriel_arena_close(&arena);
    return 0;
}

static void a_large_extent_is_aligned_in_the_file_and_in_each_mapping(void **state)
{
    (void)state;
    char *view;
    assert_ok(oriel_arena_map_file(arena.fd, large.offset, large.size, &view));
    assert_int_equal(large.offset, oriel_huge_page_size());
    assert_int_equal((uintptr_t)address % oriel_huge_page_size(), 0);
    assert_int_equal((uintptr_t)view % oriel_huge_page_size(), 0);
    address[large.size - 1] = 7;
    assert_int_equal(view[large.size - 1], 7);
    munmap(view, large.size);
}

static void only_whole_huge_pages_are_filled(void **state)
{
    (void)state;
    struct stat file;
    oriel_huge_pages_fill(arena.fd, large.offset, address, large.size);
    assert_int_equal(fstat(arena.fd, &file), 0);
    size_t filled = (size_t)file.st_blocks * 512;
    if (filled <= oriel_page_size()) {
        print_message("skipped: the kernel has no huge page to give\n");
        skip();
    }
    assert_int_equal(filled, oriel_huge_page_size());
    assert_int_equal(address[0] | address[filled - 1], 0);
}

int test_huge_pages(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_large_extent_is_aligned_in_the_file_and_in_each_mapping),
        TEST(only_whole_huge_pages_are_filled),
    };
    return RUN_SUITE(tests);
}
