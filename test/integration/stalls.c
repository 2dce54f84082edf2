/* Stall reports. Each hang is real, and is ended only after it has been reported. */
#include "suite.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

/* Long enough for a report to be repeated, if it were. */
enum { LINGER_MICROSECONDS = 60000 };

typedef struct hang {
    session_t earlier;
    window_t *window;
    void (*rescue)(window_t *window);
    pthread_t rescuer;
    sem_t reported;
    bool listening; /* On a busy machine, other waits are reported too. */
    int reports;
    char line[2048];
} hang_t;

static void take_line(void *argument, const char *line)
{
    hang_t *hang = argument;
    if (hang->listening && hang->reports == 0) {
        snprintf(hang->line, sizeof(hang->line), "%s", line);
        hang->reports++;
        CHECK_EQ(sem_post(&hang->reported), 0);
    } else if (hang->listening) {
        hang->reports += strncmp(line, hang->line, strcspn(line, ";")) == 0;
    }
}

static void set_up(hang_t *hang, const char *seconds)
{
    *hang = (hang_t){0};
    CHECK_EQ(sem_init(&hang->reported, 0, 0), 0);
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                         ORIEL_CONTEXT_FIELD_LOG,
                                           .settings = &(oriel_setting_t){"stall_seconds", seconds},
                                           .setting_count = 1,
                                           .log = take_line,
                                           .log_arg = hang};
    hang->earlier = job_enter_context(&params);
    hang->window = window_open(64);
    check_window_works(hang->window);
}

static void tear_down(hang_t *hang)
{
    window_close(hang->window);
    CHECK_OK(job_leave_context(hang->earlier));
    CHECK_EQ(sem_destroy(&hang->reported), 0);
}

/* For a rank that is not stuck: returns well after all those that are have reported. */
static void await_reports(oriel_context_t *served)
{
    board_barrier(served);
    usleep(LINGER_MICROSECONDS);
}

static void *rescue_once_reported(void *argument)
{
    hang_t *hang = argument;
    CHECK_EQ(sem_wait(&hang->reported), 0);
    await_reports(NULL);
    if (hang->rescue != NULL) {
        hang->rescue(hang->window);
    }
    return NULL;
}

static void begin_hang(hang_t *hang)
{
    hang->listening = true;
    CHECK_EQ(pthread_create(&hang->rescuer, NULL, rescue_once_reported, hang), 0);
}

static void check_report_says(const hang_t *hang, const char *before, int rank, const char *after)
{
    char text[256];
    snprintf(text, sizeof(text), "%s%d%s", before, rank, after);
    check_note("'%s' in: %s", text, hang->line);
    CHECK(strstr(hang->line, text) != NULL);
}

static void end_hang(hang_t *hang)
{
    hang->listening = false;
    CHECK_EQ(pthread_join(hang->rescuer, NULL), 0);
    check_report_says(hang, "oriel: rank ", job.rank, " has waited 0.02 s in oriel_");
    CHECK(strstr(hang->line, "on window '" WINDOW_NAME "'") != NULL);
    CHECK_EQ(hang->reports, 1);
}

static void a_skipped_fence_is_reported(void)
{
    hang_t hang;
    set_up(&hang, "0.02");
    if (job.rank == 0) {
        begin_hang(&hang);
        CHECK_OK(oriel_fence(hang.window->handle, 0));
        end_hang(&hang);
        CHECK(strstr(hang.line, "in oriel_fence ") != NULL);
        check_report_says(&hang, job.size == 2 ? "; rank " : " and ", job.size - 1,
                          job.size == 2 ? " has not reached it" : " have not reached it");
    } else {
        await_reports(job.context);
        CHECK_OK(oriel_fence(hang.window->handle, 0));
    }
    tear_down(&hang);
}

/* Rank 0 accesses itself and the last rank, and one of those two is late. */
static void post_or_complete_late(bool post)
{
    const int64_t word = 7;
    const int first = 0;
    const int both[] = {0, job.size - 1};
    hang_t hang;
    set_up(&hang, "0.02");
    oriel_window_t *handle = hang.window->handle;
    bool is_last = job.rank == both[1];
    bool stuck = post ? job.rank == 0 : is_last;
    if (stuck) {
        begin_hang(&hang);
    } else {
        await_reports(job.context);
    }
    if (job.rank == 0 || is_last) {
        CHECK_OK(oriel_post(handle, &first, 1, 0));
        if (job.rank == 0) {
            CHECK_OK(oriel_start(handle, both, COUNT_OF(both), 0));
            put_word(hang.window, &word, both[1], 0);
            CHECK_OK(oriel_complete(handle));
        }
        CHECK_OK(oriel_wait(handle));
        CHECK(!is_last || own_word(hang.window, 0) == word);
    }
    if (stuck) {
        end_hang(&hang);
        check_report_says(&hang, "; rank ", post ? both[1] : 0,
                          post ? " has not posted" : " has not completed");
    }
    tear_down(&hang);
}

static void a_missing_post_is_reported(void)
{
    post_or_complete_late(true);
}

static void a_missing_complete_is_reported(void)
{
    post_or_complete_late(false);
}

static void unlock_self(window_t *window)
{
    CHECK_OK(oriel_unlock(window->handle, job.rank));
}

static void a_lock_cycle_is_reported(void)
{
    const int64_t word = job.rank;
    hang_t hang;
    set_up(&hang, "0.02");
    window_t *window = hang.window;
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, job.rank, 0));
    barrier();

    hang.rescue = unlock_self;
    begin_hang(&hang);
    CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_EXCLUSIVE, job.next, 0));
    put_word(window, &word, job.next, 0);
    CHECK_OK(oriel_unlock(window->handle, job.next));
    end_hang(&hang);
    check_report_says(&hang, "the lock on rank ", job.next, " is held exclusively");
    check_report_says(&hang, "exclusively by rank ", job.next, ",");
    check_report_says(&hang, "this rank has locked rank ", job.rank, "");

    window_settle(window);
    CHECK_EQ(own_word(window, 0), job.previous);
    tear_down(&hang);
}

static void zero_seconds_reports_nothing(void)
{
    hang_t hang;
    set_up(&hang, "0");
    hang.listening = true;
    if (job.rank != 0) {
        usleep(LINGER_MICROSECONDS);
    }
    CHECK_OK(oriel_fence(hang.window->handle, 0));
    tear_down(&hang);
    CHECK_TEXT(hang.line, "");
}

const test_case_t stall_cases[] = {
    {CASE(a_skipped_fence_is_reported), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_missing_post_is_reported), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {CASE(a_missing_complete_is_reported), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_lock_cycle_is_reported), .flavors = ALLOCATE | CREATE, .min_ranks = 2},
    {CASE(zero_seconds_reports_nothing), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};
