/* Sums up what the senders have done. */
#include "tools/bench/engine/engine.h"

#include <math.h>

const double tail_percents[TAILS] = {50, 99, 99.9, 100};

static void add_sender(outcome_t *outcome, histogram_t *latencies, const engine_t *engine,
                       const sender_t *sender)
{
    outcome->counts.operations += sender->issued;
    outcome->counts.bytes += sender->bytes;
    outcome->counts.missed += sender->missed;
    outcome->start = fmin(outcome->start, (double)(sender->start_ns - engine->start_ns));
    outcome->end = fmax(outcome->end, (double)(sender->end_ns - engine->start_ns));
    histogram_merge(latencies, &sender->latencies);
}

static void set_latencies(outcome_t *outcome, const histogram_t *latencies)
{
    outcome->mean = latencies->count > 0 ? latencies->sum / (double)latencies->count : NAN;
    for (size_t i = 0; i < TAILS; i++) {
        outcome->tails[i] = histogram_percentile(latencies, tail_percents[i]);
    }
}

outcome_t *engine_gather(const engine_t *engine, bool by_lane)
{
    const fabric_t *fabric = engine->fabric;
    size_t count = by_lane ? fabric->plan.job_lanes : fabric->plan.job_size;
    outcome_t *outcomes = allocate_or_die(count, sizeof(*outcomes));
    histogram_t latencies;
    for (size_t i = 0; i < engine->sender_count; i++) {
        const sender_t *sender = &engine->senders[i];
        const lane_t *lane = sender->lane;
        outcome_t *outcome = &outcomes[by_lane ? lane->number : (size_t)lane->origin];
        if (by_lane || i == 0) {
            *outcome = (outcome_t){lane_name(lane), lane->origin, lane->target, sender->route,
                                   .start = INFINITY};
            latencies = (histogram_t){0};
        }
        add_sender(outcome, &latencies, engine, sender);
        set_latencies(outcome, &latencies);
    }

    /* Either end can have found a mismatch. */
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        const lane_t *lane = &fabric->plan.lanes[i];
        outcomes[by_lane ? lane->number : (size_t)lane->origin].counts.failures |=
            fabric->channels[i].mismatch[0] != '\0';
    }
    job_merge(&fabric->job, outcomes, count * sizeof(*outcomes));
    return outcomes;
}

outcome_t engine_total(const engine_t *engine, const pattern_t *pattern)
{
    const fabric_t *fabric = engine->fabric;
    outcome_t total = {.origin = -1, .target = -1, .start = INFINITY};
    histogram_t latencies = {0};
    for (size_t i = 0; i < engine->sender_count; i++) {
        if (pattern == NULL || engine->senders[i].lane->pattern == pattern) {
            add_sender(&total, &latencies, engine, &engine->senders[i]);
        }
    }
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        bool counts = pattern == NULL || fabric->plan.lanes[i].pattern == pattern;
        total.counts.failures += counts && fabric->channels[i].mismatch[0] != '\0';
    }
    job_reduce(&fabric->job, &total.counts, sizeof(total.counts) / sizeof(uint64_t), ORIEL_UINT64,
               ORIEL_OP_SUM);
    job_reduce(&fabric->job, &total.start, 1, ORIEL_DOUBLE, ORIEL_OP_MIN);
    job_reduce(&fabric->job, &total.end, 1, ORIEL_DOUBLE, ORIEL_OP_MAX);
    histogram_reduce(&latencies, &fabric->job);
    set_latencies(&total, &latencies);
    return total;
}
