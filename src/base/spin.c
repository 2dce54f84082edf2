#include "base/spin.h"

#ifdef ORIEL_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>

/*
 * Within one poll UCX can apply an emulated put and acknowledge it, so the peer may hand the memory
 * to another thread here before the poller has released `object`. Likewise a put may arrive after
 * the poller has acquired it. So threads take turns. The flag is relaxed, and adds no edge itself.
 */
static atomic_bool occupied;
static _Thread_local unsigned depth;

void oriel_peer_order_begin(void *object)
{
    if (depth++ == 0) {
        for (unsigned turn = 0; atomic_exchange_explicit(&occupied, true, memory_order_relaxed);
             turn++) {
            oriel_backoff(turn);
        }
    }
    __tsan_acquire(object);
}

void oriel_peer_order_end(void *object)
{
    __tsan_release(object);
    if (--depth == 0) {
        oriel_poke(&occupied, false);
    }
}
#endif
