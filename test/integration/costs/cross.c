/* When the kernel copies for a target that computes, and when a message is the cheaper. */
#include "costs.h"

#include <sys/mman.h>
#include <unistd.h>

enum { ROWS = 512, STRIDE = 5 };

#define WORD ((ptrdiff_t)sizeof(int64_t))

static int64_t words[ROWS * STRIDE];

/* Rank 1 makes no call meanwhile. Word i of its window starts as i. */
static void against_computing_target(void (*scenario)(window_t *))
{
    if (!process_can_cross_memory()) {
        skip("it needs cross-memory access");
        return;
    }
    window_t *window = window_open(sizeof(words));
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        ((int64_t *)window->base)[i] = (int64_t)i;
    }
    window_settle(window);
    epoch_begin(window, 1);
    board_barrier(NULL);
    if (job.rank == 0) {
        /* That it does not poll shows at the first access, whichever way this goes. */
        get_word(window, 1, 0);
        take_costs();
        scenario(window);
    }
    board_barrier(NULL);
    epoch_end(window);
    window_close(window);
}

/* Fetches the first words of `rows` rows, after adding `addend` to each unless that is 0. */
static size_t kernel_copies_for_column(window_t *window, size_t rows, int64_t addend)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_datatype_t *column;
    CHECK_OK(oriel_datatype_vector(rows, 1, STRIDE * WORD, word, &column));
    for (size_t i = 0; i < rows; i++) {
        words[i * STRIDE] = addend;
    }
    if (addend != 0) {
        CHECK_OK(oriel_accumulate_typed(window->handle, words, 1, column, 1, at(window, 1, 0), 1,
                                        column, ORIEL_OP_SUM));
        CHECK_OK(oriel_flush(window->handle, 1));
    }
    CHECK_OK(oriel_get_typed(window->handle, words, rows, word, 1, at(window, 1, 0), 1, column));
    CHECK_OK(oriel_flush(window->handle, 1));
    CHECK_OK(oriel_datatype_free(column));
    return take_costs().kernel_copies;
}

static void access_columns(window_t *window)
{
    CHECK_EQ(kernel_copies_for_column(window, 100, 0), 1);
    CHECK_EQ(kernel_copies_for_column(window, 10, 7), 3);
    /* To write many rows, the kernel would take longer than the target's thread does to wake. */
    CHECK_EQ(kernel_copies_for_column(window, 100, 1000), 1);
    for (int64_t i = 0; i < 100; i++) {
        CHECK_EQ(words[i], i * STRIDE + (i < 10 ? 1007 : 1000));
    }
    CHECK_EQ(get_word(window, 1, 1), 1);
    take_costs();

    /* Whether by asking for its thread or by seeing it take over, this rank learns not to wait. */
    int tries = 1;
    while (kernel_copies_for_column(window, 40, 1) != 3) {
        CHECK(++tries < 1000);
    }
}

static void few_or_close_rows_take_one_system_call(void)
{
    against_computing_target(access_columns);
}

static void get_words(window_t *window)
{
    for (size_t i = 0; i < 100; i++) {
        CHECK_EQ(get_word(window, 1, i), i);
    }
    CHECK_AT_MOST(90, take_costs().kernel_copies);
    for (size_t i = 0; i < ROWS; i++) {
        CHECK_OK(oriel_get(window->handle, &words[i], WORD, 1, at(window, 1, i * sizeof(int64_t))));
    }
    CHECK_OK(oriel_flush(window->handle, 1));
    CHECK_AT_MOST(take_costs().kernel_copies, 20);
    for (size_t i = 0; i < ROWS; i++) {
        CHECK_EQ(words[i], i);
    }
}

static void a_burst_changes_to_messages_and_single_accesses_do_not(void)
{
    against_computing_target(get_words);
}

static void rows_around_a_hole_are_read_one_by_one(void)
{
    if (!process_can_cross_memory()) {
        skip("it needs cross-memory access");
        return;
    }
    const size_t page = (size_t)getpagesize();
    const size_t half = 8;
    char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    size_t lengths[16];
    ptrdiff_t offsets[16];
    for (size_t i = 0; i < 2 * half; i++) {
        lengths[i] = 1;
        offsets[i] = (ptrdiff_t)(i / half * 2 * page + i % half * 64);
        memcpy(pages + offsets[i], &(int64_t){(int64_t)i + 1}, sizeof(int64_t));
    }
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_datatype_t *rows;
    CHECK_OK(oriel_datatype_indexed(2 * half, lengths, offsets, word, &rows));
    window_t *window = window_open(sizeof(int64_t));
    CHECK_OK(oriel_window_attach(window->handle, pages, page));
    CHECK_OK(oriel_window_attach(window->handle, pages + 2 * page, page));
    ptrdiff_t starts[MAX_RANKS];
    allgather(&(ptrdiff_t){(ptrdiff_t)pages}, sizeof(ptrdiff_t), starts);

    epoch_begin(window, 1);
    board_barrier(NULL);
    if (job.rank == 0) {
        get_word(window, 1, 0);
        take_costs();
        CHECK_OK(oriel_get_typed(window->handle, words, 2 * half, word, 1, starts[1], 1, rows));
        CHECK_OK(oriel_flush(window->handle, 1));
        /* With larger pages the rows lie too far apart for a first try across the hole. */
        CHECK_EQ(take_costs().kernel_copies, page == 4 * KIB ? 2 : 1);
        for (size_t i = 0; i < 2 * half; i++) {
            CHECK_EQ(words[i], i + 1);
        }
    }
    board_barrier(NULL);
    epoch_end(window);
    window_close(window);
    CHECK_OK(oriel_datatype_free(rows));
    CHECK_EQ(munmap(pages, 3 * page), 0);
}

const test_case_t cross_cost_cases[] = {
    {CASE(few_or_close_rows_take_one_system_call), .flavors = CREATE | DYNAMIC, .min_ranks = 2,
     .needs_progress_thread = true},
    {CASE(a_burst_changes_to_messages_and_single_accesses_do_not), .flavors = CREATE,
     .min_ranks = 2, .needs_progress_thread = true},
    {CASE(rows_around_a_hole_are_read_one_by_one), .flavors = DYNAMIC, .min_ranks = 2,
     .needs_progress_thread = true},
    {0},
};
