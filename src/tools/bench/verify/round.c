#include "tools/bench/verify/round.h"

#include "tools/bench/engine/audit.h"
#include "tools/bench/engine/model.h"
#include "tools/bench/engine/noise.h"

/* Add a rank to a list, unless it is there. */
static void add_peer(epoch_t *epoch, const lane_t *lane, side_t side)
{
    size_t i = 0;
    while (i < epoch->counts[side] && epoch->peers[side][i] != lane->members[side]) {
        i++;
    }
    epoch->peers[side][i] = lane->members[side];
    epoch->counts[side] = MAX(epoch->counts[side], i + 1);
}

static void add_channel(round_t *round, channel_t *channel, uint64_t seed)
{
    const lane_t *lane = channel->lane;
    round->group = channel->site->group;
    if (lane->origin == round->fabric->job.rank) {
        /* A swap succeeds if the seed is even. */
        transfer_t *transfer = &round->transfers[round->count++];
        *transfer = transfer_make(channel, lane->pattern->mix.at);
        transfer->seed = 2 * noise_word(lane->seed, seed) + seed % 2;
        model_prepare(transfer);
        add_peer(&round->epoch, lane, SIDE_TARGET);
    }
    if (lane->target == round->fabric->job.rank) {
        round->arrivals[round->arrival_count++] = channel;
        add_peer(&round->epoch, lane, SIDE_ORIGIN);
    }
}

void round_open(round_t *round, oriel_window_t *window, uint64_t seed)
{
    const fabric_t *fabric = round->fabric;
    size_t most = fabric->plan.lane_count;
    round->transfers = allocate_or_die(most, sizeof(transfer_t));
    round->arrivals = allocate_or_die(most, sizeof(channel_t *));
    round->epoch = (epoch_t){
        window, .peers = {allocate_or_die(most, sizeof(int)), allocate_or_die(most, sizeof(int))}};
    for (channel_t *channel = fabric->channels; channel < fabric->channels + most; channel++) {
        const mix_entry_t *entry = channel->lane->pattern->mix.at;
        if (channel_window(channel, block_reached_by(entry->operation), 0) == window &&
            (round->wants == NULL || round->wants(entry))) {
            add_channel(round, channel, seed);
        }
    }
}

/* Locks are taken one at a time, since ranks that hold several could deadlock. */
void round_make(const round_t *round)
{
    bool locks = round->sync == SYNC_LOCK;
    for (size_t turn = 0; turn < (locks ? round->count : 1); turn++) {
        epoch_t epoch = round->epoch;
        epoch.lock_type = turn % 2 == 0 ? ORIEL_LOCK_EXCLUSIVE : ORIEL_LOCK_SHARED;
        epoch.peers[SIDE_TARGET] =
            locks ? &round->transfers[turn].target : epoch.peers[SIDE_TARGET];
        epoch_open(&epoch, round->sync);
        for (size_t i = turn; i < (locks ? turn + 1 : round->count); i++) {
            round->start(round, &round->transfers[i]);
        }
        epoch_close(&epoch, round->sync);
    }
}

void round_check(transfer_t *transfer)
{
    model_check(transfer, 1);
    transfer->seed = ~transfer->seed;
    model_prepare(transfer);
    transfer->shadow = NULL;
}

void round_close(round_t *round)
{
    for (size_t i = 0; i < round->count; i++) {
        round_check(&round->transfers[i]);
    }
    require(round->sync == SYNC_FLUSH_LOCAL ? oriel_flush_all(round->epoch.window) : ORIEL_OK);
    free(round->epoch.peers[SIDE_TARGET]);
    free(round->epoch.peers[SIDE_ORIGIN]);
    free(round->arrivals);
    free(round->transfers);
}

void round_judge(const fabric_t *fabric, const char *manner, findings_t *findings)
{
    problem_t problem = {0};
    fabric_meet(fabric);
    audit_run(fabric, &problem);
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        if (fabric->channels[i].mismatch[0] != '\0') {
            audit_blame(fabric, &fabric->channels[i], &problem);
            json_array_append_new(findings->failures, json_sprintf("%s%s", manner, problem.text));
        }
    }
}
