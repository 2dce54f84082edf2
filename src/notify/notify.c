#include "notify/notify.h"

#include "notify/queue.h"
#include "rma/access.h"
#include "sync/flush.h"
#include "sync/give_way.h"
#include "window/regions.h"
#include "window/target.h"

/* What follows a NOTIFY record, whose `op` says which of these it is. */
enum { TO_COUNTER, TO_QUEUE };

typedef struct notification {
    int destination;
    oriel_notice_t notice; /* for a counter, the tag is its index */
} notification_t;

/* False if the queue is full; it must then be called again with the same ticket. */
static bool deliver(oriel_window_t *window, oriel_control_t *control,
                    const notification_t *notification, uint64_t *ticket)
{
    atomic_thread_fence(memory_order_release);
    if (notification->destination == TO_QUEUE) {
        return oriel_notices_push(control, window->size, &notification->notice, ticket) ||
               control->closing;
    }
    atomic_fetch_add(&control->arrivals[notification->notice.tag], 1);
    return true;
}

/* An origin cannot know what a dynamic window has attached, but does know the size of any other. */
static bool is_in_range(oriel_window_t *window, const oriel_notice_t *notice)
{
    if (notice->length == 0) {
        return notice->offset == 0;
    }
    size_t size = oriel_window_self(window)->size;
    return window->flavor == ORIEL_FLAVOR_DYNAMIC ||
           (notice->length <= size && (size_t)notice->offset <= size - notice->length);
}

oriel_verdict_t oriel_notify_serve(oriel_window_t *window, oriel_inbox_t *inbox,
                                   const oriel_record_t *record, oriel_reader_t *reader)
{
    notification_t notification = {.destination = record->op};
    oriel_notice_t *notice = &notification.notice;
    if (!oriel_reader_copy(reader, notice, sizeof(*notice)) || record->op > TO_QUEUE ||
        (record->op == TO_COUNTER && notice->tag >= ORIEL_COUNTER_COUNT) ||
        (unsigned)notice->is_get > 1 || !is_in_range(window, notice)) {
        return ORIEL_MALFORMED;
    }
    notice->source = inbox->rank;
    oriel_target_t *self = oriel_window_self(window);
    const oriel_span_t span = {0, (ptrdiff_t)notice->length};
    bool is_in_line = inbox->notice_ticket != 0; /* and so was checked before */
    if (window->flavor == ORIEL_FLAVOR_DYNAMIC && notice->length > 0 && !is_in_line &&
        !oriel_regions_cover(self, notice->offset, span)) {
        return ORIEL_SERVED; /* the access itself has been refused */
    }
    return deliver(window, self->control, &notification, &inbox->notice_ticket) ? ORIEL_SERVED
                                                                                : ORIEL_STALLED;
}

static oriel_status_t send_behind_data(oriel_window_t *window, int rank,
                                       const notification_t *notification)
{
    oriel_link_t *link;
    oriel_status_t status = oriel_target_link(window, rank, &link);
    if (status == ORIEL_OK) {
        status = oriel_link_reserve(link, sizeof(oriel_record_t) + sizeof(oriel_notice_t), 0);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_link_append_record(link, &(oriel_record_t){.kind = ORIEL_RECORD_NOTIFY,
                                                     .op = (uint8_t)notification->destination});
    memcpy(oriel_packet_append(link->batch, sizeof(oriel_notice_t)), &notification->notice,
           sizeof(oriel_notice_t));
    oriel_link_owe(link);
    oriel_link_send(link, false);
    oriel_wait_t wait = oriel_link_wait(link, ORIEL_CAUSE_ROOM);
    return oriel_wait_until_sent(&wait, link->peer);
}

/* In memory if nothing is on its way to the target, and otherwise behind that. */
static oriel_status_t tell(oriel_window_t *window, int rank, const notification_t *notification)
{
    oriel_status_t status = oriel_target_resolve(window, rank);
    if (status == ORIEL_OK) {
        status = oriel_complete_unordered(window, rank);
    }
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_control_t *control = window->targets[rank].control;
    if (control == NULL || oriel_window_is_dirty(window, rank)) {
        oriel_worker_enter(window->port.worker);
        status = send_behind_data(window, rank, notification);
        oriel_worker_leave(window->port.worker);
        return status;
    }
    oriel_wait_t wait = oriel_port_wait(&window->port, ORIEL_CAUSE_ROOM, rank);
    uint64_t ticket = 0;
    while (status == ORIEL_OK && !deliver(window, control, notification, &ticket)) {
        status = oriel_wait_step(&wait);
    }
    return status;
}

static oriel_status_t check_counter(uint64_t counter)
{
    if (counter >= ORIEL_COUNTER_COUNT) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "there is no counter %u; they are 0 to %d",
                          (unsigned)counter, ORIEL_COUNTER_COUNT - 1);
    }
    return ORIEL_OK;
}

static oriel_status_t access_and_tell(oriel_window_t *window, const char *call, const void *buffer,
                                      int rank, ptrdiff_t disp, notification_t notification)
{
    oriel_call_begin(call);
    oriel_notice_t *notice = &notification.notice;
    oriel_access_t access;
    oriel_status_t status =
        notification.destination == TO_COUNTER ? check_counter(notice->tag) : ORIEL_OK;
    if (status == ORIEL_OK) {
        status =
            oriel_access_of_bytes(&access, notice->is_get ? ORIEL_RECORD_GET : ORIEL_RECORD_PUT,
                                  buffer, notice->length, rank);
    }
    if (status == ORIEL_OK) {
        access.notified = true;
        status = oriel_access_start(window, &access, disp, NULL);
    }
    if (status == ORIEL_OK) {
        notice->source = window->rank;
        notice->offset = access.offset;
        status = tell(window, rank, &notification);
    }
    return oriel_window_blame(window, call, status);
}

oriel_status_t oriel_put_count(oriel_window_t *window, const void *source, size_t size, int target,
                               ptrdiff_t disp, unsigned counter)
{
    const notification_t notification = {TO_COUNTER, {.tag = counter, .length = size}};
    return access_and_tell(window, __func__, source, target, disp, notification);
}

oriel_status_t oriel_get_count(oriel_window_t *window, void *result, size_t size, int target,
                               ptrdiff_t disp, unsigned counter)
{
    const notification_t notification = {TO_COUNTER, {.is_get = 1, .tag = counter, .length = size}};
    return access_and_tell(window, __func__, result, target, disp, notification);
}

oriel_status_t oriel_put_notify(oriel_window_t *window, const void *source, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag)
{
    const notification_t notification = {TO_QUEUE, {.tag = tag, .length = size}};
    return access_and_tell(window, __func__, source, target, disp, notification);
}

oriel_status_t oriel_get_notify(oriel_window_t *window, void *result, size_t size, int target,
                                ptrdiff_t disp, uint64_t tag)
{
    const notification_t notification = {TO_QUEUE, {.is_get = 1, .tag = tag, .length = size}};
    return access_and_tell(window, __func__, result, target, disp, notification);
}

static uint64_t read_counter(oriel_window_t *window, unsigned counter)
{
    uint64_t value = atomic_load_explicit(&oriel_window_self(window)->control->arrivals[counter],
                                          memory_order_acquire);
    atomic_thread_fence(memory_order_acquire);
    return value;
}

oriel_status_t oriel_counter_test(oriel_window_t *window, unsigned counter, uint64_t *value_p)
{
    oriel_status_t status = oriel_window_check(window, 0);
    if (status == ORIEL_OK) {
        status = value_p != NULL ? check_counter(counter) : oriel_fail_null("value_p");
    }
    if (status == ORIEL_OK) {
        status = oriel_port_glance(&window->port);
    }
    if (status == ORIEL_OK) {
        *value_p = read_counter(window, counter);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_counter_wait(oriel_window_t *window, unsigned counter, uint64_t value)
{
    oriel_call_begin(__func__);
    oriel_status_t status = window != NULL ? check_counter(counter) : oriel_fail_null("window");
    if (status == ORIEL_OK) {
        oriel_wait_t wait = oriel_port_wait(&window->port, ORIEL_CAUSE_NOTICE, -1);
        while (status == ORIEL_OK && read_counter(window, counter) < value) {
            status = oriel_wait_step(&wait);
        }
    }
    return oriel_window_blame(window, __func__, status);
}

static bool take_notice(oriel_window_t *window, oriel_notice_t *notice)
{
    /* Senders on this node may keep the queue from running dry. */
    oriel_window_serve_others(window);
    bool found = oriel_notices_pop(oriel_window_self(window)->control, window->size, notice);
    atomic_thread_fence(memory_order_acquire);
    return found;
}

oriel_status_t oriel_notice_test(oriel_window_t *window, oriel_notice_t *notice_p, int *found_p)
{
    if (window == NULL || notice_p == NULL || found_p == NULL) {
        return oriel_window_blame(window, __func__, oriel_fail_null("window, notice_p or found_p"));
    }
    bool found = take_notice(window, notice_p);
    oriel_status_t status = found ? ORIEL_OK : oriel_port_glance(&window->port);
    if (status == ORIEL_OK) {
        *found_p = found || take_notice(window, notice_p);
    }
    return oriel_window_blame(window, __func__, status);
}

oriel_status_t oriel_notice_wait(oriel_window_t *window, oriel_notice_t *notice_p)
{
    if (window == NULL || notice_p == NULL) {
        return oriel_window_blame(window, __func__, oriel_fail_null("window or notice_p"));
    }
    oriel_call_begin(__func__);
    oriel_wait_t wait = oriel_port_wait(&window->port, ORIEL_CAUSE_NOTICE, -1);
    oriel_status_t status = ORIEL_OK;
    while (status == ORIEL_OK && !take_notice(window, notice_p)) {
        status = oriel_wait_step(&wait);
    }
    return oriel_window_blame(window, __func__, status);
}
