/* The cases that move checked data. */
#include "tools/bench/verify/cases.h"

#include "tools/bench/engine/audit.h"
#include "tools/bench/engine/epoch.h"
#include "tools/bench/engine/model.h"
#include "tools/bench/engine/noise.h"
#include "tools/common/machine.h"

#include <inttypes.h>

/* How long a target computes before it gives up on an origin. */
#define PATIENCE_NS UINT64_C(2000000000)

/*
 * A fetch waits for what went before it, and so would hide an epoch that ends too early. A burst
 * has only a large put and then one to the doorbell. It takes many to catch the data on its way.
 */
typedef enum manner { PLAIN, WITH_REQUEST, WITH_COUNTER, IN_BURST, MANNERS } manner_t;
static const char *const manner_names[] = {"",
                                           "with a request: ", "with a counter: ", "in a burst: "};
enum { BURSTS = 24 };

/* An epoch on one window, and this rank's part in it. */
typedef struct round {
    const fabric_t *fabric;
    sync_mode_t sync;
    manner_t manner;
    uint64_t burst; /* from 1 */
    epoch_t epoch;
    size_t count;
    transfer_t *transfers;
    oriel_group_t *group; /* the window's; NULL if no lane takes part */
} round_t;

static bool takes_part(const round_t *round, const channel_t *channel)
{
    const mix_entry_t *entry = channel->lane->pattern->mix.at;
    return channel_window(channel, block_reached_by(entry->operation), 0) == round->epoch.window &&
           (round->manner != IN_BURST ||
            (entry->operation == OP_PUT && entry->size == LARGE_BYTES));
}

/* A swap succeeds if the seed is even. */
static transfer_t prepare(channel_t *channel, uint64_t seed)
{
    transfer_t transfer = transfer_make(channel, channel->lane->pattern->mix.at);
    transfer.seed = 2 * noise_word(channel->lane->seed, seed) + seed % 2;
    model_prepare(&transfer);
    return transfer;
}

static void start(const round_t *round, const transfer_t *transfer)
{
    if (round->manner == WITH_COUNTER) {
        transfer_count(transfer);
    } else if (round->manner == WITH_REQUEST) {
        require(oriel_request_wait(transfer_request(transfer)));
    } else {
        transfer_start(transfer);
    }
    if (round->manner == IN_BURST) {
        require(oriel_put(transfer->window, &round->burst, sizeof(round->burst), transfer->target,
                          transfer->disp + channel_doorbell(transfer->channel)));
    }
}

static void make_under_lock(const round_t *round, const transfer_t *transfer,
                            oriel_lock_type_t type)
{
    const epoch_t epoch = {transfer->window, type, {0, 1}, {NULL, &transfer->target}};
    epoch_open(&epoch, SYNC_LOCK);
    start(round, transfer);
    epoch_close(&epoch, SYNC_LOCK);
}

static void make_all(const round_t *round)
{
    if (round->sync == SYNC_LOCK) {
        for (size_t i = 0; i < round->count; i++) {
            make_under_lock(round, &round->transfers[i],
                            i % 2 == 0 ? ORIEL_LOCK_EXCLUSIVE : ORIEL_LOCK_SHARED);
        }
        return;
    }
    epoch_open(&round->epoch, round->sync);
    for (size_t i = 0; i < round->count; i++) {
        start(round, &round->transfers[i]);
    }
    epoch_close(&round->epoch, round->sync);
}

/* The target looks as soon as it may, since the data would arrive in the end all the same. */
static void check_doorbells(const round_t *round)
{
    const fabric_t *fabric = round->fabric;
    require(round->sync == SYNC_FLUSH_LOCAL ? oriel_flush_all(round->epoch.window) : ORIEL_OK);
    require(sync_is_active(round->sync) ? ORIEL_OK : oriel_group_barrier(round->group));
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        channel_t *channel = &fabric->channels[i];
        if (takes_part(round, channel) && channel->lane->target == fabric->job.rank &&
            channel_peek(channel) < round->burst) {
            channel_fail(channel, "the last put had not arrived when it should have been complete");
        }
    }
}

/* Add a rank to a list, unless it is there. */
static void add_peer(int *peers, size_t *count_p, int rank)
{
    size_t i = 0;
    while (i < *count_p && peers[i] != rank) {
        i++;
    }
    peers[i] = rank;
    *count_p = MAX(*count_p, i + 1);
}

static void use_window(round_t round)
{
    const fabric_t *fabric = round.fabric;
    size_t most = fabric->plan.lane_count;
    SCOPED transfer_t *transfers = round.transfers = allocate_or_die(most, sizeof(*transfers));
    SCOPED int *origins = allocate_or_die(most, sizeof(int));
    SCOPED int *targets = allocate_or_die(most, sizeof(int));
    round.epoch = (epoch_t){round.epoch.window, .peers = {origins, targets}};
    for (channel_t *channel = fabric->channels; channel < fabric->channels + most; channel++) {
        const lane_t *lane = channel->lane;
        if (!takes_part(&round, channel)) {
            continue;
        }
        round.group = channel->site->group;
        if (lane->origin == fabric->job.rank) {
            transfers[round.count++] = prepare(channel, round.sync * MANNERS + round.manner);
            add_peer(targets, &round.epoch.counts[SIDE_TARGET], lane->members[SIDE_TARGET]);
        }
        if (lane->target == fabric->job.rank) {
            add_peer(origins, &round.epoch.counts[SIDE_ORIGIN], lane->members[SIDE_ORIGIN]);
        }
    }
    if (round.manner != IN_BURST) {
        make_all(&round);
    }
    for (; round.manner == IN_BURST && round.group != NULL && round.burst <= BURSTS;
         round.burst++) {
        make_all(&round);
        check_doorbells(&round);
    }

    /* The buffers are free by now, so they get other data, which a late reader would send. */
    for (size_t i = 0; i < round.count; i++) {
        model_check(&transfers[i], 1);
        prepare(transfers[i].channel, ~transfers[i].seed);
    }
    require(round.sync == SYNC_FLUSH_LOCAL ? oriel_flush_all(round.epoch.window) : ORIEL_OK);
}

static uint64_t sum_counters(const fabric_t *fabric)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < fabric->window_count; i++) {
        uint64_t value = 0;
        require(oriel_counter_test(fabric->windows[i], 0, &value));
        sum += value;
    }
    return sum;
}

static void collect_failures(const fabric_t *fabric, manner_t manner, findings_t *findings)
{
    problem_t problem = {0};
    audit_run(fabric, &problem);
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        if (fabric->channels[i].mismatch[0] != '\0') {
            audit_blame(fabric, &fabric->channels[i], &problem);
            json_array_append_new(findings->failures,
                                  json_sprintf("%s%s", manner_names[manner], problem.text));
        }
    }
}

void case_epoch(fabric_t *fabric, sync_mode_t sync, findings_t *findings)
{
    uint64_t counted = sum_counters(fabric);

    /* The lock around flushes stays, so that its end cannot make up for what they left out. */
    for (size_t i = 0; sync_is_flush(sync) && i < fabric->window_count; i++) {
        require(oriel_lock_all(fabric->windows[i], 0));
    }
    for (manner_t manner = 0; manner < MANNERS; manner++) {
        fabric_reset(fabric);
        for (size_t i = 0; i < fabric->window_count; i++) {
            use_window((round_t){fabric, sync, manner, 1, .epoch.window = fabric->windows[i]});
        }
        fabric_meet(fabric);
        collect_failures(fabric, manner, findings);
    }
    fabric_each_window(fabric, oriel_end_epochs);
    findings->operations += IN_BURST * fabric->outgoing_count;

    size_t arrivals = 0;
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        arrivals += fabric->plan.lanes[i].target == fabric->job.rank;
    }
    counted = sum_counters(fabric) - counted;
    if (counted != arrivals) {
        json_array_append_new(findings->failures,
                              json_sprintf("%zu operations raised the counters of %s by %" PRIu64,
                                           arrivals, job_name(&fabric->job, fabric->job.rank).text,
                                           counted));
    }
}

/* In a turn, the ranks compute that have one value in one bit of their number. A lane is used in
 * the turn of the lowest bit in which its ends differ. */
static bool is_in_turn(const lane_t *lane, int turn)
{
    return lane->origin != lane->target &&
           __builtin_ctz((unsigned)(lane->origin ^ lane->target)) == turn / 2 &&
           (lane->target >> turn / 2 & 1) == turn % 2;
}

static void take_turn(const fabric_t *fabric, int turn, findings_t *findings)
{
    uint64_t deadline = now_ns() + PATIENCE_NS;
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        channel_t *channel = &fabric->channels[i];
        if (!is_in_turn(channel->lane, turn)) {
            continue;
        }
        if (channel->lane->origin == fabric->job.rank) {
            transfer_t transfer = prepare(channel, 0);
            make_under_lock(&(round_t){.manner = PLAIN}, &transfer, ORIEL_LOCK_EXCLUSIVE);
            model_check(&transfer, 1);
            channel_ring_alone(channel);
            findings->operations++;
            continue;
        }
        while (channel_peek(channel) == 0 && now_ns() < deadline) {
        }
        if (channel_peek(channel) == 0) {
            channel_fail(channel,
                         "it did not complete while the target computed; ORIEL_PROGRESS is %s",
                         job_setting(&fabric->job, "progress").text);
            return;
        }
        deadline = now_ns() + PATIENCE_NS;
    }
}

void case_progress(fabric_t *fabric, findings_t *findings)
{
    fabric_reset(fabric);
    for (int turn = 0; 1 << turn / 2 < fabric->job.size; turn++) {
        take_turn(fabric, turn, findings);
        fabric_meet(fabric);
    }
    collect_failures(fabric, PLAIN, findings);
}
