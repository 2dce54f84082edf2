/*
 * Calls on a window whose links are on several lanes: that to the rank itself on the first, and
 * each of the others on its own. All ranks are origins, so a wait must also serve the first lane.
 */
#include "cases.h"

#include <sched.h>

/* After the markers come a word for sums, and a row for each origin. */
enum { SUM = MAX_RANKS, ROW_WORDS = 3000 };
#define ROW_SIZE (ROW_WORDS * sizeof(int64_t))

static size_t row_of(int origin)
{
    return (SUM + 1) * sizeof(int64_t) + (size_t)origin * ROW_SIZE;
}

static window_t *open_spread(oriel_setting_t hint)
{
    window_t *window = window_open_with((window_options_t){.size = row_of(job.size), .hint = hint});
    memset(window->base, 0, window->size);
    window_settle(window);
    CHECK_OK(oriel_lock_all(window->handle, 0));
    int previous = 0;
    for (int target = job.next; target != job.rank; target = (target + 1) % job.size) {
        int worker = move_link_in_thread(window, target, 0);
        CHECK(worker != previous);
        previous = worker;
    }
    CHECK_OK(oriel_unlock_all(window->handle));
    window_settle(window);
    return window;
}

static void put_row(window_t *window, const void *row, int target)
{
    CHECK_OK(
        oriel_put(window->handle, row, ROW_SIZE, target, at(window, target, row_of(job.rank))));
}

static void check_rows(const window_t *window, int seed)
{
    for (int origin = 0; origin < job.size; origin++) {
        CHECK_PATTERN(bytes_of(window) + row_of(origin), ROW_SIZE, seed + origin);
    }
}

static void check_epochs(oriel_setting_t hint)
{
    const int64_t one = 1;
    window_t *window = open_spread(hint);
    void *row = pattern_buffer(ROW_SIZE, job.rank);
    unsigned char *results = blank_buffer((size_t)job.size * ROW_SIZE);
    epoch_begin(window, EVERY_RANK);
    for (int target = 0; target < job.size; target++) {
        put_row(window, row, target);
        CHECK_OK(oriel_accumulate(window->handle, &one, 1, ORIEL_INT64, ORIEL_OP_SUM, target,
                                  at(window, target, SUM * sizeof(one))));
    }
    epoch_end(window);
    check_rows(window, 0);
    CHECK_EQ(own_word(window, SUM), job.size);

    epoch_begin(window, EVERY_RANK);
    for (int target = 0; target < job.size; target++) {
        CHECK_OK(oriel_get(window->handle, results + (size_t)target * ROW_SIZE, ROW_SIZE, target,
                           at(window, target, row_of(target))));
    }
    epoch_end(window);
    for (int target = 0; target < job.size; target++) {
        CHECK_PATTERN(results + (size_t)target * ROW_SIZE, ROW_SIZE, target);
    }
    window_close(window);
    free(results);
    free(row);
}

static void an_epoch_ends_on_every_lane(void)
{
    check_epochs((oriel_setting_t){0});
}

static void nic_atomics_work_on_every_lane(void)
{
    check_epochs((oriel_setting_t){"oriel_nic_atomics", "true"});
}

static void count_call(void *arg, oriel_status_t status)
{
    CHECK_OK(status);
    ++*(int *)arg;
}

static void flush_by_requests(window_t *window)
{
    oriel_request_t *requests[MAX_RANKS];
    for (int target = 0; target < job.size; target++) {
        CHECK_OK(oriel_rflush(window->handle, target, &requests[target]));
    }
    for (int target = 0; target < job.size; target++) {
        CHECK_OK(oriel_request_wait(requests[target]));
    }
}

/* oriel_progress() names no lane, so it has to find those with work. */
static void get_with_callbacks(window_t *window, int seed)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INT64);
    unsigned char *results = blank_buffer((size_t)job.size * ROW_SIZE);
    int calls = 0;
    for (int target = 0; target < job.size; target++) {
        oriel_request_t *request = NULL;
        CHECK_OK(oriel_rget(window->handle, results + (size_t)target * ROW_SIZE, ROW_WORDS, word,
                            target, at(window, target, row_of(target)), ROW_WORDS, word, &request));
        CHECK_OK(oriel_request_on_finish(request, count_call, &calls));
    }
    while (calls < job.size) {
        oriel_progress(job.context);
        sched_yield();
    }
    for (int target = 0; target < job.size; target++) {
        CHECK_PATTERN(results + (size_t)target * ROW_SIZE, ROW_SIZE, seed + target);
    }
    free(results);
}

static void flushes_and_requests_reach_every_lane(void)
{
    window_t *window = open_spread((oriel_setting_t){0});
    epoch_begin(window, EVERY_RANK);
    for (int seed = 0; seed < 2; seed++) {
        void *row = pattern_buffer(ROW_SIZE, seed + job.rank);
        int64_t sums[MAX_RANKS] = {0};
        for (int target = 0; target < job.size; target++) {
            sums[target] = -1;
            put_row(window, row, target);
            CHECK_OK(oriel_get(window->handle, &sums[target], sizeof(sums[0]), target,
                               at(window, target, SUM * sizeof(sums[0]))));
        }
        if (seed == 0) {
            CHECK_OK(oriel_flush_all(window->handle));
        } else {
            flush_by_requests(window);
        }
        for (int target = 0; target < job.size; target++) {
            CHECK_EQ(sums[target], 0);
        }
        free(row);
        window_settle(window);
        check_rows(window, seed);
        get_with_callbacks(window, seed);
        window_settle(window);
    }
    epoch_end(window);
    window_close(window);
}

static void notices_follow_their_data_on_every_lane(void)
{
    window_t *window = open_spread((oriel_setting_t){0});
    void *row = pattern_buffer(ROW_SIZE, job.rank);
    epoch_begin(window, EVERY_RANK);
    for (int target = 0; target < job.size; target++) {
        CHECK_OK(oriel_put_notify(window->handle, row, ROW_SIZE, target,
                                  at(window, target, row_of(job.rank)), (uint64_t)job.rank));
        CHECK_OK(oriel_put_count(window->handle, NULL, 0, target, 0, 0));
    }
    for (int i = 0; i < job.size; i++) {
        oriel_notice_t notice;
        CHECK_OK(oriel_notice_wait(window->handle, &notice));
        CHECK_EQ(notice.tag, notice.source);
        CHECK_PATTERN(bytes_of(window) + row_of(notice.source), ROW_SIZE, notice.source);
    }
    CHECK_OK(oriel_counter_wait(window->handle, 0, (uint64_t)job.size));
    epoch_end(window);
    window_close(window);
    free(row);
}

const test_case_t spread_cases[] = {
    {CASE(an_epoch_ends_on_every_lane), .flavors = CREATE | DYNAMIC, .syncs = ALL_SYNCS,
     .min_ranks = 2},
    {CASE(nic_atomics_work_on_every_lane), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(flushes_and_requests_reach_every_lane), .flavors = CREATE, .min_ranks = 2},
    {CASE(notices_follow_their_data_on_every_lane), .flavors = CREATE, .min_ranks = 2},
    {0},
};
