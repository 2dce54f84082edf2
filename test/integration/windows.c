/* Making windows: empty ones, small groups, alignment and lifetime. */
#include "suite.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

static void only_one_rank_gives_memory(void)
{
    window_t *window = window_open(job.rank == 0 ? 100 : 0);
    unsigned char result[100];
    pattern_fill(window->base, window->size, 7);
    epoch_begin(window, 0);
    if (job.sync & PASSIVE_SYNCS) {
        CHECK_OK(oriel_flush(window->handle, 0));
    }
    CHECK_OK(oriel_get(window->handle, result, sizeof(result), 0, at(window, 0, 0)));
    epoch_end(window);
    CHECK_PATTERN(result, sizeof(result), 7);
    window_close(window);
}

static void all_ranks_may_be_empty(void)
{
    window_t *window = window_open(0);
    CHECK(window->base == NULL);
    epoch_begin(window, job.next);
    CHECK_OK(oriel_put(window->handle, NULL, 0, job.next, 0));
    CHECK_OK(oriel_get(window->handle, NULL, 0, job.next, 0));
    epoch_end(window);
    window_close(window);
}

static void a_group_of_one_makes_windows(void)
{
    oriel_group_t *self = group_of_self();
    window_close(window_open_with((window_options_t){.group = self}));
    window_t *window = window_open_with((window_options_t){.size = 1000, .group = self});
    check_window_works(window);
    window_close(window);
    CHECK_OK(oriel_group_free(self));
}

static void check_alignment(oriel_setting_t hint, size_t alignment)
{
    size_t count = 1 + (size_t)job.rank;
    size_t size = count * sizeof(long double) + 2 * (size_t)job.rank + 1;
    window_t *window = window_open_with((window_options_t){.size = size, .hint = hint});
    bool adjoins = job.flavor == SHARED &&
                   (hint.name == NULL || strcmp(hint.name, "alloc_shared_noncontig") != 0);
    if (job.rank == 0 || !adjoins) {
        CHECK_EQ((uintptr_t)window->base % alignment, 0);
        CHECK_EQ((uintptr_t)window->base % alignof(max_align_t), 0);
        for (size_t i = 0; i < count; i++) {
            ((long double *)window->base)[i] = (long double)i;
        }
    }
    window_close(window);
}

static void allocated_memory_is_aligned(void)
{
    /* An odd-sized neighbour in the pool, which the next ones must not simply follow. */
    window_t *neighbour = window_open(77);
    check_alignment((oriel_setting_t){0}, 64);
    check_alignment((oriel_setting_t){"alloc_shared_noncontig", "true"}, 64);
    check_alignment((oriel_setting_t){"mpi_minimum_memory_alignment", "64"}, 64);
    check_alignment((oriel_setting_t){"mpi_minimum_memory_alignment", "4096"}, 4 * KIB);
    check_alignment((oriel_setting_t){"mpi_minimum_memory_alignment", "2MiB"}, 2 * MIB);
    window_close(neighbour);
}

/* Windows of all flavors live side by side, and go in another order than they came. */
static void open_windows_keep_their_data_apart(void)
{
    window_t *windows[12];
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        window_options_t options = {.size = 1 + 37 * i * i, .flavor = (flavor_t)(1U << i % 4)};
        windows[i] = window_open_with(options);
        CHECK_OK(oriel_lock_all(windows[i]->handle, 0));
    }
    unsigned char *source = pattern_buffer(5000, job.rank);
    unsigned char *wanted = pattern_buffer(5000, job.previous);
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        CHECK_OK(oriel_put(windows[i]->handle, source + i, windows[i]->size, job.next,
                           at(windows[i], job.next, 0)));
    }
    for (size_t step = 0; step < COUNT_OF(windows); step++) {
        size_t i = step * 5 % COUNT_OF(windows);
        epoch_end(windows[i]);
        CHECK_BYTES(windows[i]->base, wanted + i, windows[i]->size);
        window_close(windows[i]);
    }
    free(wanted);
    free(source);
}

static void windows_may_overlap(void)
{
    window_t *outer = window_open(3 * sizeof(int64_t));
    oriel_window_t *inner = NULL;
    int64_t value = job.rank;
    CHECK_OK(oriel_window_create(job.world, (int64_t *)outer->base + 1, 8, NULL, &inner));
    CHECK_OK(oriel_fence(inner, 0));
    CHECK_OK(oriel_put(inner, &value, sizeof(value), job.next, 0));
    CHECK_OK(oriel_fence(inner, 0));
    CHECK_OK(oriel_window_free(inner));

    epoch_begin(outer, job.next);
    CHECK_EQ(get_word(outer, job.next, 1), job.rank);
    epoch_end(outer);
    window_close(outer);
}

/* Rank 0 is in the free, and would reuse the memory after it, while the others still write. */
static void free_waits_for_every_rank(void)
{
    unsigned char memory[MAX_RANKS] = {0};
    oriel_window_t *handle = NULL;
    CHECK_OK(oriel_window_create(job.world, memory, sizeof(memory), NULL, &handle));
    if (job.rank != 0) {
        dawdle();
        CHECK_OK(oriel_lock(handle, ORIEL_LOCK_EXCLUSIVE, 0, 0));
        CHECK_OK(oriel_put(handle, "x", 1, 0, job.rank));
        CHECK_OK(oriel_unlock(handle, 0));
    }
    CHECK_OK(oriel_window_free(handle));
    for (int rank = 1; job.rank == 0 && rank < job.size; rank++) {
        CHECK_EQ(memory[rank], 'x');
    }
}

static void check_called(oriel_window_t *window, const char *label)
{
    CHECK_REFUSED(oriel_window_set_name(window, NULL), ORIEL_ERR_NULL);
    CHECK_SAYS(label);
}

static void a_window_can_be_renamed(void)
{
    char name[100] = {0};
    memset(name, 'n', sizeof(name) - 1);
    char label[100];
    snprintf(label, sizeof(label), "window '%.63s' at", name);

    window_t *window = window_open(sizeof(int64_t));
    CHECK_OK(oriel_window_set_name(window->handle, name));
    check_called(window->handle, label);
    CHECK_OK(oriel_window_set_name(window->handle, "100%s"));
    check_called(window->handle, "window '100%s' at");
    CHECK_OK(oriel_window_set_name(window->handle, ""));
    check_called(window->handle, "on window ");
    CHECK(strchr(oriel_last_error(), '\'') == NULL);
    CHECK_REFUSED(oriel_window_set_name(NULL, "none"), ORIEL_ERR_NULL);
    window_close(window);
}

const test_case_t window_cases[] = {
    {CASE(only_one_rank_gives_memory), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(all_ranks_may_be_empty), .flavors = ALL_FLAVORS, .syncs = FENCE | LOCK},
    {CASE(a_group_of_one_makes_windows), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(allocated_memory_is_aligned), .flavors = ALLOCATE | SHARED},
    {CASE(open_windows_keep_their_data_apart)},
    {CASE(windows_may_overlap), .flavors = ALL_FLAVORS},
    {CASE(free_waits_for_every_rank), .min_ranks = 2},
    {CASE(a_window_can_be_renamed), .flavors = ALLOCATE},
    {0},
};
