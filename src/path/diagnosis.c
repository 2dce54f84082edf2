#include "path/diagnosis.h"

#include "base/clock.h"
#include "link/entry.h"
#include "net/query.h"
#include "path/stripes.h"

oriel_path_t oriel_target_path(const oriel_target_t *target, oriel_work_t work)
{
    int answer = -1;
    for (oriel_stack_t stack = oriel_target_stack(target); answer < 0;) {
        const oriel_path_ops_t *path = oriel_stack_pop(target, &stack);
        answer = path->identify != NULL ? path->identify(target, work) : -1;
    }
    return (oriel_path_t)answer;
}

/* UCX's emulation is never chosen for device memory. */
static bool uses_ipc(const oriel_target_t *target)
{
    return target->on_device && !target->has_nic &&
           oriel_target_path(target, ORIEL_WORK_CONTIGUOUS) == ORIEL_PATH_RDMA;
}

oriel_status_t oriel_target_transport(const oriel_target_t *target, const char **transport_p)
{
    if (oriel_target_path(target, ORIEL_WORK_CONTIGUOUS) == ORIEL_PATH_DIRECT) {
        *transport_p = "none";
        return ORIEL_OK;
    }
    if (uses_ipc(target)) {
        *transport_p = "cuda_ipc/cuda";
        return ORIEL_OK;
    }
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_endpoint_t *endpoint;
    oriel_lane_enter(lane);
    oriel_status_t status = oriel_endpoint_open(lane, oriel_target_peer(target), &endpoint);
    oriel_lane_leave(lane);
    if (status == ORIEL_OK) {
        *transport_p = oriel_endpoint_transport(endpoint);
    }
    return status;
}

static const char *why_not_mapped(const oriel_target_t *target)
{
    const oriel_peer_t *peer = oriel_target_peer(target);
    if (target->control == NULL) {
        return "its shared memory cannot be obtained or mapped (see `ulimit -n` and `ulimit -v`)";
    }
    if (oriel_peer_pid(peer) == 0) {
        return "its memory is not mapped, and cross-memory copies cannot reach another PID "
               "namespace";
    }
    if (!oriel_peer_allows_copies(peer)) {
        return "its memory is not mapped, and the kernel forbids cross-memory copies (see "
               "kernel.yama.ptrace_scope, and the container's user namespace and seccomp profile)";
    }
    if (target->all->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return "it has attached nothing, or memory that is private to its process or could not be "
               "mapped; regions from MPI_Alloc_mem or oriel_alloc_mem take the direct path";
    }
    return oriel_share_exists(&oriel_target_descriptor(target)->memory)
               ? "its memory could not be mapped (see `ulimit -v`)"
               : "its memory is private to its process (see ORIEL_SHARE_PAGES, MPI_Alloc_mem "
                 "and oriel_memory_allocate)";
}

const char *oriel_target_path_reason(const oriel_target_t *target)
{
    const oriel_peer_t *peer = oriel_target_peer(target);
    oriel_path_t path = oriel_target_path(target, ORIEL_WORK_CONTIGUOUS);
    if (path == ORIEL_PATH_DIRECT) {
        return "";
    }
    if (target->on_device && target->all->flavor == ORIEL_FLAVOR_DYNAMIC && !target->has_nic) {
        return "it may attach a device's memory, which only its owner can reach (see the hint "
               "mpi_assert_memory_alloc_kinds)";
    }
    if (uses_ipc(target)) {
        return "its memory is a GPU's: buffers on a GPU go by cuda_ipc if UCX finds peer access, "
               "and all others as messages";
    }
    if (target->on_device && !target->has_nic) {
        return "its memory is a device's, which only its owner can reach, or else a NIC with "
               "GPUDirect RDMA or a GPU of its node, with a UCX that is fit for that";
    }
    if (oriel_target_forced_path(target) != ORIEL_FORCE_NOTHING) {
        return "ORIEL_PATH forces a path";
    }
    if (oriel_peer_is_near(peer)) {
        return why_not_mapped(target);
    }
    if (oriel_peer_is_on_node(peer)) {
        return path == ORIEL_PATH_RDMA ? "ORIEL_SHARED_MEMORY is off on one side"
                                       : "ORIEL_SHARED_MEMORY is off on one side, and there is no "
                                         "RDMA device or no key";
    }
    if (path == ORIEL_PATH_RDMA) {
        return "it is on another node";
    }
    return target->size == 0 && target->all->flavor != ORIEL_FLAVOR_DYNAMIC
               ? "it is on another node, and has no key for RDMA, as its window is empty"
               : "it is on another node, and UCX has no RDMA device that reaches it (see "
                 "UCX_NET_DEVICES and `ulimit -l`)";
}

static oriel_port_status_t read_status(const oriel_target_t *target)
{
    const oriel_control_t *control = target->control;
    oriel_port_status_t status = {.barriers = oriel_peek(&control->barriers)};
    bool exclusive;
    status.waiters = oriel_lock_word_inspect(&control->lock, &exclusive);
    status.exclusive = exclusive;
    for (int rank = 0; rank < target->all->size; rank++) {
        if (oriel_peek(&control->holders[rank])) {
            oriel_rank_sample_add(&status.holders, rank);
        }
    }
    return status;
}

oriel_port_status_t oriel_targets_status(const oriel_targets_t *targets, uint32_t subject)
{
    oriel_port_status_t status = read_status(&targets->of[targets->rank]);
    status.holds_subject =
        subject < (uint32_t)targets->size && oriel_peek(&targets->of[subject].holds_nic_lock);
    return status;
}

static bool must_ask(const oriel_target_t *target, int subject)
{
    return target->control == NULL || subject >= 0;
}

void oriel_target_ask(const oriel_target_t *target, int subject, uint64_t topic)
{
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_lane_enter(lane);
    if (must_ask(target, subject)) {
        const oriel_query_t query = {ORIEL_QUERY_STATUS, (uint32_t)subject,
                                     oriel_target_descriptor(target)->port};
        oriel_query_send(oriel_target_peer(target), query, topic);
    }
    oriel_lane_leave(lane);
}

bool oriel_target_hear(const oriel_target_t *target, int subject, uint64_t topic, uint64_t deadline,
                       oriel_port_status_t *status_p)
{
    oriel_lane_t *lane = oriel_net_lane(target->all->net);
    oriel_wait_t wait = oriel_wait_briefly(target->all->net);
    oriel_lane_enter(lane);
    bool heard = !must_ask(target, subject);
    if (heard) {
        *status_p = read_status(target);
    }
    while (!heard &&
           !(heard = oriel_query_take_answer(oriel_target_peer(target), topic, status_p)) &&
           oriel_now() < deadline) {
        oriel_wait_step_locked(&wait);
    }
    oriel_lane_leave(lane);
    return heard;
}

int oriel_target_stripe_holder(const oriel_target_t *target)
{
    for (int i = 0; i < ORIEL_STRIPE_COUNT; i++) {
        int holder = (int)oriel_peek(&target->control->stripes[i].holder) - 1;
        if (holder >= 0 && holder != target->all->rank) {
            return holder;
        }
    }
    return oriel_stripes_seated(target->control, ~0U);
}

typedef struct visitor {
    void (*visit)(const oriel_backlog_t *backlog, void *arg);
    void *arg;
} visitor_t;

static void visit_link(oriel_link_t *link, void *arg)
{
    const visitor_t *visitor = arg;
    const oriel_backlog_t backlog = {oriel_link_rank(link), oriel_link_accesses(link),
                                     oriel_link_awaits_grant(link)};
    visitor->visit(&backlog, visitor->arg);
}

void oriel_targets_visit_backlogs(oriel_targets_t *targets,
                                  void (*visit)(const oriel_backlog_t *backlog, void *arg),
                                  void *arg)
{
    oriel_channels_visit_busy(&targets->channels, visit_link, &(visitor_t){visit, arg});
}

bool oriel_target_awaits_grant(const oriel_target_t *target)
{
    if (!oriel_target_is_busy(target)) {
        return false;
    }
    oriel_link_t *link = oriel_target_link(target);
    oriel_link_enter(link);
    bool awaits = oriel_link_awaits_grant(link);
    oriel_link_leave(link);
    return awaits;
}
