#include "check/courier.h"

#include "base/clock.h"
#include "base/sanitizer.h"
#include "check/claim.h"
#include "check/clock.h"
#include "check/finding.h"
#include "check/serve.h"
#include "net/control_message.h"
#include "net/wait.h"

#include <stdlib.h>

/* The letters that may wait, in all. */
#define DUE_BYTES_MAX (256 * ORIEL_KIB)

oriel_queue_t *oriel_queue_of(oriel_watch_t *watch, int rank)
{
    oriel_queue_t *queue = watch->queues[rank];
    if (queue != NULL) {
        return queue;
    }
    queue = calloc(1, sizeof(*queue));
    if (queue == NULL) {
        (void)oriel_fail_no_memory("the race checker");
        return NULL;
    }
    queue->watch = watch;
    queue->rank = rank;
    oriel_list_init(&queue->held);
    oriel_list_init(&queue->open);
    oriel_list_init(&queue->due);
    oriel_list_append(&watch->used_queues, &queue->node);
    __atomic_store_n(&watch->queues[rank], queue, __ATOMIC_RELEASE);
    return queue;
}

static void clear_letter(oriel_queue_t *queue)
{
    queue->watch->checker->due_bytes -= queue->items.size;
    oriel_draft_clear(&queue->items);
    oriel_frozen_clock_release(queue->items_clock);
    queue->items_clock = NULL;
    queue->letter = (oriel_letter_t){0};
    oriel_list_remove(&queue->due);
}

void oriel_queue_free(oriel_queue_t *queue)
{
    clear_letter(queue);
    oriel_frozen_clock_release(queue->lock.clock);
    oriel_list_remove(&queue->node);
    free(queue);
}

static bool is_self(const oriel_queue_t *queue)
{
    return queue->rank == oriel_window_rank(queue->watch->window);
}

/* Letters to this rank itself come first. */
static void make_due(oriel_queue_t *queue)
{
    if (!oriel_list_is_linked(&queue->due)) {
        oriel_list_t *due = &queue->watch->checker->due;
        oriel_list_append(is_self(queue) ? due->next : due, &queue->due);
    }
}

static size_t add_runs(oriel_draft_t *draft, oriel_stretch_t stretch)
{
    size_t total = 0;
    for (size_t at = stretch.begin, size; at < stretch.end; at += size) {
        size = stretch.end - at;
        oriel_run_t runs[ORIEL_RUNS_MAX];
        runs[0] = (oriel_run_t){(ptrdiff_t)at, size, 1, 0};
        size_t count = stretch.type == NULL ? 1
                                            : oriel_datatype_runs(stretch.type, at, size, 1, runs,
                                                                  ORIEL_RUNS_MAX, &size);
        for (size_t i = 0; i < count; i++) {
            runs[i].offset += stretch.offset;
        }
        oriel_draft_add(draft, runs, count * sizeof(*runs));
        total += count;
    }
    return total;
}

void oriel_courier_add(oriel_queue_t *queue, const oriel_outset_t *outset, const oriel_use_t *use,
                       oriel_stretch_t stretch)
{
    if (stretch.begin >= stretch.end) {
        return;
    }
    oriel_checker_t *checker = queue->watch->checker;
    oriel_draft_t *items = &queue->items;
    const size_t start = items->size;
    oriel_item_t item = {.use = *use,
                         .site = outset->site->key,
                         .text_length = (uint32_t)strlen(outset->site->text),
                         .has_clock = outset->clock != queue->items_clock};
    oriel_draft_add(items, &item, sizeof(item));
    if (item.has_clock) {
        oriel_draft_add(items, outset->clock->words, checker->clock_length * sizeof(uint64_t));
        oriel_frozen_clock_release(queue->items_clock);
        queue->items_clock = oriel_frozen_clock_retain(outset->clock);
    }
    oriel_draft_add(items, outset->site->text, item.text_length);
    item.runs = add_runs(items, stretch);
    if (!items->is_cut) {
        memcpy(items->bytes + start, &item, sizeof(item));
    }
    checker->due_bytes += items->size - start;
    make_due(queue);
}

void oriel_courier_meet(oriel_queue_t *queue, oriel_points_t releases, oriel_points_t acquires)
{
    queue->letter.releases |= releases;
    queue->letter.acquires |= acquires;
    queue->watch->checker->is_releasing |= releases != 0;
    queue->watch->checker->is_acquiring |= acquires != 0;
    if ((releases | acquires) != 0) {
        make_due(queue);
    }
}

/* A letter whose answer is awaited. The user's callbacks may start the next one meanwhile. */
typedef struct errand {
    oriel_queue_t *queue;
    uint64_t topic;
    bool acquires;
    oriel_draft_t answer;
} errand_t;

static oriel_peer_t *peer_of(const oriel_queue_t *queue)
{
    return oriel_port_peer(oriel_window_port(queue->watch->window), queue->rank);
}

static bool post(const errand_t *errand, oriel_letter_t letter, const uint64_t *clock,
                 oriel_reader_t items)
{
    const oriel_queue_t *queue = errand->queue;
    oriel_port_t *port = oriel_window_port(queue->watch->window);
    letter.port_id = oriel_port_remote_id(port, queue->rank);
    const oriel_body_t body = {{{&letter, sizeof(letter)},
                                {oriel_at(clock, 0), letter.clock_length * sizeof(uint64_t)},
                                {oriel_at(items.next, 0), items.left}}};
    oriel_peer_t *peer = peer_of(queue);
    oriel_lane_t *lane = oriel_net_lane(oriel_port_net(port));
    oriel_lane_enter(lane);
    bool sent = !oriel_port_is_revoked(port) &&
                oriel_control_message_send(peer, ORIEL_AM_CHECK, errand->topic, body);
    oriel_lane_leave(lane);
    return sent;
}

static errand_t dispatch(oriel_queue_t *queue)
{
    oriel_checker_t *checker = queue->watch->checker;
    const uint64_t *clock = checker->outgoing;
    oriel_letter_t letter = queue->letter;
    letter.clock_length = checker->clock_length;
    letter.place = checker->place;
    const oriel_reader_t items = {.next = queue->items.bytes,
                                  .left = queue->items.is_cut ? 0 : queue->items.size};
    errand_t errand = {.queue = queue, .acquires = letter.acquires != 0};
    if (is_self(queue)) {
        oriel_letter_serve(checker, queue->watch, &letter, clock, items, &errand.answer);
    } else {
        errand.topic = oriel_checker_topic(checker);
        errand.topic = post(&errand, letter, clock, items) ? errand.topic : 0;
    }
    clear_letter(queue);
    return errand;
}

static bool may_answer(const oriel_checker_t *checker, const oriel_peer_t *peer)
{
    return !oriel_peer_is_gone(peer) && (checker->deadline == 0 || oriel_now() < checker->deadline);
}

static void await_answer(errand_t *errand)
{
    const oriel_queue_t *queue = errand->queue;
    const oriel_checker_t *checker = queue->watch->checker;
    oriel_peer_t *peer = peer_of(queue);
    oriel_lane_t *lane = oriel_net_lane(checker->net);
    oriel_lane_enter(lane);
    const oriel_endpoint_t *endpoint = oriel_endpoint_find(lane, peer, 0);
    if (endpoint != NULL) {
        oriel_wait_t wait = oriel_wait_for_server(oriel_window_port(queue->watch->window),
                                                  ORIEL_CAUSE_FLUSH, queue->rank, endpoint);
        oriel_draft_t *answer = &errand->answer;
        while ((answer->bytes =
                    oriel_control_message_take_any(peer, errand->topic, &answer->size)) == NULL &&
               may_answer(checker, peer) && oriel_wait_step_locked(&wait) == ORIEL_OK) {
        }
    }
    oriel_lane_leave(lane);
}

static void take_findings(oriel_watch_t *watch, oriel_reader_t *reader)
{
    uint64_t head[2];
    const char *text;
    while (oriel_reader_copy(reader, head, sizeof(head)) && head[1] - 1 < ORIEL_FINDING_MAX &&
           (text = oriel_reader_take(reader, head[1])) != NULL && text[head[1] - 1] == '\0') {
        oriel_finding_queue(watch->checker, watch, head[0], text);
    }
}

/* Without an answer, the target may lack a use or a clock, so that order is unknown from now on. */
static void take_answer(const errand_t *errand)
{
    oriel_queue_t *queue = errand->queue;
    oriel_checker_t *checker = queue->watch->checker;
    oriel_reader_t reader = {.next = errand->answer.bytes,
                             .left = errand->answer.is_cut ? 0 : errand->answer.size};
    oriel_answer_t answer = {0};
    const void *clock = oriel_reader_copy(&reader, &answer, sizeof(answer)) &&
                                answer.clock_length <= reader.left / sizeof(uint64_t)
                            ? oriel_reader_take(&reader, answer.clock_length * sizeof(uint64_t))
                            : NULL;
    queue->is_post_unknown =
        clock != NULL &&
        (answer.posted == 0 || !oriel_clock_has_passed(checker, answer.place, answer.posted));
    if (errand->acquires || clock == NULL) {
        oriel_clock_take_in(checker, clock, answer.clock_length);
    }
    take_findings(queue->watch, &reader);
}

static void finish(errand_t *errand)
{
    if (errand->topic != 0) {
        await_answer(errand);
    }
    take_answer(errand);
    oriel_draft_clear(&errand->answer);
}

static oriel_queue_t *due_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_queue_t, due);
}

/* Many letters travel at once, so that their round trips overlap. */
static void send_all(oriel_checker_t *checker)
{
    while (!oriel_list_is_empty(&checker->due)) {
        errand_t errands[64];
        size_t count = 0;
        while (count < ORIEL_COUNT_OF(errands) && !oriel_list_is_empty(&checker->due)) {
            errands[count++] = dispatch(due_at(checker->due.next));
        }
        for (size_t i = 0; i < count; i++) {
            finish(&errands[i]);
        }
    }
}

/*
 * A clock may reach one target before another has the uses that it shows as ended. No rank can rely
 * on it so early, since the call that it stands for is made only after all answers have come.
 */
void oriel_courier_deliver(oriel_checker_t *checker, bool thorough)
{
    if (checker->is_releasing) {
        oriel_clock_hand_on(checker, checker->outgoing);
    }
    bool sends_all = thorough || checker->is_releasing || checker->is_acquiring ||
                     checker->due_bytes > DUE_BYTES_MAX;
    checker->is_releasing = false;
    checker->is_acquiring = false;
    while (!oriel_list_is_empty(&checker->due) && is_self(due_at(checker->due.next))) {
        errand_t errand = dispatch(due_at(checker->due.next));
        finish(&errand);
    }
    if (sends_all) {
        send_all(checker);
    }
}

void oriel_turn_begin(oriel_checker_t *checker)
{
    oriel_sanitizer_pause();
    pthread_mutex_lock(&checker->turn);
}

void oriel_turn_end(oriel_checker_t *checker)
{
    pthread_mutex_unlock(&checker->turn);
    oriel_findings_publish(checker);
    oriel_sanitizer_resume();
}
