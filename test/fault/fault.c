#include "fault.h"

#include "../integration/harness/check.h"
#include "../integration/harness/clock.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* fault_strikes(), its helpers and the stand-in, whichever of them have not been inlined. */
enum { OWN_FRAMES = 3 };

enum { SHORTAGE_MILLISECONDS = 50 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_armed;
static atomic_long shortage_ends;
static atomic_bool has_struck;

static struct run {
    int survey_depth;
    fault_t planned;
    bool lasting;
    unsigned calls; /* of the planned function */
    int frame_count;
    void *frames[FRAMES_MAX];
} run;

static fault_t survey[FAULTS_MAX];
static size_t survey_count;

static void begin(struct run next)
{
    pthread_mutex_lock(&mutex);
    run = next;
    survey_count = 0;
    has_struck = false;
    shortage_ends = 0;
    pthread_mutex_unlock(&mutex);
}

void fault_survey(int depth)
{
    begin((struct run){.survey_depth = depth});
}

size_t fault_take_survey(fault_t *faults)
{
    pthread_mutex_lock(&mutex);
    size_t count = survey_count;
    memcpy(faults, survey, count * sizeof(*faults));
    pthread_mutex_unlock(&mutex);
    return count;
}

void fault_plan(const fault_t *fault, bool lasting)
{
    begin((struct run){.planned = fault != NULL ? *fault : (fault_t){0}, .lasting = lasting});
}

void fault_relent(void)
{
    shortage_ends = 0;
}

void fault_arm(bool armed)
{
    is_armed = armed;
}

bool fault_has_struck(void)
{
    return has_struck;
}

void fault_print(void)
{
    static const char title[] = "the fault struck at:\n";
    if (has_struck && write(STDERR_FILENO, title, sizeof(title) - 1) > 0) {
        backtrace_symbols_fd(run.frames, run.frame_count, STDERR_FILENO);
    }
}

static void list_call(const char *function)
{
    fault_t fault = {.function = function, .nth = 1};
    for (size_t i = 0; i < survey_count; i++) {
        fault.nth += strcmp(survey[i].function, function) == 0;
    }
    void *frames[OWN_FRAMES + FRAMES_MAX];
    int count = backtrace(frames, OWN_FRAMES + run.survey_depth);
    for (int i = 0; i < count; i++) {
        fault.callers = (fault.callers + (uintptr_t)frames[i]) * 0x9E3779B97F4A7C15U;
    }
    CHECK(survey_count < FAULTS_MAX);
    survey[survey_count++] = fault;
}

bool fault_strikes(const char *function)
{
    if (!is_armed) {
        return false;
    }
    pthread_mutex_lock(&mutex);
    if (run.survey_depth > 0) {
        list_call(function);
    }
    bool strikes = run.planned.function != NULL && strcmp(run.planned.function, function) == 0 &&
                   (++run.calls == run.planned.nth || run.planned.nth == 0);
    if (strikes) {
        run.frame_count = backtrace(run.frames, FRAMES_MAX);
        has_struck = true;
    }
    pthread_mutex_unlock(&mutex);
    if (strikes) {
        errno = ENOMEM;
    }
    return strikes;
}

bool fault_strikes_allocation(const char *function)
{
    if (is_armed && clock_milliseconds() < shortage_ends) {
        errno = ENOMEM;
        return true;
    }
    bool strikes = fault_strikes(function);
    if (strikes && run.lasting) {
        shortage_ends = clock_milliseconds() + SHORTAGE_MILLISECONDS;
    }
    return strikes;
}
