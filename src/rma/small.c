#include "rma/small.h"

#include "rma/path.h"
#include "sync/remote_lock.h"
#include "window/regions.h"

/* A message to a rank that polls on this node is cheap, and lets it work while more are made. */
enum { NEAR_BATCH_SIZE = 1024 };

static bool is_exposed(const oriel_window_t *window, int rank, ptrdiff_t offset, size_t size)
{
    const oriel_target_t *target = &window->targets[rank];
    if (window->flavor != ORIEL_FLAVOR_DYNAMIC) {
        return size <= target->size && (size_t)offset <= target->size - size;
    }
    return oriel_target_checks_range(window, rank) || oriel_regions_cover_now(target, offset, size);
}

static bool goes_as_message(const oriel_window_t *window, const oriel_small_t *small, int rank)
{
    const oriel_access_t access = {.kind = small->kind, .rank = rank, .end = small->size};
    return window->targets[rank].mapped_size == 0 &&
           oriel_path_choose(window, &access) == ORIEL_PATH_MESSAGE;
}

static bool append(oriel_link_t *link, const oriel_small_t *small, ptrdiff_t offset)
{
    size_t size = small->size;
    size_t room = sizeof(oriel_record_t) + 2 * oriel_wire_size(size);
    bool at_hand =
        small->result == NULL && link->batch != NULL && oriel_packet_room(link->batch) >= room;
    oriel_way_t way = small->source != NULL ? ORIEL_WAY_BATCH_WRITE : ORIEL_WAY_BATCH_READ;
    const oriel_range_t range = {(size_t)offset, (size_t)offset + size};
    if (oriel_footprint_conflicts(&link->footprint, way, range) ||
        (!at_hand &&
         !oriel_link_try_reserve(link, room, small->result != NULL ? ORIEL_NEED_SLOT : 0))) {
        return false;
    }
    oriel_footprint_add(&link->footprint, way, range);
    oriel_record_t *record = oriel_packet_append(link->batch, sizeof(*record));
    *record = (oriel_record_t){.kind = (uint8_t)small->kind,
                               .op = (uint8_t)small->op,
                               .element = (uint8_t)small->element,
                               .size = (uint32_t)size,
                               .offset = offset};
    if (small->source != NULL) {
        oriel_copy(oriel_packet_append(link->batch, size), small->source, size);
    }
    if (small->expected != NULL) {
        oriel_copy(oriel_packet_append(link->batch, size), small->expected, size);
    }
    if (small->result != NULL) {
        record->slot =
            oriel_operation_expect(oriel_operation_begin(link, NULL, size, false),
                                   (oriel_destination_t){.base = small->result, .size = size});
    } else {
        oriel_link_owe(link);
    }
    link->calls++;
    const oriel_presence_t *presence = link->peer->presence;
    if (link->batch->size >= NEAR_BATCH_SIZE && presence != NULL && !oriel_peek(&presence->away)) {
        oriel_link_send(link, false);
    }
    return true;
}

bool oriel_small_try(oriel_window_t *window, const oriel_small_t *small, int rank, ptrdiff_t disp)
{
    if (window == NULL || !oriel_window_has_rank(window, rank) ||
        small->size - 1 >= ORIEL_UNSPLIT_MAX ||
        (oriel_window_rights(window, rank) & ORIEL_MAY_ACCESS) == 0) {
        return false;
    }
    oriel_link_t *link = oriel_window_link_if_any(window, rank);
    ptrdiff_t offset;
    if (link == NULL || window->profile != NULL || oriel_peek(&window->inspects) ||
        __builtin_mul_overflow(disp, window->targets[rank].disp_unit, &offset) ||
        !goes_as_message(window, small, rank) || !is_exposed(window, rank, offset, small->size)) {
        return false;
    }
    oriel_worker_enter(window->port.worker);
    bool started = !oriel_port_is_poisoned(&window->port) &&
                   !oriel_remote_lock_is_lacking(window, rank) && append(link, small, offset);
    oriel_worker_leave(window->port.worker);
    return started;
}
