#include "path/cross/cross.h"

#include "base/error.h"
#include "memory/cross.h"
#include "net/pace.h"
#include "path/cross/cooperative_copy.h"
#include "path/network.h"
#include "path/stripes.h"
#include "path/update.h"

/* Up to this size, a target that polls applies a message sooner than the kernel would copy. */
#define MESSAGE_MAX (8 * ORIEL_KIB)

enum {
    BOUNCE_SIZE = 16384,
    POLLS_OF_A_WAIT = 2 /* a target that polls this often during one system call is in a wait */
};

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

/* Where the access's stream starts in the target's process. */
typedef struct place {
    pid_t pid;
    uintptr_t address;
} place_t;

/* Reads, combines and writes back. The stripes are held. */
static oriel_status_t update_piece(const oriel_target_t *target, const oriel_access_t *access,
                                   place_t place, size_t size)
{
    alignas(ORIEL_CACHE_LINE) char old[BOUNCE_SIZE];
    alignas(ORIEL_CACHE_LINE) char new[BOUNCE_SIZE];
    const char *source = oriel_at(access->source.base, (ptrdiff_t)access->begin);
    uintptr_t address = place.address + access->begin;
    bool fetches = oriel_access_fetches(access);
    if (!fetches && access->op == ORIEL_OP_REPLACE) {
        return oriel_cross_write(place.pid, address, source, size);
    }
    oriel_status_t status = oriel_cross_read(place.pid, new, address, size);
    const oriel_update_t update = {.element = access->element,
                                   .kernel = target->all->kernels->of[access->element][access->op],
                                   .source = oriel_access_writes_at(access, access->begin) ? source
                                                                                           : NULL,
                                   .expected = access->expected,
                                   .result = fetches ? old : NULL};
    if (status == ORIEL_OK && oriel_update_apply(&update, &(oriel_run_t){0, size, 1, 0}, 1, new)) {
        status = oriel_cross_write(place.pid, address, new, size);
    }
    if (status == ORIEL_OK && fetches) {
        oriel_buffer_write(&access->result, access->begin, size, old);
    }
    return status;
}

/* This and the next two move access->begin past what they have done. */
static oriel_status_t accumulate(const oriel_target_t *target, oriel_access_t *access,
                                 place_t place)
{
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && access->begin < access->end) {
        oriel_piece_t piece;
        oriel_access_cut(access, access->begin, BOUNCE_SIZE, ORIEL_RUNS_MAX, &piece);
        const oriel_span_t span = {(ptrdiff_t)access->begin,
                                   (ptrdiff_t)(access->begin + piece.size)};
        oriel_stripe_set_t stripes = oriel_stripes_over(access->offset, span);
        status = oriel_stripes_take(target, stripes);
        if (status == ORIEL_OK) {
            status = update_piece(target, access, place, piece.size);
            oriel_stripes_release(target->control, stripes);
        }
        access->begin += status == ORIEL_OK ? piece.size : 0;
    }
    return status;
}

static oriel_status_t copy(oriel_access_t *access, place_t place, size_t size)
{
    ptrdiff_t skipped = (ptrdiff_t)access->begin;
    uintptr_t address = place.address + access->begin;
    oriel_status_t status =
        access->kind == ORIEL_ACCESS_PUT
            ? oriel_cross_write(place.pid, address, oriel_at(access->source.base, skipped), size)
            : oriel_cross_read(place.pid, oriel_at(access->result.base, skipped), address, size);
    access->begin += status == ORIEL_OK ? size : 0;
    return status;
}

/* Shares rounds with the target for as long as it is willing. */
static oriel_status_t copy_together(oriel_target_t *target, oriel_access_t *access, place_t place)
{
    oriel_status_t status = ORIEL_OK;
    for (bool done = true; status == ORIEL_OK && done;) {
        size_t half = oriel_min((access->end - access->begin) / 2, ORIEL_COOPERATIVE_MAX);
        size_t own = oriel_min(access->end - access->begin - half, ORIEL_COOPERATIVE_MAX);
        oriel_cooperation_t cooperation;
        if (!oriel_cooperation_ask(&cooperation, target, access, access->begin + own, half)) {
            break;
        }
        status = copy(access, place, own);
        oriel_keep_first(&status, oriel_cooperation_await(&cooperation, target, &done));
        access->begin += status == ORIEL_OK && done ? half : 0;
    }
    return status;
}

/* The target's polls during the system calls tell whether a message would have been answered. */
static oriel_status_t finish_alone(const oriel_target_t *target, oriel_access_t *access,
                                   place_t place)
{
    oriel_peer_t *peer = oriel_target_peer(target);
    unsigned polls = oriel_peer_polls(peer);
    oriel_status_t status = oriel_access_is_atomic(access)
                                ? accumulate(target, access, place)
                                : copy(access, place, access->end - access->begin);
    oriel_peer_set_polling(peer, oriel_peer_polls(peer) - polls >= POLLS_OF_A_WAIT);
    return status;
}

static oriel_status_t await_earlier(oriel_target_t *target, const oriel_access_t *access)
{
    if (!oriel_target_is_busy(target)) {
        return ORIEL_OK;
    }
    oriel_link_t *link = oriel_target_link(target);
    oriel_way_t way =
        oriel_access_writes_at(access, access->begin) ? ORIEL_WAY_CPU_WRITE : ORIEL_WAY_CPU_READ;
    oriel_link_enter(link);
    oriel_status_t status = oriel_target_keep_order(target, link, access, way);
    oriel_link_leave(link);
    return status;
}

static oriel_status_t perform(oriel_target_t *target, oriel_access_t *access)
{
    const place_t place = {oriel_peer_pid(oriel_target_peer(target)),
                           oriel_target_descriptor(target)->base + (uintptr_t)access->offset};
    oriel_pace_work(target->all->net);
    oriel_status_t status = await_earlier(target, access);
    if (status == ORIEL_OK && !oriel_access_is_atomic(access)) {
        status = copy_together(target, access, place);
    }
    return status == ORIEL_OK && access->begin < access->end ? finish_alone(target, access, place)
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
 * A message is cheaper than a system call, but only while the target is there to read it. An
 * accumulate must not overtake those that went as messages.
 */
static ORIEL_INLINE bool takes(const oriel_target_t *target, oriel_access_kind_t kind, size_t size)
{
    const oriel_peer_t *peer = oriel_target_peer(target);
    bool atomic = kind != ORIEL_ACCESS_PUT && kind != ORIEL_ACCESS_GET;
    bool pays = !oriel_peer_is_polling(peer) || (!atomic && size > MESSAGE_MAX) ||
                oriel_target_forced_path(target) == ORIEL_FORCE_CROSS_MEMORY;
    return pays && oriel_peer_allows_copies(peer) && !(atomic && oriel_target_is_busy(target));
}

static oriel_status_t access_across(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access)
{
    return oriel_access_is_contiguous(access) && takes(target, access->kind, access->end)
               ? access_by_kernel(target, below, access)
               : oriel_stack_access(target, below, access);
}

static bool try_short_row(oriel_target_t *target, oriel_stack_t below, const oriel_short_row_t *row)
{
    return !takes(target, row->kind, row->size) && oriel_stack_try_short_row(target, below, row);
}

const oriel_path_ops_t oriel_cross_path = {
    .open = open_cross,
    .identify = identify,
    .access = access_across,
    .try_short_row = try_short_row,
};
