/*
 * A target that only polls has a core to spare. The kernel's copy between two processes is bound by
 * the CPU, so the target makes half of a large one while the origin makes the other.
 */
#ifndef ORIEL_RMA_ASSIST_H
#define ORIEL_RMA_ASSIST_H

#include "rma/access.h"
#include "rma/task.h"
#include "transport/inbox.h"

/* The target holds its worker's lock while it copies, so a copy is shared in rounds. */
#define ORIEL_ASSIST_MAX (2 * ORIEL_MIB)

typedef struct oriel_assist {
    uint64_t asked_at;
    uint64_t answer;
} oriel_assist_t;

/*
 * Asks the target for the `size` bytes from `position` on of a contiguous put or get. False if that
 * would not pay or cannot be done at once; otherwise oriel_assist_await() must follow.
 */
bool oriel_assist_ask(oriel_window_t *window, const oriel_access_t *access, size_t position,
                      size_t size, oriel_assist_t *assist);

/* `*done_p` tells whether the target could copy them. */
oriel_status_t oriel_assist_await(oriel_window_t *window, int rank, oriel_assist_t *assist,
                                  bool *done_p);

/* The target's side of a pull or push whose row at `base` is exposed. Needs the worker's lock. */
oriel_verdict_t oriel_assist_serve(oriel_inbox_t *inbox, const oriel_task_t *task, char *base);

#endif
