/* NIC_HAS lists what the transport is expected to have: rdma, atomics, and no-events. */
#include "api/context.h"
#include "cases.h"
#include "memory/domain.h"
#include "net/endpoint.h"

static bool nic_has(const char *what)
{
    const char *list = getenv("NIC_HAS");
    return list != NULL && strstr(list, what) != NULL;
}

static void capabilities_are_the_transports(void)
{
    oriel_net_t *net = &job.context->net;
    CHECK_EQ(oriel_net_has_rdma(net), nic_has("rdma"));
    CHECK_EQ(oriel_net_has_nic_atomics(net), nic_has("atomics"));

    window_t *window = window_open(KIB);
    check_window_works(window);
    CHECK_EQ(path_to(window->handle, job.next) == ORIEL_PATH_RDMA, nic_has("rdma"));
    oriel_peer_t *peer = oriel_port_peer(oriel_group_port(job.world), job.next);
    oriel_lane_t *lane = oriel_net_lane(net);
    oriel_endpoint_t *endpoint = NULL;
    ucp_ep_h for_atomics = NULL;
    oriel_lane_enter(lane);
    CHECK_OK(oriel_endpoint_open(lane, peer, &endpoint));
    CHECK_OK(oriel_endpoint_handle(endpoint, true, &for_atomics));
    CHECK_EQ(oriel_endpoint_has_rdma(endpoint), nic_has("rdma"));
    CHECK_EQ(oriel_endpoint_has_nic_atomics(endpoint), nic_has("atomics"));
    CHECK_EQ(lane->misses_events, nic_has("no-events"));
    /* Up to 1.18 a NIC does everything on one connection. */
    bool has_second = !oriel_peer_is_near(peer) && oriel_ucx_is_at_least(nic_has("rdma") ? 19 : 16);
    CHECK_EQ(for_atomics != endpoint->ucp, has_second);
    oriel_lane_leave(lane);
    window_close(window);
}

/* A thread that waited for events in vain would take half a second for each round. */
static void a_sleeping_target_answers_soon(void)
{
    const int64_t rounds = 40;
    window_t *window = window_open_zeroed(sizeof(int64_t));
    board_barrier(job.context);
    if (job.rank == 0) {
        long start = clock_milliseconds();
        CHECK_OK(oriel_lock(window->handle, ORIEL_LOCK_SHARED, 1, 0));
        for (int64_t round = 0; round < rounds; round++) {
            dawdle();
            CHECK_EQ(fetch_word(window, ORIEL_OP_MAX, round + 1, 1, 0), round);
        }
        CHECK_OK(oriel_unlock(window->handle, 1));
        CHECK_AT_MOST(clock_milliseconds() - start, rounds * 200);
    }
    board_barrier(NULL);
    window_close(window);
}

const test_case_t capability_cases[] = {
    {CASE(capabilities_are_the_transports), .flavors = CREATE, .min_ranks = 2},
    {CASE(a_sleeping_target_answers_soon), .flavors = CREATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {0},
};
