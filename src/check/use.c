#include "check/use.h"

/* One origin's accumulates take effect in order, so their operations may differ. */
static oriel_conflict_t compare_updates(const oriel_use_t *a, const oriel_use_t *b, size_t shift)
{
    const oriel_element_info_t *element = &oriel_elements[a->element];
    if (a->element != b->element) {
        return ORIEL_CONFLICT_ELEMENTS;
    }
    if (!element->padded && shift % element->size != 0) {
        return ORIEL_CONFLICT_ALIGNMENT;
    }
    bool one_reads = a->op == ORIEL_OP_NO_OP || b->op == ORIEL_OP_NO_OP;
    bool may_differ = (a->origin == b->origin && !a->waives_order) ||
                      (one_reads && !a->promises_same_op && !b->promises_same_op);
    return a->op == b->op || may_differ ? ORIEL_CONFLICT_NONE : ORIEL_CONFLICT_OPS;
}

oriel_conflict_t oriel_uses_conflict(const oriel_use_t *a, const oriel_use_t *b, size_t shift)
{
    bool is_one_call = a->origin == b->origin && a->began == b->began;
    if (is_one_call || (!oriel_use_writes(a) && !oriel_use_writes(b))) {
        return ORIEL_CONFLICT_NONE;
    }
    if (oriel_use_is_lock(a)) {
        return a->asserts_no_check || b->asserts_no_check ? ORIEL_CONFLICT_LOCKS
                                                          : ORIEL_CONFLICT_NONE;
    }
    return a->kind == ORIEL_USE_UPDATE && b->kind == ORIEL_USE_UPDATE ? compare_updates(a, b, shift)
                                                                      : ORIEL_CONFLICT_ACCESS;
}

/* Even a call that nobody sees takes time, but two nodes' times cannot be compared. */
static bool may_precede(const oriel_use_t *first, const oriel_use_t *second)
{
    return first->ended != ORIEL_UNTIL_WAIT &&
           (first->node != second->node || first->ended_at <= second->began_at);
}

/*
 * A rank has its uses recorded before it lets any other know that they have ended. So unless a
 * clock is blind, the newer use cannot precede the older.
 */
bool oriel_uses_are_ordered(const oriel_use_t *older, const oriel_use_t *newer,
                            const uint64_t *clock, bool in_one_window)
{
    if (older->origin == newer->origin && !older->ended_by_target) {
        return older->ended <= newer->began;
    }
    if (in_one_window && older->fence != 0 && older->fence == newer->fence) {
        return false;
    }
    return oriel_use_has_ended(older, oriel_use_knows(newer, clock, older->place)) ||
           ((older->is_blind || newer->is_blind) &&
            (may_precede(older, newer) || may_precede(newer, older)));
}
