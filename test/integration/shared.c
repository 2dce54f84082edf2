/* Shared windows, and which of other ranks' memory is mapped here. */
#include "suite.h"

#include <stdio.h>
#include <unistd.h>

typedef struct segment {
    size_t size;
    size_t unit;
    unsigned char *base;
} segment_t;

static segment_t query(window_t *window, int rank)
{
    segment_t segment = {0};
    CHECK_OK(oriel_window_shared_query(window->handle, rank, &segment.size, &segment.unit,
                                       &segment.base));
    return segment;
}

/* Bit i of `givers` says whether rank i gives any memory. */
static size_t size_of(int rank, unsigned givers)
{
    return (givers >> rank & 1) != 0 ? 1001 + 4099 * (size_t)rank : 0;
}

static window_t *open_filled(unsigned givers, oriel_setting_t hint)
{
    window_t *window = window_open_with((window_options_t){
        .size = size_of(job.rank, givers), .disp_unit = 1 + (size_t)job.rank, .hint = hint});
    pattern_fill(window->base, window->size, job.rank);
    window_settle(window);
    check_note("the ranks in 0x%x give memory", givers);
    return window;
}

static void check_segments(window_t *window, unsigned givers)
{
    segment_t first = {0};
    for (int rank = job.size - 1; rank >= 0; rank--) {
        segment_t segment = query(window, rank);
        CHECK_EQ(segment.size, size_of(rank, givers));
        CHECK_EQ(segment.unit, 1 + rank);
        CHECK_PATTERN(segment.base, segment.size, rank);
        first = segment.size > 0 ? segment : first;
    }
    segment_t answer = query(window, ORIEL_FIRST_NONEMPTY);
    CHECK_EQ(answer.size, first.size);
    CHECK(first.size == 0 || (answer.base == first.base && answer.unit == first.unit));
}

/* All, none, and with an empty rank at the start, in the middle and at the end. */
static const unsigned giver_sets[] = {~0U, 0, ~1U, ~2U, 0x1, 0x6, 0x9};

static void segments_adjoin_in_rank_order(void)
{
    for (size_t i = 0; i < COUNT_OF(giver_sets); i++) {
        window_t *window = open_filled(giver_sets[i], (oriel_setting_t){0});
        check_segments(window, giver_sets[i]);
        CHECK(query(window, job.rank).base == window->base);
        for (int rank = 1; rank < job.size; rank++) {
            segment_t before = query(window, rank - 1);
            CHECK_EQ((uintptr_t)query(window, rank).base, (uintptr_t)before.base + before.size);
        }
        window_close(window);
    }
}

static void segments_are_aligned_apart_by_hint(void)
{
    for (size_t i = 0; i < COUNT_OF(giver_sets); i++) {
        window_t *window =
            open_filled(giver_sets[i], (oriel_setting_t){"alloc_shared_noncontig", "true"});
        check_segments(window, giver_sets[i]);
        for (int rank = 0; rank < job.size; rank++) {
            CHECK_EQ((uintptr_t)query(window, rank).base % 64, 0);
        }
        window_close(window);
    }
}

static void stores_and_operations_meet_in_the_same_memory(void)
{
    window_t *window = window_open(2 * sizeof(int64_t));
    int64_t *neighbour = (void *)query(window, job.next).base;
    int64_t value = 200 + job.rank;
    epoch_begin(window, job.next);
    neighbour[0] = 100 + job.rank;
    CHECK_OK(oriel_sync(window->handle));
    CHECK_EQ(get_word(window, job.next, 0), 100 + job.rank);
    put_word(window, &value, job.next, 1);
    CHECK_OK(oriel_flush(window->handle, job.next));
    CHECK_EQ(neighbour[1], value);
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), 100 + job.previous);
    window_close(window);
}

static void a_query_answers_what_is_really_mapped(void)
{
    window_t *window = open_filled(~0U, (oriel_setting_t){0});
    for (int rank = 0; rank < job.size; rank++) {
        bool direct = path_to(window->handle, rank) == ORIEL_PATH_DIRECT;
        segment_t segment = query(window, rank);
        CHECK(segment.size == size_of(rank, ~0U) || (segment.size == 0 && !direct));
        CHECK_EQ(segment.base != NULL, segment.size > 0);
        CHECK_PATTERN(segment.base, segment.size, rank);
    }
    CHECK(query(window, job.rank).base == window->base);
    window_close(window);
}

/* Counts this process's mappings of the memory files of the other ranks. */
static size_t count_foreign_mappings(void)
{
    pid_t pids[MAX_RANKS];
    allgather(&(pid_t){getpid()}, sizeof(pid_t), pids);
    size_t count = 0;
    for (int rank = 0; rank < job.size; rank++) {
        char name[64];
        snprintf(name, sizeof(name), "/memfd:oriel-%d ", pids[rank]);
        count += rank != job.rank ? process_count_mappings(name) : 0;
    }
    return count;
}

/* Whatever its name: is there a shared mapping in which the next rank's stores appear? */
static bool sees_stores_of_next(window_t *window)
{
    static int round;
    char text[64];
    round++;
    snprintf(window->base, window->size, "store %d by rank %d.", round, job.rank);
    snprintf(text, sizeof(text), "store %d by rank %d.", round, job.next);
    window_settle(window);
    bool seen = process_shares_text(text);
    barrier();
    return seen;
}

/* With shared memory on, the same probes must find what they miss with it off. */
static void check_mappings(const char *shared_memory, bool wanted)
{
    const oriel_setting_t settings[] = {{"shared_memory", shared_memory}, {"path", "auto"}};
    size_t before = count_foreign_mappings();
    session_t earlier =
        job_enter_context(&(oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS,
                                                    .settings = settings,
                                                    .setting_count = COUNT_OF(settings)});
    window_t *window = window_open(4 * KIB);
    for (job.sync = FENCE; job.sync <= LOCK_ALL; job.sync <<= 1) {
        check_window_works(window);
    }
    job.sync = NO_SYNC;
    CHECK_EQ(query(window, job.next).size > 0, wanted);
    CHECK_EQ(count_foreign_mappings() > before, wanted);
    CHECK_EQ(sees_stores_of_next(window), wanted);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

static void without_shared_memory_no_rank_maps_another(void)
{
    check_mappings("0", false);
    check_mappings("1", true);
}

const test_case_t shared_cases[] = {
    {CASE(segments_adjoin_in_rank_order), .flavors = SHARED},
    {CASE(segments_are_aligned_apart_by_hint), .flavors = SHARED},
    {CASE(stores_and_operations_meet_in_the_same_memory), .flavors = SHARED,
     .syncs = PASSIVE_SYNCS},
    {CASE(a_query_answers_what_is_really_mapped), .flavors = ALLOCATE | CREATE},
    {0},
};

const test_case_t mapping_cases[] = {
    {CASE(without_shared_memory_no_rank_maps_another), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};
