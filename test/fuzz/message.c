/*
 * The message decoders: batches, replies, data, queries, reports, offers and rings. An input is a
 * script of messages, and of the events that make a target hold a batch and take it up again.
 */
#include "link/inbox.h"
#include "net/control_message.h"
#include "net/poll.h"
#include "path/message/serve.h"
#include "path/stripes.h"
#include "rig.h"
#include "script.h"

#include <stdlib.h>

enum { POLLS_AT_END = 4, DATA_MAX = FUZZ_INPUT_MAX / sizeof(oriel_control_header_t) };

typedef struct data {
    oriel_control_header_t header;
    oriel_reader_t body;
} data_t;

/* What the script holds at present. */
typedef struct player {
    rig_t *rig;
    oriel_control_t *control;
    bool locked;
    oriel_lock_mode_t mode;
    oriel_stripe_set_t stripes;
    size_t staging;
    size_t data_count;
    data_t data[DATA_MAX]; /* that the neighbour has sent */
} player_t;

/* The two parts are misaligned, have nothing after them, and are gone when the handler returns. */
static void deliver(rig_t *rig, unsigned handler, oriel_reader_t message)
{
    if (handler == ORIEL_AM_ABORT) {
        return; /* it would end the fuzzer */
    }
    if (handler == ORIEL_AM_LANE) {
        /* UCX cannot check an address, so this message keeps only its header. */
        message.left = oriel_min(message.left, sizeof(oriel_control_header_t));
    }
    char *head = fuzz_copy(message.next - 1, message.left + 1);
    char *attachment = fuzz_copy(message.attachment - 1, message.attachment_size + 1);
    message.next = head + 1;
    message.attachment = message.attachment_size > 0 ? attachment + 1 : NULL;
    rig->lane->in_handler = true;
    rig->lane->receivers[handler].handler(rig->lane, &message);
    rig->lane->in_handler = false;
    free(attachment);
    free(head);
}

static void remember_data(player_t *player, oriel_reader_t message)
{
    oriel_control_header_t header;
    if (oriel_reader_copy(&message, &header, sizeof(header)) && header.sender == RIG_NEIGHBOUR) {
        REQUIRE(player->data_count < DATA_MAX);
        player->data[player->data_count++] = (data_t){header, message};
    }
}

static void post(rig_t *rig, unsigned argument, const oriel_reader_t *message)
{
    unsigned handler = argument % 2 == 0 ? ORIEL_AM_BATCH : ORIEL_AM_REPLY;
    rig_post(rig, handler, message);
    for (unsigned repeat = 0; repeat < argument / 2; repeat++) {
        oriel_lane_serve(rig->lane);
        rig_post(rig, handler, message);
    }
}

static void toggle_lock(player_t *player, unsigned argument)
{
    if (player->locked) {
        oriel_lock_word_release(&player->control->lock, player->mode);
        player->locked = false;
    } else {
        player->mode = argument % 2 == 0 ? ORIEL_LOCK_MODE_SHARED : ORIEL_LOCK_MODE_EXCLUSIVE;
        player->locked = oriel_lock_word_try_once(&player->control->lock, player->mode);
    }
}

/* No message may leave a stripe taken. */
static void toggle_stripes(player_t *player, oriel_stripe_set_t stripes)
{
    oriel_stripes_release(player->control, stripes & player->stripes);
    REQUIRE(oriel_stripes_try(player->control, stripes & ~player->stripes, 0));
    player->stripes ^= stripes;
}

static void use_staging(player_t *player, size_t size)
{
    player->rig->self->endpoints->staged[ORIEL_PACKET_REPLY] += size - player->staging;
    player->staging = size;
}

/* A program indexes its window with a notice, so that must be as true as an access. */
static bool take_notice(player_t *player)
{
    oriel_notice_t notice;
    if (!oriel_notices_pop(player->control, &notice)) {
        return false;
    }
    REQUIRE(notice.source == 0 && (notice.is_get == 0 || notice.is_get == 1));
    REQUIRE(notice.length == 0 ? notice.offset == 0
                               : rig_exposes(player->rig, notice.offset, notice.length));
    return true;
}

static void play(player_t *player, step_t step, const char *bytes)
{
    rig_t *rig = player->rig;
    size_t attached = oriel_min(step.attached, step.size);
    const oriel_reader_t message = {bytes, step.size - attached, bytes + step.size - attached,
                                    attached};
    switch (step.action % ACTION_COUNT) {
    case DELIVER:
        if (step.argument % ORIEL_AM_COUNT == ORIEL_AM_DATA) {
            remember_data(player, message);
        }
        deliver(rig, step.argument % ORIEL_AM_COUNT, message);
        break;
    case POST:
        post(rig, step.argument, &message);
        break;
    case SCRIBBLE:
        memcpy(rig->arena + step.attached, bytes, step.size);
        rig->arena_used = true;
        break;
    case POLL:
        oriel_lane_serve(rig->lane);
        break;
    case TOGGLE_LOCK:
        toggle_lock(player, step.argument);
        break;
    case TOGGLE_STRIPE:
        toggle_stripes(player, 1U << step.argument % ORIEL_STRIPE_COUNT);
        break;
    case TOGGLE_STAGING:
        use_staging(player, player->staging == 0 ? rig->self->endpoints->staged_max : 0);
        break;
    default:
        take_notice(player);
    }
}

/* No address of another lane ever comes, so a batch from one is the only task that may be left. */
static void check_tasks(const rig_t *rig)
{
    const oriel_inbox_t *inbox = rig_inbox(rig);
    ORIEL_LIST_FOR_EACH (node, &rig->lane->retries) {
        REQUIRE(inbox != NULL && node == &inbox->retry.node);
        REQUIRE(inbox->reply_lane != 0 && inbox->endpoint == NULL);
    }
}

/* With every obstacle gone, nothing may stay stalled, and the lock is what the inbox says. */
static void settle(player_t *player)
{
    oriel_lane_t *lane = player->rig->lane;
    if (player->locked) {
        toggle_lock(player, 0);
    }
    toggle_stripes(player, player->stripes);
    use_staging(player, 0);
    oriel_window_port(player->rig->window)->finished = true; /* queries may wait for these two */
    player->rig->net->closing = true;
    for (int polls = 0; polls < POLLS_AT_END; polls++) {
        do {
            oriel_lane_serve(lane);
        } while (take_notice(player));
    }
    check_tasks(player->rig);
    toggle_stripes(player, (1U << ORIEL_STRIPE_COUNT) - 1);

    oriel_inbox_t *inbox = rig_inbox(player->rig);
    bool holds = inbox != NULL && oriel_message_origin(inbox)->holds_lock;
    REQUIRE(oriel_lock_is_open(player->control->lock, ORIEL_LOCK_MODE_EXCLUSIVE) == !holds ||
            player->rig->self->health.failure != NULL);
}

/* The first that came with that number, or NULL. */
static const data_t *find_data(const player_t *player, uint64_t sequence)
{
    for (const data_t *data = player->data; data < player->data + player->data_count; data++) {
        if (data->header.sequence == sequence) {
            return data;
        }
    }
    return NULL;
}

/* The neighbour's data on topic 0 comes out in order, once for each number, up to the first gap. */
static unsigned take_data(const player_t *player)
{
    oriel_peer_t *sender = player->rig->neighbour;
    unsigned count = 0;
    char body[FUZZ_INPUT_MAX];
    const data_t *data;
    for (uint64_t sequence = 0; (data = find_data(player, sequence)) != NULL; sequence++) {
        if (data->header.topic == 0) {
            REQUIRE(oriel_control_message_take(sender, 0, oriel_body_of(body, data->body.left)) ==
                    ORIEL_TAKEN);
            REQUIRE(memcmp(body, data->body.next, data->body.left) == 0);
            count++;
        }
    }
    REQUIRE(oriel_control_message_take(sender, 0, oriel_body_of(body, 0)) == ORIEL_NOT_YET);
    return count;
}

/* An input is accepted if something came of it, and nothing was refused. */
static bool run(const char *input, size_t size)
{
    if (size == 0) {
        return false;
    }
    rig_t *rig = rig_begin((input[0] & 1) != 0);
    player_t player = {.rig = rig, .control = oriel_window_self(rig->window)->control};
    step_t step;
    for (size_t used = 1; size - used >= sizeof(step); used += step.size) {
        memcpy(&step, input + used, sizeof(step));
        used += sizeof(step);
        step.size = (uint16_t)oriel_min(step.size, size - used);
        play(&player, step, input + used);
    }
    settle(&player);
    REQUIRE(rig->link->applied <= RIG_BATCHES_SENT);
    bool effect = take_data(&player) > 0 || rig->answers > 0 || rig->link->applied > 0;
    bool accepted = effect && rig->neighbour->health.failure == NULL && !rig->refused &&
                    rig->self->health.failure == NULL;
    rig_end(rig);
    return accepted;
}

const fuzz_target_t fuzz_message = {"message", run, script_make_seeds};
