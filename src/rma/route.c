/* Takes an access down its path. */
#include "rma/access.h"
#include "rma/path.h"
#include "sync/give_way.h"
#include "sync/remote_lock.h"
#include "transport/completion.h"

static oriel_status_t take_path(oriel_window_t *window, oriel_path_t path,
                                const oriel_access_t *access)
{
    switch (path) {
    case ORIEL_PATH_DIRECT:
        return oriel_direct_access(window, access);
    case ORIEL_PATH_CROSS_MEMORY:
        return oriel_cross_access(window, access);
    case ORIEL_PATH_RDMA:
        return oriel_rdma_access(window, oriel_window_link_if_any(window, access->rank), access);
    default:
        return oriel_message_access(window, oriel_window_link_if_any(window, access->rank), access);
    }
}

/* Where a fetch has less source than target, the rest is a second access that only reads. */
static oriel_status_t perform(oriel_window_t *window, oriel_path_t path,
                              const oriel_access_t *access)
{
    if (ORIEL_LIKELY(!oriel_access_has_source(access) || access->source_end >= access->end)) {
        return take_path(window, path, access);
    }
    oriel_access_t part = *access;
    part.end = oriel_max(access->begin, access->source_end);
    oriel_status_t status = part.end > part.begin ? take_path(window, path, &part) : ORIEL_OK;
    part.begin = part.end;
    part.end = access->end;
    part.op = ORIEL_OP_NO_OP;
    return status == ORIEL_OK ? take_path(window, path, &part) : status;
}

static void ignore(void *arg, oriel_status_t status)
{
    (void)arg;
    (void)status;
}

static oriel_status_t perform_with_request(oriel_window_t *window, oriel_path_t path,
                                           oriel_access_t *access, oriel_request_t **request_p)
{
    oriel_status_t status = oriel_request_create(&window->port, access->rank, &access->request);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_request_t *request = access->request;
    request->address = oriel_access_range(access).low;
    status = perform(window, path, access);
    if (request->pending == 1 && request->status == ORIEL_OK) {
        oriel_request_destroy(request);
        return status;
    }
    if (status == ORIEL_OK) {
        *request_p = request;
    } else {
        request->callback = ignore; /* it is freed once its operations have let go of it */
    }
    oriel_request_count_down(request, status);
    return status;
}

static oriel_way_t way_of(oriel_path_t path, const oriel_access_t *access)
{
    bool writes = oriel_access_has_source(access);
    if (path == ORIEL_PATH_MESSAGE) {
        return writes ? ORIEL_WAY_BATCH_WRITE : ORIEL_WAY_BATCH_READ;
    }
    if (path != ORIEL_PATH_RDMA) {
        return writes ? ORIEL_WAY_CPU_WRITE : ORIEL_WAY_CPU_READ;
    }
    if (oriel_access_is_atomic(access)) {
        return ORIEL_WAY_UCX_ATOMIC;
    }
    return writes ? ORIEL_WAY_UCX_WRITE : ORIEL_WAY_UCX_READ;
}

static oriel_status_t await_earlier(oriel_link_t *link, oriel_path_t path,
                                    const oriel_access_t *access)
{
    return oriel_footprint_conflicts(&link->footprint, way_of(path, access),
                                     oriel_access_range(access))
               ? oriel_link_await(link, ORIEL_COMPLETE_THERE)
               : ORIEL_OK;
}

/* The target answers a long get straight from its window, which UCX may read only later. */
static void note_outstanding(oriel_link_t *link, oriel_path_t path, const oriel_access_t *access)
{
    bool read_later = access->kind == ORIEL_RECORD_GET && link->unordered_operations > 0 &&
                      access->end - access->begin >= link->peer->endpoint->attachment_min;
    if (oriel_peek(&link->dirty)) {
        oriel_footprint_add(&link->footprint,
                            read_later ? ORIEL_WAY_UCX_READ : way_of(path, access),
                            oriel_access_range(access));
    }
}

static bool touches_mapped_bytes(const oriel_target_t *target, const oriel_access_t *access)
{
    const oriel_range_t mapped = {target->direct_start, target->direct_start + target->mapped_size};
    return target->mapped_size > 0 && oriel_range_overlaps(mapped, oriel_access_range(access));
}

static oriel_status_t perform_on_link(oriel_window_t *window, oriel_link_t *link, oriel_path_t path,
                                      oriel_access_t *access, oriel_request_t **request_p)
{
    link->calls++;
    oriel_status_t status;
    /* The next access to those bytes may be direct, and the direct path looks at no link. */
    if (touches_mapped_bytes(&window->targets[access->rank], access)) {
        status = perform(window, path, access);
        return status == ORIEL_OK ? oriel_link_complete(link, ORIEL_COMPLETE_THERE) : status;
    }
    status = request_p != NULL ? perform_with_request(window, path, access, request_p)
                               : perform(window, path, access);
    note_outstanding(link, path, access);
    return status;
}

static oriel_status_t perform_over_link(oriel_window_t *window, oriel_path_t path,
                                        oriel_access_t *access, oriel_request_t **request_p)
{
    oriel_link_t *link = oriel_window_link_if_any(window, access->rank);
    oriel_status_t status =
        link != NULL ? ORIEL_OK : oriel_target_link(window, access->rank, &link);
    if (status == ORIEL_OK && oriel_remote_lock_is_lacking(window, access->rank)) {
        status = oriel_remote_lock_request(window, link);
    }
    if (status == ORIEL_OK) {
        status = await_earlier(link, path, access);
    }
    if (status == ORIEL_OK && oriel_target_checks_range(window, access->rank)) {
        status = oriel_message_guard(link, access);
    }
    if (status == ORIEL_OK) {
        status = perform_on_link(window, link, path, access, request_p);
    }
    if (access->guard != 0) {
        link->guarding = false;
    }
    /* The parts that did start still have the caller's buffers. */
    bool failed = status != ORIEL_OK && link != NULL && oriel_port_is_poisoned(&window->port);
    return failed ? oriel_link_fail(link) : status;
}

static oriel_status_t perform_here(oriel_window_t *window, oriel_path_t path,
                                   const oriel_access_t *access)
{
    oriel_status_t status = ORIEL_OK;
    if (path == ORIEL_PATH_CROSS_MEMORY && oriel_window_is_dirty(window, access->rank)) {
        oriel_worker_enter(window->port.worker);
        status = await_earlier(oriel_window_link_if_any(window, access->rank), path, access);
        oriel_worker_leave(window->port.worker);
    }
    oriel_window_serve_others(window);
    return status == ORIEL_OK ? perform(window, path, access) : status;
}

oriel_status_t oriel_access_probe(oriel_window_t *window, const oriel_access_t *access)
{
    oriel_access_t probe = *access;
    oriel_link_t *link;
    oriel_worker_enter(window->port.worker);
    oriel_status_t status = oriel_target_link(window, access->rank, &link);
    if (status == ORIEL_OK) {
        status = oriel_message_guard(link, &probe);
    }
    if (probe.guard != 0) {
        link->guarding = false;
    }
    if (status == ORIEL_OK) {
        oriel_link_owe(link);
        status = oriel_link_complete(link, ORIEL_COMPLETE_THERE);
    }
    oriel_worker_leave(window->port.worker);
    return status;
}

static void count(oriel_profile_t *profile, oriel_path_t path, const oriel_access_t *access)
{
    static const oriel_traffic_t kinds[] = {[ORIEL_RECORD_PUT] = ORIEL_TRAFFIC_PUT,
                                            [ORIEL_RECORD_GET] = ORIEL_TRAFFIC_GET,
                                            [ORIEL_RECORD_ACCUMULATE] = ORIEL_TRAFFIC_ACCUMULATE,
                                            [ORIEL_RECORD_FETCH] = ORIEL_TRAFFIC_GET_ACCUMULATE,
                                            [ORIEL_RECORD_SWAP] = ORIEL_TRAFFIC_COMPARE_AND_SWAP};
    uint64_t operations = access->begin == 0;
    oriel_tally_add(&profile->traffic[kinds[access->kind]][path], operations,
                    access->end - access->begin);
    oriel_tally_add(&profile->targets[access->rank], operations, access->end - access->begin);
}

oriel_status_t oriel_access_route(oriel_window_t *window, oriel_access_t *access,
                                  oriel_request_t **request_p)
{
    oriel_path_t path = oriel_path_choose(window, access);
    if (ORIEL_UNLIKELY(window->profile != NULL)) {
        count(window->profile, path, access);
    }
    if (path == ORIEL_PATH_DIRECT || path == ORIEL_PATH_CROSS_MEMORY) {
        return perform_here(window, path, access);
    }
    oriel_worker_enter(window->port.worker);
    oriel_status_t status = perform_over_link(window, path, access, request_p);
    oriel_worker_leave(window->port.worker);
    return status;
}
