#include "profile/totals.h"

#include "base/clock.h"
#include "base/hash.h"
#include "group/identity.h"

static void consider_target(oriel_window_totals_t *window, const oriel_target_totals_t *target)
{
    size_t place = window->target_count;
    for (; place > 0 && window->targets[place - 1].amount.bytes < target->amount.bytes; place--) {
        if (place < ORIEL_BUSIEST_TARGETS) {
            window->targets[place] = window->targets[place - 1];
        }
    }
    if (place < ORIEL_BUSIEST_TARGETS) {
        window->targets[place] = *target;
        window->target_count += window->target_count < ORIEL_BUSIEST_TARGETS;
    }
}

/* The bins double in width until the rank fits. */
static void add_bytes_to(oriel_totals_t *totals, int rank, uint64_t bytes)
{
    uint64_t *bins = totals->bytes_to;
    for (; rank >> totals->bin_shift >= ORIEL_RANK_BINS; totals->bin_shift++) {
        for (size_t i = 0; i < ORIEL_RANK_BINS; i++) {
            bins[i] = 2 * i < ORIEL_RANK_BINS ? bins[2 * i] + bins[2 * i + 1] : 0;
        }
    }
    bins[rank >> totals->bin_shift] += bytes;
}

static void add_member(oriel_totals_t *totals, oriel_window_totals_t *sum, oriel_window_t *window,
                       int rank)
{
    const oriel_targets_t *targets = oriel_window_targets(window);
    const oriel_amount_t amount = oriel_profile_of_target(targets, rank);
    uint64_t locked = oriel_profile_time_for(targets, rank, true);
    uint64_t slow = rank != sum->rank ? oriel_profile_time_for(targets, rank, false) : 0;
    if (amount.operations == 0 && locked == 0 && slow == 0) {
        return;
    }
    const oriel_identity_t identity = oriel_group_identity(oriel_window_group(window), rank);
    if (amount.operations > 0) {
        consider_target(sum, &(oriel_target_totals_t){rank, identity, amount});
        add_bytes_to(totals, identity.job_rank >= 0 ? identity.job_rank : rank, amount.bytes);
    }
    oriel_digest_blame(&totals->digest, (oriel_culprit_t){identity, ORIEL_FAULT_LOCKED, locked});
    oriel_digest_blame(&totals->digest, (oriel_culprit_t){identity, ORIEL_FAULT_SLOW, slow});
}

static oriel_window_totals_t read_counters(oriel_window_t *window)
{
    const oriel_targets_t *targets = oriel_window_targets(window);
    oriel_window_totals_t sum = {.label = oriel_window_label(window),
                                 .flavor = oriel_window_flavor(window),
                                 .rank = oriel_window_rank(window),
                                 .size = oriel_window_size(window)};
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            sum.counts.traffic[kind][path] = oriel_profile_of_kind(targets, kind, path);
            sum.weight += sum.counts.traffic[kind][path].operations;
        }
    }
    for (int cause = 0; cause < ORIEL_TIME_COUNT; cause++) {
        sum.counts.time[cause] = oriel_profile_time(targets, cause);
        sum.weight += cause != ORIEL_TIME_CREATE ? sum.counts.time[cause] / ORIEL_MILLISECOND : 0;
    }
    return sum;
}

/* Lone puts are a habit only where most puts are. */
static void add_findings(oriel_digest_t *digest, const oriel_window_totals_t *sum,
                         const oriel_targets_t *targets)
{
    uint64_t puts = 0;
    for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
        puts += sum->counts.traffic[ORIEL_TRAFFIC_PUT][path].operations;
    }
    for (int habit = 0; habit < ORIEL_HABIT_COUNT; habit++) {
        const oriel_amount_t amount = oriel_profile_of_habit(targets, (oriel_habit_t)habit);
        if (habit != ORIEL_HABIT_LONE_PUTS || 3 * amount.operations > 2 * puts) {
            oriel_finding_add(&digest->findings[habit],
                              &(oriel_finding_t){amount, amount.operations, sum->label, false});
        }
    }
}

/* Groups of one size with the same first and last member count as the same. */
static uint64_t hash_members(const oriel_group_t *group, int size)
{
    uint64_t hash = oriel_hash_number(ORIEL_HASH_SEED, (uint64_t)size);
    for (int end = 0; end < 2; end++) {
        const oriel_identity_t member = oriel_group_identity(group, end * (size - 1));
        hash = oriel_hash(hash, member.host, strnlen(member.host, sizeof(member.host)));
        hash = oriel_hash_number(hash, (uint64_t)member.pid);
    }
    return hash | 1;
}

static void list_window(oriel_totals_t *totals, const oriel_window_totals_t *sum)
{
    size_t place = totals->count++;
    for (; place > 0 && totals->windows[place - 1].weight < sum->weight; place--) {
        totals->windows[place] = totals->windows[place - 1];
    }
    totals->windows[place] = *sum;
    if (totals->count > totals->capacity) {
        totals->other_count++;
        oriel_counts_add(&totals->others, &totals->windows[--totals->count].counts);
    }
}

void oriel_totals_add(oriel_totals_t *totals, oriel_window_t *window)
{
    oriel_digest_t *digest = &totals->digest;
    oriel_window_totals_t sum = read_counters(window);
    for (int rank = 0; rank < sum.size; rank++) {
        add_member(totals, &sum, window, rank);
    }
    if (sum.size > 1) {
        oriel_digest_add_fences(digest, hash_members(oriel_window_group(window), sum.size),
                                sum.size, sum.counts.time[ORIEL_CAUSE_FENCE]);
    }
    add_findings(digest, &sum, oriel_window_targets(window));
    oriel_counts_add(&digest->counts, &sum.counts);
    list_window(totals, &sum);
}

void oriel_totals_copy(oriel_totals_t *to, const oriel_totals_t *from)
{
    memcpy(to, from, offsetof(oriel_totals_t, windows) + from->count * sizeof(from->windows[0]));
}
