/*
 * A lock request rides in front of the first batch and the unlock at the end of the last, so that
 * lock, put and unlock take one round trip.
 */
#include "path/message/message.h"

#include "path/message/record.h"
#include "path/message/send.h"
#include "path/network.h"
#include "path/range.h"

static oriel_status_t open_message(oriel_target_t *target, bool *reaches_p)
{
    (void)target;
    *reaches_p = true;
    return ORIEL_OK;
}

static int identify(const oriel_target_t *target, oriel_work_t work)
{
    (void)target;
    (void)work;
    return ORIEL_PATH_MESSAGE;
}

static oriel_status_t lock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    oriel_link_t *link;
    oriel_status_t status = oriel_target_enter(target, &link);
    if (status != ORIEL_OK) {
        return status;
    }
    if (!target->lock_requested) {
        status = oriel_link_reserve(link, sizeof(oriel_record_t), ORIEL_NEED_NO_GRANT);
    }
    /* Another thread may have made the request during that wait. */
    if (status == ORIEL_OK && !target->lock_requested) {
        const oriel_record_t record = {.kind = ORIEL_RECORD_LOCK, .op = (uint8_t)mode};
        target->lock_requested = true;
        oriel_record_append(oriel_link_batch(link), &record, NULL, 0);
        oriel_link_close_gate(link);
    }
    oriel_link_leave(link);
    return status;
}

static oriel_status_t unlock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    (void)mode; /* the target remembers it */
    oriel_link_t *link = oriel_target_link(target);
    oriel_link_enter(link);
    target->lock_requested = false;
    oriel_status_t status = oriel_link_reserve(link, sizeof(oriel_record_t), ORIEL_NEED_NO_GRANT);
    if (status == ORIEL_OK) {
        oriel_record_append(oriel_link_batch(link), &(oriel_record_t){.kind = ORIEL_RECORD_UNLOCK},
                            NULL, 0);
        status = oriel_link_send_for_good(link, true);
    }
    oriel_link_leave(link);
    atomic_thread_fence(memory_order_seq_cst); /* as an unlock in memory is */
    return status;
}

static oriel_goal_t goal_of(const oriel_flush_t *flush)
{
    switch (flush->level) {
    case ORIEL_FLUSH_GRANT:
        return oriel_goal_granted(flush->link);
    case ORIEL_FLUSH_BEFORE_SIGNAL:
    case ORIEL_FLUSH_BEFORE_UNLOCK:
        return oriel_goal_ordered(flush->link);
    case ORIEL_FLUSH_CHECKED:
        return oriel_goal_complete(flush->link, oriel_target_checks_range(flush->target));
    default:
        return oriel_goal_complete(flush->link, flush->level == ORIEL_FLUSH_REMOTE);
    }
}

static bool flush_test(oriel_flush_t *flush)
{
    if (oriel_link_has_reached(flush->link, &flush->goal)) {
        return true;
    }
    oriel_link_advance(flush->link, &flush->goal);
    return false;
}

/* Before a signal or an unlock, the open batch stays open if it can, so that they join it. */
static bool flush_start(oriel_flush_t *flush)
{
    flush->goal = goal_of(flush);
    if (flush->level >= ORIEL_FLUSH_LOCAL) {
        oriel_link_advance(flush->link, &flush->goal);
    }
    return flush_test(flush);
}

const oriel_path_ops_t oriel_message_path = {
    .open = open_message,
    .identify = identify,
    .access = oriel_message_access,
    .try_short_row = oriel_message_try_short_row,
    .signal = oriel_message_signal,
    .lock = lock,
    .unlock = unlock,
    .flush_start = flush_start,
    .flush_test = flush_test,
};
