/* Finds out, for a stall report, who has not reached the collective call that a group is in. */
#ifndef ORIEL_NET_ATTENDANCE_H
#define ORIEL_NET_ATTENDANCE_H

#include "net/port.h"

typedef struct oriel_attendance {
    int first; /* the ranks that were asked */
    int count;
    oriel_rank_sample_t late;
    oriel_rank_sample_t silent;
} oriel_attendance_t;

/* Waits for answers on `topic` until the deadline. Must not have a lane's lock. */
oriel_attendance_t oriel_attendance_take(const oriel_port_t *group, uint64_t topic,
                                         uint64_t deadline);

#endif
