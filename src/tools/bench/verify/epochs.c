/* The cases of the kinds of epoch. */
#include "tools/bench/engine/model.h"
#include "tools/bench/verify/round.h"
#include "tools/common/machine.h"

#include <inttypes.h>

enum { BURSTS = 32, COUNTER_PATIENCE_NS = 1000000 };

/* The words in which a burst leaves its number. */
enum { LAST_WORD = LARGE_BYTES - sizeof(uint64_t), DOORBELL = -1 };

static void start_plainly(const round_t *round, transfer_t *transfer)
{
    (void)round;
    transfer_start(transfer);
}

static void start_with_request(const round_t *round, transfer_t *transfer)
{
    (void)round;
    require(oriel_request_wait(transfer_request(transfer)));
    if (transfer->entry->operation != OP_CAS && transfer->entry->operation != OP_NOTIFY) {
        round_check(transfer);
    }
}

static void start_with_counter(const round_t *round, transfer_t *transfer)
{
    (void)round;
    transfer_count(transfer, 0);
}

/*
 * A fetch waits for what went before it, and so would hide an epoch that ends too early. A burst
 * has only a large put, which ends with the burst's number. Then comes a counter in the odd bursts,
 * and a put to the doorbell. It takes many of them to catch the data on its way.
 */
static bool is_for_bursts(const mix_entry_t *entry)
{
    return entry->operation == OP_PUT && entry->size == LARGE_BYTES;
}

static void start_burst(const round_t *round, transfer_t *transfer)
{
    require(oriel_memory_copy(round->fabric->job.context, transfer->source + LAST_WORD,
                              &round->number, sizeof(round->number)));
    if (round->number % 2 == 1) {
        transfer_count(transfer, 1 + round->sync);
    } else {
        transfer_start(transfer);
    }
    require(oriel_put(transfer->window, &round->number, sizeof(round->number), transfer->target,
                      transfer->disp + channel_doorbell(transfer->channel)));
}

static void expect_arrival(const round_t *round, ptrdiff_t offset, const char *when)
{
    for (size_t i = 0; i < round->arrival_count; i++) {
        channel_t *channel = round->arrivals[i];
        if (round->number > 1 &&
            channel_peek(channel, offset == DOORBELL ? channel_doorbell(channel) : offset) ==
                round->number - 1) {
            channel_fail(channel, "a put had not arrived when %s", when);
        }
    }
}

/* The target looks as soon as it may, since the data would arrive in the end all the same. */
static void watch_burst(const round_t *round)
{
    uint64_t value = 0;
    uint64_t due = round->arrival_count * (round->number + 1) / 2;
    for (uint64_t start = now_ns();
         round->number % 2 == 1 && value < due && now_ns() - start < COUNTER_PATIENCE_NS;) {
        require(oriel_counter_test(round->epoch.window, 1 + round->sync, &value));
    }
    if (value >= due) {
        expect_arrival(round, LAST_WORD, "its counter rose");
    }
    require(round->sync == SYNC_FLUSH_LOCAL ? oriel_flush_all(round->epoch.window) : ORIEL_OK);
    require(sync_is_active(round->sync) ? ORIEL_OK : oriel_group_barrier(round->group));
    expect_arrival(round, DOORBELL, "it should have been complete");
    expect_arrival(round, LAST_WORD, "it should have been complete");
}

/* The last epoch has the data that the audit expects. */
static void run_bursts(round_t *round)
{
    for (round->number = 1; round->group != NULL && round->number <= BURSTS; round->number++) {
        round_make(round);
        watch_burst(round);
    }
    for (size_t i = 0; i < round->count; i++) {
        model_prepare(&round->transfers[i]);
    }
    round->start = start_plainly;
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

static void check_counters(const fabric_t *fabric, uint64_t counted, findings_t *findings)
{
    size_t arrivals = 0;
    for (size_t i = 0; i < fabric->plan.lane_count; i++) {
        arrivals += fabric->plan.lanes[i].target == fabric->job.rank;
    }
    if (counted != arrivals) {
        json_array_append_new(findings->failures,
                              json_sprintf("%zu operations raised the counters of %s by %" PRIu64,
                                           arrivals, job_name(&fabric->job, fabric->job.rank).text,
                                           counted));
    }
}

void case_epoch(fabric_t *fabric, sync_mode_t sync, findings_t *findings)
{
    static const struct {
        const char *name;
        void (*start)(const round_t *round, transfer_t *transfer);
        bool (*wants)(const mix_entry_t *entry);
    } manners[] = {{"", start_plainly, NULL},
                   {"with a request: ", start_with_request, NULL},
                   {"with a counter: ", start_with_counter, NULL},
                   {"in a burst: ", start_burst, is_for_bursts}};
    uint64_t counted_before = sum_counters(fabric);

    /* The lock around flushes stays, so that its end cannot make up for what they left out. */
    for (size_t i = 0; sync_is_flush(sync) && i < fabric->window_count; i++) {
        require(oriel_lock_all(fabric->windows[i], 0));
    }
    for (size_t manner = 0; manner < LENGTH_OF(manners); manner++) {
        fabric_reset(fabric);
        for (size_t i = 0; i < fabric->window_count; i++) {
            round_t round = {fabric, sync, manners[manner].wants, .start = manners[manner].start};
            round_open(&round, fabric->windows[i], sync * LENGTH_OF(manners) + manner);
            if (round.start == start_burst) {
                run_bursts(&round);
            }
            round_make(&round);
            findings->operations += round.count;
            round_close(&round);
        }
        round_judge(fabric, manners[manner].name, findings);
    }
    fabric_each_window(fabric, oriel_end_epochs);
    check_counters(fabric, sum_counters(fabric) - counted_before, findings);
}
