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

static void nic_atomics_are_used_where_there_are_some(void)
{
    window_t *window = window_open_with(
        (window_options_t){.size = KIB, .hint = {"mpi_accumulate_granularity", "8"}});
    check_window_works(window);
    for (oriel_work_t work = ORIEL_WORK_WORD; work <= ORIEL_WORK_POST; work++) {
        oriel_path_t path = ORIEL_PATH_DIRECT;
        CHECK_OK(oriel_window_path_of(window->handle, job.next, work, &path));
        CHECK_EQ(path == ORIEL_PATH_RDMA, nic_has("atomics"));
    }
    oriel_path_t path = ORIEL_PATH_DIRECT;
    CHECK_REFUSED(oriel_window_path_of(window->handle, job.next, ORIEL_WORK_POST + 1, &path),
                  ORIEL_ERR_ARGUMENT);
    window_close(window);
}

/* A lock that the target's CPU took could be lost to one that its NIC takes. A post cannot. */
static void a_lock_beyond_the_reach_of_the_nics_atomics_is_refused(void)
{
    void *base = NULL;
    oriel_window_t *handle = NULL;
    CHECK_OK(oriel_window_allocate(job.world, KIB, NULL, (void *)&base, &handle));
    CHECK_REFUSED(oriel_lock(handle, ORIEL_LOCK_SHARED, job.next, 0), ORIEL_ERR_TRANSPORT);
    CHECK_SAYS("UCX_ATOMIC_MODE=cpu");
    CHECK_OK(oriel_post(handle, &job.previous, 1, 0));
    CHECK_OK(oriel_start(handle, &job.next, 1, 0));
    CHECK_OK(oriel_complete(handle));
    CHECK_OK(oriel_wait(handle));
    CHECK_OK(oriel_window_free(handle));
}

const test_case_t stray_cases[] = {
    {CASE(a_lock_beyond_the_reach_of_the_nics_atomics_is_refused), .min_ranks = 2},
    {0},
};

const test_case_t capability_cases[] = {
    {CASE(nic_atomics_are_used_where_there_are_some), .flavors = CREATE, .min_ranks = 2},
    {CASE(capabilities_are_the_transports), .flavors = CREATE, .min_ranks = 2},
    {CASE(a_sleeping_target_answers_soon), .flavors = CREATE, .min_ranks = 2,
     .needs_progress_thread = true},
    {0},
};
