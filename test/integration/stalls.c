/* Stall reports. Each hang is real, and is ended only after it has been reported. */
#include "suite.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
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
    char identities[MAX_RANKS][128]; /* by rank in the job */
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

static void set_up_with(hang_t *hang, const char *seconds, oriel_setting_t other)
{
    *hang = (hang_t){0};
    CHECK_EQ(sem_init(&hang->reported, 0, 0), 0);
    const oriel_setting_t settings[] = {{"stall_seconds", seconds}, other};
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS |
                                                         ORIEL_CONTEXT_FIELD_LOG,
                                           .settings = settings,
                                           .setting_count = other.name != NULL ? 2 : 1,
                                           .log = take_line,
                                           .log_arg = hang};
    hang->earlier = job_enter_context(&params);
    hang->window = window_open(64);
    check_window_works(hang->window);

    char host[64] = "";
    char own[sizeof(hang->identities[0])] = "";
    gethostname(host, sizeof(host) - 1);
    snprintf(own, sizeof(own), " is job rank %d, pid %d on %s", job.rank, getpid(), host);
    allgather(own, sizeof(own), hang->identities);
}

static void set_up(hang_t *hang, const char *seconds)
{
    set_up_with(hang, seconds, (oriel_setting_t){0});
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
    check_report_says(hang, " [rank ", job.rank, hang->identities[job.rank]);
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
        check_report_says(&hang, "; rank ", 1, hang.identities[1]);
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
    check_report_says(&hang, "; rank ", job.next, hang.identities[job.next]);
    check_report_says(&hang, "this rank has locked rank ", job.rank, "");

    window_settle(window);
    CHECK_EQ(own_word(window, 0), job.previous);
    tear_down(&hang);
}

static void a_counter_is_named_with_both_values(void)
{
    hang_t hang;
    set_up(&hang, "0.02");
    oriel_window_t *handle = hang.window->handle;
    CHECK_OK(oriel_lock_all(handle, 0));
    if (job.rank == 0) {
        CHECK_OK(oriel_put_count(handle, NULL, 0, 0, 0, 3));
        CHECK_OK(oriel_flush(handle, 0));
        begin_hang(&hang);
        CHECK_OK(oriel_counter_wait(handle, 3, (uint64_t)job.size));
        end_hang(&hang);
        check_report_says(&hang, "; counter 3 is at 1 and has to reach ", job.size, "");
    } else {
        await_reports(job.context);
        CHECK_OK(oriel_put_count(handle, NULL, 0, 0, 0, 3));
    }
    CHECK_OK(oriel_unlock_all(handle));
    tear_down(&hang);
}

/* As in a halo, the counters of the faces that have arrived are left out. */
static oriel_status_t await_two_of_many(oriel_window_t *handle)
{
    unsigned counters[ORIEL_COUNTER_COUNT];
    uint64_t values[ORIEL_COUNTER_COUNT];
    for (unsigned i = 0; i < ORIEL_COUNTER_COUNT; i++) {
        counters[i] = ORIEL_COUNTER_COUNT - 1 - i;
        values[i] = counters[i] == 9 ? 2 : counters[i] == 4 ? 1 : UINT64_MAX;
    }
    size_t index = 0;
    return oriel_counter_wait_any(handle, counters, values, ORIEL_COUNTER_COUNT, &index);
}

static void hang_for_rank_1(hang_t *hang, bool for_word)
{
    const int32_t bound = -7;
    oriel_window_t *handle = hang->window->handle;
    if (job.rank == 0) {
        begin_hang(hang);
        CHECK_OK(for_word ? oriel_word_wait(handle, 12, ORIEL_INT32, ORIEL_CMP_GE, &bound, NULL)
                          : await_two_of_many(handle));
        end_hang(hang);
        return;
    }
    await_reports(job.context);
    if (job.rank == 1) {
        CHECK_OK(oriel_lock(handle, ORIEL_LOCK_SHARED, 0, 0));
        CHECK_OK(oriel_put_count(handle, &bound, sizeof(bound), 0, 12, 4));
        CHECK_OK(oriel_unlock(handle, 0));
    }
}

static void several_counters_are_all_named(void)
{
    hang_t hang;
    set_up(&hang, "0.02");
    hang_for_rank_1(&hang, false);
    if (job.rank == 0) {
        check_report_says(
            &hang, " for a notified access; counter 9 is at 0 and has to reach 2, or counter ", 4,
            " is at 0 and has to reach 1 [");
    }
    tear_down(&hang);
}

/* The put has been answered, but nothing has acknowledged it. */
static void a_put_that_has_arrived_is_only_called_unflushed(void)
{
    const int64_t word = 0;
    hang_t hang;
    set_up_with(&hang, "0.02", (oriel_setting_t){"path", "message"});
    oriel_window_t *handle = hang.window->handle;
    CHECK_OK(oriel_lock_all(handle, ORIEL_MODE_NOCHECK));
    if (job.rank == 0) {
        CHECK_OK(oriel_put_count(handle, &word, sizeof(word), 1, 0, 0));
        CHECK_OK(oriel_counter_wait(handle, 0, 1));
        begin_hang(&hang);
        CHECK_OK(oriel_counter_wait(handle, 0, 2));
        end_hang(&hang);
        check_report_says(&hang, "; 1 operation on rank ", 1, " is unflushed");
    } else if (job.rank == 1) {
        CHECK_OK(oriel_counter_wait(handle, 0, 1));
        CHECK_OK(oriel_put_count(handle, NULL, 0, 0, 0, 0));
        await_reports(job.context);
        CHECK_OK(oriel_put_count(handle, NULL, 0, 0, 0, 0));
    } else {
        await_reports(job.context);
    }
    CHECK_OK(oriel_unlock_all(handle));
    tear_down(&hang);
}

static void a_word_is_named_with_its_condition(void)
{
    int32_t blank;
    memset(&blank, BLANK, sizeof(blank));
    hang_t hang;
    set_up(&hang, "0.02");
    hang_for_rank_1(&hang, true);
    if (job.rank == 0) {
        check_report_says(&hang, " for a word to change; the ORIEL_INT32 at byte offset 12 is ",
                          blank, " and has to be at least -7 [");
    }
    tear_down(&hang);
}

/* The ranks enter a collective call one by one, each once the one before it has reported. */
static atomic_bool all_let_in;

static void *let_others_in(void *argument)
{
    hang_t *hang = argument;
    if (job.rank < job.size - 1) {
        CHECK_EQ(sem_wait(&hang->reported), 0);
    }
    for (int rank = job.rank + 1; rank < job.size; rank++) {
        board_barrier(NULL);
    }
    all_let_in = true;
    return NULL;
}

static void await_turn(hang_t *hang)
{
    all_let_in = false;
    for (int rank = 0; rank < job.rank; rank++) {
        board_barrier(job.context);
    }
    hang->listening = true;
    CHECK_EQ(pthread_create(&hang->rescuer, NULL, let_others_in, hang), 0);
}

/* The last rank of the job has the rank `last` in the group, and the caller `own`. */
static void check_turn(hang_t *hang, const char *call, int own, int last)
{
    hang->listening = false;
    CHECK_EQ(pthread_join(hang->rescuer, NULL), 0);
    if (job.rank == job.size - 1) {
        return;
    }
    check_report_says(hang, "oriel: rank ", own, " has waited 0.02 s in ");
    CHECK(strstr(hang->line, call) != NULL);
    check_report_says(hang, " [rank ", own, hang->identities[job.rank]);
    if (job.rank == job.size - 2) {
        check_report_says(hang, "for all ranks to make this call; rank ", last,
                          " has not reached it [");
        check_report_says(hang, "; rank ", last, hang->identities[job.size - 1]);
    } else {
        CHECK(strstr(hang->line, " have not reached it [") != NULL);
    }
}

static oriel_window_t *create_in_turn(hang_t *hang, oriel_group_t *group, int last)
{
    oriel_window_t *window = NULL;
    await_turn(hang);
    CHECK_OK(oriel_window_create_dynamic(group, NULL, &window));
    check_turn(hang, "oriel_window_create_dynamic", oriel_group_rank(group), last);
    return window;
}

static void a_late_creation_is_reported(void)
{
    static const oriel_setting_t ways[] = {
        {"exchange", "pmix"}, {"exchange", "ucx"}, {"small_group", "1"}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        hang_t hang;
        set_up_with(&hang, "0.02", ways[i]);
        CHECK_OK(oriel_window_free(create_in_turn(&hang, job.world, job.size - 1)));
        tear_down(&hang);
    }
}

static oriel_group_t *reversed_world(void)
{
    int ranks[MAX_RANKS];
    for (int i = 0; i < job.size; i++) {
        ranks[i] = job.size - 1 - i;
    }
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_subset(job.world, ranks, (size_t)job.size, 0, &group));
    return group;
}

/* The calls on a freed subset with the same id, which a window keeps alive, must not count. */
static void a_late_creation_on_a_subset_is_reported(void)
{
    hang_t hang;
    set_up(&hang, "0.02");
    oriel_group_t *group = reversed_world();
    oriel_window_t *older = NULL;
    CHECK_OK(oriel_window_create_dynamic(group, NULL, &older));
    CHECK_OK(oriel_group_free(group));
    barrier();

    group = reversed_world();
    CHECK_OK(oriel_window_free(create_in_turn(&hang, group, 0)));
    CHECK_OK(oriel_group_free(group));
    CHECK_OK(oriel_window_free(older));
    tear_down(&hang);
}

static void a_late_allreduce_is_reported(void)
{
    hang_t hang;
    int sum = 1;
    set_up(&hang, "0.02");
    await_turn(&hang);
    CHECK_OK(oriel_group_allreduce(job.world, &sum, &sum, 1, ORIEL_INT32, ORIEL_OP_SUM));
    check_turn(&hang, "oriel_group_allreduce", job.rank, job.size - 1);
    CHECK_EQ(sum, job.size);
    tear_down(&hang);
}

/* The board has one barrier, so this host stays off it while the ranks take turns. */
static int gather_once_all_are_in(void *arg, const void *mine, size_t size, void *all)
{
    while (!all_let_in) {
        oriel_progress(job.context);
        sched_yield();
    }
    return board_group_params().allgather(arg, mine, size, all);
}

static void a_late_creation_is_reported_from_the_hosts_wait(void)
{
    hang_t hang;
    set_up(&hang, "0.02");
    oriel_group_params_t params = board_group_params();
    params.allgather = gather_once_all_are_in;
    all_let_in = true;
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_hosted(job.context, &params, &group));
    CHECK_OK(oriel_window_free(create_in_turn(&hang, group, job.size - 1)));
    CHECK_OK(oriel_group_free(group));
    tear_down(&hang);
}

static void a_late_close_is_reported(void)
{
    hang_t hang;
    set_up(&hang, "0.02");
    window_close(hang.window);
    await_turn(&hang);
    CHECK_OK(job_leave_context(hang.earlier));
    check_turn(&hang, "oriel_context_close", job.rank, job.size - 1);
    CHECK_EQ(sem_destroy(&hang.reported), 0);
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
    {CASE(a_counter_is_named_with_both_values), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(several_counters_are_all_named), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_put_that_has_arrived_is_only_called_unflushed), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_word_is_named_with_its_condition), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_late_creation_is_reported), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_late_creation_on_a_subset_is_reported), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_late_creation_is_reported_from_the_hosts_wait), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_late_allreduce_is_reported), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(a_late_close_is_reported), .flavors = ALLOCATE, .min_ranks = 2},
    {CASE(zero_seconds_reports_nothing), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};
