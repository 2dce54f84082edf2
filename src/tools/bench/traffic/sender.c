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

/* The caller starts it. */
static transfer_t *prepare_next(sender_t *sender, uint64_t now)
{
    const lane_t *lane = sender->lane;
    size_t slot = sender->issued % lane->slots;
    const mix_entry_t *entry = pick_entry(sender);
    block_kind_t block = block_reached_by(entry->operation);
    size_t there = slot * lane->slices[block].slot_size;
    transfer_t *transfer = &sender->pending[sender->issued % lane->pattern->depth];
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
    sender->issued++;
    if (block == BLOCK_RECEIVE) {
        sender->notices++;
        sender->notice_sum += notice_print(sender->link->origin, transfer->disp, entry->size);
    }
    return transfer;
}

static void verify(sender_t *sender, const transfer_t *transfer, uint64_t number)
{
    const lane_t *lane = sender->lane;
    mismatch_t mismatch;
    if (sender->shadow != NULL && sender->mismatch.exit_status == EXIT_SUCCESS &&
        !transfer_verify(transfer, &mismatch)) {
        problem_fail(&sender->mismatch,
                     "the check of flow %s from rank %d to rank %d failed: after operation "
                     "%" PRIu64 " (%s of %" PRIu64 " bytes), at offset %zu %s holds 0x%02x, not "
                     "0x%02x",
                     lane->name, lane->origin, lane->target, number,
                     operation_names[transfer->entry->operation], transfer->entry->size,
                     mismatch.offset, mismatch.place, mismatch.found, mismatch.expected);
    }
}

/* Frees the place of the oldest operation. */
static void retire(sender_t *sender, const transfer_t *transfer)
{
    uint64_t number = sender->completed;
    sender->bytes += transfer->entry->size;
    sender->end_ns = transfer->end_ns > sender->end_ns ? transfer->end_ns : sender->end_ns;
    verify(sender, transfer, number);
    atomic_store_explicit(&sender->completed, number + 1, memory_order_relaxed);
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

static void make_move(sender_t *sender, uint64_t now)
{
    transfer_t *move = prepare_next(sender, now);
    if (moves_by_notice(sender)) {
        /* The answer proves delivery. */
        transfer_start(move);
        require(oriel_flush_local(move->window, move->target));
        move->end_ns = now_ns();
    } else {
        transfer_complete(move);
        ring_doorbell(sender, sender->issued);
    }
    retire(sender, move);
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
    if (sender->issued > 0 && heard != GAME_OVER) {
        histogram_add(&sender->latencies, (now - sender->pending[0].start_ns) / 2);
        sender->end_ns = now;
    }
    sender->is_finished = is_return ? heard == GAME_OVER : has_ended(sender, now);
    if (!sender->is_finished) {
        make_move(sender, now);
    } else if (!is_return) {
        ring_doorbell(sender, GAME_OVER);
    }
    return true;
}

static bool is_between_bursts(const sender_t *sender)
{
    uint64_t burst = sender->lane->pattern->burst;
    return burst > 0 && sender->issued % burst == 0;
}

static void collect(sender_t *sender)
{
    const pattern_t *pattern = sender->lane->pattern;
    while (sender->completed < sender->issued) {
        const transfer_t *oldest = &sender->pending[sender->completed % pattern->depth];
        if (oldest->end_ns == 0) {
            return;
        }
        histogram_add(&sender->latencies, oldest->end_ns - oldest->start_ns);
        retire(sender, oldest);
        if (sender->completed == sender->issued && is_between_bursts(sender)) {
            sender->due_ns = (double)(sender->end_ns - sender->start_ns + pattern->rest_ns);
        }
    }
}

static bool may_start(const sender_t *sender, uint64_t now)
{
    uint64_t room = is_between_bursts(sender) ? 1 : sender->lane->pattern->depth;
    return sender->issued - sender->completed < room &&
           (double)(now - sender->start_ns) >= sender->due_ns;
}

/* On these paths the caller does the work itself, so nothing is gained by leaving it in flight. */
static bool is_synchronous(oriel_path_t path)
{
    return path == ORIEL_PATH_DIRECT || path == ORIEL_PATH_CROSS_MEMORY;
}

bool sender_step(sender_t *sender)
{
    collect(sender);
    uint64_t now = now_ns();
    if (sender->is_finished || now < sender->start_ns) {
        return false;
    }
    if (sender->lane->pattern->kind == PATTERN_PINGPONG) {
        return play_pingpong(sender);
    }
    if (has_ended(sender, now)) {
        finish(sender, now);
        return false;
    }
    if (!may_start(sender, now)) {
        return false;
    }
    if (is_synchronous(sender->route.path)) {
        transfer_complete(prepare_next(sender, now));
    } else {
        transfer_launch(prepare_next(sender, now));
    }
    return true;
}

bool sender_is_done(const sender_t *sender)
{
    return sender->is_finished && sender->completed == sender->issued;
}
