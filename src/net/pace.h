/*
 * Calls that need not wait still give way from time to time. Programs call them in loops, and other
 * ranks may need this rank's help or its core meanwhile.
 *
 * The calls must not have a lane's lock. They return ORIEL_OK, so that callers can end with them.
 */
#ifndef ORIEL_NET_PACE_H
#define ORIEL_NET_PACE_H

#include "net/net.h"

/*
 * Threads count on different cache lines, or they would slow each other on the direct path. A
 * thread finds its line by the address of its stack, since a thread-local variable in a shared
 * library would add a third to the time of a put and its flush. Now and then two threads meet on
 * one line, which costs only time.
 */
static ORIEL_INLINE oriel_pace_t *oriel_pace_near_thread(oriel_net_t *net, int distance)
{
    char on_stack;
    const uint32_t golden_ratio = 0x9E3779B9;
    uint32_t hash = ((uint32_t)((uintptr_t)&on_stack >> 16) + (uint32_t)distance) * golden_ratio;
    return &net->paces[hash >> (32 - ORIEL_PACE_BITS)];
}

static ORIEL_INLINE oriel_pace_t *oriel_pace_of_thread(oriel_net_t *net)
{
    return oriel_pace_near_thread(net, 0);
}

/* The slow halves of the two calls below. */
oriel_status_t oriel_pace_give_way(oriel_net_t *net, oriel_pace_t *pace);
oriel_status_t oriel_pace_serve(oriel_net_t *net);

/* For a flush or the like, with which a program may be waiting. Every 256th gives way. */
static ORIEL_INLINE oriel_status_t oriel_pace_sync(oriel_net_t *net)
{
    oriel_pace_t *pace = oriel_pace_of_thread(net);
    unsigned char syncs = (unsigned char)(oriel_peek(&pace->syncs) + 1);
    oriel_poke(&pace->syncs, syncs);
    return ORIEL_LIKELY(syncs != 0 && net->has_thread) ? ORIEL_OK : oriel_pace_give_way(net, pace);
}

/* Changes, as a rule, whenever this thread has called the above. */
static ORIEL_INLINE unsigned char oriel_pace_syncs(oriel_net_t *net)
{
    return oriel_peek(&oriel_pace_of_thread(net)->syncs);
}

/* The same even if that call's frame lay in the stack's next 64 KiB. */
static inline unsigned oriel_pace_syncs_nearby(oriel_net_t *net)
{
    unsigned syncs = 0;
    for (int distance = -1; distance <= 1; distance++) {
        syncs += oriel_peek(&oriel_pace_near_thread(net, distance)->syncs);
    }
    return syncs;
}

/* For a call that does work. It keeps the core, and serves others only if no thread does. */
static ORIEL_INLINE oriel_status_t oriel_pace_work(oriel_net_t *net)
{
    return ORIEL_LIKELY(net->has_thread) ? ORIEL_OK : oriel_pace_serve(net);
}

#endif
