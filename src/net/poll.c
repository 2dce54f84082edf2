#include "net/poll.h"

#include "base/clock.h"
#include "net/failure.h"
#include "net/liveness.h"
#include "net/mailbox.h"
#include "net/request.h"

enum { POLLS_PER_LOOK_AT_CLOCK = 256, BUSY_POLLS_PER_UCX_POLL = 8 };

/* Sending a batch to each of many targets takes longer, so they are given longer to fill. */
#define GATHERING_PER_BATCH (100 * ORIEL_MICROSECOND)

bool oriel_lane_is_gathering(oriel_lane_t *lane, uint64_t now, uint64_t unseen)
{
    if (lane->gathering_since == 0) {
        lane->gathering_since = now - unseen;
    }
    uint64_t end = lane->gathering_since;
    for (const oriel_list_t *node = lane->sends.next; node != &lane->sends && end <= now;
         node = node->next) {
        end += GATHERING_PER_BATCH;
    }
    return end > now;
}

unsigned oriel_lane_serve(oriel_lane_t *lane)
{
    lane->gathering_since = 0;
    while (!oriel_list_is_empty(&lane->sends)) {
        oriel_task_t *task = ORIEL_CONTAINER_OF(lane->sends.next, oriel_task_t, node);
        oriel_task_cancel(task);
        task->run(task);
    }
    return oriel_lane_answer(lane);
}

/*
 * The event has woken a thread that stands by, yet the scheduler has not let it run. It would stay
 * in line until this thread's time slice ends, and could not be woken for a request meanwhile.
 */
static void note_event(oriel_lane_t *lane)
{
    if (oriel_standby_note_event(&lane->standby) && !oriel_net_is_crowded(lane->net)) {
        sched_yield();
    }
}

static ORIEL_INLINE unsigned answer(oriel_lane_t *lane, bool favours_mailboxes)
{
    /* Whoever waits for what a mailbox brought should not wait for UCX too, yet UCX gets turns. */
    unsigned events = lane->mailboxes != NULL ? oriel_mailboxes_poll(lane) : 0;
    if ((events == 0 && !favours_mailboxes) || ++lane->busy_polls % BUSY_POLLS_PER_UCX_POLL == 0) {
        unsigned ucx_events = ucp_worker_progress(lane->ucp);
        if (ucx_events > 0 && !lane->thread_was_last) {
            note_event(lane);
        }
        events += ucx_events;
    }
    if (ORIEL_UNLIKELY(!oriel_list_is_empty(&lane->retries))) {
        events += oriel_lane_run_tasks(lane);
    }
    while (ORIEL_UNLIKELY(lane->failure_events_seen != oriel_peek(&lane->net->failure_events))) {
        oriel_failures_settle(lane);
        events++;
    }
    return events;
}

unsigned oriel_lane_answer(oriel_lane_t *lane)
{
    return answer(lane, false);
}

unsigned oriel_lane_poll(oriel_lane_t *lane)
{
    oriel_polling_t *polling = lane->polling;
    unsigned polls = oriel_peek(&polling->polls) + 1;
    oriel_poke(&polling->polls, polls);
    if (ORIEL_UNLIKELY(polls % POLLS_PER_LOOK_AT_CLOCK == 0)) {
        oriel_liveness_check(lane);
    }
    if (ORIEL_UNLIKELY(oriel_peek(&polling->stopped)) && lane->thread_running) {
        oriel_poke(&polling->stopped, false);
    }
    return oriel_lane_serve(lane);
}

void oriel_lane_attend(oriel_lane_t *lane)
{
    oriel_polling_stir(lane->polling);
    answer(lane, true);
}

void oriel_lane_try_attend(oriel_lane_t *lane)
{
    if (!oriel_peek(&lane->polling->stopped) && oriel_lane_try_enter(lane)) {
        oriel_lane_attend(lane);
        oriel_lane_leave(lane);
    }
}

unsigned oriel_lane_try_poll(oriel_lane_t *lane)
{
    if (!oriel_lane_try_enter(lane)) {
        return 0;
    }
    unsigned events = oriel_lane_poll(lane);
    oriel_lane_leave(lane);
    return events;
}

unsigned oriel_lane_tend(oriel_lane_t *lane)
{
    if (oriel_peek(&lane->in_use)) {
        oriel_poke(&lane->in_use, false);
        return 0;
    }
    return oriel_lane_try_poll(lane);
}

unsigned oriel_lanes_tend(oriel_lane_t *own)
{
    const oriel_net_t *net = own->net;
    unsigned events = 0;
    if (ORIEL_LIKELY(net->open_lanes == 1 && !oriel_peek(&own->callbacks_due))) {
        return 0;
    }
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        oriel_lane_t *lane = net->lanes[__builtin_ctz(left)];
        if (lane != own) {
            events += oriel_lane_tend(lane);
        }
        if (ORIEL_UNLIKELY(oriel_peek(&lane->callbacks_due))) {
            events += oriel_requests_call_back(lane);
        }
    }
    return events;
}

unsigned oriel_lanes_progress(oriel_lane_t *lane)
{
    unsigned events = oriel_lane_try_poll(lane);
    return events + oriel_lanes_tend(lane);
}
