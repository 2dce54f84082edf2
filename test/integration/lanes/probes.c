#include "probes.h"

#include "../harness/interpose.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

/* Relaxed, or ThreadSanitizer would take the probes for synchronisation and miss races. */
#define PEEK(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define POKE(object, value) atomic_store_explicit(&(object), (value), memory_order_relaxed)
#define BUMP(object) atomic_fetch_add_explicit(&(object), 1, memory_order_relaxed)

/* A ring of UCX's objects. An address may be used again, so the latest entry counts. */
enum { RING_SIZE = 1024 };
typedef struct ring {
    atomic_int count;
    void *_Atomic objects[RING_SIZE];
    atomic_int workers[RING_SIZE];
} ring_t;

static ring_t workers;
static ring_t endpoints;
static atomic_bool ambush_is_on;
static atomic_bool ambush_is_laid;
static atomic_bool ambush_has_sprung;
static _Atomic hold_t holding;
static atomic_bool has_held;

static _Thread_local struct {
    size_t collisions;
    lock_log_t *log;
    const uint64_t *marker;
    int marker_worker;
    bool has_polled;
    head_start_t head_start;
} own;

static void ring_add(ring_t *ring, void *object, int worker)
{
    int index = BUMP(ring->count);
    POKE(ring->workers[index % RING_SIZE], worker != NO_WORKER ? worker : index);
    POKE(ring->objects[index % RING_SIZE], object);
}

static int ring_find(ring_t *ring, const void *object)
{
    for (int index = PEEK(ring->count) - 1; index >= 0; index--) {
        if (PEEK(ring->objects[index % RING_SIZE]) == object) {
            return PEEK(ring->workers[index % RING_SIZE]);
        }
    }
    check_fail(PLACE("ring_find"), "UCX has not made that object");
}

void provoke_collisions(size_t count)
{
    own.collisions = count;
}

int workers_made(void)
{
    return PEEK(workers.count);
}

int put_marker(window_t *window, int target)
{
    static atomic_uint markers; /* A poll may send another thread's. */
    const uint64_t marker = 0x6d61726b00000000 + BUMP(markers);
    own.marker = &marker;
    own.marker_worker = NO_WORKER;
    put_word(window, (const int64_t *)&marker, target, (size_t)job.rank);
    CHECK_OK(oriel_flush(window->handle, target));
    own.marker = NULL;
    return own.marker_worker;
}

/* A collision with the progress thread does not count, so there is no exact number. */
int move_link(window_t *window, int target, int first)
{
    int worker = NO_WORKER;
    for (int collisions = 0; worker == NO_WORKER || worker == first; collisions++) {
        CHECK_AT_MOST(collisions, 16 * MANY_COLLISIONS);
        provoke_collisions(1);
        worker = put_marker(window, target);
    }
    return worker;
}

typedef struct move {
    window_t *window;
    int target;
    int worker;
} move_t;

static void *run_move(void *argument)
{
    move_t *move = argument;
    move->worker = move_link(move->window, move->target, move->worker);
    return NULL;
}

int move_link_in_thread(window_t *window, int target, int first)
{
    pthread_t thread;
    move_t move = {window, target, first};
    CHECK_EQ(pthread_create(&thread, NULL, run_move, &move), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    return move.worker;
}

void log_locks(lock_log_t *log)
{
    own.log = log;
}

void set_ambush(bool on)
{
    POKE(ambush_is_on, on);
}

void await_ambush(void)
{
    POKE(ambush_is_laid, false);
    POKE(ambush_has_sprung, false);
    while (!PEEK(ambush_is_laid)) {
        sched_yield();
    }
}

bool hold_answers(hold_t hold)
{
    POKE(holding, hold);
    return atomic_exchange(&has_held, false);
}

head_start_t take_head_start(void)
{
    head_start_t head_start = own.head_start;
    own.head_start = (head_start_t){0};
    own.has_polled = false;
    return head_start;
}

static void spring_ambush(bool acquired)
{
    char name[16] = "";
    CHECK_EQ(prctl(PR_GET_NAME, name), 0);
    if (strcmp(name, "oriel-progress") == 0) {
        while (acquired && PEEK(ambush_is_on) && !PEEK(ambush_has_sprung)) {
            POKE(ambush_is_laid, true);
            sched_yield();
        }
    } else if (!acquired) {
        POKE(ambush_has_sprung, true);
        usleep(500);
    }
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    FIND_REAL(pthread_mutex_trylock);
    if (own.collisions > 0) {
        own.collisions--;
        return EBUSY;
    }
    int error = real(mutex);
    if (PEEK(ambush_is_on)) {
        spring_ambush(error == 0);
    }
    return error;
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    FIND_REAL(pthread_mutex_lock);
    lock_log_t *log = own.log;
    if (log != NULL) {
        size_t index = 0;
        while (index < log->count && log->mutexes[index] != mutex) {
            index++;
        }
        CHECK(index < COUNT_OF(log->mutexes));
        log->count += index == log->count;
        log->mutexes[index] = mutex;
        log->times[index]++;
    }
    return real(mutex);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

ucs_status_t ucp_worker_create(ucp_context_h context, const ucp_worker_params_t *params,
                               ucp_worker_h *worker_p)
{
    FIND_REAL(ucp_worker_create);
    ucs_status_t status = real(context, params, worker_p);
    if (status == UCS_OK) {
        ring_add(&workers, *worker_p, NO_WORKER);
    }
    return status;
}

ucs_status_t ucp_ep_create(ucp_worker_h worker, const ucp_ep_params_t *params, ucp_ep_h *ep_p)
{
    FIND_REAL(ucp_ep_create);
    ucs_status_t status = real(worker, params, ep_p);
    if (status == UCS_OK) {
        ring_add(&endpoints, *ep_p, ring_find(&workers, worker));
    }
    return status;
}

unsigned ucp_worker_progress(ucp_worker_h worker)
{
    FIND_REAL(ucp_worker_progress);
    own.has_polled = true;
    hold_t hold = PEEK(holding);
    if (hold == HOLD_POLLS || (hold == HOLD_LANES && ring_find(&workers, worker) != 0)) {
        POKE(has_held, true);
        return 0;
    }
    return real(worker);
}

ucs_status_t ucp_request_check_status(void *request)
{
    FIND_REAL(ucp_request_check_status);
    ucs_status_t status = real(request);
    if (status != UCS_INPROGRESS && PEEK(holding) == HOLD_FLUSHES) {
        POKE(has_held, true);
        return UCS_INPROGRESS;
    }
    return status;
}

static void look_for_marker(ucp_ep_h ep, const void *data, size_t size)
{
    if (own.marker != NULL && size > 0 &&
        memmem(data, size, own.marker, sizeof(*own.marker)) != NULL) {
        own.marker_worker = ring_find(&endpoints, ep);
    }
}

ucs_status_ptr_t ucp_am_send_nbx(ucp_ep_h ep, unsigned id, const void *header, size_t header_length,
                                 const void *buffer, size_t count, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_am_send_nbx);
    look_for_marker(ep, buffer, count);
    own.head_start.messages += !own.has_polled;
    return real(ep, id, header, header_length, buffer, count, param);
}

ucs_status_ptr_t ucp_put_nbx(ucp_ep_h ep, const void *buffer, size_t count, uint64_t remote_addr,
                             ucp_rkey_h rkey, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_put_nbx);
    look_for_marker(ep, buffer, count);
    return real(ep, buffer, count, remote_addr, rkey, param);
}

ucs_status_ptr_t ucp_ep_flush_nbx(ucp_ep_h ep, const ucp_request_param_t *param)
{
    FIND_REAL(ucp_ep_flush_nbx);
    own.head_start.flushes += !own.has_polled;
    return real(ep, param);
}
