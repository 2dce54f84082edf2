/* The profile's counters and its table. profile.sh looks at its JSON. */
#include "calls.h"
#include "suite.h"

#include <stdio.h>

enum { KINDS = ORIEL_TRAFFIC_COMPARE_AND_SWAP + 1, PATHS = ORIEL_PATH_MESSAGE + 1, LARGE = 100000 };

typedef struct table {
    char text[16384];
    size_t used;
} table_t;

/* Keeps the lines with single spaces between their columns. */
static void take_line(void *argument, const char *line)
{
    table_t *table = argument;
    CHECK(table->used + strlen(line) + 2 <= sizeof(table->text));
    for (; *line != '\0'; line++) {
        if (line[0] != ' ' || line[1] != ' ') {
            table->text[table->used++] = *line;
        }
    }
    table->text[table->used++] = '\n';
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

static void check_row(const table_t *table, const char *row)
{
    check_note("'%s' in:\n%s", row, table->text);
    CHECK(strstr(table->text, row) != NULL);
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

    check_traffic(window, ORIEL_TRAFFIC_PUT, 4, 27);
    check_traffic(window, ORIEL_TRAFFIC_GET, 3, 24);
    check_traffic(window, ORIEL_TRAFFIC_ACCUMULATE, 3, 24);
    check_traffic(window, ORIEL_TRAFFIC_GET_ACCUMULATE, 4, 32);
    check_traffic(window, ORIEL_TRAFFIC_COMPARE_AND_SWAP, 1, 8);
    for (int target = 0; target < job.size; target++) {
        uint64_t operations = 0;
        uint64_t bytes = 0;
        CHECK_OK(oriel_profile_target(window->handle, target, &operations, &bytes));
        CHECK_EQ(operations, target == job.next ? 15 : 0);
        CHECK_EQ(bytes, target == job.next ? 115 : 0);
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

static void the_table_names_kind_path_and_target(void)
{
    char row[256];
    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    window_t *window = window_open(LARGE);
    const char *path = oriel_path_name(path_to(window->handle, job.next));
    check_window_works(window);
    window_close(window);
    CHECK_TEXT(table.text, "");
    CHECK_OK(job_leave_context(earlier));

    snprintf(row, sizeof(row), "oriel: rank %d, window '%s' (%s) put %s 1 ops %d bytes\n", job.rank,
             WINDOW_NAME, flavor_name(job.flavor), path, LARGE);
    check_row(&table, row);
    snprintf(row, sizeof(row), ") target %d 2 ops %d bytes\n", job.next, 2 * LARGE);
    check_row(&table, row);
}

static uint64_t waited(window_t *window, oriel_cause_t cause)
{
    uint64_t nanoseconds = UINT64_MAX;
    CHECK_OK(oriel_profile_waited(window->handle, cause, &nanoseconds));
    return nanoseconds;
}

/* Rank 1 may happen to be first, so rounds go on until rank 0 has had to wait. */
static void waiting_is_booked_to_its_cause(void)
{
    table_t table = {0};
    session_t earlier = enter_profiled_context(&table);
    window_t *window = window_open(8);
    CHECK_EQ(waited(window, ORIEL_CAUSE_NOTICE), 0);
    epoch_begin(window, EVERY_RANK);
    for (uint64_t round = 1; !on_all_ranks(job.rank != 0 || waited(window, ORIEL_CAUSE_NOTICE) > 0);
         round++) {
        CHECK_AT_MOST(round, 1000);
        if (job.rank == 1) {
            dawdle();
            CHECK_OK(oriel_put_count(window->handle, NULL, 0, 0, 0, 0));
        } else if (job.rank == 0) {
            CHECK_OK(oriel_counter_wait(window->handle, 0, round));
        }
    }
    epoch_end(window);
    CHECK_EQ(waited(window, ORIEL_CAUSE_POST) + waited(window, ORIEL_CAUSE_COMPLETE), 0);
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
    CHECK_EQ(strstr(table.text, " waited notice ") != NULL, job.rank == 0);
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
    check_row(&table, ", 1000 other windows put direct 1000 ops 8000 bytes\n");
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
    window_close(window);
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t profile_cases[] = {
    {CASE(every_call_is_counted_once)},
    {CASE(the_table_names_kind_path_and_target), .flavors = ALLOCATE | CREATE},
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
