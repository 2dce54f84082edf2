#include "check/serve.h"

#include "check/clock.h"
#include "check/finding.h"
#include "check/shadow.h"
#include "check/stores.h"
#include "check/wording.h"
#include "net/control_message.h"
#include "path/range.h"
#include "window/label.h"

#include <stdlib.h>

typedef struct reading {
    oriel_watch_t *watch;
    size_t clock_length; /* the origin's, which differs if it belongs to another job */
    uint64_t *clock;     /* of the last item, in this rank's length */
    oriel_draft_t *answer;
} reading_t;

static void add_finding(const reading_t *reading, uint64_t key, const char *text)
{
    const uint64_t head[2] = {key, strlen(text) + 1};
    oriel_draft_add(reading->answer, head, sizeof(head));
    oriel_draft_add(reading->answer, text, head[1]);
}

static void note_race(const oriel_race_t *race, void *arg)
{
    const reading_t *reading = arg;
    const oriel_event_t *events[] = {race->older, race->newer};
    for (size_t i = 0; i < ORIEL_COUNT_OF(events); i++) {
        events[i]->site->shares_buffer |= oriel_use_is_local(&events[i]->use);
    }
    uint64_t key = oriel_finding_key("race", race->older->site, race->newer->site);
    if (oriel_finding_is_new(reading->watch->checker, key, ORIEL_STAGE_FOUND)) {
        char bytes[ORIEL_FINDING_MAX];
        oriel_text_t text = oriel_text_in(bytes, sizeof(bytes));
        oriel_describe_race(reading->watch, race, &text);
        add_finding(reading, key, bytes);
    }
}

static void note_false_no_put(const reading_t *reading, const oriel_event_t *event)
{
    const oriel_watch_t *watch = reading->watch;
    uint64_t key = oriel_finding_key("no put", watch->no_put, event->site);
    if (oriel_finding_is_new(watch->checker, key, ORIEL_STAGE_FOUND)) {
        char bytes[ORIEL_FINDING_MAX];
        oriel_text_t text = oriel_text_in(bytes, sizeof(bytes));
        oriel_text_add(&text, "race: %s on rank %d asserts %sNOPUT, but %s on rank %d writes ",
                       watch->no_put->text, oriel_watch_own_rank(watch),
                       oriel_assert_prefix(watch->checker), event->site->text, event->use.rank);
        oriel_describe_bytes(watch, &event->use, oriel_rows_hull(event->rows), &text);
        oriel_text_add(&text, ". Drop the assert.");
        add_finding(reading, key, bytes);
    }
}

static void note_false_no_locks(const reading_t *reading, const oriel_event_t *event)
{
    const oriel_watch_t *watch = reading->watch;
    uint64_t key = oriel_finding_key("no locks", event->site, NULL);
    if (oriel_finding_is_new(watch->checker, key, ORIEL_STAGE_FOUND)) {
        char bytes[ORIEL_FINDING_MAX];
        oriel_text_t text = oriel_text_in(bytes, sizeof(bytes));
        oriel_text_add(&text,
                       "race: %s on rank %d locks %s at rank %d, which has given the hint "
                       "no_locks. Drop the hint.",
                       event->site->text, event->use.rank, oriel_window_label(watch->window).text,
                       oriel_watch_own_rank(watch));
        add_finding(reading, key, bytes);
    }
}

/* MPI's no_locks speaks of all locks on a rank's part, and Oriel's only of the rank's own calls. */
static void check_promises(const reading_t *reading, const oriel_event_t *event)
{
    oriel_watch_t *watch = reading->watch;
    const oriel_use_t *use = &event->use;
    if (oriel_use_is_lock(use)) {
        if (watch->checker->is_hosted && oriel_window_has_no_locks(watch->window)) {
            note_false_no_locks(reading, event);
        }
    } else if (oriel_use_writes(use) && !oriel_use_is_local(use)) {
        if (watch->no_put != NULL && use->style != ORIEL_STYLE_LOCK) {
            note_false_no_put(reading, event);
        }
        for (size_t i = 0; i < event->rows_count; i++) {
            oriel_stores_excuse(watch, &event->rows[i]);
        }
    }
}

/* Leaves out the rows that this rank does not expose, which it refuses. */
static size_t locate(const oriel_watch_t *watch, const oriel_use_t *use, const char *runs,
                     size_t run_count, oriel_rows_t *rows)
{
    const oriel_target_t *self = oriel_window_self(watch->window);
    uintptr_t base = oriel_use_is_local(use)  ? 0
                     : oriel_use_is_lock(use) ? (uintptr_t)watch
                                              : (uintptr_t)oriel_window_base(watch->window);
    size_t count = 0;
    for (size_t i = 0; i < run_count; i++) {
        oriel_run_t run;
        oriel_span_t span;
        size_t size;
        memcpy(&run, runs + i * sizeof(run), sizeof(run));
        if (oriel_runs_measure(&run, 1, &span, &size) &&
            (oriel_use_is_local(use) || oriel_use_is_lock(use) ||
             oriel_target_exposes(self, 0, span, ORIEL_SPAN_HULL) ||
             oriel_target_exposes_runs(self, 0, &run, 1))) {
            rows[count++] = oriel_rows_of(&run, base);
        }
    }
    return count;
}

static void leave_clock(uint64_t *clock, const oriel_event_t *event, size_t length, uint64_t tick)
{
    oriel_clock_merge(clock, event->clock, length);
    clock[event->use.place] = oriel_max(clock[event->use.place], tick);
    clock[ORIEL_CLOCK_BLIND] |= event->use.is_blind;
}

/*
 * A loop that polls a flag ends with a load, and may not get to its oriel_sync() at all. So a rank
 * that has been seen to poll may know of all that precedes the flag as soon as that is here.
 */
static void raise_flags(oriel_watch_t *watch, const oriel_event_t *event)
{
    oriel_checker_t *checker = watch->checker;
    const oriel_use_t *use = &event->use;
    for (oriel_points_t left = use->flags; left != 0; left &= left - 1) {
        leave_clock(oriel_watch_point(watch, __builtin_ctzll(left)), event, checker->clock_length,
                    use->began);
    }
    if (use->flags != 0 && watch->is_polled) {
        leave_clock(checker->flagged, event, checker->clock_length, use->began - 1);
        checker->has_flagged = true;
    }
}

static void record(reading_t *reading, const oriel_item_t *item, const char *text, const char *runs)
{
    oriel_watch_t *watch = reading->watch;
    oriel_rows_t *rows = malloc(item->runs * sizeof(*rows));
    oriel_event_t event = {.use = item->use,
                           .site = oriel_site_from(item->site, text, item->text_length),
                           .chapter = &watch->chapter,
                           .clock = reading->clock,
                           .rows = rows};
    if (reading->clock_length != watch->checker->clock_length) {
        event.use.is_blind = true;
        event.use.place = watch->checker->place;
    }
    raise_flags(watch, &event);
    event.rows_count = rows != NULL ? locate(watch, &event.use, runs, item->runs, rows) : 0;
    if (event.rows_count > 0) {
        oriel_history_add(&watch->checker->history, &event, note_race, reading);
        oriel_shadow_add(watch, &event);
        check_promises(reading, &event);
    }
    free(rows);
}

static bool is_well_formed(const oriel_item_t *item, const reading_t *reading, size_t room)
{
    const oriel_use_t *use = &item->use;
    return use->kind < ORIEL_USE_KINDS && use->element < ORIEL_ELEMENT_COUNT &&
           use->op < ORIEL_OP_COUNT && use->place < reading->clock_length && item->runs > 0 &&
           item->runs <= room / sizeof(oriel_run_t);
}

static bool read_item(reading_t *reading, oriel_reader_t *reader)
{
    oriel_item_t item;
    if (!oriel_reader_copy(reader, &item, sizeof(item)) ||
        !is_well_formed(&item, reading, reader->left)) {
        return false;
    }
    size_t clock_size = item.has_clock ? reading->clock_length * sizeof(uint64_t) : 0;
    const char *clock = oriel_reader_take(reader, clock_size);
    const char *text = oriel_reader_take(reader, item.text_length);
    const char *runs = oriel_reader_take(reader, item.runs * sizeof(oriel_run_t));
    if (clock == NULL || text == NULL || runs == NULL) {
        return false;
    }
    if (reading->clock_length == reading->watch->checker->clock_length) {
        memcpy(reading->clock, clock, clock_size);
    }
    record(reading, &item, text, runs);
    return true;
}

static void count_notification(oriel_watch_t *watch, const oriel_letter_t *letter, unsigned counter)
{
    size_t length = watch->checker->clock_length;
    oriel_tally_t *tally = &watch->tallies[counter];
    tally->has_several_origins |=
        letter->clock_length != length || (tally->count > 0 && tally->place != letter->place);
    tally->place = letter->place;
    tally->count++;
    memcpy(oriel_watch_previous_point(watch, counter),
           oriel_watch_point(watch, ORIEL_POINT_COUNTERS + (int)counter),
           length * sizeof(uint64_t));
}

/* Leaves the origin's clock at its points, and gathers those that it asks for in `acquired`. */
static void meet(oriel_watch_t *watch, const oriel_letter_t *letter, const void *clock,
                 uint64_t *acquired)
{
    size_t length = watch->checker->clock_length;
    for (oriel_points_t left = letter->releases; left != 0; left &= left - 1) {
        int number = __builtin_ctzll(left);
        if (number >= ORIEL_POINT_COUNTERS && number < ORIEL_POINT_FLAGS) {
            count_notification(watch, letter, (unsigned)(number - ORIEL_POINT_COUNTERS));
        }
        uint64_t *point = oriel_watch_point(watch, number);
        if (letter->clock_length == length) {
            oriel_clock_merge(point, clock, length);
        } else {
            point[ORIEL_CLOCK_BLIND] = true;
        }
    }
    for (oriel_points_t left = letter->acquires; left != 0; left &= left - 1) {
        oriel_clock_merge(acquired, oriel_watch_point(watch, __builtin_ctzll(left)), length);
    }
}

void oriel_letter_serve(oriel_checker_t *checker, oriel_watch_t *watch,
                        const oriel_letter_t *letter, const void *clock, oriel_reader_t items,
                        oriel_draft_t *answer)
{
    size_t length = checker->clock_length;
    uint64_t *clocks = calloc(2 * length, sizeof(uint64_t));
    if (clocks == NULL) {
        answer->is_cut = true;
        return;
    }
    oriel_answer_t head = {.clock_length = length, .place = checker->place};
    pthread_mutex_lock(&checker->mutex);
    head.is_claimed_already =
        letter->claim != 0 && !oriel_finding_is_new(checker, letter->claim, ORIEL_STAGE_CLAIMED);
    if (watch != NULL) {
        head.posted = watch->posted;
        meet(watch, letter, clock, clocks);
    } else if (letter->acquires != 0) {
        oriel_clock_merge(clocks, checker->released, length);
    }
    oriel_draft_add(answer, &head, sizeof(head));
    oriel_draft_add(answer, clocks, length * sizeof(uint64_t));
    reading_t reading = {watch, letter->clock_length, clocks + length, answer};
    while (watch != NULL && read_item(&reading, &items)) {
    }
    pthread_mutex_unlock(&checker->mutex);
    free(clocks);
}

/* An answer that is empty makes the origin's clock blind. */
static bool answer_letter(oriel_peer_t *sender, uint64_t topic, oriel_reader_t body)
{
    oriel_net_t *net = oriel_peer_net(sender);
    oriel_draft_t answer = {0};
    oriel_letter_t letter;
    if (oriel_reader_copy(&body, &letter, sizeof(letter)) &&
        letter.clock_length <= body.left / sizeof(uint64_t)) {
        const void *clock = oriel_reader_take(&body, letter.clock_length * sizeof(uint64_t));
        const oriel_port_t *port = oriel_port_find(net, letter.port_id);
        oriel_watch_t *watch = port != NULL ? oriel_window_watch(oriel_window_of(port)) : NULL;
        if (watch != NULL && watch->syncs > 0 && letter.releases == 0 &&
            (letter.acquires & ORIEL_POINT(ORIEL_POINT_SYNC)) != 0) {
            return false; /* the origin may have fetched a flag whose clock is yet to be left */
        }
        oriel_letter_serve(oriel_net_checker(net), watch, &letter, clock, body, &answer);
    }
    if (!oriel_peer_has_left(sender) &&
        !oriel_control_message_send(sender, ORIEL_AM_DATA, topic,
                                    oriel_body_of(answer.bytes, answer.is_cut ? 0 : answer.size))) {
        oriel_net_fail_self(net, "it had no memory to send a message");
    }
    oriel_draft_clear(&answer);
    return true;
}

void oriel_letter_receive(oriel_lane_t *lane, oriel_reader_t *reader)
{
    if (oriel_net_checker(oriel_lane_net(lane)) != NULL) {
        oriel_control_message_defer(lane, reader, answer_letter);
    }
}
