#include "epoch/stall.h"

#include "base/clock.h"
#include "base/hash.h"
#include "epoch/condition.h"
#include "epoch/epoch.h"
#include "net/attendance.h"
#include "path/diagnosis.h"
#include "window/label.h"

/* A rank with no progress thread answers only when it next calls Oriel. */
#define ANSWER_PATIENCE ORIEL_SECOND

enum { RANKS_ASKED_MAX = 1024, BACKLOGS_NAMED = 4, RANKS_IDENTIFIED = 4 };

typedef struct report {
    oriel_window_t *window;
    oriel_text_t text;
    uint64_t topic;
    uint64_t deadline;
    int backlogs;
    int awaited_lock; /* the first rank whose lock is not granted yet, or -1 */
    int own_rank;
    int named[RANKS_IDENTIFIED]; /* the first other ranks in the text */
    int named_count;
} report_t;

/* Returns `rank`, which is about to be written. */
static int name(report_t *report, int rank)
{
    bool known = rank == report->own_rank;
    for (int i = 0; i < report->named_count; i++) {
        known |= report->named[i] == rank;
    }
    if (!known && report->named_count < RANKS_IDENTIFIED) {
        report->named[report->named_count++] = rank;
    }
    return rank;
}

static void add_ranks(report_t *report, const oriel_rank_sample_t *ranks)
{
    for (size_t i = 0; i < oriel_min((size_t)ranks->count, ORIEL_COUNT_OF(ranks->first)); i++) {
        name(report, ranks->first[i]);
    }
    oriel_text_add_ranks(&report->text, ranks);
}

/* Without a port, only this rank is known. A lock's holders are as another rank has listed them. */
static void add_identities(report_t *report, const oriel_net_t *net, const oriel_port_t *port)
{
    oriel_text_add(&report->text, " [rank %d is ", report->own_rank);
    oriel_text_add_identity(&report->text, oriel_net_identity(net));
    for (int i = 0; port != NULL && i < report->named_count; i++) {
        int rank = report->named[i];
        if (rank >= 0 && rank < oriel_port_size(port)) {
            const oriel_identity_t identity = oriel_port_identity(port, rank);
            oriel_text_add(&report->text, "; rank %d is ", rank);
            oriel_text_add_identity(&report->text, &identity);
        }
    }
    oriel_text_add(&report->text, "]");
}

static void add_clause(report_t *report, const oriel_rank_sample_t *ranks, const char *verb_rest)
{
    if (ranks->count > 0) {
        oriel_text_add(&report->text, "; ");
        add_ranks(report, ranks);
        oriel_text_add(&report->text, " %s %s", ranks->count > 1 ? "have" : "has", verb_rest);
    }
}

static void add_absentees(report_t *report, const oriel_rank_sample_t *late,
                          const oriel_rank_sample_t *silent)
{
    add_clause(report, late, "not reached it");
    add_clause(report, silent, "not answered, and may not have reached it");
}

static bool hear(const report_t *report, int rank, int subject, oriel_port_status_t *status)
{
    return oriel_target_hear(oriel_window_target(report->window, rank), subject, report->topic,
                             report->deadline, status);
}

/* Returns how many ranks it has asked. */
static int ask_all(const report_t *report, int subject)
{
    int asked = (int)oriel_min((size_t)oriel_window_size(report->window), RANKS_ASKED_MAX);
    for (int rank = 0; rank < asked; rank++) {
        oriel_target_ask(oriel_window_target(report->window, rank), subject, report->topic);
    }
    return asked;
}

static void explain_barrier(report_t *report)
{
    oriel_window_t *window = report->window;
    int asked = ask_all(report, -1);
    unsigned own = oriel_control_barriers(oriel_window_control(window));
    oriel_rank_sample_t late = {0};
    oriel_rank_sample_t silent = {0};
    for (int rank = 0; rank < asked; rank++) {
        oriel_port_status_t status;
        if (!hear(report, rank, -1, &status)) {
            oriel_rank_sample_add(&silent, rank);
        } else if ((int)(status.barriers - own) < 0) {
            oriel_rank_sample_add(&late, rank);
        }
    }
    add_absentees(report, &late, &silent);
    if (asked < oriel_window_size(window)) {
        oriel_text_add(&report->text, "; ranks from %d on were not asked", asked);
    }
}

/* A lock that a NIC takes leaves no mark at the target, so only its holders know. */
static void find_holders(const report_t *report, int subject, oriel_rank_sample_t *holders)
{
    for (int rank = 0, asked = ask_all(report, subject); rank < asked; rank++) {
        oriel_port_status_t status;
        if (hear(report, rank, subject, &status) && status.holds_subject) {
            oriel_rank_sample_add(holders, rank);
        }
    }
}

static void explain_lock(report_t *report, int rank)
{
    oriel_text_t *text = &report->text;
    oriel_port_status_t status;
    oriel_target_ask(oriel_window_target(report->window, name(report, rank)), -1, report->topic);
    if (!hear(report, rank, -1, &status)) {
        oriel_text_add(text, "; rank %d has not answered who holds the lock on it", rank);
        return;
    }
    bool marked = !oriel_targets_lock_by_nic(oriel_window_targets(report->window));
    if (!marked) {
        find_holders(report, rank, &status.holders);
    }
    if (status.holders.count <= 0) {
        oriel_text_add(text, "; nobody %sholds the lock on rank %d",
                       marked ? "" : "who has answered ", rank);
    } else {
        oriel_text_add(text, "; the lock on rank %d is held %s by ", rank,
                       status.exclusive ? "exclusively" : "shared");
        add_ranks(report, &status.holders);
        oriel_text_add(text, ", with %u in its queue", status.waiters);
    }
}

static void explain_post_or_complete(report_t *report, bool post)
{
    oriel_window_t *window = report->window;
    const oriel_epoch_t *epoch = oriel_epoch_of(window);
    const oriel_control_t *control = oriel_window_control(window);
    const int *ranks = post ? oriel_epoch_targets(window) : oriel_epoch_origins(window);
    oriel_rank_sample_t late = {0};
    for (int i = 0; i < (post ? epoch->target_count : epoch->origin_count); i++) {
        const oriel_member_t *member = &epoch->members[ranks[i]];
        if (post ? !oriel_has_counted(oriel_control_posts(control, ranks[i]), member->posts_seen)
                 : !oriel_has_counted(oriel_control_completes(control, ranks[i]),
                                      member->completes_seen)) {
            oriel_rank_sample_add(&late, ranks[i]);
        }
    }
    add_clause(report, &late, post ? "not posted" : "not completed");
}

static void add_backlog(const oriel_backlog_t *backlog, void *arg)
{
    report_t *report = arg;
    if (report->awaited_lock < 0 && backlog->awaits_grant) {
        report->awaited_lock = backlog->rank;
    }
    if (report->backlogs++ < BACKLOGS_NAMED) {
        bool one = backlog->accesses == 1;
        oriel_text_add(&report->text, "; %zu operation%s on rank %d %s unflushed",
                       backlog->accesses, one ? "" : "s", name(report, backlog->rank),
                       one ? "is" : "are");
    }
}

static void explain_outstanding(report_t *report)
{
    oriel_targets_visit_backlogs(oriel_window_targets(report->window), add_backlog, report);
    if (report->backlogs > BACKLOGS_NAMED) {
        oriel_text_add(&report->text, ", as are some on %d more ranks",
                       report->backlogs - BACKLOGS_NAMED);
    }
    if (report->awaited_lock >= 0) {
        explain_lock(report, report->awaited_lock);
    }
}

/* These are the other half of a cycle of locks. */
static void explain_own_locks(report_t *report)
{
    oriel_window_t *window = report->window;
    const oriel_epoch_t *epoch = oriel_epoch_of(window);
    oriel_rank_sample_t locked = {0};
    for (int rank = 0; epoch->state == ORIEL_EPOCH_LOCK && rank < oriel_window_size(window);
         rank++) {
        if (oriel_epoch_allows(window, rank, ORIEL_MAY_FLUSH) &&
            !oriel_target_awaits_grant(oriel_window_target(window, rank))) {
            oriel_rank_sample_add(&locked, rank);
        }
    }
    if (locked.count > 0) {
        oriel_text_add(&report->text, "; this rank has locked ");
        add_ranks(report, &locked);
    }
}

static void explain(report_t *report, const oriel_stall_t *stall)
{
    static const char *const objects[] = {
        [ORIEL_CAUSE_FLUSH] = "operations to complete",
        [ORIEL_CAUSE_FENCE] = "all ranks to make this call",
        [ORIEL_CAUSE_POST] = "its targets to post",
        [ORIEL_CAUSE_COMPLETE] = "its origins to complete",
        [ORIEL_CAUSE_LOCK] = "a lock",
        [ORIEL_CAUSE_ATOMICITY] = "another accumulate to end",
        [ORIEL_CAUSE_ROOM] = "room for an operation or a notice",
    };
    if (stall->cause == ORIEL_CAUSE_NOTICE) {
        oriel_condition_describe(report->window, stall->condition, &report->text);
    } else {
        oriel_text_add(&report->text, " for %s", objects[stall->cause]);
    }
    if (stall->rank >= 0) {
        oriel_text_add(&report->text, " at rank %d", name(report, stall->rank));
    }
    if (stall->cause == ORIEL_CAUSE_FENCE) {
        explain_barrier(report);
    } else if (stall->cause == ORIEL_CAUSE_POST || stall->cause == ORIEL_CAUSE_COMPLETE) {
        explain_post_or_complete(report, stall->cause == ORIEL_CAUSE_POST);
    } else if (stall->cause == ORIEL_CAUSE_ATOMICITY) {
        int holder = oriel_target_stripe_holder(oriel_window_target(report->window, stall->rank));
        if (holder >= 0) {
            oriel_text_add(&report->text, "; rank %d is in the middle of one",
                           name(report, holder));
        }
    } else if (stall->cause == ORIEL_CAUSE_LOCK && !stall->for_reply) {
        explain_lock(report, stall->rank);
    }
    explain_outstanding(report);
    explain_own_locks(report);
}

/* `group` is NULL while its members do not know each other yet. */
static void explain_collective(report_t *report, const oriel_port_t *group, int awaited)
{
    oriel_text_add(&report->text, " for all ranks to make this call");
    oriel_attendance_t found = {0};
    if (group != NULL) {
        found = oriel_attendance_take(group, report->topic, report->deadline);
    }
    add_absentees(report, &found.late, &found.silent);
    /* Otherwise that rank may well be waiting for the same ones. */
    if (awaited >= 0 && found.late.count + found.silent.count == 0) {
        oriel_text_add(&report->text, "; it has not heard from rank %d", name(report, awaited));
    }
    if (found.count > 0 && found.count < oriel_port_size(group)) {
        oriel_text_add(&report->text, "; only ranks %d to %d were asked", found.first,
                       found.first + found.count - 1);
    }
}

void oriel_stall_report(oriel_net_t *net, const oriel_stall_t *stall)
{
    const char *call = oriel_call_current();
    char line[2000];
    uint64_t now = oriel_now();
    report_t report = {.text = oriel_text_in(line, sizeof(line)),
                       .topic = oriel_hash_number(oriel_net_id(net), now),
                       .deadline = now + ANSWER_PATIENCE,
                       .awaited_lock = -1,
                       .own_rank = stall->own_rank};
    oriel_text_add(&report.text, "rank %d has waited %g s in %s", stall->own_rank,
                   (double)oriel_net_settings(net)->stall_time / (double)ORIEL_SECOND,
                   stall->in_host ? "a request" : oriel_net_name_call(net, call));
    oriel_port_t *port = oriel_port_visit(net, stall->port_id);
    if (port != NULL) {
        report.window = oriel_window_of(port);
        const oriel_label_t label = oriel_window_label(report.window);
        oriel_text_add(&report.text, " on %s", label.text);
        explain(&report, stall);
        add_identities(&report, net, port);
        oriel_port_end_visit(port);
    } else {
        const oriel_port_t *group =
            stall->group != NULL && oriel_port_id(stall->group) != 0 ? stall->group : NULL;
        explain_collective(&report, group, stall->rank);
        add_identities(&report, net, group);
    }
    oriel_log(oriel_net_log(net), "%s", line);
    oriel_call_begin(call);
}
