/* How a rank arranges its own end, or its return from a stop. */
#ifndef TEST_FAILURE_TIMER_H
#define TEST_FAILURE_TIMER_H

#include "../integration/harness/check.h"

#include <signal.h>
#include <time.h>

static inline void signal_self_after(int signal, long delay_ms)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    const struct itimerspec when = {.it_value = {delay_ms / 1000, delay_ms % 1000 * 1000000}};
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
          timer_settime(timer, 0, &when, NULL) == 0);
}

#endif
