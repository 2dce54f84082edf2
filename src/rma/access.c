/* The checks of an access that depend on its target. */
#include "rma/access.h"

#include "rma/device.h"
#include "sync/epoch.h"
#include "window/regions.h"
#include "window/target.h"

static oriel_status_t check_bounds(const oriel_target_t *target, const oriel_access_t *access,
                                   ptrdiff_t disp)
{
    ptrdiff_t low;
    ptrdiff_t high;
    if (__builtin_add_overflow(access->offset, access->span.low, &low) ||
        __builtin_add_overflow(access->offset, access->span.high, &high) || low < 0 ||
        (size_t)high > target->size) {
        return oriel_fail(ORIEL_ERR_RANGE,
                          "%zu bytes at displacement %td (byte offset %td) do not fit in the %zu "
                          "bytes that rank %d exposes",
                          (size_t)access->span.high - (size_t)access->span.low, disp, low,
                          target->size, access->rank);
    }
    return ORIEL_OK;
}

static bool is_attached(const oriel_target_t *target, const oriel_access_t *access)
{
    if (oriel_regions_cover(target, access->offset, access->span)) {
        return true;
    }
    oriel_piece_t piece;
    for (size_t position = 0; position < access->end; position += piece.size) {
        oriel_access_cut(access, position, SIZE_MAX, ORIEL_RECORD_RUNS_MAX, &piece);
        if (!oriel_regions_cover_runs(target, access->offset, piece.runs, piece.count)) {
            return false;
        }
    }
    return true;
}

/* Regions that are not mapped here are checked by the target. */
static oriel_status_t check_regions(oriel_window_t *window, const oriel_access_t *access)
{
    const oriel_target_t *target = &window->targets[access->rank];
    if (target->regions == NULL) {
        return ORIEL_OK;
    }
    oriel_status_t status = oriel_regions_refresh(window, access->rank);
    if (status != ORIEL_OK || is_attached(target, access)) {
        return status;
    }
    if (oriel_port_is_poisoned(&window->port)) {
        return oriel_port_check(&window->port); /* its table may never have become readable */
    }
    return oriel_fail(ORIEL_ERR_RANGE, "rank %d has not attached the %zu bytes at 0x%zx",
                      access->rank, (size_t)access->span.high - (size_t)access->span.low,
                      (size_t)access->offset + (size_t)access->span.low);
}

static oriel_status_t locate(oriel_window_t *window, oriel_access_t *access, ptrdiff_t disp)
{
    const oriel_target_t *target = &window->targets[access->rank];
    ptrdiff_t offset;
    if (__builtin_mul_overflow(disp, target->disp_unit, &offset) ||
        __builtin_add_overflow(access->offset, offset, &access->offset)) {
        return oriel_fail(ORIEL_ERR_RANGE,
                          "displacement %td, in rank %d's unit of %zu bytes, overflows and lies "
                          "outside its %zu bytes",
                          disp, access->rank, target->disp_unit, target->size);
    }
    bool dynamic = window->flavor == ORIEL_FLAVOR_DYNAMIC;
    oriel_status_t status = dynamic ? ORIEL_OK : check_bounds(target, access, disp);
    if (status == ORIEL_OK) {
        status = oriel_target_resolve(window, access->rank);
    }
    return status == ORIEL_OK && dynamic ? check_regions(window, access) : status;
}

static oriel_status_t check_access(oriel_window_t *window, oriel_access_t *access, ptrdiff_t disp)
{
    oriel_status_t status = access->end > 0 ? locate(window, access, disp) : ORIEL_OK;
    if (status == ORIEL_OK && access->end > 0 && window->nic_atomics &&
        oriel_access_is_atomic(access)) {
        status = oriel_rdma_check_atomic(window, access);
    }
    return status;
}

oriel_status_t oriel_access_start(oriel_window_t *window, oriel_access_t *access, ptrdiff_t disp,
                                  oriel_request_t **request_p)
{
    oriel_status_t status = oriel_window_check_sound(window, access->rank);
    if (status == ORIEL_OK) {
        status = check_access(window, access, disp);
    }
    /* Last of the checks, since it opens a fence's epoch, which a refused call must not do. */
    if (status == ORIEL_OK && (oriel_window_rights(window, access->rank) & ORIEL_MAY_ACCESS) == 0) {
        status = oriel_epoch_advance(window, ORIEL_DO_ACCESS, access->rank);
    }
    if (status != ORIEL_OK) {
        return status;
    }

    oriel_request_t *request = NULL;
    oriel_request_t **wanted = request_p != NULL ? &request : NULL;
    if (access->end > 0) {
        status = ORIEL_UNLIKELY(oriel_peek(&window->inspects))
                     ? oriel_device_route(window, access, wanted)
                     : oriel_access_route(window, access, wanted);
    }
    if (status == ORIEL_OK && request_p != NULL) {
        *request_p = request;
    }
    return status;
}
