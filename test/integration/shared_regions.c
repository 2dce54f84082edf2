/* Dynamic windows with regions in Oriel's shared memory, alone and beside private ones. */
#include "suite.h"

enum { WORDS = 600, WORD = sizeof(int64_t), SIZE = WORDS * WORD };

/* The last is private. The first two lie in one mapping, and the others each in another. */
enum { SMALL, SECOND, LARGE, POOLED, PRIVATE, REGION_COUNT };

typedef struct regions {
    oriel_window_t *handle;
    window_t *window;
    oriel_memory_t *pooled;
    int64_t *own[REGION_COUNT];
    ptrdiff_t at[MAX_RANKS][REGION_COUNT];
} regions_t;

static regions_t *regions_open(void)
{
    regions_t *regions = blank_buffer(sizeof(*regions));
    regions->window = window_open(0);
    regions->handle = regions->window->handle;
    CHECK_OK(oriel_memory_allocate(job.context, SIZE, NULL, &regions->pooled));
    regions->own[SMALL] = alloc_mem(SIZE);
    regions->own[SECOND] = alloc_mem(SIZE);
    regions->own[LARGE] = alloc_mem(70 * MIB);
    regions->own[POOLED] = oriel_memory_address(regions->pooled);
    regions->own[PRIVATE] = blank_buffer(SIZE);
    for (int i = 0; i < REGION_COUNT; i++) {
        CHECK_OK(oriel_window_attach(regions->handle, memset(regions->own[i], 0, SIZE), SIZE));
    }
    allgather(regions->own, sizeof(regions->own), regions->at);
    return regions;
}

static void regions_close(regions_t *regions)
{
    window_close(regions->window);
    for (int i = SMALL; i <= LARGE; i++) {
        CHECK_OK(oriel_free_mem(job.context, regions->own[i]));
    }
    CHECK_OK(oriel_memory_free(regions->pooled));
    free(regions->own[PRIVATE]);
    free(regions);
}

/* The first `words` of each region from `first` to `last` of a target. */
static oriel_datatype_t *type_over(const regions_t *regions, int target, int first, int last,
                                   size_t words)
{
    const size_t lengths[REGION_COUNT] = {words, words, words, words, words};
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_indexed((size_t)(last - first) + 1, lengths,
                                    &regions->at[target][first], oriel_datatype_of(ORIEL_INT64),
                                    &type));
    return type;
}

static uint64_t direct_operations(oriel_window_t *handle)
{
    uint64_t sum = 0;
    for (oriel_traffic_t kind = 0; kind <= ORIEL_TRAFFIC_COMPARE_AND_SWAP; kind++) {
        uint64_t operations = 0;
        CHECK_OK(
            oriel_profile_traffic(handle, kind, ORIEL_PATH_DIRECT, &operations, &(uint64_t){0}));
        sum += operations;
    }
    return sum;
}

static bool next_is_mapped(void)
{
    window_t *model = window_open_with((window_options_t){.size = 8, .flavor = ALLOCATE});
    bool mapped = path_to(model->handle, job.next) == ORIEL_PATH_DIRECT;
    window_close(model);
    return mapped;
}

/* Puts a pattern, adds it to itself while fetching it, and gets the sum. */
static void use_regions(const regions_t *regions, int first, int last)
{
    static int64_t source[REGION_COUNT * WORDS];
    static int64_t fetched[REGION_COUNT * WORDS];
    static int64_t got[REGION_COUNT * WORDS];
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_datatype_t *type = type_over(regions, job.next, first, last, WORDS);
    size_t count = ((size_t)(last - first) + 1) * WORDS;
    for (size_t i = 0; i < count; i++) {
        source[i] = (int64_t)i + first + 10 * (int64_t)last;
    }
    epoch_begin(regions->window, job.next);
    CHECK_OK(oriel_put_typed(regions->handle, source, count, word, job.next, 0, 1, type));
    CHECK_OK(oriel_get_accumulate_typed(regions->handle, source, count, word, fetched, count, word,
                                        job.next, 0, 1, type, ORIEL_OP_SUM));
    CHECK_OK(oriel_get_typed(regions->handle, got, count, word, job.next, 0, 1, type));
    epoch_end(regions->window);
    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(fetched[i], source[i]);
        CHECK_EQ(got[i], 2 * source[i]);
        CHECK_EQ(regions->own[(size_t)first + i / WORDS][i % WORDS], 2 * source[i]);
    }
    CHECK_OK(oriel_datatype_free(type));
}

static void ignore_line(void *argument, const char *line)
{
    (void)argument, (void)line;
}

static void an_access_is_direct_if_all_its_regions_are_shared(void)
{
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                         ORIEL_CONTEXT_FIELD_LOG,
                                           .settings = &(oriel_setting_t){"profile", "1"},
                                           .setting_count = 1,
                                           .log = ignore_line};
    session_t earlier = job_enter_context(&params);
    bool mapped = next_is_mapped();
    regions_t *regions = regions_open();
    for (int first = 0; first < REGION_COUNT; first++) {
        for (int last = first; last < REGION_COUNT; last++) {
            check_note("regions %d to %d", first, last);
            uint64_t before = direct_operations(regions->handle);
            use_regions(regions, first, last);
            CHECK_EQ(direct_operations(regions->handle) - before,
                     job.size == 1 || (mapped && last != PRIVATE) ? 3 : 0);
        }
    }
    CHECK_EQ(path_to(regions->handle, job.next) == ORIEL_PATH_DIRECT, job.size == 1);
    barrier();
    CHECK_OK(oriel_window_detach(regions->handle, regions->own[PRIVATE]));
    barrier();
    CHECK_EQ(path_to(regions->handle, job.next) == ORIEL_PATH_DIRECT, mapped);
    regions_close(regions);
    CHECK_OK(job_leave_context(earlier));
}

/* An access that also has private rows takes another path, which the direct one must not pass. */
static void a_direct_access_follows_one_on_another_path(void)
{
    static int64_t values[2 * WORDS];
    regions_t *regions = regions_open();
    oriel_window_t *handle = regions->handle;
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_datatype_t *both = type_over(regions, job.next, POOLED, PRIVATE, 1);
    oriel_datatype_t *rows = NULL; /* too many for the kernel, so they go by message */
    CHECK_OK(oriel_datatype_vector(200, 1, 2 * (ptrdiff_t)WORD, both, &rows));
    ptrdiff_t shared = regions->at[job.next][POOLED];
    epoch_begin(regions->window, job.next);
    for (int64_t round = 1; round <= 200; round++) {
        int64_t seen = -1;
        values[0] = round;
        CHECK_OK(
            oriel_accumulate_typed(handle, values, 400, word, job.next, 0, 1, rows, ORIEL_OP_SUM));
        CHECK_OK(round % 2 == 0 ? oriel_get(handle, &seen, WORD, job.next, shared)
                                : oriel_fetch_and_op(handle, NULL, &seen, ORIEL_INT64,
                                                     ORIEL_OP_NO_OP, job.next, shared));
        CHECK_OK(oriel_flush_local(handle, job.next));
        CHECK_EQ(seen, round * (round + 1) / 2);
    }
    epoch_end(regions->window);
    CHECK_OK(oriel_datatype_free(rows));
    CHECK_OK(oriel_datatype_free(both));
    regions_close(regions);
}

/* One word gets atomic instructions, updates row by row, and updates by slower paths. */
static void accumulates_on_all_paths_are_atomic_together(void)
{
    const int64_t rounds = 500;
    const int64_t ones[] = {1, 1};
    regions_t *regions = regions_open();
    oriel_datatype_t *types[] = {type_over(regions, 0, LARGE, POOLED, 1),
                                 type_over(regions, 0, POOLED, PRIVATE, 1)};
    epoch_begin(regions->window, 0);
    for (int64_t round = 0; round < rounds; round++) {
        CHECK_OK(oriel_accumulate_typed(regions->handle, ones, 2, oriel_datatype_of(ORIEL_INT64), 0,
                                        0, 1, types[round % 2], ORIEL_OP_SUM));
        CHECK_OK(oriel_flush(regions->handle, 0));
        for (int i = 0; i < 20; i++) {
            CHECK_OK(oriel_accumulate(regions->handle, ones, 1, ORIEL_INT64, ORIEL_OP_SUM, 0,
                                      regions->at[0][POOLED]));
        }
    }
    epoch_end(regions->window);
    CHECK_EQ(regions->own[POOLED][0], job.rank == 0 ? 21 * rounds * job.size : 0);
    CHECK_OK(oriel_datatype_free(types[0]));
    CHECK_OK(oriel_datatype_free(types[1]));
    regions_close(regions);
}

/* An address comes back with other pages behind it, as the sizes and the kinds of memory vary. */
static void regions_that_are_reallocated_are_never_stale_and_leave_no_mappings(void)
{
    window_t *window = window_open(0);
    size_t before = process_count_mappings("memfd:oriel");
    epoch_begin(window, job.next);
    for (int64_t round = 0; round < 60; round++) {
        size_t size = (size_t)(33 + round * 37 % 64) * MIB;
        void *other = alloc_mem(round % 2 == 0 ? 65 * MIB : 1);
        int64_t *memory = round % 3 == 0 ? malloc(size) : alloc_mem(size);
        CHECK(memory != NULL);
        CHECK_OK(oriel_window_attach(window->handle, memory, size));
        allgather(&memory, sizeof(memory), window->starts);
        put_word(window, &round, job.next, size / WORD - 1);
        CHECK_EQ(fetch_word(window, ORIEL_OP_SUM, 1, job.next, size / WORD - 1), round);
        window_settle(window);
        CHECK_EQ(memory[size / WORD - 1], round + 1);
        CHECK_OK(oriel_window_detach(window->handle, memory));
        if (oriel_free_mem(job.context, memory) != ORIEL_OK) {
            free(memory);
        }
        CHECK_OK(oriel_free_mem(job.context, other));
    }
    epoch_end(window);
    CHECK_AT_MOST(process_count_mappings("memfd:oriel"), before + 8);
    window_close(window);
}

const test_case_t shared_region_cases[] = {
    {CASE(an_access_is_direct_if_all_its_regions_are_shared), .flavors = DYNAMIC},
    {CASE(a_direct_access_follows_one_on_another_path), .flavors = DYNAMIC},
    {CASE(accumulates_on_all_paths_are_atomic_together), .flavors = DYNAMIC},
    {CASE(regions_that_are_reallocated_are_never_stale_and_leave_no_mappings), .flavors = DYNAMIC},
    {0},
};
