/* Fences, and post and start, with their asserts. */
#include "check/active.h"

#include "base/sanitizer.h"
#include "check/claim.h"
#include "check/clock.h"
#include "check/courier.h"
#include "check/finding.h"
#include "check/held.h"
#include "check/order.h"
#include "check/shadow.h"
#include "check/stores.h"
#include "check/sync.h"
#include "check/wording.h"
#include "epoch/active.h"
#include "epoch/epoch.h"
#include "window/label.h"

#include <oriel/sync.h>

/* Checks the assert on the past, and notes the one on the future. Needs the turn. */
static void take_asserts(oriel_watch_t *watch, unsigned asserts, oriel_site_t *site)
{
    oriel_checker_t *checker = watch->checker;
    pthread_mutex_lock(&checker->mutex);
    const oriel_range_t stored =
        (asserts & ORIEL_MODE_NOSTORE) != 0 ? oriel_stores_find(watch) : (oriel_range_t){0, 0};
    oriel_stores_end(watch);
    watch->no_put = (asserts & ORIEL_MODE_NOPUT) != 0 ? site : NULL;
    pthread_mutex_unlock(&checker->mutex);
    if (stored.low != stored.high) {
        char bytes[256];
        oriel_text_t text = oriel_text_in(bytes, sizeof(bytes));
        oriel_describe_bytes(watch, &(oriel_use_t){.kind = ORIEL_USE_PUT}, stored, &text);
        oriel_report_race(watch, site,
                          "asserts %sNOSTORE, but the rank has changed %s since it last "
                          "synchronised. Drop the assert.",
                          oriel_assert_prefix(checker), bytes);
    }
}

static oriel_status_t before_fence(oriel_watch_t *watch, unsigned asserts, const oriel_site_t *site)
{
    if ((asserts & ORIEL_MODE_MAYBE_NOPRECEDE) != 0 && watch->style == ORIEL_STYLE_FENCE &&
        watch->access_site != NULL) {
        oriel_report_warning(watch, site, "asserts %sNOPRECEDE, but completes %s. Drop the assert.",
                             oriel_assert_prefix(watch->checker), watch->access_site->text);
    }
    if (watch->checker->is_hosted && oriel_epoch_is_exposed(watch->window)) {
        oriel_report_warning(watch, site, "comes between MPI_Win_post and MPI_Win_wait.");
    }
    const oriel_scope_t scope = {
        .runs = true, .closes = true, .is_ordered = true, .fence = ++watch->fences};
    oriel_status_t status = oriel_held_complete(watch, scope);
    oriel_courier_deliver(watch->checker, true);
    watch->style = ORIEL_STYLE_FENCE;
    watch->access_site = NULL;
    return status;
}

/* The exchange of clocks is a second barrier, so no data of the next epoch moves before it. */
static void after_fence(oriel_watch_t *watch, unsigned asserts, oriel_site_t *site)
{
    oriel_turn_begin(watch->checker);
    take_asserts(watch, asserts, site);
    pthread_mutex_lock(&watch->checker->mutex);
    oriel_stores_begin(watch);
    pthread_mutex_unlock(&watch->checker->mutex);
    oriel_turn_end(watch->checker);
    oriel_order_window(watch);
}

oriel_status_t oriel_checked_fence(oriel_window_t *window, unsigned asserts)
{
    const unsigned no_barrier = ORIEL_MODE_NOPRECEDE | ORIEL_MODE_NOSUCCEED;
    oriel_watch_t *watch = oriel_window_watch(window);
    if ((asserts & no_barrier) == no_barrier ||
        !oriel_epoch_may(window, (asserts & ORIEL_MODE_NOPRECEDE) != 0 ? ORIEL_DO_OPENING_FENCE
                                                                       : ORIEL_DO_FENCE)) {
        oriel_stores_end(watch);
        return oriel_epoch_fence(window, asserts);
    }
    oriel_sanitizer_pause();
    oriel_site_t *site = oriel_checker_site(watch->checker);
    oriel_turn_begin(watch->checker);
    oriel_status_t status = before_fence(watch, asserts, site);
    oriel_turn_end(watch->checker);
    oriel_status_t fenced = oriel_epoch_fence(window, asserts);
    if (fenced != ORIEL_ERR_PEER_FAILED) {
        after_fence(watch, asserts, site);
    }
    oriel_sanitizer_resume();
    return fenced != ORIEL_OK ? fenced : status;
}

static void before_post(oriel_watch_t *watch, unsigned asserts)
{
    oriel_checker_t *checker = watch->checker;
    oriel_site_t *site = oriel_checker_site(checker);
    take_asserts(watch, asserts, site);
    oriel_courier_deliver(checker, true);
    uint64_t tick = oriel_clock_hand_on(checker, oriel_watch_point(watch, ORIEL_POINT_POST));
    pthread_mutex_lock(&checker->mutex);
    watch->post_site = site;
    watch->posted = (asserts & ORIEL_MODE_NOCHECK) != 0 ? tick : 0;
    pthread_mutex_unlock(&checker->mutex);
}

oriel_status_t oriel_checked_post(oriel_window_t *window, const int *origins, int count,
                                  unsigned asserts)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_sanitizer_pause();
    if (oriel_epoch_may(window, ORIEL_DO_POST)) {
        oriel_turn_begin(watch->checker);
        before_post(watch, asserts);
        oriel_turn_end(watch->checker);
    }
    oriel_status_t status = oriel_epoch_post(window, origins, count, asserts);
    oriel_sanitizer_resume();
    return status;
}

static void check_posts(oriel_watch_t *watch)
{
    ORIEL_LIST_FOR_EACH (node, &watch->used_queues) {
        const oriel_queue_t *queue = oriel_queue_at(node);
        if (queue->is_started && queue->is_post_unknown) {
            const char *prefix = oriel_call_prefix(watch->checker);
            oriel_report_race(watch, watch->access_site,
                              "asserts %sNOCHECK on %s, but no %spost with that assert at rank %d "
                              "precedes it. Drop the assert from both.",
                              oriel_assert_prefix(watch->checker),
                              oriel_window_label(watch->window).text, prefix,
                              oriel_watch_job_rank(watch, queue->rank));
        }
    }
}

static void after_start(oriel_watch_t *watch, const int *targets, int count, unsigned asserts)
{
    watch->style = ORIEL_STYLE_START;
    oriel_stores_end(watch);
    watch->access_site = oriel_checker_site(watch->checker);
    for (int i = 0; i < count; i++) {
        oriel_queue_t *queue = oriel_queue_of(watch, targets[i]);
        if (queue == NULL) {
            oriel_clock_take_in(watch->checker, NULL, 0);
        } else {
            queue->is_started = true;
            oriel_courier_meet(queue, 0, ORIEL_POINT(ORIEL_POINT_POST));
        }
    }
    oriel_courier_deliver(watch->checker, true);
    if ((asserts & ORIEL_MODE_NOCHECK) != 0) {
        check_posts(watch);
    }
}

oriel_status_t oriel_checked_start(oriel_window_t *window, const int *targets, int count,
                                   unsigned asserts)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_start(window, targets, count, asserts);
    if (status == ORIEL_OK) {
        oriel_turn_begin(watch->checker);
        after_start(watch, targets, count, asserts);
        oriel_turn_end(watch->checker);
    }
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_active_end_access(oriel_watch_t *watch)
{
    const oriel_scope_t scope = {
        .runs = true, .closes = true, .is_ordered = true, .until_wait = true};
    oriel_status_t status = oriel_held_complete(watch, scope);
    ORIEL_LIST_FOR_EACH (node, &watch->used_queues) {
        oriel_queue_t *queue = oriel_queue_at(node);
        oriel_courier_meet(queue, queue->is_started ? ORIEL_POINT(ORIEL_POINT_COMPLETE) : 0, 0);
        queue->is_started = false;
    }
    oriel_courier_deliver(watch->checker, true);
    oriel_stores_end(watch);
    watch->access_site = NULL;
    return status;
}

oriel_status_t oriel_checked_complete(oriel_window_t *window)
{
    oriel_watch_t *watch = oriel_window_watch(window);
    oriel_status_t status = ORIEL_OK;
    oriel_sanitizer_pause();
    if (oriel_epoch_may(window, ORIEL_DO_COMPLETE)) {
        oriel_turn_begin(watch->checker);
        status = oriel_active_end_access(watch);
        oriel_turn_end(watch->checker);
    }
    oriel_keep_first(&status, oriel_epoch_complete(window));
    oriel_sanitizer_resume();
    return status;
}

static void after_wait(oriel_watch_t *watch)
{
    oriel_checker_t *checker = watch->checker;
    const oriel_use_t wait = oriel_clock_end(checker);
    pthread_mutex_lock(&checker->mutex);
    oriel_chapter_end_at_wait(&watch->chapter, &wait);
    oriel_shadow_end_at_wait(watch, &wait);
    watch->post_site = NULL;
    watch->posted = 0;
    watch->no_put = NULL;
    oriel_stores_begin(watch);
    pthread_mutex_unlock(&checker->mutex);
    oriel_clock_take_in_points(watch, ORIEL_POINT(ORIEL_POINT_COMPLETE));
    oriel_findings_publish(checker);
}

oriel_status_t oriel_checked_wait(oriel_window_t *window)
{
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_wait(window);
    if (status != ORIEL_ERR_SYNC) {
        after_wait(oriel_window_watch(window));
    }
    oriel_sanitizer_resume();
    return status;
}

oriel_status_t oriel_checked_test(oriel_window_t *window, int *done_p)
{
    oriel_sanitizer_pause();
    oriel_status_t status = oriel_epoch_test(window, done_p);
    if (status == ORIEL_OK ? *done_p : status != ORIEL_ERR_SYNC) {
        after_wait(oriel_window_watch(window));
    }
    oriel_sanitizer_resume();
    return status;
}
