#include "sync/stall.h"

#include "base/clock.h"
#include "base/hash.h"
#include "sync/lock_word.h"
#include "sync/signal.h"
#include "window/offer.h"

#include <stdlib.h>

/* A rank with no progress thread answers only when it next calls Oriel. */
#define ANSWER_PATIENCE ORIEL_SECOND

/* How many ranks that are not mapped here one report asks. */
enum { INQUIRIES_MAX = 1024, LINKS_NAMED = 4 };

typedef struct report {
    oriel_window_t *window;
    oriel_text_t text;
    uint64_t topic;
    uint64_t deadline;
} report_t;

static oriel_standing_t read_standing(oriel_control_t *control, int size)
{
    oriel_standing_t standing = {.barriers = oriel_peek(&control->barriers)};
    bool exclusive;
    standing.waiters = oriel_lock_word_inspect(&control->lock, &exclusive);
    standing.exclusive = exclusive;
    for (int rank = 0; rank < size; rank++) {
        if (oriel_peek(&control->counters[oriel_holder_mark(rank)]) != 0) {
            oriel_roll_add(&standing.holders, rank);
        }
    }
    return standing;
}

oriel_standing_t oriel_stall_describe_port(oriel_port_t *port)
{
    oriel_window_t *window = oriel_window_of(port);
    oriel_standing_t standing = read_standing(oriel_window_self(window)->control, window->size);
    standing.done = window->done;
    return standing;
}

/* All that follows runs with the worker's lock. */

static void ask(const report_t *report, int rank)
{
    oriel_window_t *window = report->window;
    if (window->targets[rank].control == NULL) {
        oriel_inquire(&window->port, rank, oriel_window_offer(window, rank)->port, report->topic);
    }
}

/* False if the rank did not answer in time. */
static bool hear(const report_t *report, int rank, oriel_standing_t *standing)
{
    oriel_window_t *window = report->window;
    if (window->targets[rank].control != NULL) {
        *standing = read_standing(window->targets[rank].control, window->size);
        return true;
    }
    oriel_wait_t wait = {.worker = window->port.worker, .reported = true};
    oriel_note_t *note;
    while ((note = oriel_note_take(window->group->peers[rank], report->topic)) == NULL &&
           oriel_now() < report->deadline) {
        oriel_wait_step_locked(&wait);
    }
    bool heard = note != NULL && note->size == sizeof(*standing);
    if (heard) {
        memcpy(standing, note->body, sizeof(*standing));
    }
    free(note);
    return heard;
}

static void add_clause(report_t *report, const oriel_roll_t *roll, const char *verb_rest)
{
    if (roll->count > 0) {
        oriel_text_add(&report->text, "; ");
        oriel_text_add_roll(&report->text, roll);
        oriel_text_add(&report->text, " %s %s", roll->count > 1 ? "have" : "has", verb_rest);
    }
}

static void explain_barrier(report_t *report)
{
    oriel_window_t *window = report->window;
    int asked = (int)oriel_min((size_t)window->size, INQUIRIES_MAX);
    for (int rank = 0; rank < asked; rank++) {
        ask(report, rank);
    }
    unsigned own = oriel_peek(&oriel_window_self(window)->control->barriers);
    oriel_roll_t late = {0};
    oriel_roll_t silent = {0};
    for (int rank = 0; rank < asked; rank++) {
        oriel_standing_t standing;
        if (!hear(report, rank, &standing)) {
            oriel_roll_add(&silent, rank);
        } else if ((int)(standing.barriers - own) < 0) {
            oriel_roll_add(&late, rank);
        }
    }
    add_clause(report, &late, "not reached it");
    add_clause(report, &silent, "not answered, and may not have reached it");
    if (asked < window->size) {
        oriel_text_add(&report->text, "; ranks from %d on were not asked", asked);
    }
}

static void explain_lock(report_t *report, int rank)
{
    oriel_text_t *text = &report->text;
    oriel_standing_t standing;
    ask(report, rank);
    if (!hear(report, rank, &standing)) {
        oriel_text_add(text, "; rank %d has not answered who holds the lock on it", rank);
    } else if (standing.holders.count <= 0) {
        oriel_text_add(text, "; nobody holds the lock on rank %d", rank);
    } else {
        oriel_text_add(text, "; the lock on rank %d is held %s by ", rank,
                       standing.exclusive ? "exclusively" : "shared");
        oriel_text_add_roll(text, &standing.holders);
        oriel_text_add(text, ", with %u in its queue", standing.waiters);
    }
}

static void explain_post_or_complete(report_t *report, bool post)
{
    oriel_window_t *window = report->window;
    const oriel_rank_list_t *list = post ? &window->epoch.targets : &window->epoch.origins;
    oriel_roll_t late = {0};
    for (int i = 0; i < list->count; i++) {
        int rank = list->ranks[i];
        const oriel_target_t *target = &window->targets[rank];
        if (post ? !oriel_signal_reached(window, oriel_post_counter(rank), target->posts_seen)
                 : !oriel_signal_reached(window, oriel_complete_counter(rank),
                                         target->completes_seen)) {
            oriel_roll_add(&late, rank);
        }
    }
    add_clause(report, &late, post ? "not posted" : "not completed");
}

static void explain_stripes(report_t *report, int rank)
{
    const oriel_control_t *control = report->window->targets[rank].control;
    for (int i = 0; i < ORIEL_STRIPE_COUNT; i++) {
        unsigned holder = oriel_peek(&control->stripes[i].holder);
        if (holder != 0 && holder != (unsigned)report->window->rank + 1) {
            oriel_text_add(&report->text, "; rank %u is in the middle of one", holder - 1);
            return;
        }
    }
}

static void explain_outstanding(report_t *report)
{
    int named = 0;
    int gated = -1;
    ORIEL_LIST_FOR_EACH (node, &report->window->port.dirty_links) {
        const oriel_link_t *link = ORIEL_CONTAINER_OF(node, oriel_link_t, dirty_node);
        gated = gated < 0 && link->gate > link->applied ? link->rank : gated;
        if (named++ < LINKS_NAMED) {
            oriel_text_add(&report->text, "; %zu operation%s on rank %d %s outstanding",
                           link->calls, link->calls == 1 ? "" : "s", link->rank,
                           link->calls == 1 ? "is" : "are");
        }
    }
    if (named > LINKS_NAMED) {
        oriel_text_add(&report->text, ", as are some on %d more ranks", named - LINKS_NAMED);
    }
    if (gated >= 0) {
        explain_lock(report, gated);
    }
}

/* The other half of a cycle of locks. */
static void explain_own_locks(report_t *report)
{
    const oriel_window_t *window = report->window;
    oriel_roll_t locked = {0};
    for (int rank = 0; rank < window->size; rank++) {
        const oriel_link_t *link = oriel_window_link_if_any(window, rank);
        if ((oriel_peek(&window->targets[rank].rights) & ORIEL_MAY_FLUSH) != 0 &&
            (link == NULL || link->gate <= link->applied)) {
            oriel_roll_add(&locked, rank);
        }
    }
    if (locked.count > 0) {
        oriel_text_add(&report->text, "; this rank has locked ");
        oriel_text_add_roll(&report->text, &locked);
    }
}

static void explain(report_t *report, const oriel_wait_t *wait)
{
    static const char *const objects[] = {
        [ORIEL_CAUSE_FLUSH] = "operations to complete",
        [ORIEL_CAUSE_FENCE] = "all ranks to make this call",
        [ORIEL_CAUSE_POST] = "its targets to post",
        [ORIEL_CAUSE_COMPLETE] = "its origins to complete",
        [ORIEL_CAUSE_LOCK] = "a lock",
        [ORIEL_CAUSE_ATOMICITY] = "another accumulate to end",
        [ORIEL_CAUSE_NOTICE] = "a notified access",
        [ORIEL_CAUSE_ROOM] = "room for an operation or a notice",
    };
    oriel_text_add(&report->text, " for %s", objects[wait->cause]);
    if (wait->rank >= 0) {
        oriel_text_add(&report->text, " at rank %d", wait->rank);
    }
    if (wait->cause == ORIEL_CAUSE_FENCE) {
        explain_barrier(report);
    } else if (wait->cause == ORIEL_CAUSE_POST || wait->cause == ORIEL_CAUSE_COMPLETE) {
        explain_post_or_complete(report, wait->cause == ORIEL_CAUSE_POST);
    } else if (wait->cause == ORIEL_CAUSE_ATOMICITY) {
        explain_stripes(report, wait->rank);
    } else if (wait->cause == ORIEL_CAUSE_LOCK && wait->server == NULL) {
        explain_lock(report, wait->rank);
    }
    explain_outstanding(report);
    explain_own_locks(report);
}

void oriel_stall_report(const oriel_wait_t *wait)
{
    oriel_worker_t *worker = wait->worker;
    const char *call = oriel_call_current();
    double seconds = (double)worker->settings->stall_time / (double)ORIEL_SECOND;
    char line[1024];
    uint64_t now = oriel_now();
    report_t report = {.text = oriel_text_in(line, sizeof(line)),
                       .topic = oriel_hash_number(worker->presence->id, now),
                       .deadline = now + ANSWER_PATIENCE};

    oriel_worker_enter(worker);
    oriel_port_t *port = oriel_port_find(worker, wait->port_id, 0);
    if (port != NULL) {
        report.window = oriel_window_of(port);
        const oriel_label_t label = oriel_window_label(report.window);
        oriel_text_add(&report.text, "rank %d has waited %g s in %s on %s", port->rank, seconds,
                       call, label.text);
        report.window->guests++;
        explain(&report, wait);
        report.window->guests--;
    } else {
        oriel_text_add(&report.text,
                       "rank %d has waited %g s in %s for all ranks to make this call",
                       wait->own_rank, seconds, call);
        if (wait->rank >= 0) {
            oriel_text_add(&report.text, "; it has not heard from rank %d", wait->rank);
        }
    }
    oriel_worker_leave(worker);
    oriel_log(worker->log, "%s", line);
    oriel_call_begin(call);
}
