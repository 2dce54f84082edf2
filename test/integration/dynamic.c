/* Dynamic windows: attach, detach, and access to what is or is not attached. */
#include "suite.h"

static ptrdiff_t address_at_next(const void *mine)
{
    ptrdiff_t all[MAX_RANKS];
    allgather(&(ptrdiff_t){(ptrdiff_t)mine}, sizeof(ptrdiff_t), all);
    return all[job.next];
}

/* The refusal may come from the operation, or from the flush that follows it. */
static void check_unattached(window_t *window, oriel_status_t status, ptrdiff_t address)
{
    if (status == ORIEL_OK) {
        status = oriel_flush(window->handle, job.next);
    }
    CHECK_REFUSED(status, ORIEL_ERR_RANGE);
    CHECK_SAYS(WINDOW_NAME);
    CHECK_SAYS_ADDRESS(address);
    CHECK_OK(oriel_flush(window->handle, job.next));
}

static void check_unreachable(window_t *window, ptrdiff_t address, size_t size)
{
    oriel_window_t *handle = window->handle;
    unsigned char *source = pattern_buffer(size, 1);
    unsigned char *result = blank_buffer(size);
    check_unattached(window, oriel_put(handle, source, size, job.next, address), address);
    check_unattached(window, oriel_get(handle, result, size, job.next, address), address);
    check_unattached(window,
                     oriel_get_accumulate(handle, source, result, size, ORIEL_UINT8, ORIEL_OP_SUM,
                                          job.next, address),
                     address);
    CHECK_BLANK(result, size);
    free(result);
    free(source);
}

/* Regions of one word, a word apart. A prime step visits them in a scattered order. */
static size_t scattered(size_t step, size_t count)
{
    return step * 7919 % count;
}

static void read_regions(window_t *window, ptrdiff_t start, size_t count, size_t every)
{
    int64_t *results = blank_buffer(count * sizeof(*results));
    epoch_begin(window, job.next);
    for (size_t i = 0; i < count; i += every) {
        CHECK_OK(oriel_get(window->handle, &results[i], sizeof(int64_t), job.next,
                           start + (ptrdiff_t)(2 * i * sizeof(int64_t))));
    }
    epoch_end(window);
    for (size_t i = 0; i < count; i += every) {
        CHECK_EQ(results[i], i * MAX_RANKS + (size_t)job.next);
    }
    free(results);
}

void use_many_regions(size_t count)
{
    window_t *window = window_open(0);
    int64_t *words = blank_buffer(2 * count * sizeof(*words));
    for (size_t step = 0; step < count; step++) {
        size_t i = scattered(step, count);
        words[2 * i] = (int64_t)i * MAX_RANKS + job.rank;
        CHECK_OK(oriel_window_attach(window->handle, &words[2 * i], sizeof(int64_t)));
    }
    ptrdiff_t start = address_at_next(words);
    read_regions(window, start, count, 1);
    for (size_t i = 1; i < count; i += 2) {
        CHECK_OK(oriel_window_detach(window->handle, &words[2 * i]));
    }
    read_regions(window, start, count, 2);

    CHECK_OK(oriel_lock_all(window->handle, 0));
    check_unreachable(window, start + 2 * (ptrdiff_t)sizeof(int64_t), sizeof(int64_t));
    CHECK_OK(oriel_unlock_all(window->handle));
    /* The other half is still attached. */
    window_close(window);
    free(words);
}

static void hundreds_of_regions_share_pages(void)
{
    use_many_regions(300);
}

/* The origin keeps its epoch, and whatever it has cached, while the region changes under it. */
static void a_region_is_never_stale(void)
{
    static const size_t sizes[] = {64, 70 * KIB, 8, 4 * KIB};
    const size_t largest = 70 * KIB;
    window_t *window = window_open(0);
    unsigned char *memory = blank_buffer(largest + 1);
    unsigned char *source = pattern_buffer(largest, job.rank);
    ptrdiff_t start = address_at_next(memory);
    epoch_begin(window, job.next);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_note("%zu bytes", sizes[i]);
        CHECK_OK(oriel_window_attach(window->handle, memory, sizes[i]));
        window_settle(window);
        check_unreachable(window, start, sizes[i] + 1);
        window_settle(window);
        CHECK_BLANK(memory, largest + 1);
        barrier();
        CHECK_OK(oriel_put(window->handle, source, sizes[i], job.next, start));
        CHECK_OK(oriel_flush(window->handle, job.next));
        window_settle(window);
        CHECK_PATTERN(memory, sizes[i], job.previous);

        memset(memory, BLANK, sizes[i]);
        CHECK_OK(oriel_window_detach(window->handle, memory));
        window_settle(window);
        check_unreachable(window, start, 1);
        barrier();
    }
    epoch_end(window);
    CHECK_BLANK(memory, largest + 1);
    window_close(window);
    free(source);
    free(memory);
}

static void regions_come_and_go_while_another_is_in_use(void)
{
    const int64_t rounds = 40;
    const int64_t one = 1;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    unsigned char spare[40];
    epoch_begin(window, job.next);
    for (int64_t round = 0; round < rounds; round++) {
        CHECK_OK(oriel_accumulate(window->handle, &one, 1, ORIEL_INT64, ORIEL_OP_SUM, job.next,
                                  at(window, job.next, 0)));
        for (int64_t i = 0; i <= round; i++) {
            CHECK_OK(oriel_window_attach(window->handle, &spare[i], 1));
        }
        CHECK_OK(oriel_flush(window->handle, job.next));
        for (int64_t i = 0; i <= round; i++) {
            CHECK_OK(oriel_window_detach(window->handle, &spare[i]));
        }
    }
    epoch_end(window);
    CHECK_EQ(own_word(window, 0), rounds);
    window_close(window);
}

/* Each rank splits and joins the nodes of its table, in between reading what stays in the next's.
 */
static void steady_regions_are_found_while_the_table_is_rebuilt(void)
{
    const size_t count = 600;
    const size_t every = 50;
    window_t *window = window_open(0);
    int64_t *words = blank_buffer(count * sizeof(*words));
    for (size_t i = 0; i < count; i += every) {
        words[i] = (int64_t)i;
        CHECK_OK(oriel_window_attach(window->handle, &words[i], sizeof(int64_t)));
    }
    ptrdiff_t start = address_at_next(words);
    epoch_begin(window, job.next);
    for (size_t step = 0; step < 4 * count; step++) {
        size_t i = scattered(step, count);
        if (i % every != 0) {
            CHECK_OK(step / count % 2 == 0
                         ? oriel_window_attach(window->handle, &words[i], sizeof(int64_t))
                         : oriel_window_detach(window->handle, &words[i]));
            continue;
        }
        int64_t word = -1;
        CHECK_OK(oriel_get(window->handle, &word, sizeof(word), job.next,
                           start + (ptrdiff_t)(i * sizeof(word))));
        CHECK_OK(oriel_flush(window->handle, job.next));
        CHECK_EQ(word, i);
    }
    epoch_end(window);
    window_close(window);
    free(words);
}

/* Puts two words, `stride` bytes apart, by a datatype of absolute addresses. */
static oriel_status_t put_two_words(window_t *window, ptrdiff_t address, ptrdiff_t stride)
{
    static const int64_t source[] = {11, 22};
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    oriel_datatype_t *type = NULL;
    CHECK_OK(oriel_datatype_indexed(2, (size_t[]){1, 1}, (ptrdiff_t[]){address, address + stride},
                                    word, &type));
    oriel_status_t status = oriel_put_typed(window->handle, source, 2, word, job.next, 0, 1, type);
    CHECK_OK(oriel_datatype_free(type));
    return status;
}

static void a_datatype_may_hold_the_targets_addresses(void)
{
    window_t *window = window_open(4 * sizeof(int64_t));
    epoch_begin(window, job.next);
    CHECK_OK(put_two_words(window, at(window, job.next, 24), -16));
    epoch_end(window);
    CHECK_EQ(own_word(window, 3), 11);
    CHECK_EQ(own_word(window, 1), 22);
    CHECK_BLANK(bytes_of(window) + 16, 8);
    window_close(window);
}

static void unattached_memory_is_refused(void)
{
    window_t *window = window_open(64);
    ptrdiff_t start = at(window, job.next, 0);
    epoch_begin(window, job.next);
    check_unreachable(window, start - 1, 8);
    check_unreachable(window, start + 60, 8);
    check_unreachable(window, start + 64, 1);
    check_unreachable(window, 4096, 8);
    check_unattached(window, put_two_words(window, start, 64), start);
    epoch_end(window);
    CHECK_BLANK(window->base, window->size);
    check_window_works(window);
    window_close(window);
}

/* The epoch ends all the same, and the operations around the bad one take effect. */
static void the_end_of_an_epoch_reports_unattached_memory(void)
{
    window_t *window = window_open(2 * sizeof(int64_t));
    oriel_window_t *handle = window->handle;
    int64_t value = job.rank;
    epoch_begin(window, job.next);
    put_word(window, &value, job.next, 0);
    oriel_status_t early = oriel_put(handle, &value, 8, job.next, at(window, job.next, 16));
    put_word(window, &value, job.next, 1);
    oriel_status_t late = epoch_try_end(window);
    CHECK_EQ(late, early == ORIEL_OK ? ORIEL_ERR_RANGE : ORIEL_OK);
    CHECK(early == ORIEL_OK || early == ORIEL_ERR_RANGE);
    CHECK_EQ(own_word(window, 0), job.previous);
    CHECK_EQ(own_word(window, 1), job.previous);
    check_window_works(window);
    window_close(window);
}

static void bad_attaches_and_detaches_change_nothing(void)
{
    static const struct {
        ptrdiff_t offset;
        size_t size;
    } overlaps[] = {{0, 32}, {0, 0}, {-1, 2}, {31, 2}, {8, 8}, {-8, 48}};
    window_t *window = window_open(32);
    oriel_window_t *handle = window->handle;
    unsigned char *base = window->base;
    for (size_t i = 0; i < COUNT_OF(overlaps); i++) {
        unsigned char *start = base + overlaps[i].offset;
        CHECK_REFUSED(oriel_window_attach(handle, start, overlaps[i].size), ORIEL_ERR_ATTACH);
        CHECK_SAYS_ADDRESS(start);
        CHECK_SAYS_ADDRESS(base);
    }
    CHECK_REFUSED(oriel_window_attach(handle, NULL, 8), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_window_detach(handle, base + 1), ORIEL_ERR_ATTACH);
    CHECK_SAYS_ADDRESS(base + 1);
    CHECK_REFUSED(oriel_window_detach(handle, base - 1), ORIEL_ERR_ATTACH);

    /* Touching is not overlapping. */
    CHECK_OK(oriel_window_attach(handle, base + 32, 8));
    CHECK_OK(oriel_window_attach(handle, base - 8, 8));
    CHECK_OK(oriel_window_detach(handle, base + 32));
    CHECK_REFUSED(oriel_window_detach(handle, base + 32), ORIEL_ERR_ATTACH);

    size_t size = 0;
    CHECK_REFUSED(oriel_window_shared_query(handle, 0, &size, &size, &base), ORIEL_ERR_FLAVOR);
    check_window_works(window);
    window_close(window);
}

static void other_flavors_cannot_attach(void)
{
    window_t *window = window_open(32);
    char spare[8];
    CHECK_REFUSED(oriel_window_attach(window->handle, spare, sizeof(spare)), ORIEL_ERR_FLAVOR);
    CHECK_SAYS(WINDOW_NAME);
    CHECK_REFUSED(oriel_window_detach(window->handle, window->base), ORIEL_ERR_FLAVOR);
    check_window_works(window);
    window_close(window);
}

const test_case_t dynamic_cases[] = {
    {CASE(hundreds_of_regions_share_pages), .flavors = DYNAMIC, .syncs = ALL_SYNCS},
    {CASE(a_region_is_never_stale), .flavors = DYNAMIC, .syncs = PASSIVE_SYNCS},
    {CASE(regions_come_and_go_while_another_is_in_use), .flavors = DYNAMIC},
    {CASE(steady_regions_are_found_while_the_table_is_rebuilt), .flavors = DYNAMIC},
    {CASE(a_datatype_may_hold_the_targets_addresses), .flavors = DYNAMIC, .syncs = FENCE | LOCK},
    {CASE(unattached_memory_is_refused), .flavors = DYNAMIC, .syncs = PASSIVE_SYNCS},
    {CASE(the_end_of_an_epoch_reports_unattached_memory), .flavors = DYNAMIC,
     .syncs = FENCE | PASSIVE_SYNCS},
    {CASE(bad_attaches_and_detaches_change_nothing), .flavors = DYNAMIC},
    {CASE(other_flavors_cannot_attach), .flavors = STATIC_FLAVORS},
    {0},
};
