#include "path/revoked/revoked.h"

static oriel_status_t refuse_access(oriel_target_t *target, oriel_stack_t below,
                                    oriel_access_t *access)
{
    (void)below;
    (void)access;
    return oriel_port_blame(oriel_target_port(target));
}

static oriel_status_t refuse_signal(oriel_target_t *target, oriel_stack_t below,
                                    const oriel_signal_t *signal)
{
    (void)below;
    (void)signal;
    return oriel_port_blame(oriel_target_port(target));
}

static oriel_status_t refuse_lock(oriel_target_t *target, oriel_lock_mode_t mode)
{
    (void)mode;
    return oriel_port_blame(oriel_target_port(target));
}

const oriel_path_ops_t oriel_revoked_wrapper = {
    .access = refuse_access,
    .signal = refuse_signal,
    .lock = refuse_lock,
};
