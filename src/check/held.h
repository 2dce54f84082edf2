/*
 * Operations that are held back, so that data moves as late as MPI allows. One is *run* when a call
 * needs it at its target, and *closed* when a call gives its buffers back. Calls need the turn.
 */
#ifndef ORIEL_CHECK_HELD_H
#define ORIEL_CHECK_HELD_H

#include "check/buffers.h"
#include "check/state.h"

typedef struct oriel_held {
    oriel_list_t to_run; /* each is in the queue, then in a completion, and then in no list */
    oriel_list_t to_close;
    oriel_queue_t *queue;
    oriel_outset_t outset;
    oriel_access_t access;
    oriel_copies_t copies;
    bool is_run; /* or about to be */
    bool has_failed;
    bool has_lost_buffer;
    struct oriel_held **referrer; /* is set to NULL when it is closed; or NULL */
} oriel_held_t;

oriel_status_t oriel_hold(oriel_queue_t *queue, const oriel_access_t *access, oriel_site_t *site,
                          oriel_held_t **held_p);

/* Whether the window holds so much that it has to be completed before it takes more. */
bool oriel_holds_too_much(const oriel_watch_t *watch);

/* What a call completes. */
typedef struct oriel_scope {
    oriel_queue_t *queue; /* or NULL for all */
    oriel_held_t *only;   /* or NULL */
    uint64_t until;       /* if not 0, it leaves the operations that began after this tick */
    bool runs;
    bool closes;
    bool is_ordered; /* the call itself orders what it completes, so no flag has to */
    bool until_wait; /* what is written is complete only at its target's wait */
    uint64_t fence;
} oriel_scope_t;

/* It has completed them even if it fails. */
oriel_status_t oriel_held_complete(oriel_watch_t *watch, oriel_scope_t scope);

/* Forgets them all, for a rank whose targets may be gone. */
void oriel_held_discard(oriel_watch_t *watch);

#endif
