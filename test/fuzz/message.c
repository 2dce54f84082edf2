/*
 * The message decoders: batches, replies, notes, inquiries, tidings, offers and rings. An input is
 * a script of messages, and of the events that make a target hold a batch and take it up again.
 */
#include "notify/queue.h"
#include "rig.h"
#include "rma/stripes.h"
#include "script.h"
#include "sync/lock_word.h"
#include "transport/inbox.h"
#include "transport/note.h"

#include <stdlib.h>

enum { POLLS_AT_END = 4 };

/* What the script holds at present. */
typedef struct player {
    rig_t *rig;
    oriel_control_t *control;
    bool locked;
    oriel_lock_mode_t mode;
    oriel_stripe_set_t stripes;
    size_t staging;
} player_t;

/* The two parts are misaligned, have nothing after them, and are gone when the handler returns. */
static void deliver(rig_t *rig, unsigned handler, oriel_reader_t message)
{
    char *head = fuzz_copy(message.next - 1, message.left + 1);
    char *attachment = fuzz_copy(message.attachment - 1, message.attachment_size + 1);
    message.next = head + 1;
    message.attachment = message.attachment_size > 0 ? attachment + 1 : NULL;
    rig->worker->in_handler = true;
    rig->worker->receivers[handler].receive(rig->worker, &message);
    rig->worker->in_handler = false;
    free(attachment);
    free(head);
}

static void post(rig_t *rig, unsigned argument, const oriel_reader_t *message)
{
    unsigned handler = argument % 2 == 0 ? ORIEL_AM_BATCH : ORIEL_AM_REPLY;
    rig_post(rig, handler, message);
    for (unsigned repeat = 0; repeat < argument / 2; repeat++) {
        oriel_worker_serve(rig->worker);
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

static void use_staging(player_t *player, size_t packets)
{
    player->rig->self->endpoint->staged[ORIEL_PACKET_REPLY] += packets - player->staging;
    player->staging = packets;
}

/* A program indexes its window with a notice, so that must be as true as an access. */
static bool take_notice(player_t *player)
{
    oriel_notice_t notice;
    if (!oriel_notices_pop(player->control, 1, &notice)) {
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
        oriel_worker_serve(rig->worker);
        break;
    case TOGGLE_LOCK:
        toggle_lock(player, step.argument);
        break;
    case TOGGLE_STRIPE:
        toggle_stripes(player, 1U << step.argument % ORIEL_STRIPE_COUNT);
        break;
    case TOGGLE_STAGING:
        use_staging(player, player->staging == 0 ? rig->worker->packets_per_peer : 0);
        break;
    default:
        take_notice(player);
    }
}

/* With every obstacle gone, nothing may stay stalled, and the lock is what the inbox says. */
static void settle(player_t *player)
{
    oriel_worker_t *worker = player->rig->worker;
    if (player->locked) {
        toggle_lock(player, 0);
    }
    toggle_stripes(player, player->stripes);
    use_staging(player, 0);
    for (int polls = 0; polls < POLLS_AT_END; polls++) {
        do {
            oriel_worker_serve(worker);
        } while (take_notice(player));
    }
    REQUIRE(oriel_list_is_empty(&worker->stalled_inboxes));
    toggle_stripes(player, (1U << ORIEL_STRIPE_COUNT) - 1);

    const oriel_inbox_t *inbox = player->rig->window->port.channels[0].inbox;
    bool holds = inbox != NULL && inbox->lock_state != 0;
    REQUIRE(oriel_lock_is_open(player->control->lock, ORIEL_LOCK_MODE_EXCLUSIVE) == !holds ||
            player->rig->self->fate.failure != NULL);
}

static unsigned take_notes(rig_t *rig)
{
    unsigned count = 0;
    uint64_t next = 0;
    for (oriel_note_t *note; (note = oriel_note_take(rig->neighbour, 0)) != NULL; count++) {
        REQUIRE(note->header.sender == RIG_NEIGHBOUR && note->header.sequence >= next);
        next = note->header.sequence + 1;
        free(note);
    }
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
    bool effect = take_notes(rig) > 0 || rig->answers > 0 || rig->link->applied > 0;
    bool accepted = effect && rig->neighbour->fate.failure == NULL && !rig->refused &&
                    rig->self->fate.failure == NULL;
    rig_end(rig);
    return accepted;
}

const fuzz_target_t fuzz_message = {"message", run, script_make_seeds};
