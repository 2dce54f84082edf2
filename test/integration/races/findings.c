#include "findings.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

enum { LINE_SIZE = 1000, PATTERN_SIZE = 200, PATTERNS_MAX = 12, SETTINGS_MAX = 16 };
enum { LINES_MAX = 64, EXIT_RACE = 66 };

typedef struct printed {
    int count;
    char first[LINE_SIZE];
} printed_t;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char lines[LINES_MAX][LINE_SIZE];
static int line_count;
static bool has_printed_race;
static char patterns[PATTERNS_MAX][PATTERN_SIZE];
static size_t pattern_count;
static int total;
static job_kind_t usual_kind;

static void take_line(void *unused, const char *line)
{
    (void)unused;
    pthread_mutex_lock(&mutex);
    CHECK(line_count < LINES_MAX);
    snprintf(lines[line_count++], LINE_SIZE, "%s", line);
    has_printed_race |= fnmatch("oriel: race: *", line, 0) == 0;
    pthread_mutex_unlock(&mutex);
}

static session_t enter(oriel_context_params_t params, job_kind_t kind)
{
    /* On a busy machine, a stall report could pass for a finding. */
    oriel_setting_t settings[SETTINGS_MAX] = {{"check", "true"}, {"stall_seconds", "0"}};
    CHECK_AT_MOST(params.setting_count, SETTINGS_MAX - 2);
    for (size_t i = 0; i < params.setting_count; i++) {
        settings[2 + i] = params.settings[i];
    }
    params.field_mask |= ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_LOG;
    params.settings = settings;
    params.setting_count += 2;
    params.log = take_line;
    usual_kind = job.kind;
    job.kind = kind;
    return job_enter_context(&params);
}

session_t checked_enter(oriel_context_params_t params)
{
    return enter(params, job.kind);
}

session_t checked_enter_hosted(bool passes_clocks)
{
    return enter((oriel_context_params_t){.field_mask = ORIEL_CONTEXT_FIELD_JOB_SIZE |
                                                        ORIEL_CONTEXT_FIELD_JOB_RANK |
                                                        ORIEL_CONTEXT_FIELD_PASSES_CLOCKS,
                                          .job_size = job.size,
                                          .job_rank = job.rank,
                                          .passes_clocks = passes_clocks},
                 JOB_HOSTED);
}

oriel_status_t checked_leave(session_t earlier)
{
    oriel_status_t status = job_leave_context(earlier);
    job.kind = usual_kind;
    return status;
}

void unseen_barrier(void)
{
    board_barrier(job.context);
}

void host_barrier(void)
{
    uint64_t mine[MAX_RANKS + 1] = {0};
    uint64_t all[MAX_RANKS][COUNT_OF(mine)];
    CHECK_AT_MOST(oriel_clock_length(job.context), COUNT_OF(mine));
    CHECK_OK(oriel_clock_release(job.context, mine));
    board_group_params().allgather(NULL, mine, sizeof(mine), all);
    for (int rank = 0; rank < job.size; rank++) {
        for (size_t i = 0; i < COUNT_OF(mine); i++) {
            CHECK(all[rank][i] <= INT64_MAX);
            mine[i] = all[rank][i] > mine[i] ? all[rank][i] : mine[i];
        }
    }
    CHECK_OK(oriel_clock_acquire(job.context, mine));
}

void expect(const char *format, ...)
{
    char text[PATTERN_SIZE - 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&mutex);
    CHECK(pattern_count < PATTERNS_MAX);
    snprintf(patterns[pattern_count++], PATTERN_SIZE, "*%s*", text);
    pthread_mutex_unlock(&mutex);
}

/* The compiler may have been given the file by a relative path. */
void expect_call(const char *call, place_t place)
{
    expect("%.*s at *([! ])%s:%d on rank %d[ .,]", (int)strcspn(call, "("), call,
           basename(place.file), place.line, job.rank);
}

void expect_bytes(const window_t *window, size_t offset, size_t size)
{
    if (job.flavor == DYNAMIC) {
        expect(" %zu byte?(s) at %p of ", size, (void *)(bytes_of(window) + offset));
    } else {
        expect(" bytes %zu to %zu of ", offset, offset + size - 1);
    }
    expect(" of window '" WINDOW_NAME "' at rank %d[ .,]", job.rank);
}

void expect_buffer(const void *buffer, size_t size)
{
    expect(" %zu byte?(s) at %p in a buffer for window '" WINDOW_NAME "'", size, buffer);
}

static void check_line(const char *line, const char *level)
{
    expect("oriel: %s: ", level);
    for (size_t i = 0; i < pattern_count; i++) {
        if (fnmatch(patterns[i], line, FNM_EXTMATCH) != 0) {
            fprintf(stderr, "%s\n", line);
            check_fail(PLACE("the finding above"), "it does not match %s", patterns[i]);
        }
    }
}

void findings_visit(void (*visit)(const char *line, void *arg), void *arg)
{
    for (int i = 0; i < line_count; i++) {
        visit(lines[i], arg);
    }
    line_count = 0;
}

static void print_line(const char *line, void *stream)
{
    fprintf(stream, "%s\n", line);
}

void check_findings(const char *level)
{
    static printed_t all[MAX_RANKS];
    barrier();
    printed_t printed = {.count = line_count};
    memcpy(printed.first, lines[0], LINE_SIZE);
    board_group_params().allgather(NULL, &printed, sizeof(printed), all);
    int count = 0;
    const char *line = "";
    for (int rank = 0; rank < job.size; rank++) {
        count += all[rank].count;
        line = all[rank].count > 0 ? all[rank].first : line;
    }
    if (count != (level != NULL)) {
        findings_visit(print_line, stderr);
        unseen_barrier();
        check_fail(PLACE("the lines above"), "the job printed %d, not %d", count, level != NULL);
    }
    if (level != NULL) {
        check_line(line, level);
    }
    line_count = 0;
    pattern_count = 0;
    total += count;
}

int findings_total(void)
{
    return total;
}

/* It was registered before the checker's handler, and so runs after it. */
static void excuse(int status, void *unused)
{
    (void)unused;
    if (has_printed_race) {
        CHECK_EQ(status, EXIT_RACE);
        exit(EXIT_SUCCESS);
    }
}

void findings_excuse_exit_status(void)
{
    CHECK_EQ(on_exit(excuse, NULL), 0);
}
