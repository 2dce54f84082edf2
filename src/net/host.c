#include "net/host.h"

#include "base/clock.h"
#include "net/request.h"

/*
 * A request stalls once so many periods have ended with a poll and without its completion. Its age
 * would not do, as a rank may compute for long before it waits.
 */
enum { PERIODS_PER_STALL = 8 };

static _Thread_local bool in_host;
static _Thread_local oriel_host_gather_t *current_gather;

void oriel_host_enter(const oriel_net_t *net)
{
    if (!in_host) {
        in_host = true;
        net->config.host_progress(net->config.host_progress_arg);
        in_host = false;
    }
}

void oriel_host_gather_begin(oriel_host_gather_t *gather, const oriel_port_t *group)
{
    *gather = (oriel_host_gather_t){.group = group, .outer = current_gather};
    current_gather = gather;
}

void oriel_host_gather_end(const oriel_host_gather_t *gather)
{
    current_gather = gather->outer;
}

/* The report waits for answers, and the host may be in the middle of its own progress. */
static void report(oriel_net_t *net, const oriel_stall_t *stall)
{
    in_host = true;
    net->config.report_stall(net, stall);
    in_host = false;
}

static void look_at_gather(oriel_net_t *net, oriel_host_gather_t *gather, uint64_t now)
{
    gather->since = gather->since != 0 ? gather->since : now;
    if (!gather->reported && now - gather->since >= net->config.settings->stall_time) {
        gather->reported = true;
        report(net, &(oriel_stall_t){.own_rank = gather->group->rank,
                                     .cause = ORIEL_CAUSE_FENCE,
                                     .rank = -1,
                                     .group = gather->group});
    }
}

/* One report lists all that is outstanding on a window, so it stands for the lane's requests. */
static bool find_stalled_request(oriel_lane_t *lane, oriel_stall_t *stall_p)
{
    bool found = false;
    ORIEL_LIST_FOR_EACH (node, &lane->open_requests) {
        oriel_request_t *request = ORIEL_CONTAINER_OF(node, oriel_request_t, node);
        if (oriel_request_is_finished(request) || request->looks > PERIODS_PER_STALL) {
            continue;
        }
        if (found) {
            request->looks = PERIODS_PER_STALL + 1;
        } else if (++request->looks > PERIODS_PER_STALL) {
            *stall_p = oriel_request_stall(request);
            stall_p->in_host = true;
            found = true;
        }
    }
    return found;
}

static void look_at_requests(oriel_net_t *net)
{
    for (unsigned left = net->open_lanes; left != 0; left &= left - 1) {
        oriel_lane_t *lane = net->lanes[__builtin_ctz(left)];
        if (!oriel_lane_try_enter(lane)) {
            continue;
        }
        oriel_stall_t stall;
        bool found = find_stalled_request(lane, &stall);
        oriel_lane_leave(lane);
        if (found) {
            report(net, &stall);
        }
    }
}

/* If the host runs inside a wait of Oriel's, that wait makes its own report. */
void oriel_host_look_for_stalls(oriel_net_t *net)
{
    uint64_t limit = net->config.settings->stall_time;
    if (limit == 0 || in_host) {
        return;
    }
    uint64_t now = oriel_now();
    if (current_gather != NULL && current_gather->group->net == net) {
        look_at_gather(net, current_gather, now);
    }
    uint64_t due = net->requests_due;
    if (now >= due &&
        atomic_compare_exchange_strong(&net->requests_due, &due, now + limit / PERIODS_PER_STALL)) {
        look_at_requests(net);
    }
}
