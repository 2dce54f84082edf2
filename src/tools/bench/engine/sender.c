#include "tools/bench/engine/sender.h"

#include "tools/bench/engine/model.h"
#include "tools/bench/engine/noise.h"
#include "tools/common/machine.h"

#include <math.h>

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

void sender_init(sender_t *sender, const fabric_t *fabric, channel_t *channel)
{
    const lane_t *lane = channel->lane;
    *sender = (sender_t){.fabric = fabric,
                         .channel = channel,
                         .lane = lane,
                         .route = channel_route(channel, SIDE_ORIGIN),
                         .gap_ns = mean_gap_ns(lane->pattern),
                         .pending = allocate_or_die(lane->pattern->depth, sizeof(pending_t))};
    for (size_t i = 0; i < lane->pattern->mix.count; i++) {
        sender->firsts[i] = transfer_make(channel, &lane->pattern->mix.at[i]);
        for (size_t key = 0; key < channel->site->key_count; key++) {
            transfer_t probe = sender->firsts[i];
            transfer_move(&probe, key);
            require(oriel_get(probe.window, probe.source, 1, probe.target, probe.disp));
            require(oriel_flush(probe.window, probe.target));
        }
    }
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

static const transfer_t *pick_transfer(const sender_t *sender)
{
    const mix_t *mix = &sender->lane->pattern->mix;
    const transfer_t *first = sender->firsts;
    uint64_t ticket = mix->count > 1 ? draw(sender, DRAW_MIX) % total_weight(mix) : 0;
    for (; ticket >= first->entry->weight; first++) {
        ticket -= first->entry->weight;
    }
    return first;
}

/* The caller starts it. */
static pending_t *prepare_next(sender_t *sender, uint64_t now)
{
    pending_t *next = &sender->pending[sender->issued % sender->lane->pattern->depth];
    const transfer_t *first = pick_transfer(sender);

    /* This time counts as latency, so keep the one that was here if it is the same. */
    if (next->transfer.entry != first->entry ||
        sender->lane->slots != sender->lane->pattern->depth ||
        sender->channel->site->key_count > 1) {
        next->transfer = *first;
        transfer_move(&next->transfer, sender->issued);
    }
    next->start_ns = now;
    atomic_store_explicit(&next->end_ns, 0, memory_order_relaxed);
    if (next->transfer.shadow != NULL) {
        next->transfer.seed = draw(sender, DRAW_DATA);
        model_prepare(&next->transfer);
        next->start_ns = now_ns();
    }

    /* Counting from the planned start keeps a stall from hiding the operations that it delays. */
    if (sender->gap_ns > 0) {
        next->start_ns = sender->start_ns + (uint64_t)sender->due_ns;
        sender->due_ns += next_gap_ns(sender);
    }
    sender->issued++;
    return next;
}

static void note_end(void *argument, oriel_status_t status)
{
    pending_t *pending = argument;
    require(status);
    atomic_store_explicit(&pending->end_ns, now_ns(), memory_order_release);
}

static void complete(pending_t *pending)
{
    transfer_start(&pending->transfer);
    note_end(pending, oriel_flush(pending->transfer.window, pending->transfer.target));
}

/* A fetch is complete when its result is here. The others need a flush, or have no request. */
static void launch(pending_t *pending)
{
    const transfer_t *transfer = &pending->transfer;
    oriel_request_t *request = NULL;
    if (operation_fetches(transfer->entry->operation) && transfer->entry->operation != OP_CAS) {
        request = transfer_request(transfer);
    } else {
        transfer_start(transfer);
        require(oriel_rflush(transfer->window, transfer->target, &request));
    }
    require(oriel_request_on_finish(request, note_end, pending));
}

/* Frees the place of the oldest operation. */
static void retire(sender_t *sender, const pending_t *oldest)
{
    const transfer_t *transfer = &oldest->transfer;
    sender->bytes += transfer->size;
    sender->end_ns = MAX(sender->end_ns, oldest->end_ns);
    if (transfer->shadow != NULL) {
        require(oriel_flush(transfer->window, transfer->target));
        model_check(transfer, 1);
        model_read_back(transfer);
    }
    atomic_store_explicit(&sender->completed, sender->completed + 1, memory_order_relaxed);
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
    sender->end_ns = MAX(sender->end_ns, sender->deadline_ns);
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

/* Those of the opposite lane, which ends here; or GAME_OVER. */
static uint64_t moves_heard(const sender_t *sender)
{
    const channel_t *opposite = sender->channel + (sender->lane->is_return ? -1 : 1);
    uint64_t value = channel_listen(opposite);
    if (value == GAME_OVER || !moves_by_notice(sender)) {
        return value;
    }
    fabric_take_notices(sender->fabric);
    return opposite->taken.count;
}

static void make_move(sender_t *sender, uint64_t now)
{
    pending_t *move = prepare_next(sender, now);
    if (moves_by_notice(sender)) {
        /* The answer proves delivery. */
        transfer_start(&move->transfer);
        note_end(move, oriel_flush_local(move->transfer.window, move->transfer.target));
    } else {
        complete(move);
        channel_ring(sender->channel, sender->issued);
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
        channel_ring(sender->channel, GAME_OVER);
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
        const pending_t *oldest = &sender->pending[sender->completed % pattern->depth];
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
        complete(prepare_next(sender, now));
    } else {
        launch(prepare_next(sender, now));
    }
    return true;
}

bool sender_is_done(const sender_t *sender)
{
    return sender->is_finished && sender->completed == sender->issued;
}
