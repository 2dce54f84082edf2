/* Puts and gets that tell their target. No case flushes before the target has looked. */
#include "suite.h"

enum { LAST_COUNTER = ORIEL_COUNTER_COUNT - 1, NOTICES = 40 };

static const size_t sizes[] = {0, 1, 8, 3000, 70 * KIB + 3};
static const size_t largest = 70 * KIB + 3;

static window_t *open_with_queue(size_t size, const char *capacity)
{
    return window_open_with((window_options_t){.size = size, .hint = {"oriel_notices", capacity}});
}

static oriel_notice_t next_notice(window_t *window)
{
    oriel_notice_t notice = {0};
    CHECK_OK(oriel_notice_wait(window->handle, &notice));
    return notice;
}

static uint64_t counter_value(window_t *window, unsigned counter)
{
    uint64_t value = UINT64_MAX;
    CHECK_OK(oriel_counter_test(window->handle, counter, &value));
    return value;
}

static void check_no_notice(window_t *window)
{
    oriel_notice_t notice = {.tag = 77};
    int found = -1;
    CHECK_OK(oriel_notice_test(window->handle, &notice, &found));
    CHECK_EQ(found, 0);
    CHECK_EQ(notice.tag, 77);
}

static void a_counter_shows_the_data(void)
{
    window_t *window = window_open(largest);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_note("%zu bytes", sizes[i]);
        void *source = pattern_buffer(largest, job.rank + (int)i);
        epoch_begin(window, job.next);
        CHECK_OK(oriel_put_count(window->handle, source, sizes[i], job.next,
                                 at(window, job.next, 0), LAST_COUNTER));
        CHECK_OK(oriel_counter_wait(window->handle, LAST_COUNTER, i + 1));
        CHECK_PATTERN(window->base, sizes[i], job.previous + (int)i);
        epoch_end(window);
        free(source);
    }
    CHECK_EQ(counter_value(window, LAST_COUNTER), COUNT_OF(sizes));
    CHECK_EQ(counter_value(window, 0), 0);
    check_no_notice(window);
    window_close(window);
}

static void a_notice_describes_the_put(void)
{
    const size_t unit = job.flavor == DYNAMIC ? 1 : 4;
    window_t *window = window_open_with((window_options_t){.size = largest + 8, .disp_unit = unit});
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_note("%zu bytes", sizes[i]);
        void *source = pattern_buffer(largest, job.rank + (int)i);
        epoch_begin(window, job.next);
        CHECK_OK(oriel_put_notify(window->handle, source, sizes[i], job.next,
                                  at(window, job.next, 8 / unit), UINT64_MAX - i));
        oriel_notice_t notice = next_notice(window);
        CHECK_PATTERN(bytes_of(window) + 8, sizes[i], job.previous + (int)i);
        CHECK_EQ(notice.source, job.previous);
        CHECK_EQ(notice.is_get, 0);
        CHECK_EQ(notice.tag, UINT64_MAX - i);
        CHECK_EQ(notice.offset, sizes[i] > 0 ? at(window, job.rank, 8) : 0);
        CHECK_EQ(notice.length, sizes[i]);
        epoch_end(window);
        free(source);
    }
    check_no_notice(window);
    window_close(window);
}

static void get_and_overwrite(window_t *window, size_t size, uint64_t round, bool by_counter)
{
    void *result = blank_buffer(largest);
    ptrdiff_t start = at(window, job.next, 0);
    pattern_fill(window->base, size, job.rank);
    epoch_begin(window, job.next);
    if (by_counter) {
        CHECK_OK(oriel_get_count(window->handle, result, size, job.next, start, 0));
        CHECK_OK(oriel_counter_wait(window->handle, 0, round + 1));
    } else {
        CHECK_OK(oriel_get_notify(window->handle, result, size, job.next, start, round));
        oriel_notice_t notice = next_notice(window);
        CHECK(notice.is_get == 1 && notice.tag == round && notice.length == size);
    }
    memset(window->base, 0, size);
    epoch_end(window);
    CHECK_PATTERN(result, size, job.next);
    free(result);
}

static void data_may_be_overwritten_once_a_get_is_told(void)
{
    window_t *window = window_open(largest);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        check_note("%zu bytes", sizes[i]);
        get_and_overwrite(window, sizes[i], i, true);
        get_and_overwrite(window, sizes[i], i, false);
    }
    window_close(window);
}

/* Small and large puts may take different paths. A slot is for one put of one origin. */
static void send_to_first_rank(window_t *window, size_t slot)
{
    char *source = pattern_buffer(slot, job.rank);
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, 0, 0));
    for (size_t i = 0; i < NOTICES; i++) {
        ptrdiff_t disp = at(window, 0, ((size_t)(job.rank - 1) * NOTICES + i) * slot);
        CHECK_OK(oriel_put_notify(window->handle, source, i % 5 == 4 ? slot : i % 5, 0, disp, i));
    }
    CHECK_OK(oriel_unlock(window->handle, 0));
    free(source);
}

static void take_in_order(const char *capacity)
{
    const size_t slot = 9 * KIB;
    size_t total = (size_t)(job.size - 1) * NOTICES;
    window_t *window = open_with_queue(job.rank == 0 ? total * slot : 0, capacity);
    uint64_t taken[MAX_RANKS] = {0};
    if (job.rank != 0) {
        send_to_first_rank(window, slot);
    } else {
        dawdle();
    }
    for (size_t i = 0; job.rank == 0 && i < total; i++) {
        oriel_notice_t notice = next_notice(window);
        CHECK(notice.source > 0 && notice.source < job.size);
        CHECK_EQ(notice.tag, taken[notice.source]++);
        size_t offset = ((size_t)(notice.source - 1) * NOTICES + notice.tag) * slot;
        CHECK_PATTERN(bytes_of(window) + offset, notice.length, notice.source);
    }
    barrier();
    check_no_notice(window);
    window_close(window);
}

static void notices_of_one_origin_keep_their_order(void)
{
    take_in_order("256");
}

static void a_queue_of_one_drops_nothing(void)
{
    take_in_order("1");
}

/* The origin's counted put comes after its flush, which needs the second notice to be in. */
static void a_full_queue_holds_the_origin_back(void)
{
    window_t *window = open_with_queue(8, "1");
    CHECK_OK(oriel_lock_all(window->handle, 0));
    if (job.rank == 1) {
        CHECK_OK(oriel_put_notify(window->handle, NULL, 0, 0, 0, 1));
        CHECK_OK(oriel_put_count(window->handle, NULL, 0, 0, 0, 0));
        CHECK_OK(oriel_put_notify(window->handle, NULL, 0, 0, 0, 2));
        CHECK_OK(oriel_flush(window->handle, 0));
        CHECK_OK(oriel_put_count(window->handle, NULL, 0, 0, 0, 0));
    } else if (job.rank == 0) {
        CHECK_OK(oriel_counter_wait(window->handle, 0, 1));
        for (int i = 0; i < 5; i++) {
            dawdle();
            CHECK_EQ(counter_value(window, 0), 1);
        }
        CHECK_EQ(next_notice(window).tag, 1);
        CHECK_OK(oriel_counter_wait(window->handle, 0, 2));
        CHECK_EQ(next_notice(window).tag, 2);
    }
    CHECK_OK(oriel_unlock_all(window->handle));
    window_close(window);
}

static void check_bad_arguments(oriel_window_t *handle, ptrdiff_t start)
{
    uint64_t word = 0;
    int found = 0;
    CHECK_REFUSED(oriel_put_count(handle, &word, 8, job.next, start, LAST_COUNTER + 1),
                  ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_counter_wait(handle, LAST_COUNTER + 1, 0), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_counter_test(handle, LAST_COUNTER + 1, &word), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_put_notify(handle, &word, 0, job.size, start, 0), ORIEL_ERR_RANK);
    CHECK_REFUSED(oriel_get_notify(handle, NULL, 8, job.next, start, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_get_count(NULL, &word, 8, job.next, start, 0), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_counter_test(handle, 0, NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_notice_test(handle, NULL, &found), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_notice_wait(handle, NULL), ORIEL_ERR_NULL);
}

static void a_refused_access_tells_nothing(void)
{
    const int64_t word = 0;
    window_t *window = window_open(16);
    ptrdiff_t start = at(window, job.next, 0);
    CHECK_REFUSED(oriel_put_notify(window->handle, NULL, 0, job.next, start, 0), ORIEL_ERR_SYNC);
    for (int by_counter = 0; by_counter < 2; by_counter++) {
        epoch_begin(window, job.next);
        check_bad_arguments(window->handle, start);
        oriel_status_t early =
            by_counter ? oriel_put_count(window->handle, &word, 8, job.next, start + 9, 0)
                       : oriel_put_notify(window->handle, &word, 8, job.next, start + 9, 0);
        oriel_status_t late = epoch_try_end(window);
        CHECK_EQ(early != ORIEL_OK ? early : late, ORIEL_ERR_RANGE);
    }
    check_no_notice(window);
    CHECK_EQ(counter_value(window, 0), 0);
    CHECK_BLANK(window->base, window->size);
    window_close(window);
}

const test_case_t notified_cases[] = {
    {CASE(a_counter_shows_the_data), .flavors = ALL_FLAVORS, .syncs = ALL_SYNCS},
    {CASE(a_notice_describes_the_put), .flavors = ALL_FLAVORS},
    {CASE(data_may_be_overwritten_once_a_get_is_told), .flavors = ALL_FLAVORS},
    {CASE(notices_of_one_origin_keep_their_order), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_queue_of_one_drops_nothing), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_full_queue_holds_the_origin_back), .flavors = ALL_FLAVORS, .min_ranks = 2},
    {CASE(a_refused_access_tells_nothing), .flavors = ALL_FLAVORS},
    {0},
};
