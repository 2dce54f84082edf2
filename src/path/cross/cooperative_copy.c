#include "path/cross/cooperative_copy.h"

#include "base/clock.h"
#include "memory/cross.h"
#include "path/network.h"

/* Below this, a message and a second system call take longer than the copy that they save. */
#define COOPERATIVE_MIN (32 * ORIEL_KIB)

#define UNANSWERED UINT64_MAX

/* The values of oriel_control_t::cooperation. */
enum { WILLING, COPYING, FORBIDDEN };

/* A target that was given up for its silence may come back, and must not write here then. */
static bool is_safe(const oriel_target_t *target, const oriel_access_t *access)
{
    return access->kind == ORIEL_ACCESS_PUT ||
           oriel_net_settings(target->all->net)->peer_timeout == 0;
}

/* On a link with something outstanding, the request might wait behind it. */
static bool would_pay(const oriel_target_t *target, size_t size)
{
    return size >= COOPERATIVE_MIN && oriel_target_forced_path(target) == ORIEL_FORCE_NOTHING &&
           oriel_peer_is_polling(oriel_target_peer(target)) &&
           !oriel_net_is_crowded(target->all->net) && !oriel_target_is_busy(target);
}

bool oriel_cooperation_ask(oriel_cooperation_t *cooperation, oriel_target_t *target,
                           const oriel_access_t *access, size_t position, size_t size)
{
    oriel_link_t *link;
    if (!would_pay(target, size) || !is_safe(target, access) ||
        oriel_target_enter(target, &link) != ORIEL_OK) {
        return false;
    }
    bool puts = access->kind == ORIEL_ACCESS_PUT;
    const uint64_t address =
        (uintptr_t)(puts ? access->source.base : access->result.base) + position;
    bool asked =
        oriel_link_try_reserve(link, sizeof(oriel_record_t) + sizeof(address), ORIEL_NEED_SLOT);
    if (asked) {
        *cooperation = (oriel_cooperation_t){oriel_now(), UNANSWERED};
        const oriel_destination_t answer = {.base = &cooperation->answer, .size = sizeof(uint64_t)};
        const oriel_record_t record = {.kind = puts ? ORIEL_RECORD_PULL : ORIEL_RECORD_PUSH,
                                       .size = (uint32_t)size,
                                       .slot =
                                           oriel_operation_await_result(link, NULL, answer, false),
                                       .offset = (int64_t)((uint64_t)access->offset + position)};
        oriel_record_append(oriel_link_batch(link), &record, &address, sizeof(address));
        oriel_link_send(link, false, NULL, 0);
    }
    oriel_link_leave(link);
    return asked;
}

/*
 * The window has been revoked, but the target may not know, and its answer would be dropped. It
 * must not begin the copy now that the caller gets its buffer back, and one that has begun must
 * end.
 */
static void forbid_copying(const oriel_target_t *target, const oriel_link_t *link)
{
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_FLUSH);
    oriel_wait_for_survivor(&wait, target->rank);
    unsigned found = WILLING;
    while (!atomic_compare_exchange_strong(&target->control->cooperation, &found, FORBIDDEN) &&
           found == COPYING && !oriel_peer_is_severed(oriel_target_peer(target))) {
        oriel_wait_step_locked(&wait);
        found = WILLING;
    }
}

oriel_status_t oriel_cooperation_await(oriel_cooperation_t *cooperation, oriel_target_t *target,
                                       bool *done_p)
{
    /* A target that copies does not poll. It gets as long again as this rank took, unwoken. */
    uint64_t due = 2 * oriel_now() - cooperation->asked_at;
    oriel_link_t *link = oriel_target_link(target);
    oriel_link_enter(link);
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_FLUSH);
    oriel_wait_let_server_sleep(&wait);
    while (cooperation->answer == UNANSWERED && oriel_now() < due &&
           oriel_wait_step_locked(&wait) == ORIEL_OK) {
    }
    oriel_status_t status = oriel_target_await(target, ORIEL_FLUSH_LOCAL);
    if (status != ORIEL_OK) {
        forbid_copying(target, link);
    } else {
        status = oriel_link_report_refusal(link);
    }
    oriel_link_leave(link);
    *done_p = cooperation->answer == 1;
    return status;
}

bool oriel_cooperation_serve(oriel_control_t *control, oriel_inbox_t *inbox,
                             const oriel_parsed_record_t *parsed, char *base)
{
    uint64_t done = 0;
    if (!oriel_inbox_reserve(inbox, sizeof(done))) {
        return false;
    }
    oriel_peer_t *origin = oriel_inbox_peer(inbox);
    if (oriel_peer_visit(origin) && oriel_peer_allows_copies(origin) &&
        atomic_compare_exchange_strong(&control->cooperation, &(unsigned){WILLING}, COPYING)) {
        uint64_t address;
        memcpy(&address, parsed->source, sizeof(address));
        size_t size = parsed->record.size;
        done = (parsed->record.kind == ORIEL_RECORD_PULL
                    ? oriel_cross_read(oriel_peer_pid(origin), base, address, size)
                    : oriel_cross_write(oriel_peer_pid(origin), address, base, size)) == ORIEL_OK;
        atomic_store_explicit(&control->cooperation, WILLING, memory_order_release);
    }
    memcpy(oriel_inbox_add_result(inbox, parsed->record.slot, sizeof(done)), &done, sizeof(done));
    return true;
}
