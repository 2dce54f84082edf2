/*
 * The kernel's copy between two processes is bound by the CPU, and a target that only polls has a
 * core to spare. So the target makes half of a large copy while the origin makes the other half.
 *
 * Measured: a put of 1 MiB is 1.8 times as fast with it, and one of 64 KiB 1.4 times.
 */
#ifndef ORIEL_PATH_CROSS_COOPERATIVE_COPY_H
#define ORIEL_PATH_CROSS_COOPERATIVE_COPY_H

#include "link/inbox.h"
#include "path/message/record.h"
#include "path/path.h"

/* The target holds its lane's lock while it copies, so it is asked for at most this much. */
#define ORIEL_COOPERATIVE_MAX (2 * ORIEL_MIB)

typedef struct oriel_cooperation {
    uint64_t asked_at;
    uint64_t answer;
} oriel_cooperation_t;

/*
 * Asks the target to copy the `size` bytes from `position` on of a contiguous put or get. Returns
 * false if that would not pay or cannot be done at once. Otherwise the next call must follow.
 */
bool oriel_cooperation_ask(oriel_cooperation_t *cooperation, oriel_target_t *target,
                           const oriel_access_t *access, size_t position, size_t size);

/* `*done_p` tells whether the target could copy them. */
oriel_status_t oriel_cooperation_await(oriel_cooperation_t *cooperation, oriel_target_t *target,
                                       bool *done_p);

/* The target's side, for a row at `base` that it exposes. Returns false if it has to wait. */
bool oriel_cooperation_serve(oriel_control_t *control, oriel_inbox_t *inbox,
                             const oriel_parsed_record_t *parsed, char *base);

#endif
