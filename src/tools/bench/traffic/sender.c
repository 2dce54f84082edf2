#include "tools/bench/traffic/sender.h"

#include "tools/bench/noise.h"
#include "tools/common/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Each operation has its own random numbers, so timing cannot change what a seed gives. */
typedef enum draw { DRAW_MIX = 1, DRAW_GAP, DRAW_DATA } draw_t;

/* A doorbell counts the operations that its lane has delivered, until it says this. */
#define GAME_OVER UINT64_MAX

static uint64_t draw(const sender_t *sender, draw_t purpose)
{
    return noise_word(noise_word(~sender->lane->seed + purpose, 0), sender->issued);
}

static uint64_t total_weight(const mix_t *mix)
{
    uint64_t total = mix->at[0].weight;
    for (size_t i = 1; i < mix->count; i++) {
        total += mix->at[i].weight;
    }
    return total;
}

static double mean_gap_ns(const pattern_t *pattern)
{
    if (pattern->rate.per_second <= 0) {
        return 0;
    }
    const mix_t *mix = &pattern->mix;
    double mean_size = 0;
    for (size_t i = 0; i < mix->count; i++) {
        mean_size += (double)(mix->at[i].size * mix->at[i].weight) / (double)total_weight(mix);
    }
    return 1e9 * (pattern->rate.counts_bytes ? mean_size : 1) / pattern->rate.per_second;
}

void sender_init(sender_t *sender, const fabric_t *fabric, const lane_t *lane)
{
    const workload_t *workload = fabric->plan->workload;
    const link_t *link = &fabric->links[lane - fabric->plan->lanes];
    block_kind_t main_block = lane_main_block(lane);
    *sender = (sender_t){.lane = lane,
                         .link = link,
                         .number = (uint64_t)(lane - fabric->plan->lanes),
                         .receiver = &fabric->receiver,
                         .key_count = workload->memory.registrations,
                         .slots = fabric_slice(fabric, lane, BLOCK_ORIGIN),
                         .route = route_find(link->keys->windows[main_block], link->target),
                         .gap_ns = mean_gap_ns(lane->pattern),
                         .pending = allocate_or_die(lane->pattern->depth, sizeof(transfer_t))};
    if (workload->check) {
        sender->shadow = allocate_or_die(lane_image_size(lane), 1);
        noise_fill(sender->shadow, lane_image_size(lane), lane->seed, 0);
    }
    for (size_t i = 0; i < sender->key_count; i++) {
        for (block_kind_t block = BLOCK_EXPOSED; block < BLOCK_KINDS; block++) {
            if (lane->slices[block].size > 0) {
                oriel_window_t *window = link->keys[i].windows[block];
                require(oriel_get(window, sender->slots, 1, link->target, link->disps[block]));
                require(oriel_flush(window, link->target));
            }
        }
    }
}

void sender_release(sender_t *sender)
{
    free(sender->shadow);
    free(sender->pending);
}

static double next_gap_ns(const sender_t *sender)
{
    if (sender->lane->pattern->arrivals == ARRIVALS_FIXED) {
        return sender->gap_ns;
    }
    double uniform = ldexp((double)(draw(sender, DRAW_GAP) >> 11), -53);
    return -log1p(-uniform) * sender->gap_ns;
}

void sender_schedule(sender_t *sender, uint64_t run_start_ns)
{
    const pattern_t *pattern = sender->lane->pattern;
    sender->start_ns = sender->end_ns = run_start_ns + pattern->delay_ns;
    sender->deadline_ns =
        pattern->duration_ns > 0 ? sender->start_ns + pattern->duration_ns : UINT64_MAX;
}

static const mix_entry_t *pick_entry(const sender_t *sender)
{
    const mix_t *mix = &sender->lane->pattern->mix;
    const mix_entry_t *entry = mix->at;
    uint64_t ticket = mix->count > 1 ? draw(sender, DRAW_MIX) % total_weight(mix) : 0;
    for (; ticket >= entry->weight; entry++) {
        ticket -= entry->weight;
    }
    return entry;
}

static void start_next(sender_t *sender, uint64_t now)
{
    const lane_t *lane = sender->lane;
    size_t slot = sender->issued % lane->slots;
    const mix_entry_t *entry = pick_entry(sender);
    block_kind_t block = block_reached_by(entry->operation);
    size_t there = slot * lane->slices[block].slot_size;
    transfer_t *transfer = &sender->pending[sender->pending_count++];
    *transfer = (transfer_t){
        .entry = entry,
        .start_ns = now,
        .window = sender->link->keys[sender->issued % sender->key_count].windows[block],
        .target = sender->link->target,
        .disp = sender->link->disps[block] + (ptrdiff_t)there,
        .tag = sender->number,
        .slot = sender->slots + slot * lane->slices[BLOCK_ORIGIN].slot_size};
    if (sender->shadow != NULL) {
        transfer->shadow = sender->shadow + lane_image_offset(lane, block) + there;
        transfer_prepare(transfer, draw(sender, DRAW_DATA));
        transfer->start_ns = now_ns();
    }

    /* Counting from the planned start keeps a stall from hiding the operations that it delays. */
    if (sender->gap_ns > 0) {
        transfer->start_ns = sender->start_ns + (uint64_t)sender->due_ns;
        sender->due_ns += next_gap_ns(sender);
    }
    transfer_start(transfer);
    sender->issued++;
    if (block == BLOCK_RECEIVE) {
        sender->notices++;
        sender->notice_sum += notice_print(sender->link->origin, transfer->disp, entry->size);
    }
}

static bool has_ended(const sender_t *sender, uint64_t now)
{
    uint64_t limit = sender->lane->pattern->operations;
    return now >= sender->deadline_ns || (limit > 0 && sender->issued == limit);
}

static void finish(sender_t *sender, uint64_t now)
{
    const pattern_t *pattern = sender->lane->pattern;
    sender->is_finished = true;
    if (now < sender->deadline_ns) {
        return;
    }
    sender->end_ns = sender->end_ns > sender->deadline_ns ? sender->end_ns : sender->deadline_ns;
    if (sender->gap_ns > 0) {
        double due = ceil(((double)pattern->duration_ns - sender->due_ns) / sender->gap_ns);
        double left =
            pattern->operations > 0 ? (double)(pattern->operations - sender->issued) : 1e18;
        sender->missed = (uint64_t)fmin(fmax(due, 0), left);
    }
}

/* In a ping-pong of notified puts alone, the doorbell only ends the game. */
static bool moves_by_notice(const sender_t *sender)
{
    return sender->lane->pattern->kind == PATTERN_PINGPONG &&
           lane_main_block(sender->lane) == BLOCK_RECEIVE;
}

static ptrdiff_t doorbell_of(const lane_t *lane, const link_t *link)
{
    return link->disps[BLOCK_EXPOSED] + (ptrdiff_t)lane_data_size(lane, BLOCK_EXPOSED);
}

static void ring_doorbell(const sender_t *sender, uint64_t value)
{
    const link_t *link = sender->link;
    oriel_window_t *window = link->keys->windows[BLOCK_EXPOSED];
    require(oriel_accumulate(window, &value, 1, ORIEL_UINT64, ORIEL_OP_REPLACE, link->target,
                             doorbell_of(sender->lane, link)));
    require(oriel_flush(window, link->target));
}

/* Those of the opposite lane, which ends here; or GAME_OVER. */
static uint64_t moves_heard(const sender_t *sender)
{
    ptrdiff_t opposite = sender->lane->is_return ? -1 : 1;
    const link_t *link = sender->link + opposite;
    oriel_window_t *window = link->keys->windows[BLOCK_EXPOSED];
    uint64_t value = 0;
    require(oriel_fetch_and_op(window, NULL, &value, ORIEL_UINT64, ORIEL_OP_NO_OP, link->target,
                               doorbell_of(sender->lane, link)));
    require(oriel_flush(window, link->target));
    if (value == GAME_OVER || !moves_by_notice(sender)) {
        return value;
    }
    receiver_poll(sender->receiver);
    return sender->receiver->receipts[(ptrdiff_t)sender->number + opposite].count;
}

/* Only the lane that served decides when the game is over. */
static bool play_pingpong(sender_t *sender)
{
    bool is_return = sender->lane->is_return;
    uint64_t heard = moves_heard(sender);
    if (heard < sender->issued + is_return) {
        return false;
    }
    uint64_t now = now_ns();
    if (sender->awaits_answer) {
        histogram_add(&sender->latencies, (now - sender->pending[0].start_ns) / 2);
        sender->end_ns = now;
    }
    sender->is_finished = is_return ? heard == GAME_OVER : has_ended(sender, now);
    sender->awaits_answer = !sender->is_finished;
    if (!sender->is_finished) {
        start_next(sender, now);
    } else if (!is_return) {
        ring_doorbell(sender, GAME_OVER);
    }
    return true;
}

static bool ends_burst(const sender_t *sender)
{
    uint64_t burst = sender->lane->pattern->burst;
    return burst > 0 && sender->pending_count > 0 && sender->issued % burst == 0;
}

bool sender_issue(sender_t *sender)
{
    const pattern_t *pattern = sender->lane->pattern;
    sender->pending_count = 0;
    if (sender->is_finished || now_ns() < sender->start_ns) {
        return false;
    }
    if (pattern->kind == PATTERN_PINGPONG) {
        return play_pingpong(sender);
    }
    while (sender->pending_count < pattern->depth && !ends_burst(sender)) {
        uint64_t now = now_ns();
        if (has_ended(sender, now)) {
            finish(sender, now);
            break;
        }
        if ((double)(now - sender->start_ns) < sender->due_ns) {
            break;
        }
        start_next(sender, now);
    }
    return sender->pending_count > 0;
}

static void flush_pending(const sender_t *sender)
{
    /* The answer proves delivery. Only the check, which reads the data back, needs more. */
    if (moves_by_notice(sender) && sender->shadow == NULL) {
        require(oriel_flush_local(sender->pending->window, sender->link->target));
        return;
    }

    /* With one block, the windows repeat once each registration has had its turn. */
    bool has_both = lane_data_size(sender->lane, BLOCK_EXPOSED) > 0 &&
                    lane_data_size(sender->lane, BLOCK_RECEIVE) > 0;
    for (size_t i = 0; i < sender->pending_count && (has_both || i < sender->key_count); i++) {
        require(oriel_flush(sender->pending[i].window, sender->link->target));
    }
}

void sender_complete(sender_t *sender)
{
    const pattern_t *pattern = sender->lane->pattern;
    size_t count = sender->pending_count;
    if (count == 0) {
        return;
    }
    flush_pending(sender);

    sender->end_ns = now_ns();
    for (const transfer_t *done = sender->pending; done < sender->pending + count; done++) {
        sender->bytes += done->entry->size;
        if (!sender->awaits_answer) {
            histogram_add(&sender->latencies, sender->end_ns - done->start_ns);
        }
    }
    atomic_store_explicit(&sender->completed, sender->issued, memory_order_relaxed);
    if (sender->awaits_answer && !moves_by_notice(sender)) {
        ring_doorbell(sender, sender->issued);
    }
    if (ends_burst(sender)) {
        sender->due_ns = (double)(sender->end_ns - sender->start_ns + pattern->rest_ns);
    }
}

void sender_verify(sender_t *sender)
{
    if (sender->shadow == NULL) {
        return;
    }
    for (size_t i = 0; i < sender->pending_count && sender->mismatch.exit_status == 0; i++) {
        const transfer_t *transfer = &sender->pending[i];
        const lane_t *lane = sender->lane;
        mismatch_t mismatch;
        if (!transfer_verify(transfer, &mismatch)) {
            problem_fail(
                &sender->mismatch,
                "the check of flow %s from rank %d to rank %d failed: after operation "
                "%" PRIu64 " (%s of %" PRIu64 " bytes), at offset %zu %s holds 0x%02x, not "
                "0x%02x",
                lane->name, lane->origin, lane->target, sender->issued - sender->pending_count + i,
                operation_names[transfer->entry->operation], transfer->entry->size, mismatch.offset,
                mismatch.place, mismatch.found, mismatch.expected);
        }
    }
}
