#include "path/profile/profile.h"

#include "base/error.h"
#include "path/target.h"

#include <stdlib.h>

typedef struct counter {
    _Atomic uint64_t operations;
    _Atomic uint64_t bytes;
} counter_t;

struct oriel_profile {
    counter_t traffic[ORIEL_TRAFFIC_COUNT][ORIEL_PATH_COUNT];
    _Atomic uint64_t waited[ORIEL_CAUSE_COUNT];
    counter_t targets[];
};

static void count(counter_t *counter, size_t bytes)
{
    atomic_fetch_add_explicit(&counter->operations, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&counter->bytes, bytes, memory_order_relaxed);
}

static oriel_status_t pass_and_count(oriel_target_t *target, oriel_stack_t below,
                                     oriel_access_t *access)
{
    oriel_status_t status = oriel_stack_access(target, below, access);
    if (status == ORIEL_OK) {
        count(&target->all->profile->traffic[access->kind][access->path], access->end);
        count(&target->all->profile->targets[target->rank], access->end);
    }
    return status;
}

const oriel_path_ops_t oriel_profile_wrapper = {.access = pass_and_count};

oriel_status_t oriel_profile_start(oriel_targets_t *targets)
{
    targets->profile =
        calloc(1, sizeof(struct oriel_profile) + (size_t)targets->size * sizeof(counter_t));
    if (targets->profile == NULL) {
        return oriel_fail_no_memory("a window's profile");
    }
    oriel_port_count_waits(oriel_targets_port(targets), targets->profile->waited);
    oriel_targets_wrap(targets, &oriel_profile_wrapper);
    return ORIEL_OK;
}

bool oriel_profile_is_on(const oriel_targets_t *targets)
{
    return targets->profile != NULL;
}

static oriel_amount_t amount_of(const counter_t *counter)
{
    return (oriel_amount_t){counter->operations, counter->bytes};
}

oriel_amount_t oriel_profile_of_kind(const oriel_targets_t *targets, int kind, int path)
{
    return amount_of(&targets->profile->traffic[kind][path]);
}

oriel_amount_t oriel_profile_of_target(const oriel_targets_t *targets, int rank)
{
    return amount_of(&targets->profile->targets[rank]);
}

uint64_t oriel_profile_time(const oriel_targets_t *targets, int cause)
{
    return targets->profile->waited[cause];
}
