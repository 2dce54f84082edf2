#include "transport/worker.h"

#include "base/clock.h"
#include "base/hash.h"
#include "memory/domain.h"
#include "memory/ucx_segments.h"
#include "transport/endpoint.h"
#include "transport/flush_request.h"
#include "transport/inbox.h"
#include "transport/link.h"
#include "transport/note.h"
#include "transport/tiding.h"

#include <stdlib.h>

enum { POLLS_PER_LOOK_AT_CLOCK = 256, BUSY_POLLS_PER_UCX_POLL = 8 };

static oriel_status_t start_ucp(oriel_worker_t *worker)
{
    const ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucp_worker_h ucp;
    oriel_status_t status = oriel_ucx_check(
        oriel_ucx_worker_create(worker->heap->supply.ucp, &params, &ucp), "create a worker");
    if (status != ORIEL_OK) {
        return status;
    }
    worker->ucp = ucp;
    status = oriel_receivers_install(worker);
    if (status != ORIEL_OK) {
        return status;
    }
    return oriel_ucx_check(ucp_worker_get_address(ucp, &worker->address, &worker->address_size),
                           "provide an address");
}

static oriel_status_t create_presence(oriel_worker_t *worker)
{
    const oriel_block_spec_t spec = {.size = sizeof(oriel_presence_t),
                                     .alignment = ORIEL_CACHE_LINE,
                                     .numa = worker->settings->numa,
                                     .shared = worker->settings->shared_memory};
    oriel_status_t status = oriel_heap_allocate(worker->heap, &spec, &worker->presence_block);
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_location_find(&worker->location);
    /* The name is random. A pid would not do, as ranks in containers may all have the same. */
    uint64_t id =
        oriel_hash_number(worker->location.node, worker->heap->supply.arena.server.ticket.name);
    worker->presence = (void *)worker->presence_block->address;
    *worker->presence = (oriel_presence_t){.id = id, .away = true};
    return ORIEL_OK;
}

static oriel_status_t create_pools(oriel_worker_t *worker)
{
    const oriel_settings_t *settings = worker->settings;
    oriel_operation_t *slots = malloc(settings->slots * sizeof(*slots));
    if (slots == NULL) {
        return oriel_fail_no_memory("the operation slots (see ORIEL_SLOTS)");
    }
    oriel_pool_init(&worker->slots, slots, sizeof(*slots), settings->slots);
    worker->packets_per_peer =
        oriel_staging_packets(settings->staging_peer_size, settings->fragment_size);
    if (settings->staging == ORIEL_STAGING_ENDPOINT) {
        return ORIEL_OK;
    }
    return oriel_staging_create(&worker->staging, worker->heap->supply.ucp, settings->staging_size,
                                settings->fragment_size);
}

oriel_status_t oriel_worker_open(oriel_worker_t *worker)
{
    pthread_mutex_init(&worker->mutex, NULL);
    oriel_list_init(&worker->open_links);
    oriel_list_init(&worker->flushing_links);
    oriel_list_init(&worker->stalled_inboxes);
    oriel_list_init(&worker->open_requests);
    oriel_list_init(&worker->finished_requests);
    oriel_list_init(&worker->notes);
    oriel_list_init(&worker->inquiries);
    oriel_list_init(&worker->peers);

    oriel_status_t status = create_presence(worker);
    if (status == ORIEL_OK) {
        status = create_pools(worker);
    }
    if (status == ORIEL_OK) {
        status = start_ucp(worker);
    }
    if (status == ORIEL_OK && worker->settings->progress == ORIEL_PROGRESS_THREAD) {
        status = oriel_progress_thread_start(worker);
    }
    if (status != ORIEL_OK) {
        oriel_worker_close(worker);
    }
    return status;
}

void oriel_worker_disconnect(oriel_worker_t *worker)
{
    oriel_progress_thread_stop(worker);
    oriel_failures_settle(worker);
    /* Else the end of a connection would be taken for a failure, and passed on. */
    ORIEL_LIST_FOR_EACH (node, &worker->peers) {
        if (oriel_peer_at(node)->endpoint != NULL) {
            oriel_tiding_send(oriel_peer_at(node), ORIEL_TIDING_GOODBYE, NULL);
        }
    }
    worker->disconnected = true;
    oriel_endpoints_close(worker);
    oriel_inquiries_answer(worker); /* with nobody left to tell, this frees them */
}

/* UCX goes first, as it calls back into packets and slots for the sends that it cancels. */
void oriel_worker_close(oriel_worker_t *worker)
{
    if (worker->address != NULL) {
        ucp_worker_release_address(worker->ucp, worker->address);
    }
    if (worker->ucp != NULL) {
        ucp_worker_destroy(worker->ucp);
    }
    oriel_requests_destroy(worker);
    oriel_notes_destroy(worker);
    oriel_peers_destroy(worker);
    oriel_staging_destroy(&worker->staging);
    free(worker->slots.items);
    free(worker->ports.entries);
    oriel_heap_free(worker->heap, worker->presence_block);
    pthread_mutex_destroy(&worker->mutex);
}

void oriel_worker_lock_contended(oriel_worker_t *worker)
{
    atomic_fetch_add(&worker->contenders, 1);
    pthread_mutex_lock(&worker->mutex);
    atomic_fetch_sub(&worker->contenders, 1);
    atomic_fetch_add(&worker->admissions, 1);
}

void oriel_worker_let_contender_in(oriel_worker_t *worker)
{
    unsigned admissions = atomic_load(&worker->admissions);
    while (atomic_load(&worker->contenders) > 0 && atomic_load(&worker->admissions) == admissions) {
        sched_yield();
    }
}

bool oriel_worker_try_enter(oriel_worker_t *worker)
{
    if (oriel_peek(&worker->contenders) > 0 || pthread_mutex_trylock(&worker->mutex) != 0) {
        return false;
    }
    if (ORIEL_UNLIKELY(worker->thread.armed)) {
        oriel_progress_thread_recall(worker);
    }
    return true;
}

unsigned oriel_worker_serve(oriel_worker_t *worker)
{
    while (!oriel_list_is_empty(&worker->open_links)) {
        oriel_link_send(ORIEL_CONTAINER_OF(worker->open_links.next, oriel_link_t, open_node),
                        false);
    }
    /* Whoever waits for what a mailbox brought should not wait for UCX too, yet UCX gets turns. */
    unsigned events = oriel_mailboxes_poll(worker);
    if (events == 0 || ++worker->mailboxes.busy_polls % BUSY_POLLS_PER_UCX_POLL == 0) {
        events += ucp_worker_progress(worker->ucp);
    }
    if (ORIEL_UNLIKELY(!oriel_list_is_empty(&worker->stalled_inboxes))) {
        events += oriel_inboxes_retry(worker);
    }
    while (ORIEL_UNLIKELY(worker->has_chores)) {
        worker->has_chores = false;
        oriel_inquiries_answer(worker);
        oriel_tidings_answer(worker);
        oriel_failures_settle(worker);
    }
    if (ORIEL_UNLIKELY(!oriel_list_is_empty(&worker->flushing_links))) {
        events += oriel_flush_requests_advance(worker);
    }
    return events;
}

unsigned oriel_worker_poll(oriel_worker_t *worker)
{
    oriel_presence_t *presence = worker->presence;
    unsigned polls = oriel_peek(&presence->polls) + 1;
    oriel_poke(&presence->polls, polls);
    if (ORIEL_UNLIKELY(polls % POLLS_PER_LOOK_AT_CLOCK == 0)) {
        oriel_roll_call_hold(worker);
    }
    if (ORIEL_UNLIKELY(oriel_peek(&presence->away)) && worker->thread.running) {
        oriel_poke(&presence->away, false);
    }
    return oriel_worker_serve(worker);
}

unsigned oriel_worker_progress(oriel_worker_t *worker)
{
    unsigned events = 0;
    if (oriel_worker_try_enter(worker)) {
        events = oriel_worker_poll(worker);
        oriel_worker_leave(worker);
    }
    if (ORIEL_UNLIKELY(oriel_peek(&worker->callbacks_due))) {
        events += oriel_requests_call_back(worker);
    }
    return events;
}
