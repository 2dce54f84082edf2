/* Contiguous put and get, and the checks that every access passes. */
#include "api/access.h"

#include "epoch/passive.h"
#include "path/direct/direct.h"
#include "path/rdma/rdma.h"

#include <oriel/rma.h>

static ORIEL_INLINE oriel_status_t check(oriel_window_t *window, int rank, ptrdiff_t disp,
                                         oriel_access_t *access)
{
    oriel_target_t *target = oriel_window_target(window, rank);
    oriel_status_t status = ORIEL_OK;
    if (ORIEL_LIKELY(access->end > 0)) {
        status = oriel_target_locate(target, access, disp);
        if (ORIEL_UNLIKELY(oriel_targets_have_only_nic_atomics(oriel_window_targets(window))) &&
            status == ORIEL_OK && oriel_access_is_atomic(access)) {
            status = oriel_nic_atomics_check(target, access);
        }
    }
    /* This comes last, since it may open an epoch, which a refused call must not do. */
    if (status == ORIEL_OK && ORIEL_UNLIKELY(!oriel_epoch_allows(window, rank, ORIEL_MAY_ACCESS))) {
        status = oriel_epoch_admit(window, rank);
    }
    return status;
}

oriel_status_t oriel_access_start(oriel_window_t *window, int rank, ptrdiff_t disp,
                                  oriel_access_t *access)
{
    oriel_status_t status = oriel_window_check(window, rank);
    if (status != ORIEL_OK) {
        return status;
    }
    status = check(window, rank, disp, access);
    if (ORIEL_LIKELY(status == ORIEL_OK && access->end > 0)) {
        return oriel_target_access(oriel_window_target(window, rank), access);
    }
    /* If a member has failed, that may be why the call is wrong, and matters more. */
    oriel_port_t *port = oriel_window_port(window);
    return oriel_port_is_revoked(port) ? oriel_port_check(port) : status;
}

static ORIEL_NOINLINE oriel_status_t start_bytes(oriel_window_t *window, const void *buffer,
                                                 size_t size, int rank, ptrdiff_t disp,
                                                 oriel_access_kind_t kind)
{
    const char *call = kind == ORIEL_ACCESS_PUT ? "oriel_put" : "oriel_get";
    oriel_call_begin(call);
    oriel_access_t access;
    oriel_status_t status = oriel_access_of_bytes(&access, kind, buffer, size, rank);
    if (status == ORIEL_OK) {
        status = oriel_access_start(window, rank, disp, &access);
    }
    return oriel_window_blame(window, call, status);
}

static ORIEL_NOINLINE oriel_status_t copy_many(oriel_net_t *net, void *to, const void *from,
                                               size_t size)
{
    if (ORIEL_LIKELY(size < ORIEL_MIB / 2)) {
        memmove(to, from, size);
    } else {
        oriel_copy_long(to, from, size);
    }
    return oriel_pace_work(net);
}

/* Every call here is a tail call, so that a small copy needs no stack frame. */
static ORIEL_INLINE oriel_status_t copy(oriel_net_t *net, void *to, const void *from, size_t size)
{
    if (ORIEL_LIKELY(size == sizeof(uint64_t))) {
        memmove(to, from, sizeof(uint64_t));
        return oriel_pace_work(net);
    }
    if (size == sizeof(uint32_t)) {
        memmove(to, from, sizeof(uint32_t));
        return oriel_pace_work(net);
    }
    return copy_many(net, to, from, size);
}

static ORIEL_INLINE oriel_status_t copy_mapped(const oriel_window_t *window, const void *buffer,
                                               size_t size, char *mapped, oriel_access_kind_t kind)
{
    return kind == ORIEL_ACCESS_PUT
               ? copy(oriel_window_net(window), mapped, buffer, size)
               : copy(oriel_window_net(window), oriel_at(buffer, 0), mapped, size);
}

/* For a call whose window, rank and epoch are valid, and whose buffer is not NULL. */
static ORIEL_NOINLINE oriel_status_t start_unmapped(oriel_window_t *window, const void *buffer,
                                                    size_t size, int rank, ptrdiff_t disp,
                                                    oriel_access_kind_t kind)
{
    oriel_target_t *target = oriel_window_target_as_is(window, rank);
    char *mapped = oriel_direct_region_address(target, disp, size);
    if (mapped != NULL) {
        return copy_mapped(window, buffer, size, mapped, kind);
    }
    oriel_short_row_t row = {.kind = kind,
                             .size = (uint32_t)size,
                             .source = kind == ORIEL_ACCESS_PUT ? buffer : NULL,
                             .result = kind == ORIEL_ACCESS_GET ? oriel_at(buffer, 0) : NULL};
    return size - 1 < ORIEL_SHORT_ROW_MAX && oriel_target_try_short_row(target, disp, &row)
               ? ORIEL_OK
               : start_bytes(window, buffer, size, rank, disp, kind);
}

static ORIEL_INLINE oriel_status_t put_or_get(oriel_window_t *window, const void *buffer,
                                              size_t size, int rank, ptrdiff_t disp,
                                              oriel_access_kind_t kind)
{
    if (ORIEL_UNLIKELY(!oriel_window_allows(window, rank, ORIEL_MAY_ACCESS) || buffer == NULL)) {
        return start_bytes(window, buffer, size, rank, disp, kind);
    }
    size_t offset;
    char *mapped =
        oriel_direct_address(oriel_window_target_as_is(window, rank), disp, size, &offset);
    if (ORIEL_UNLIKELY(mapped == NULL)) {
        return start_unmapped(window, buffer, size, rank, disp, kind);
    }
    return copy_mapped(window, buffer, size, mapped, kind);
}

oriel_status_t oriel_put(oriel_window_t *window, const void *source, size_t size, int target,
                         ptrdiff_t disp)
{
    return put_or_get(window, source, size, target, disp, ORIEL_ACCESS_PUT);
}

oriel_status_t oriel_get(oriel_window_t *window, void *result, size_t size, int target,
                         ptrdiff_t disp)
{
    return put_or_get(window, result, size, target, disp, ORIEL_ACCESS_GET);
}
