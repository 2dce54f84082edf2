/* Create windows whose pages are shared on request. All ranks are on one node. */
#include "suite.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 4, MARGIN = 64, ROUNDS = 50 };

static size_t pages(size_t count)
{
    return count * (size_t)sysconf(_SC_PAGESIZE);
}

/* Read-only pages on both sides keep the kernel from joining it to, say, a thread's stack. */
static unsigned char *map_pages(int flags, int fd)
{
    unsigned char *outer = mmap(NULL, pages(PAGES + 2), PROT_READ, flags, fd, 0);
    CHECK(outer != MAP_FAILED);
    CHECK_EQ(mprotect(outer + pages(1), pages(PAGES), PROT_READ | PROT_WRITE), 0);
    pattern_fill(outer + pages(1), pages(PAGES), job.rank);
    return outer + pages(1);
}

static unsigned char *map_private_pages(void)
{
    return map_pages(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static void unmap_pages(unsigned char *memory)
{
    CHECK_EQ(munmap(memory - pages(1), pages(PAGES + 2)), 0);
}

/* Whether a child's store shows here. */
static bool is_shared(volatile unsigned char *byte)
{
    const unsigned char before = *byte;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        *byte = (unsigned char)~before;
        _exit(EXIT_SUCCESS);
    }
    CHECK_EQ(waitpid(child, NULL, 0), child);
    bool shared = *byte != before;
    *byte = before;
    return shared;
}

static window_t expose(void *base, size_t size, const char *share)
{
    const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_HINTS,
                                          .hints = &(oriel_setting_t){"oriel_share_pages", share},
                                          .hint_count = 1};
    window_t window = {.group = job.world, .base = base, .size = size};
    CHECK_OK(oriel_window_create(job.world, base, size, &params, &window.handle));
    return window;
}

static bool is_direct(const window_t *window)
{
    const char *reason = NULL;
    bool direct = path_to(window->handle, job.next) == ORIEL_PATH_DIRECT;
    CHECK_OK(oriel_window_path_reason(window->handle, job.next, &reason));
    CHECK_EQ(reason[0] == '\0', direct);
    return direct;
}

static void whole_pages_are_shared_and_given_back(void)
{
    unsigned char *memory = map_private_pages();
    window_t window = expose(memory, pages(PAGES), "false");
    CHECK(!is_direct(&window) && !is_shared(memory));
    CHECK_OK(oriel_window_free(window.handle));

    window = expose(memory, pages(PAGES), "true");
    CHECK_PATTERN(memory, pages(PAGES), job.rank);
    CHECK(is_direct(&window) && is_shared(memory));
    check_window_works(&window);
    pattern_fill(memory, pages(PAGES), 9);
    CHECK_OK(oriel_window_free(window.handle));
    CHECK_PATTERN(memory, pages(PAGES), 9);
    CHECK(!is_shared(memory) && !is_shared(memory + pages(PAGES) - 1));
    unmap_pages(memory);
}

static void partial_pages_stay_private(void)
{
    unsigned char *memory = map_private_pages();
    window_t window = expose(memory + MARGIN, pages(PAGES) - MARGIN - MARGIN, "true");
    CHECK_PATTERN(memory, pages(PAGES), job.rank);
    CHECK(!is_shared(memory + pages(1) - 1) && !is_shared(memory + pages(PAGES - 1)));
    CHECK(is_shared(memory + pages(1)) && is_shared(memory + pages(PAGES - 1) - 1));
    memset(memory, BLANK, pages(PAGES));
    check_window_works(&window);

    /* Before, across and behind each edge of the shared part. */
    const int64_t word = INT64_C(0x0102030405060708);
    for (size_t edge = pages(1); edge < pages(PAGES); edge += pages(PAGES - 2)) {
        for (size_t offset = edge - 8; offset <= edge; offset += 4) {
            epoch_begin(&window, job.next);
            CHECK_OK(oriel_put(window.handle, &word, 8, job.next, (ptrdiff_t)offset - MARGIN));
            epoch_end(&window);
            CHECK_BYTES(memory + offset, &word, 8);
            memset(memory + offset, BLANK, 8);
            CHECK_BLANK(memory, pages(PAGES));
        }
    }
    CHECK_OK(oriel_window_free(window.handle));
    unmap_pages(memory);
}

static void check_left_alone(unsigned char *memory, size_t size, bool shared)
{
    window_t window = expose(memory, size, "true");
    CHECK(!is_direct(&window));
    CHECK_EQ(is_shared(memory + size / 2), shared);
    check_window_works(&window);
    CHECK_OK(oriel_window_free(window.handle));
    CHECK_EQ(is_shared(memory + size / 2), shared);
}

static void *expose_own_stack(void *unused)
{
    unsigned char on_stack[256 * KIB];
    memset(on_stack, BLANK, sizeof(on_stack));
    check_left_alone(on_stack, sizeof(on_stack), false);
    return unused;
}

static void stacks_and_files_are_not_shared(void)
{
    if (!SANITIZED) { /* which may keep locals elsewhere */
        pthread_t thread;
        expose_own_stack(NULL);
        CHECK_EQ(pthread_create(&thread, NULL, expose_own_stack, NULL), 0);
        CHECK_EQ(pthread_join(thread, NULL), 0);
    }
    int fd = memfd_create("file", MFD_CLOEXEC);
    CHECK(fd >= 0 && ftruncate(fd, (off_t)pages(PAGES + 2)) == 0);
    for (int shared = 0; shared < 2; shared++) {
        unsigned char *memory = map_pages(shared ? MAP_SHARED : MAP_PRIVATE, fd);
        check_left_alone(memory, pages(PAGES), shared);
        unmap_pages(memory);
    }
    close(fd);
}

static void overlap_and_free(const char *first_shares, size_t freed_first)
{
    check_note("the first shares: %s; window %zu goes first", first_shares, freed_first);
    unsigned char *memory = map_private_pages();
    window_t windows[2];
    windows[0] = expose(memory, pages(PAGES - 1), first_shares);
    windows[1] = expose(memory + pages(1), pages(PAGES - 1), "true");
    CHECK_EQ(is_direct(&windows[0]), strcmp(first_shares, "true") == 0);
    CHECK(!is_direct(&windows[1]));
    CHECK_PATTERN(memory, pages(PAGES), job.rank);
    check_window_works(&windows[0]);
    check_window_works(&windows[1]);

    CHECK_OK(oriel_window_free(windows[freed_first].handle));
    CHECK_BLANK(memory, pages(PAGES));
    check_window_works(&windows[1 - freed_first]);
    CHECK_OK(oriel_window_free(windows[1 - freed_first].handle));
    CHECK_BLANK(memory, pages(PAGES));
    CHECK(!is_shared(memory) && !is_shared(memory + pages(2)));
    unmap_pages(memory);
}

static void overlapping_windows_are_freed_in_either_order(void)
{
    overlap_and_free("true", 0);
    overlap_and_free("true", 1);
    overlap_and_free("false", 0);
}

static void pages_stay_shared_until_their_last_use(void)
{
    unsigned char *memory = map_private_pages();
    window_t window = expose(memory, pages(PAGES), "true");
    oriel_window_t *dynamic = NULL;
    oriel_memory_t *registration = NULL;
    CHECK_OK(oriel_window_create_dynamic(job.world, NULL, &dynamic));
    CHECK_OK(oriel_window_attach(dynamic, memory + pages(1), MARGIN));
    CHECK_OK(oriel_memory_register(job.context, memory + pages(2), MARGIN, NULL, &registration));
    CHECK_OK(oriel_window_free(window.handle));
    CHECK_OK(oriel_memory_free(registration));
    CHECK(is_shared(memory));
    CHECK_OK(oriel_window_detach(dynamic, memory + pages(1)));
    CHECK(!is_shared(memory));

    window = expose(memory, pages(PAGES), "true");
    CHECK_OK(oriel_window_attach(dynamic, memory + pages(1), MARGIN));
    CHECK_OK(oriel_window_free(window.handle));
    CHECK(is_shared(memory));
    CHECK_OK(oriel_window_free(dynamic));
    CHECK(!is_shared(memory));
    CHECK_PATTERN(memory, pages(PAGES), job.rank);
    unmap_pages(memory);
}

static void pages_that_the_program_has_replaced_are_left_alone(void)
{
    unsigned char *memory = map_private_pages();
    window_t window = expose(memory, pages(PAGES), "true");
    CHECK(mmap(memory + pages(1), pages(1), PROT_READ | PROT_WRITE,
               MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED);
    pattern_fill(memory, pages(PAGES), 9);
    CHECK_OK(oriel_window_free(window.handle));
    CHECK_PATTERN(memory, pages(PAGES), 9);
    CHECK(!is_shared(memory) && is_shared(memory + pages(1)) && !is_shared(memory + pages(2)));
    unmap_pages(memory);
}

static void accumulate(window_t *window, const int64_t *words, size_t count, oriel_op_t op,
                       int target, size_t index)
{
    CHECK_OK(oriel_accumulate(window->handle, words, count, ORIEL_INT64, op, target,
                              (ptrdiff_t)(index * sizeof(*words))));
}

/* The pair of words lies across the edge of the shared part, and its second word within it. */
static void accumulates_keep_order_and_atomicity_across_the_edge(void)
{
    static const int64_t ones[] = {1, 1};
    unsigned char *memory = map_private_pages();
    window_t window = expose(memory + MARGIN, pages(PAGES) - MARGIN, "true");
    size_t inside = (pages(1) - MARGIN) / sizeof(int64_t);
    epoch_begin(&window, EVERY_RANK);
    for (int round = 0; round < ROUNDS; round++) {
        accumulate(&window, ones, 2, ORIEL_OP_REPLACE, job.next, inside - 1);
        accumulate(&window, ones, 1, ORIEL_OP_SUM, job.next, inside);
        accumulate(&window, ones, 2, ORIEL_OP_SUM, job.next, inside - 1);
        CHECK_EQ(fetch_word(&window, ORIEL_OP_REPLACE, 0, job.next, inside), 3);
    }
    window_settle(&window);
    for (int round = 0; round < 20 * ROUNDS; round++) {
        accumulate(&window, ones, job.rank == 1 ? 2 : 1, ORIEL_OP_SUM, 0, inside - (job.rank == 1));
    }
    epoch_end(&window);
    CHECK_EQ(own_word(&window, inside), job.rank == 0 ? 20 * ROUNDS * job.size : 0);
    CHECK_OK(oriel_window_free(window.handle));
    unmap_pages(memory);
}

static void closing_gives_shared_pages_back(void)
{
    unsigned char *memory = map_private_pages();
    session_t earlier = job_enter_context(NULL);
    window_t window = expose(memory, pages(PAGES), "true");
    CHECK(is_direct(&window));
    CHECK_EQ(job_leave_context(earlier), ORIEL_ERR_LEFT_OPEN);
    CHECK_PATTERN(memory, pages(PAGES), job.rank);
    CHECK(!is_shared(memory));
    unmap_pages(memory);
}

const test_case_t page_sharing_cases[] = {
    {CASE(whole_pages_are_shared_and_given_back), .min_ranks = 2},
    {CASE(partial_pages_stay_private), .min_ranks = 2},
    {CASE(stacks_and_files_are_not_shared), .min_ranks = 2},
    {CASE(overlapping_windows_are_freed_in_either_order), .min_ranks = 2},
    {CASE(pages_stay_shared_until_their_last_use), .min_ranks = 2},
    {CASE(pages_that_the_program_has_replaced_are_left_alone), .min_ranks = 2},
    {CASE(accumulates_keep_order_and_atomicity_across_the_edge), .min_ranks = 2},
    {CASE(closing_gives_shared_pages_back), .min_ranks = 2},
    {0},
};
