/* The file behind shared memory, and the two ways in which a peer reaches this process's memory. */
#include "memory/arena.h"
#include "memory/cross.h"
#include "memory/segment.h"
#include "memory/view.h"
#include "unit/unit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct piece {
    oriel_extent_t extent;
    char *address;
} piece_t;

static oriel_arena_t arena;
static size_t page;

static int set_up(void **state)
{
    (void)state;
    page = oriel_page_size();
    assert_ok(oriel_arena_open(&arena));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    oriel_arena_close(&arena);
    return 0;
}

/* Returns the number of its first page in the file. */
static size_t take(piece_t *piece, size_t pages)
{
    assert_ok(oriel_arena_map(&arena, pages * page, &piece->extent, &piece->address));
    assert_ok(oriel_arena_fill(&arena, piece->extent.offset, piece->extent.size));
    return piece->extent.offset / page;
}

static void give(piece_t *piece)
{
    munmap(piece->address, piece->extent.size);
    oriel_arena_release(&arena, &piece->extent);
}

static struct stat about_file(void)
{
    struct stat about;
    assert_int_equal(fstat(arena.fd, &about), 0);
    return about;
}

static void the_file_is_nameless_and_the_owners_alone(void **state)
{
    (void)state;
    assert_int_equal(about_file().st_mode & ALLPERMS, 0600);
    assert_int_equal(about_file().st_nlink, 0);
    assert_int_equal(fcntl(arena.fd, F_GETFD), FD_CLOEXEC);
}

static void the_first_gap_that_fits_is_used(void **state)
{
    (void)state;
    piece_t pieces[5];
    assert_int_equal(take(&pieces[0], 1), 0);
    assert_int_equal(take(&pieces[1], 2), 1);
    assert_int_equal(take(&pieces[2], 1), 3);
    give(&pieces[1]);
    assert_int_equal(take(&pieces[3], 3), 4);
    assert_int_equal(take(&pieces[1], 1), 1);
    assert_int_equal(take(&pieces[4], 1), 2);
    give(&pieces[0]);
    give(&pieces[4]);
    give(&pieces[1]);
    assert_int_equal(take(&pieces[0], 3), 0);
    assert_int_equal(about_file().st_size, 8 * page); /* the next power of two */
    give(&pieces[0]);
    give(&pieces[2]);
    give(&pieces[3]);
}

static void released_pages_go_back_to_the_system(void **state)
{
    (void)state;
    piece_t piece;
    take(&piece, 4);
    assert_true((size_t)about_file().st_blocks * 512 >= 4 * page);
    piece.address[0] = 1;
    give(&piece);
    take(&piece, 4);
    assert_int_equal(piece.address[0], 0);
    give(&piece);
}

static void the_file_size_limit_is_an_error_and_no_signal(void **state)
{
    (void)state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    piece_t piece;
    piece_t excess;
    /* Nothing may be printed under the limit, since the log is a file too. */
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 2 * page, .rlim_max = usual.rlim_max});
    oriel_status_t within = oriel_arena_map(&arena, 2 * page, &piece.extent, &piece.address);
    oriel_status_t beyond = oriel_arena_map(&arena, page, &excess.extent, &excess.address);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_ok(within);
    assert_refused(beyond, ORIEL_ERR_SHARED_MEMORY, "ulimit -f");
    assert_int_equal(take(&excess, 1), 2);
    give(&excess);
    give(&piece);
}

static void a_view_shows_the_owners_bytes_and_is_mapped_once(void **state)
{
    (void)state;
    piece_t pieces[2];
    take(&pieces[0], 1);
    take(&pieces[1], 1);
    oriel_list_t views;
    oriel_list_init(&views);
    oriel_peer_arena_t peer;
    oriel_peer_arena_init(&peer, &arena.server.ticket);
    oriel_share_t share = {.segment_offset = page, .segment_size = page, .offset = 8};
    char *first;
    char *second;
    assert_ok(oriel_views_map(&views, &peer, &share, &first));
    share.offset = 40;
    assert_ok(oriel_views_map(&views, &peer, &share, &second));
    assert_ptr_equal(second, first + 32);
    *second = 'x';
    assert_int_equal(pieces[1].address[40], 'x');

    share.segment_offset = 2 * page;
    assert_refused(oriel_views_map(&views, &peer, &share, &first), ORIEL_ERR_SHARED_MEMORY,
                   "which ends at");
    oriel_peer_arena_close(&peer);
    oriel_views_clear(&views);
    assert_true(oriel_list_is_empty(&views));
    give(&pieces[0]);
    give(&pieces[1]);
}

static void the_kernel_copies_up_to_a_closed_page(void **state)
{
    (void)state;
    piece_t piece;
    take(&piece, 2);
    uintptr_t edge = (uintptr_t)piece.address + page;
    mprotect(oriel_pointer(edge), page, PROT_NONE);
    oriel_status_t status = oriel_cross_write(getpid(), edge - 4, "abc", 4);
    if (status == ORIEL_ERR_SYSTEM) {
        print_message("a sandbox forbids it: %s\n", oriel_last_error());
        skip();
    }
    char text[8];
    assert_ok(status);
    assert_ok(oriel_cross_read(getpid(), text, edge - 4, 4));
    assert_string_equal(text, "abc");
    assert_refused(oriel_cross_read(getpid(), text, edge - 4, 7), ORIEL_ERR_RANGE, "copy 3 bytes");
    give(&piece);
}

int test_arena(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_file_is_nameless_and_the_owners_alone),
        TEST(the_first_gap_that_fits_is_used),
        TEST(released_pages_go_back_to_the_system),
        TEST(the_file_size_limit_is_an_error_and_no_signal),
        TEST(a_view_shows_the_owners_bytes_and_is_mapped_once),
        TEST(the_kernel_copies_up_to_a_closed_page),
    };
    return RUN_SUITE(tests);
}
