/*
 * This path chooses between the kernel and a message. A message is the cheaper while the target is
 * there to read it. Otherwise it costs a wake-up of the target's progress thread.
 */
#include "path/cross/cross.h"

#include "base/error.h"
#include "memory/cross.h"
#include "net/pace.h"
#include "net/poll.h"
#include "path/cross/copy.h"
#include "path/network.h"

/* Up to this size, a target that polls applies a message sooner than the kernel would copy. */
#define MESSAGE_MAX (8 * ORIEL_KIB)

/* Nanoseconds, as measured on a virtual machine. Only their ratios matter. */
enum { CALL_TIME = 1300, ROW_TIME = 400, WAIT_TIME = 8000 };

static oriel_status_t open_cross(oriel_target_t *target, bool *reaches_p)
{
    int forced = oriel_target_forced_path(target);
    *reaches_p = !oriel_target_is_self(target) && target->control != NULL && !target->on_device &&
                 oriel_peer_allows_copies(oriel_target_peer(target)) &&
                 (target->all->flavor != ORIEL_FLAVOR_DYNAMIC || target->regions != NULL) &&
                 (forced == ORIEL_FORCE_NOTHING || forced == ORIEL_FORCE_CROSS_MEMORY);
    return ORIEL_OK;
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    bool contiguous =
        work == ORIEL_WORK_CONTIGUOUS || work == ORIEL_WORK_ACCUMULATE || work == ORIEL_WORK_WORD;
    return contiguous && oriel_peer_allows_copies(oriel_target_peer(target))
               ? ORIEL_PATH_CROSS_MEMORY
               : -1;
}

/* About how long the kernel takes, if the rows are few or long. */
static size_t time_of(const oriel_access_t *access)
{
    size_t once = CALL_TIME + ROW_TIME * (1 + access->end / ORIEL_CROSS_ROW_COST);
    return oriel_access_is_atomic(access) ? 2 * once : once;
}

/* The target's polls during the system calls tell whether a message would have been answered. */
static oriel_status_t copy_and_observe(const oriel_target_t *target, oriel_access_t *access)
{
    oriel_peer_t *peer = oriel_target_peer(target);
    unsigned polls = oriel_peer_polls(peer);
    oriel_status_t status = oriel_cross_copy_alone(target, access);
    if (oriel_peer_polls(peer) != polls) {
        oriel_peer_note_present(peer, time_of(access));
    } else {
        oriel_peer_note_absent(peer);
    }
    return status;
}

/* Ranks that all make system calls attend to each other, so that they can change to messages. */
static oriel_status_t perform(oriel_target_t *target, oriel_access_t *access)
{
    oriel_pace_work(target->all->net);
    oriel_lane_try_attend(oriel_net_lane(target->all->net));
    oriel_status_t status = oriel_target_await_earlier(target, access);
    if (status == ORIEL_OK && !oriel_access_is_atomic(access) &&
        oriel_access_is_contiguous(access)) {
        status = oriel_cross_copy_together(target, access);
    }
    return status == ORIEL_OK && access->begin < access->end ? copy_and_observe(target, access)
                                                             : status;
}

static ORIEL_NOINLINE oriel_status_t access_by_kernel(oriel_target_t *target, oriel_stack_t below,
                                                      oriel_access_t *access)
{
    oriel_peer_t *peer = oriel_target_peer(target);
    oriel_port_t *port = oriel_target_port(target);
    size_t begin = access->begin;
    access->path = ORIEL_PATH_CROSS_MEMORY;
    oriel_status_t status = perform(target, access);
    if (status == ORIEL_ERR_SYSTEM) {
        /* The kernel has withdrawn its permission, as when the program enters a sandbox. */
        oriel_peer_forbid_copies(peer);
        status = oriel_stack_access(target, below, access);
    } else if (status == ORIEL_ERR_PEER_FAILED) {
        /* Unless another rank's failure ended a wait, the kernel found no such process. */
        if (!oriel_port_is_revoked(port)) {
            oriel_peer_fail_dead(peer);
        }
        status = oriel_port_check(port);
    } else if (status != ORIEL_OK) {
        status = oriel_fail(status, "cannot access rank %d: %s", target->rank, oriel_last_error());
    }
    access->begin = begin;
    return status;
}

/*
 * Small accesses join those that have gone as messages, since the flush has to wait for the target
 * anyway. An accumulate must not overtake them.
 */
static ORIEL_INLINE bool may_take(const oriel_target_t *target, bool is_small, bool atomic)
{
    const oriel_peer_t *peer = oriel_target_peer(target);
    bool forced = oriel_target_forced_path(target) == ORIEL_FORCE_CROSS_MEMORY;
    bool suits_message = is_small && !forced;
    return !(suits_message && oriel_peer_is_polling(peer)) && oriel_peer_allows_copies(peer) &&
           !((suits_message || atomic) && oriel_target_is_busy(target));
}

static bool is_read_in_one_piece(const oriel_access_t *access)
{
    size_t width = (size_t)access->span.high - (size_t)access->span.low;
    return access->source_end == 0 && width <= ORIEL_CROSS_SPAN_MAX;
}

/* Whether finding the rows costs the kernel less than to wait for the target would. */
static bool has_few_rows(const oriel_target_t *target, const oriel_access_t *access)
{
    size_t wait = oriel_peer_stays_away(oriel_target_peer(target)) ? ORIEL_ABSENCE_COST : WAIT_TIME;
    size_t rows_max = is_read_in_one_piece(access)
                          ? ORIEL_CROSS_ROWS_MAX
                          : wait / ROW_TIME + access->end / ORIEL_CROSS_ROW_COST;
    return oriel_stream_rows(access->layout, access->end, rows_max) <= rows_max;
}

/*
 * Counts a small access, and tells whether those since the last flush have cost more than a wake-up
 * would have. More are then likely to follow, and one wake-up serves them all. The target gets the
 * benefit of the doubt, as it may be just as busy issuing its own.
 */
static bool is_one_of_many(oriel_target_t *target, const oriel_access_t *access)
{
    /* A request that the kernel finishes is awaited without a call, so no flush would show. */
    if (access->end > ORIEL_SHORT_ROW_MAX || access->request_p != NULL ||
        !oriel_peer_has_thread(oriel_target_peer(target)) ||
        oriel_target_forced_path(target) == ORIEL_FORCE_CROSS_MEMORY) {
        return false;
    }
    unsigned char syncs = oriel_pace_syncs(target->all->net);
    size_t time =
        syncs == oriel_peek(&target->copying_since) ? oriel_peek(&target->copying_time) : 0;
    bool many = time >= ORIEL_ABSENCE_COST;
    oriel_poke(&target->copying_since, syncs);
    oriel_poke(&target->copying_time, (uint16_t)(many ? 0 : time + time_of(access)));
    if (many) {
        oriel_peer_note_present(oriel_target_peer(target), ORIEL_ABSENCE_COST);
    }
    return many;
}

static oriel_status_t access_across(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access)
{
    bool atomic = oriel_access_is_atomic(access);
    bool is_small = atomic || access->end <= MESSAGE_MAX || !oriel_access_is_contiguous(access);
    return may_take(target, is_small, atomic) && has_few_rows(target, access) &&
                   !is_one_of_many(target, access)
               ? access_by_kernel(target, below, access)
               : oriel_stack_access(target, below, access);
}

static bool try_short_row(oriel_target_t *target, oriel_stack_t below, const oriel_short_row_t *row)
{
    bool atomic = row->kind != ORIEL_ACCESS_PUT && row->kind != ORIEL_ACCESS_GET;
    return !may_take(target, true, atomic) && oriel_stack_try_short_row(target, below, row);
}

const oriel_path_ops_t oriel_cross_path = {
    .open = open_cross,
    .identify = identify,
    .access = access_across,
    .try_short_row = try_short_row,
};
