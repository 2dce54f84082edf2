#include "check/checker.h"

#include "base/clock.h"
#include "base/sanitizer.h"
#include "base/sparse.h"
#include "check/active.h"
#include "check/claim.h"
#include "check/clock.h"
#include "check/courier.h"
#include "check/finding.h"
#include "check/order.h"
#include "check/question.h"
#include "check/shadow.h"
#include "check/stores.h"
#include "check/sync.h"
#include "check/ticket.h"
#include "check/watchdog.h"
#include "check/wording.h"
#include "check/wrapper.h"
#include "epoch/departure.h"
#include "group/collective.h"
#include "window/label.h"
#include "window/lifecycle.h"
#include "window/paths.h"

#include <dlfcn.h>
#include <stdlib.h>

/* A host may let other ranks close their contexts while this one still sends them letters. */
#define PATIENCE_AT_CLOSE (2 * ORIEL_SECOND)

/* Without a clock after this long, the rank goes on blind. */
#define PATIENCE_FOR_CLOCK (10 * ORIEL_SECOND)

/* A program that uses Oriel's own groups may still have an MPI beside them. */
static bool sees_all_order(const oriel_checker_config_t *config)
{
    return config->passes_clocks ||
           (!config->is_hosted && dlsym(RTLD_DEFAULT, "PMPI_Init") == NULL);
}

static void init(oriel_checker_t *checker)
{
    checker->paths[0] = &oriel_check_wrapper;
    for (size_t i = 0; oriel_paths[i] != NULL; i++) {
        checker->paths[i + 1] = oriel_paths[i];
    }
    checker->turn = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    checker->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    oriel_list_init(&checker->watches);
    oriel_list_init(&checker->due);
    oriel_list_init(&checker->tickets);
    oriel_list_init(&checker->findings);
    oriel_history_init(&checker->history);
}

/* Ranks that do not know their rank in the job share one word of the clock, which is blind. */
oriel_status_t oriel_checker_create(oriel_net_t *net, const oriel_checker_config_t *config,
                                    oriel_checker_t **checker_p)
{
    bool has_rank = config->job_rank >= 0 && config->job_rank < config->job_size;
    size_t length = 1 + (has_rank ? (size_t)config->job_size : 1);
    oriel_checker_t *checker = calloc(1, sizeof(*checker) + 4 * length * sizeof(uint64_t));
    if (checker == NULL) {
        return oriel_fail_no_memory("the race checker");
    }
    init(checker);
    checker->net = net;
    checker->is_hosted = config->is_hosted;
    checker->clock_length = length;
    checker->place = 1 + (has_rank ? (uint32_t)config->job_rank : 0);
    checker->clock = (uint64_t *)(checker + 1);
    checker->outgoing = checker->clock + length;
    checker->released = checker->outgoing + length;
    checker->flagged = checker->released + length;
    checker->clock[ORIEL_CLOCK_BLIND] = !has_rank || !sees_all_order(config);
    oriel_status_t status = oriel_shadow_open(checker);
    if (status != ORIEL_OK) {
        free(checker);
        return status;
    }
    oriel_clocks_count(1);
    *checker_p = checker;
    return ORIEL_OK;
}

const oriel_path_ops_t *const *oriel_checker_paths(const oriel_checker_t *checker)
{
    return checker->paths;
}

void oriel_checker_destroy(oriel_checker_t *checker)
{
    if (checker != NULL) {
        oriel_clocks_count(-1);
        oriel_shadow_close(checker);
        oriel_findings_forget(checker);
        oriel_frozen_clock_release(checker->frozen);
        free(checker);
    }
}

/* A watch is followed by its meeting points and its queues, of which few are ever touched. */
static size_t watch_size(const oriel_checker_t *checker, const oriel_window_t *window)
{
    return sizeof(oriel_watch_t) + ORIEL_WATCH_CLOCKS * checker->clock_length * sizeof(uint64_t) +
           (size_t)oriel_window_size(window) * sizeof(oriel_queue_t *);
}

static bool watch_window(oriel_checker_t *checker, oriel_window_t *window)
{
    oriel_watch_t *watch = oriel_sparse_allocate(watch_size(checker, window));
    if (watch == NULL) {
        return false;
    }
    *watch = (oriel_watch_t){.checker = checker, .window = window};
    watch->points = (uint64_t *)(watch + 1);
    watch->queues = (void *)oriel_watch_point(watch, ORIEL_WATCH_CLOCKS);
    oriel_list_init(&watch->used_queues);
    oriel_chapter_init(&watch->chapter);
    if (oriel_queue_of(watch, oriel_window_rank(window)) == NULL) {
        oriel_sparse_free(watch, watch_size(checker, window));
        return false;
    }
    oriel_turn_begin(checker);
    oriel_list_append(&checker->watches, &watch->node);
    oriel_turn_end(checker);
    oriel_window_set_watch(window, watch, &oriel_check_wrapper);
    return true;
}

/* No rank leaves the exchange of clocks, and sends a letter, before all have their watch. */
void oriel_checker_add_window(oriel_checker_t *checker, oriel_window_t *window)
{
    oriel_sanitizer_pause();
    if (watch_window(checker, window)) {
        oriel_order_window(oriel_window_watch(window));
    } else {
        oriel_net_fail_self(checker->net, "it had no memory for the race checker");
    }
    oriel_sanitizer_resume();
}

void oriel_checker_drop_window(oriel_window_t *window)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    if (watch == NULL) {
        return;
    }
    oriel_checker_t *checker = watch->checker;
    oriel_turn_begin(checker);
    oriel_list_remove(&watch->node);
    oriel_tickets_detach(watch);
    ORIEL_LIST_FOR_EACH (node, &watch->used_queues) {
        oriel_queue_free(oriel_queue_at(node));
    }
    oriel_turn_end(checker);
    oriel_window_set_watch(window, NULL, NULL);
    oriel_shadow_drop(watch);
    pthread_mutex_lock(&checker->mutex);
    oriel_history_drop(&checker->history, &watch->chapter);
    pthread_mutex_unlock(&checker->mutex);
    oriel_stores_free(watch);
    oriel_sparse_free(watch, watch_size(checker, window));
}

/* Does the checker's part of ending whichever access epoch is open. Needs the turn. */
static oriel_status_t end_access(oriel_watch_t *watch)
{
    oriel_status_t status =
        watch->style == ORIEL_STYLE_START
            ? oriel_active_end_access(watch)
            : oriel_held_complete(watch, (oriel_scope_t){.runs = true, .closes = true});
    oriel_order_unlock(watch, NULL);
    watch->access_site = NULL;
    return status;
}

/* The call that has opened an epoch which is still open, or NULL. */
static const oriel_site_t *left_open(const oriel_watch_t *watch)
{
    if (oriel_epoch_may(watch->window, ORIEL_DO_FREE)) {
        return NULL;
    }
    return oriel_epoch_is_exposed(watch->window) ? watch->post_site : watch->access_site;
}

static const char *closing_call(const oriel_watch_t *watch)
{
    if (oriel_epoch_is_exposed(watch->window)) {
        return "wait";
    }
    if (watch->style == ORIEL_STYLE_LOCK) {
        return watch->lock_all != NULL ? "unlock_all" : "unlock";
    }
    return watch->style == ORIEL_STYLE_FENCE ? "fence" : "complete";
}

/* Only MPI forbids this, as a host calls it to free a window. */
oriel_status_t oriel_checked_end_all(oriel_window_t *window)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_checker_t *checker = watch->checker;
    oriel_sanitizer_pause();
    oriel_turn_begin(checker);
    if (checker->is_hosted && left_open(watch) != NULL) {
        oriel_report_warning(watch, left_open(watch),
                             "is in an epoch that is still open when %s frees %s. Call %s%s first.",
                             oriel_checker_site(checker)->text, oriel_window_label(window).text,
                             oriel_call_prefix(checker), closing_call(watch));
    }
    oriel_status_t status = end_access(watch);
    oriel_turn_end(checker);
    oriel_keep_first(&status, oriel_epoch_end_all(window));
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_leave(oriel_window_t *window, bool *alone_p)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_sanitizer_pause();
    oriel_turn_begin(watch->checker);
    if (oriel_port_is_revoked(oriel_window_port(window)) ||
        oriel_epoch_may(window, ORIEL_DO_FREE)) {
        (void)end_access(watch);
    }
    oriel_turn_end(watch->checker);
    oriel_status_t status = oriel_epoch_leave(window, alone_p);
    if (status == ORIEL_OK && oriel_epoch_has_left_together(window)) {
        oriel_order_window(watch);
    } else if (status == ORIEL_OK) {
        oriel_clock_take_in(watch->checker, NULL, 0);
    }
    if (status == ORIEL_OK) {
        oriel_checker_drop_window(window);
    }
    oriel_sanitizer_resume();
    return status;
}

void oriel_checker_finish(oriel_checker_t *checker)
{
    oriel_watchdog_stop(checker);
    oriel_turn_begin(checker);
    checker->deadline = oriel_now() + PATIENCE_AT_CLOSE;
    ORIEL_LIST_FOR_EACH (node, &checker->watches) {
        oriel_watch_t *watch = ORIEL_CONTAINER_OF(node, oriel_watch_t, node);
        if (left_open(watch) != NULL && !oriel_port_is_revoked(oriel_window_port(watch->window))) {
            oriel_report_race(watch, left_open(watch),
                              "is in an epoch on %s that is still open at the end. Call %s%s.",
                              oriel_window_label(watch->window).text, oriel_call_prefix(checker),
                              closing_call(watch));
        }
        if (checker->is_hosted && !oriel_group_waits_at_close(oriel_window_group(watch->window))) {
            oriel_held_discard(watch);
        }
        (void)end_access(watch);
    }
    oriel_tickets_close(checker);
    oriel_turn_end(checker);
}

oriel_status_t oriel_checked_run(oriel_group_t *group, const oriel_collective_t *call)
{
    oriel_checker_t *checker = oriel_net_checker(oriel_port_net(oriel_group_port(group)));
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_group_run(group, call);
    if (status == ORIEL_OK) {
        oriel_order_all(checker, oriel_group_wait_port(group), oriel_group_id(group));
    } else {
        oriel_clock_take_in(checker, NULL, 0);
    }
    oriel_sanitizer_resume();
    return status;
}

void oriel_checker_report_now(oriel_checker_t *checker)
{
    uint64_t *clock = calloc(checker->clock_length, sizeof(*clock));
    if (clock != NULL) {
        oriel_checker_release(checker, clock);
    }
    oriel_findings_publish(checker);
    free(clock);
}

void oriel_checker_add_group(oriel_checker_t *checker, const oriel_group_t *group)
{
    if (checker != NULL) {
        oriel_claims_note_group(checker, oriel_group_port(group));
    }
}

size_t oriel_checker_clock_length(const oriel_checker_t *checker)
{
    return checker->clock_length;
}

void oriel_checker_release(oriel_checker_t *checker, uint64_t *clock)
{
    memset(clock, 0, checker->clock_length * sizeof(*clock));
    oriel_order_release(checker, clock);
    pthread_mutex_lock(&checker->mutex);
    oriel_clock_merge(checker->released, clock, checker->clock_length);
    pthread_mutex_unlock(&checker->mutex);
}

void oriel_checker_acquire(oriel_checker_t *checker, const uint64_t *clock)
{
    oriel_sanitizer_pause();
    oriel_clock_take_in(checker, clock, checker->clock_length);
    oriel_findings_publish(checker);
    oriel_sanitizer_resume();
}

void oriel_checker_acquire_from(oriel_checker_t *checker, oriel_peer_t *peer)
{
    if (oriel_peer_is_self(peer)) {
        return;
    }
    size_t size = 0;
    oriel_sanitizer_pause();
    oriel_answer_t *answer = oriel_question_ask(checker, peer, (oriel_letter_t){.acquires = 1},
                                                PATIENCE_FOR_CLOCK, &size);
    bool fits = size == sizeof(*answer) + checker->clock_length * sizeof(uint64_t);
    oriel_checker_acquire(checker, answer != NULL && fits ? (const uint64_t *)(answer + 1) : NULL);
    free(answer);
    oriel_sanitizer_resume();
}
