/* The order in which a lane runs its tasks. Each task here leaves its letter in a trace. */
#include "net/lane.h"
#include "net/lifecycle.h"
#include "net/poll.h"
#include "net/wait.h"
#include "unit/loopback.h"
#include "unit/unit.h"

typedef struct probe {
    oriel_task_t task;
    oriel_task_result_t result;
    struct probe *schedules;
    struct probe *cancels;
} probe_t;

enum { A, B, C, D, PROBES };

static oriel_lane_t *lane;
static probe_t probes[PROBES];
static char trace[16];

static oriel_task_result_t run_probe(oriel_task_t *task)
{
    const probe_t *probe = ORIEL_CONTAINER_OF(task, probe_t, task);
    trace[strlen(trace)] = (char)('a' + (probe - probes));
    if (probe->schedules != NULL) {
        oriel_lane_schedule(lane, &probe->schedules->task);
    }
    if (probe->cancels != NULL) {
        oriel_task_cancel(&probe->cancels->task);
    }
    return probe->result;
}

static int set_up(void **state)
{
    loopback_open(state);
    lane = ((loopback_t *)*state)->lane;
    for (int i = 0; i < PROBES; i++) {
        probes[i] = (probe_t){.result = ORIEL_TASK_DONE};
        oriel_task_init(&probes[i].task, run_probe);
    }
    return 0;
}

static int tear_down(void **state)
{
    for (int i = 0; i < PROBES; i++) {
        oriel_task_cancel(&probes[i].task);
    }
    return loopback_close(state);
}

static void schedule(int probe, oriel_task_result_t result)
{
    probes[probe].result = result;
    oriel_lane_schedule(lane, &probes[probe].task);
}

static void expect_poll(const char *letters, unsigned events)
{
    memset(trace, 0, sizeof(trace));
    assert_int_equal(oriel_lane_try_poll(lane), events);
    assert_string_equal(trace, letters);
}

static void a_task_that_advanced_goes_behind_those_that_could_not(void **state)
{
    (void)state;
    schedule(A, ORIEL_TASK_ADVANCED);
    schedule(B, ORIEL_TASK_BLOCKED);
    schedule(C, ORIEL_TASK_DONE);
    schedule(D, ORIEL_TASK_BLOCKED);
    expect_poll("abcd", 2);
    schedule(A, ORIEL_TASK_BLOCKED); /* it is scheduled already, and keeps its place */
    schedule(B, ORIEL_TASK_BLOCKED);
    expect_poll("bda", 0);
    probes[B].result = ORIEL_TASK_ADVANCED;
    expect_poll("bda", 1);
    expect_poll("dab", 1);
}

static void a_task_may_schedule_and_cancel_others(void **state)
{
    (void)state;
    probes[A].schedules = &probes[D];
    probes[A].cancels = &probes[B];
    probes[C].schedules = &probes[C];
    schedule(A, ORIEL_TASK_DONE);
    schedule(B, ORIEL_TASK_DONE);
    schedule(C, ORIEL_TASK_BLOCKED);
    expect_poll("ac", 1);
    expect_poll("dc", 1);
    expect_poll("c", 0);
}

static void sends_go_first_and_only_once(void **state)
{
    (void)state;
    schedule(A, ORIEL_TASK_BLOCKED);
    oriel_lane_schedule_send(lane, &probes[C].task);
    oriel_lane_schedule_send(lane, &probes[B].task);
    expect_poll("cba", 0);
    expect_poll("a", 0);
}

static void without_a_thread_a_glance_checks_liveness_on_every_lane(void **state)
{
    oriel_lane_t *other = oriel_lane_of_thread(((loopback_t *)*state)->net);
    assert_true(other != NULL && other != lane);
    lane->checked_at = other->checked_at = 0;
    oriel_lane_glance(lane);
    assert_true(lane->checked_at != 0 && other->checked_at != 0);
}

int test_lane(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_task_that_advanced_goes_behind_those_that_could_not),
        TEST(a_task_may_schedule_and_cancel_others),
        TEST(sends_go_first_and_only_once),
        TEST(without_a_thread_a_glance_checks_liveness_on_every_lane),
    };
    return RUN_SUITE(tests);
}
