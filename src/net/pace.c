#include "net/pace.h"

#include "base/clock.h"
#include "net/poll.h"
#include "net/wait.h"

/* Without a progress thread, other ranks are served this often. */
#define PERIOD (50 * ORIEL_MICROSECOND)

/* The longest that 256 flushes take in a loop that does little else. */
#define SPINNING_ROUND_MAX ORIEL_MILLISECOND

/* When calls slow down, so many may pass before that is noticed. */
enum { SKIPS_MAX = 15 };

/* The clock costs more than the quickest calls, so it is read less often while they come fast. */
static bool period_has_ended(oriel_pace_t *pace)
{
    unsigned calls = oriel_peek(&pace->calls) + 1;
    unsigned skips = oriel_peek(&pace->skips);
    oriel_poke(&pace->calls, calls);
    if (ORIEL_LIKELY((calls & skips) != 0)) {
        return false;
    }
    uint64_t now = oriel_now();
    bool quick = now - oriel_peek(&pace->looked_at) < PERIOD;
    oriel_poke(&pace->skips, quick ? (2 * skips + 1) & SKIPS_MAX : 0);
    oriel_poke(&pace->looked_at, now);
    bool ended = now - oriel_peek(&pace->period_began) >= PERIOD;
    if (ended) {
        oriel_poke(&pace->period_began, now);
    }
    return ended;
}

/*
 * A program that computes between its flushes is not waiting. On a crowded machine it would lose a
 * whole time slice by yielding, or by relieving the progress thread.
 */
static bool must_keep_core(const oriel_net_t *net, const oriel_pace_t *pace)
{
    return net->has_thread && oriel_net_is_crowded(net) &&
           oriel_now() - oriel_peek(&pace->round_began) >= SPINNING_ROUND_MAX;
}

/* With a progress thread and no host, there is nothing to do but to offer the core. */
oriel_status_t oriel_pace_give_way(oriel_net_t *net, oriel_pace_t *pace)
{
    if (must_keep_core(net, pace)) {
        oriel_net_run_host(net);
    } else if (net->has_thread && net->config.host_progress == NULL) {
        oriel_net_share_core(net, 0);
    } else if (oriel_peek(&pace->syncs) == 0 || (!net->has_thread && period_has_ended(pace))) {
        oriel_lane_glance(net->lanes[0]);
    }
    if (net->has_thread) {
        oriel_poke(&pace->round_began, oriel_now());
    }
    return ORIEL_OK;
}

oriel_status_t oriel_pace_serve(oriel_net_t *net)
{
    if (period_has_ended(oriel_pace_of_thread(net))) {
        for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
            oriel_lane_try_poll(net->lanes[__builtin_ctz(left)]);
        }
    }
    return ORIEL_OK;
}
