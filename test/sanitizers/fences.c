/*
 * Linked into the library under ThreadSanitizer, which ignores memory fences. Two threads are often
 * ordered only by fences and another process, as when a peer puts and then releases a lock. So
 * each fence is reported as an acquire or a release of one object.
 *
 * UCX is not instrumented, but touches window memory when it is polled, so a poll counts as both.
 */
#include "base/spin.h"

#include <sanitizer/tsan_interface.h>
#include <ucp/api/ucp.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
void __wrap___tsan_atomic_thread_fence(memory_order order);
void __real___tsan_atomic_thread_fence(memory_order order);
unsigned __wrap_ucp_worker_progress(ucp_worker_h worker);
unsigned __real_ucp_worker_progress(ucp_worker_h worker);

static char fences;

/*
 * Within one poll UCX can apply an emulated put and acknowledge it, so the peer may hand the memory
 * to another thread here before the poll has ended. Threads therefore take turns. The flag is
 * relaxed, so that it orders nothing itself.
 */
static atomic_bool occupied;
static _Thread_local unsigned depth;

static void begin_turn(void)
{
    if (depth++ == 0) {
        for (unsigned turn = 0; atomic_exchange_explicit(&occupied, true, memory_order_relaxed);
             turn++) {
            oriel_backoff(turn);
        }
    }
}

static void end_turn(void)
{
    if (--depth == 0) {
        oriel_poke(&occupied, false);
    }
}

void __wrap___tsan_atomic_thread_fence(memory_order order)
{
    begin_turn();
    if (order != memory_order_release) {
        __tsan_acquire(&fences);
    }
    if (order != memory_order_acquire) {
        __tsan_release(&fences);
    }
    __real___tsan_atomic_thread_fence(order);
    end_turn();
}

unsigned __wrap_ucp_worker_progress(ucp_worker_h worker)
{
    begin_turn();
    __tsan_acquire(&fences);
    unsigned events = __real_ucp_worker_progress(worker);
    __tsan_release(&fences);
    end_turn();
    return events;
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
