/* The public calls that tell how a target is reached, and why. */
#include "transport/endpoint.h"
#include "window/offer.h"
#include "window/target.h"

const char *oriel_path_name(oriel_path_t path)
{
    static const char *const names[] = {"direct", "cross-memory", "rdma", "message"};
    return (size_t)path < ORIEL_COUNT_OF(names) ? names[path] : "unknown";
}

static oriel_status_t find_transport(oriel_peer_t *peer, const char **transport_p)
{
    oriel_worker_enter(peer->worker);
    oriel_status_t status = oriel_endpoint_open(peer);
    if (status == ORIEL_OK) {
        *transport_p = peer->endpoint->transport;
    }
    oriel_worker_leave(peer->worker);
    return status;
}

static oriel_status_t query_path(oriel_window_t *window, int rank, oriel_path_t *path_p,
                                 const char **transport_p)
{
    oriel_status_t status = oriel_window_check(window, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    if (path_p == NULL || transport_p == NULL) {
        return oriel_fail_null("path_p or transport_p");
    }
    const char *transport = "none";
    status = oriel_target_resolve(window, rank);
    const oriel_target_t *target = &window->targets[rank];
    oriel_path_t path =
        target->mapped_size > 0 ? ORIEL_PATH_DIRECT : oriel_target_path(window, rank);
    if (status == ORIEL_OK && path != ORIEL_PATH_DIRECT) {
        status = find_transport(window->group->peers[rank], &transport);
    }
    if (status == ORIEL_OK) {
        *path_p = path;
        *transport_p = transport;
    }
    return status;
}

oriel_status_t oriel_window_path(oriel_window_t *window, int target, oriel_path_t *path_p,
                                 const char **transport_p)
{
    return oriel_window_blame(window, __func__, query_path(window, target, path_p, transport_p));
}

static const char *why_not_mapped(const oriel_window_t *window, int rank)
{
    const oriel_peer_t *peer = window->group->peers[rank];
    if (window->targets[rank].control == NULL) {
        return "its shared memory cannot be obtained or mapped (see `ulimit -n` and `ulimit -v`)";
    }
    if (peer->arena.pid == 0) {
        return "its memory is not mapped, and cross-memory copies cannot reach another PID "
               "namespace";
    }
    if (!peer->cross_memory) {
        return "its memory is not mapped, and the kernel forbids cross-memory copies (see "
               "kernel.yama.ptrace_scope, and the container's user namespace and seccomp profile)";
    }
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return "attached memory is private to its process";
    }
    return oriel_share_exists(&oriel_window_offer(window, rank)->memory)
               ? "its memory could not be mapped (see `ulimit -v`)"
               : "its memory is private to its process (see ORIEL_SHARE_PAGES and "
                 "oriel_memory_allocate)";
}

static const char *why_not_faster(const oriel_window_t *window, int rank)
{
    const oriel_target_t *target = &window->targets[rank];
    const oriel_peer_t *peer = window->group->peers[rank];
    if (target->path == ORIEL_PATH_DIRECT || target->mapped_size > 0) {
        return "";
    }
    if (target->on_device && window->flavor == ORIEL_FLAVOR_DYNAMIC) {
        return "it may attach a device's memory, which only its owner can reach (see the hint "
               "mpi_assert_memory_alloc_kinds)";
    }
    if (target->on_device && !target->has_nic) {
        return "its memory is a device's, which only its owner can reach, or a NIC with GPUDirect "
               "RDMA and a UCX that is fit for it";
    }
    if (window->hints.path != ORIEL_FORCE_NOTHING) {
        return "ORIEL_PATH forces a path";
    }
    if (peer->near) {
        return why_not_mapped(window, rank);
    }
    if (peer->same_node) {
        return target->path == ORIEL_PATH_RDMA ? "ORIEL_SHARED_MEMORY is off on one side"
                                               : "ORIEL_SHARED_MEMORY is off on one side, and "
                                                 "there is no RDMA device or no key";
    }
    if (target->path == ORIEL_PATH_RDMA) {
        return "it is on another node";
    }
    return oriel_window_offer(window, rank)->key_size == 0
               ? "it is on another node, and has no key for RDMA, as its window is dynamic or empty"
               : "it is on another node, and UCX has no RDMA device that reaches it (see "
                 "UCX_NET_DEVICES and `ulimit -l`)";
}

oriel_status_t oriel_window_path_reason(oriel_window_t *window, int target, const char **reason_p)
{
    oriel_status_t status =
        reason_p != NULL ? oriel_window_check(window, target) : oriel_fail_null("reason_p");
    if (status == ORIEL_OK) {
        status = oriel_target_resolve(window, target);
    }
    if (status == ORIEL_OK) {
        *reason_p = why_not_faster(window, target);
    }
    return oriel_window_blame(window, __func__, status);
}
