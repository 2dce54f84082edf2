/* The case of a target that computes. */
#include "tools/bench/engine/model.h"
#include "tools/bench/verify/round.h"
#include "tools/common/machine.h"

/* How long a target computes before it gives up on an origin. */
#define PATIENCE_NS UINT64_C(2000000000)

/* In a turn, the ranks compute that have one value in one bit of their number. A lane is used in
 * the turn of the lowest bit in which its ends differ. */
static bool is_in_turn(const lane_t *lane, int turn)
{
    return lane->origin != lane->target &&
           __builtin_ctz((unsigned)(lane->origin ^ lane->target)) == turn / 2 &&
           (lane->target >> turn / 2 & 1) == turn % 2;
}

static void operate(channel_t *channel)
{
    transfer_t transfer = transfer_make(channel, channel->lane->pattern->mix.at);
    model_prepare(&transfer);
    require(oriel_lock(transfer.window, ORIEL_LOCK_EXCLUSIVE, transfer.target, 0));
    transfer_start(&transfer);
    require(oriel_unlock(transfer.window, transfer.target));
    model_check(&transfer, 1);
    channel_ring_alone(channel);
}

/* Returns whether the lane's origin was done in time. */
static bool compute(const job_t *job, channel_t *channel)
{
    for (uint64_t start = now_ns(); channel_peek(channel, channel_doorbell(channel)) == 0;) {
        if (now_ns() - start > PATIENCE_NS) {
            channel_fail(channel,
                         "it did not complete while the target computed; ORIEL_PROGRESS is %s",
                         job_setting(job, "progress").text);
            return false;
        }
    }
    return true;
}

void case_progress(fabric_t *fabric, findings_t *findings)
{
    fabric_reset(fabric);
    for (int turn = 0; 1 << turn / 2 < fabric->job.size; turn++) {
        bool is_served = true;
        for (size_t i = 0; is_served && i < fabric->plan.lane_count; i++) {
            channel_t *channel = &fabric->channels[i];
            if (is_in_turn(channel->lane, turn) && channel->lane->origin == fabric->job.rank) {
                operate(channel);
                findings->operations++;
            } else if (is_in_turn(channel->lane, turn)) {
                is_served = compute(&fabric->job, channel);
            }
        }
        fabric_meet(fabric);
    }
    round_judge(fabric, "", findings);
}
