#include "path/profile/profile.h"

#include "base/clock.h"
#include "base/error.h"
#include "net/pace.h"
#include "path/target.h"

#include <stdlib.h>

typedef struct counter {
    _Atomic uint64_t operations;
    _Atomic uint64_t bytes;
} counter_t;

struct oriel_profile {
    oriel_list_t node;
    oriel_targets_t *owner;
    uint64_t started_at;
    uint64_t creation_time;
    _Atomic uint64_t transfer_time;
    counter_t traffic[ORIEL_TRAFFIC_COUNT][ORIEL_PATH_COUNT];
    counter_t habits[ORIEL_HABIT_COUNT];
    oriel_waits_t waits;
    counter_t targets[]; /* the ranks' waits follow */
};

/* This thread's last operation, if that was a small put and no signal has followed. */
static _Thread_local struct {
    const struct oriel_profile *profile;
    unsigned syncs;
} last_put;

static void count(counter_t *counter, size_t bytes)
{
    atomic_fetch_add_explicit(&counter->operations, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&counter->bytes, bytes, memory_order_relaxed);
}

/* A control block that is mapped shows that the target can share memory with this rank. */
static bool lacks_only_sharing(const oriel_target_t *target, const oriel_access_t *access)
{
    oriel_flavor_t flavor = target->all->flavor;
    return access->path != ORIEL_PATH_DIRECT && target->control != NULL &&
           !oriel_target_is_self(target) && !target->on_device &&
           oriel_target_forced_path(target) == ORIEL_FORCE_NOTHING &&
           (flavor == ORIEL_FLAVOR_DYNAMIC
                ? !access->has_device_buffer
                : flavor == ORIEL_FLAVOR_CREATE &&
                      !oriel_share_exists(&oriel_target_descriptor(target)->memory));
}

/* A flush with nothing to do reaches no wrapper, but it is counted for the sake of pacing. */
static bool is_lone_put(const oriel_target_t *target, const oriel_access_t *access)
{
    const struct oriel_profile *profile = target->all->profile;
    bool small = access->kind == ORIEL_ACCESS_PUT && access->end <= ORIEL_SMALL_PUT_MAX &&
                 !oriel_target_is_self(target);
    unsigned syncs = oriel_pace_syncs_nearby(target->all->net);
    bool lone = small && last_put.profile == profile && last_put.syncs != syncs;
    last_put.profile = small ? profile : NULL;
    last_put.syncs = syncs;
    return lone;
}

/* A clock that stands still while this thread waits, as waits count their own time. */
static uint64_t working_time(void)
{
    return oriel_now() - oriel_wait_time_of_thread();
}

static oriel_status_t pass_and_count(oriel_target_t *target, oriel_stack_t below,
                                     oriel_access_t *access)
{
    struct oriel_profile *profile = target->all->profile;
    uint64_t began = working_time();
    oriel_status_t status = oriel_stack_access(target, below, access);
    int64_t time = (int64_t)(working_time() - began);
    atomic_fetch_add_explicit(&profile->transfer_time, time > 0 ? (uint64_t)time : 0,
                              memory_order_relaxed);
    if (status != ORIEL_OK) {
        return status;
    }
    count(&profile->traffic[access->kind][access->path], access->end);
    count(&profile->targets[target->rank], access->end);
    if (lacks_only_sharing(target, access)) {
        count(&profile->habits[ORIEL_HABIT_PRIVATE_MEMORY], access->end);
    }
    if (is_lone_put(target, access)) {
        count(&profile->habits[ORIEL_HABIT_LONE_PUTS], access->end);
    }
    return ORIEL_OK;
}

/* A fence, a complete or a notification hands the put over, so that it could not have waited. */
static oriel_status_t pass_signal(oriel_target_t *target, oriel_stack_t below,
                                  const oriel_signal_t *signal)
{
    last_put.profile = NULL;
    return oriel_stack_signal(target, below, signal);
}

const oriel_path_ops_t oriel_profile_wrapper = {.access = pass_and_count, .signal = pass_signal};

oriel_status_t oriel_profile_start(oriel_targets_t *targets)
{
    size_t ranks = (size_t)targets->size;
    struct oriel_profile *profile =
        calloc(1, sizeof(*profile) + ranks * (sizeof(counter_t) + sizeof(oriel_rank_waits_t)));
    if (profile == NULL) {
        return oriel_fail_no_memory("a window's profile");
    }
    profile->owner = targets;
    profile->started_at = oriel_now();
    profile->waits.of_rank = (void *)&profile->targets[ranks];
    targets->profile = profile;
    oriel_port_count_waits(oriel_targets_port(targets), &profile->waits);
    oriel_targets_wrap(targets, &oriel_profile_wrapper);
    return ORIEL_OK;
}

void oriel_profile_note_created(oriel_targets_t *targets)
{
    targets->profile->creation_time = oriel_now() - targets->profile->started_at;
}

oriel_list_t *oriel_profile_node(const oriel_targets_t *targets)
{
    return &targets->profile->node;
}

oriel_targets_t *oriel_profile_targets_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, struct oriel_profile, node)->owner;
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

oriel_amount_t oriel_profile_of_habit(const oriel_targets_t *targets, oriel_habit_t habit)
{
    return amount_of(&targets->profile->habits[habit]);
}

uint64_t oriel_profile_time(const oriel_targets_t *targets, int cause)
{
    const struct oriel_profile *profile = targets->profile;
    return cause == ORIEL_TIME_TRANSFER ? profile->transfer_time
           : cause == ORIEL_TIME_CREATE ? profile->creation_time
                                        : profile->waits.of_cause[cause];
}

uint64_t oriel_profile_time_for(const oriel_targets_t *targets, int rank, bool lock)
{
    const oriel_rank_waits_t *waits = &targets->profile->waits.of_rank[rank];
    return lock ? waits->for_lock : waits->for_rank;
}
