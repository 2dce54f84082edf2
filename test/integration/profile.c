/* The profile's counters and its summary. profile.sh looks at its JSON. */
#include "calls.h"
#include "suite.h"

#include <stdio.h>

enum { KINDS = ORIEL_TRAFFIC_COMPARE_AND_SWAP + 1, PATHS = ORIEL_PATH_MESSAGE + 1, LARGE = 100000 };

typedef struct table {
    char text[16384];
    size_t used;
} table_t;

static void take_line(void *argument, const char *line)
{
    table_t *table = argument;
    CHECK(table->used + strlen(line) + 2 <= sizeof(table->text));
    table->used += (size_t)sprintf(table->text + table->used, "%s\n", line);
}

static session_t enter_profiled_context(table_t *table)
{
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                         ORIEL_CONTEXT_FIELD_LOG,
                                           .settings = &(oriel_setting_t){"profile", "1"},
                                           .setting_count = 1,
                                           .log = take_line,
                                           .log_arg = table};
    return job_enter_context(&params);
}

/* Rank 0 prints for all. */
static void check_summary(const table_t *table, const char *part, bool expected)
{
    check_note("'%s' in:\n%s", part, table->text);
    CHECK(job.rank == 0 ? (strstr(table->text, part) != NULL) == expected : table->used == 0);
}

static void check_traffic(window_t *window, oriel_traffic_t kind, size_t operations, size_t bytes)
{
    check_note("kind %d", kind);
    for (oriel_path_t path = 0; (int)path < PATHS; path++) {
        uint64_t path_operations = 0;
        uint64_t path_bytes = 0;
        CHECK_OK(oriel_profile_traffic(window->handle, kind, path, &path_operations, &path_bytes));
        operations -= path_operations;
        bytes -= path_bytes;
    }
    CHECK_EQ(operations, 0);
    CHECK_EQ(bytes, 0);
}

static void make_each_call(window_t *window)
{
    arguments_t arguments = good_arguments(window->handle, job.next, at(window, job.next, 0));
    for (data_call_t call = 0; call < CALL_COUNT; call++) {
        oriel_request_t *request = NULL;
        arguments.request_p = &request;
        CHECK_OK(make_call(call, &arguments));
        CHECK_OK(request != NULL ? oriel_request_wait(request) : ORIEL_OK);
        CHECK_OK(oriel_flush(window->handle, job.next));
    }
}

static void count_each_call(void)
{
    const int64_t word = 0;
    window_t *window = window_open(8);
    epoch_begin(window, job.next);
    make_each_call(window);
    CHECK_OK(oriel_put_count(window->handle, &word, 3, job.next, at(window, job.next, 0), 0));
    CHECK_OK(oriel_put(window->handle, &word, 0, job.next, at(window, job.next, 0)));
    CHECK_REFUSED(oriel_put(window->handle, &word, 8, job.size, 0), ORIEL_ERR_RANK);
    epoch_end(window);

    check_traffic(window, ORIEL_TRAFFIC_PUT, 5, 35);
    check_traffic(window, ORIEL_TRAFFIC_GET, 4, 32);
    check_traffic(window, ORIEL_TRAFFIC_ACCUMULATE, 4, 32);
    check_traffic(window, ORIEL_TRAFFIC_GET_ACCUMULATE, 5, 40);
    check_traffic(window, ORIEL_TRAFFIC_COMPARE_AND_SWAP, 1, 8);
    for (int target = 0; target < job.size; target++) {
        uint64_t operations = 0;
        uint64_t bytes = 0;
        CHECK_OK(oriel_profile_target(window->handle, target, &operations, &bytes));
        CHECK_EQ(operations, target == job.next ? 19 : 0);
        CHECK_EQ(bytes, target == job.next ? 147 : 0);
    }
    window_close(window);
}

static void every_call_is_counted_once(void)
{
    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    for (job.flavor = ALLOCATE; job.flavor <= DYNAMIC; job.flavor <<= 1) {
        count_each_call();
    }
    CHECK_OK(job_leave_context(earlier));
}

static void one_summary_adds_up_the_ranks(void)
{
    char part[256];
    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    window_t *window = window_open(LARGE);
    const char *path = oriel_path_name(path_to(window->handle, job.next));
    check_window_works(window);
    window_close(window);
    CHECK_TEXT(table.text, "");
    CHECK_OK(job_leave_context(earlier));

    snprintf(part, sizeof(part), " %d rank%s", job.size, job.size > 1 ? "s" : "");
    check_summary(&table, part, true);
    snprintf(part, sizeof(part), " %s ", path);
    check_summary(&table, part, true);
    snprintf(part, sizeof(part), " KiB in %d operation%s, get ", job.size, job.size > 1 ? "s" : "");
    check_summary(&table, part, true);
    check_summary(&table, "transfer ", true);
    check_summary(&table, "advice", false);
}

enum { PUTS = 120 };

static void put_many(window_t *window, bool flushes)
{
    const int64_t word = 0;
    epoch_begin(window, job.next);
    for (int i = 0; i < PUTS; i++) {
        put_word(window, &word, job.next, (size_t)i);
        CHECK_OK(flushes ? oriel_flush(window->handle, job.next) : ORIEL_OK);
    }
    epoch_end(window);
}

static void a_flush_after_each_put_draws_advice(void)
{
    for (int flushes = 0; flushes < 2; flushes++) {
        table_t table = {0};
        session_t earlier = enter_profiled_context(&table);
        window_t *window = window_open(PUTS * sizeof(int64_t));
        put_many(window, flushes);
        window_close(window);
        CHECK_OK(job_leave_context(earlier));
        check_summary(&table, flushes ? "flush once after many puts" : "advice", flushes);
    }
}

static void a_put_in_each_fence_draws_none(void)
{
    const int64_t word = 0;
    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    window_t *window = window_open(8);
    for (int i = 0; i < PUTS; i++) {
        CHECK_OK(oriel_fence(window->handle, 0));
        put_word(window, &word, job.next, 0);
    }
    CHECK_OK(oriel_fence(window->handle, ORIEL_MODE_NOSUCCEED));
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
    check_summary(&table, "advice", false);
}

/* The advice comes exactly where following it changes the path. */
static void private_memory_draws_advice(void)
{
    const bool as_configured = job.alloc_mem;
    table_t tables[2] = {0};
    bool direct[2];
    for (int shared = 0; shared < 2; shared++) {
        job.alloc_mem = shared;
        session_t earlier = enter_profiled_context(&tables[shared]);
        window_t *window = window_open(PUTS * sizeof(int64_t));
        put_many(window, false);
        uint64_t operations = 0;
        uint64_t bytes = 0;
        CHECK_OK(oriel_profile_traffic(window->handle, ORIEL_TRAFFIC_PUT, ORIEL_PATH_DIRECT,
                                       &operations, &bytes));
        direct[shared] = operations > 0;
        window_close(window);
        CHECK_OK(job_leave_context(earlier));
    }
    job.alloc_mem = as_configured;
    check_summary(&tables[0], "MPI_Alloc_mem", !on_all_ranks(direct[0] == direct[1]));
    check_summary(&tables[1], "advice", false);
}

static uint64_t waited(window_t *window, oriel_cause_t cause)
{
    uint64_t nanoseconds = UINT64_MAX;
    CHECK_OK(oriel_profile_waited(window->handle, cause, &nanoseconds));
    return nanoseconds;
}

/* Rank 1 may happen to be first, so rounds go on until rank 0 has had to wait. */
static void book_waits(bool for_word)
{
    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    window_t *window = window_open_zeroed(8);
    CHECK_EQ(waited(window, ORIEL_CAUSE_NOTICE), 0);
    epoch_begin(window, EVERY_RANK);
    for (uint64_t round = 1; !on_all_ranks(job.rank != 0 || waited(window, ORIEL_CAUSE_NOTICE) > 0);
         round++) {
        CHECK_AT_MOST(round, 1000);
        if (job.rank == 1) {
            dawdle();
            CHECK_OK(oriel_put_count(window->handle, &round, sizeof(round), 0, 0, 0));
        } else if (job.rank == 0) {
            CHECK_OK(for_word ? oriel_word_wait(window->handle, 0, ORIEL_UINT64, ORIEL_CMP_EQ,
                                                &round, NULL)
                              : oriel_counter_wait(window->handle, 0, round));
        }
    }
    epoch_end(window);
    CHECK_EQ(waited(window, ORIEL_CAUSE_POST) + waited(window, ORIEL_CAUSE_COMPLETE), 0);
    CHECK_EQ(waited(window, ORIEL_CAUSE_NOTICE) > 0, job.rank == 0);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
    check_summary(&table, " notice ", true);
}

static void waiting_is_booked_to_its_cause(void)
{
    book_waits(false);
    book_waits(true);
}

static void use_windows_alone(oriel_group_t *self, int count)
{
    const int64_t word = 0;
    for (int i = 0; i < count; i++) {
        window_t *window = window_open_with((window_options_t){.size = 8, .group = self});
        epoch_begin(window, 0);
        put_word(window, &word, 0, 0);
        epoch_end(window);
        window_close(window);
    }
}

static void the_profile_of_many_windows_stays_small(void)
{
    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    oriel_group_t *self = group_of_self();
    use_windows_alone(self, 108);
    size_t before = process_usage().heap;
    use_windows_alone(self, 900);
    CHECK_AT_MOST(process_usage().heap, before + 64 * KIB);
    CHECK_OK(oriel_group_free(self));
    CHECK_OK(job_leave_context(earlier));
    char part[64];
    snprintf(part, sizeof(part), " KiB in %d operations\n", 1008 * job.size);
    check_summary(&table, part, true);
}

static void bad_questions_about_the_profile_are_refused(void)
{
    uint64_t n = 0;
    window_t *window = window_open(8);
    CHECK_REFUSED(oriel_profile_traffic(window->handle, 0, 0, &n, &n), ORIEL_ERR_SETTING);
    CHECK_REFUSED(oriel_profile_target(window->handle, 0, &n, &n), ORIEL_ERR_SETTING);
    CHECK_REFUSED(oriel_profile_waited(window->handle, 0, &n), ORIEL_ERR_SETTING);
    window_close(window);

    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    window = window_open(8);
    oriel_window_t *handle = window->handle;
    CHECK_REFUSED(oriel_profile_traffic(handle, (oriel_traffic_t)KINDS, 0, &n, &n),
                  ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_profile_traffic(handle, 0, (oriel_path_t)PATHS, &n, &n),
                  ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_profile_target(handle, job.size, &n, &n), ORIEL_ERR_RANK);
    CHECK_REFUSED(oriel_profile_waited(handle, ORIEL_CAUSE_ROOM + 1, &n), ORIEL_ERR_ARGUMENT);
    CHECK_REFUSED(oriel_profile_waited(handle, 0, NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_report_stall(job.context, NULL), ORIEL_ERR_NULL);
    CHECK_REFUSED(oriel_report_stall(NULL, ""), ORIEL_ERR_NULL);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t profile_cases[] = {
    {CASE(every_call_is_counted_once)},
    {CASE(one_summary_adds_up_the_ranks), .flavors = ALLOCATE | CREATE},
    {CASE(a_flush_after_each_put_draws_advice), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_put_in_each_fence_draws_none), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(private_memory_draws_advice), .flavors = CREATE | DYNAMIC, .min_ranks = 2},
    {CASE(waiting_is_booked_to_its_cause), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(the_profile_of_many_windows_stays_small), .flavors = ALLOCATE},
    {CASE(bad_questions_about_the_profile_are_refused), .flavors = ALLOCATE},
    {0},
};

/* Window i has 10 * (i + 1) puts of rank + 1 bytes. More windows follow than a file lists. */
static void use_oddly_named_windows(void)
{
    static const char *const names[] = {"\"}],\\", "a\nb\t\001%s",
                                        "\303\251\377\300\200\355\240\200\342\202"};
    const char source[MAX_RANKS] = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const oriel_window_params_t params = {.field_mask = ORIEL_WINDOW_FIELD_NAME,
                                              .name = names[i]};
        oriel_window_t *handle = NULL;
        void *base = NULL;
        CHECK_OK(oriel_window_allocate(job.world, sizeof(source), &params, &base, &handle));
        CHECK_OK(oriel_fence(handle, 0));
        for (size_t put = 0; put < 10 * (i + 1); put++) {
            CHECK_OK(oriel_put(handle, source, (size_t)job.rank + 1, job.next, 0));
        }
        CHECK_OK(oriel_fence(handle, 0));
        CHECK_OK(oriel_window_free(handle));
    }
    oriel_group_t *self = group_of_self();
    use_windows_alone(self, 300);
    CHECK_OK(oriel_group_free(self));
}

const test_case_t profiled_cases[] = {
    {CASE(use_oddly_named_windows), .flavors = ALLOCATE},
    {0},
};
