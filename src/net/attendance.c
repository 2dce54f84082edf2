#include "net/attendance.h"

#include "base/clock.h"
#include "net/query.h"
#include "net/wait.h"

/* A query makes a connection. Each rank asks those around it, so every rank is asked by some. */
enum { RANKS_ASKED_MAX = 128 };

static bool has_reached(uint32_t collectives, uint32_t own)
{
    return collectives == own || (own != 0 && collectives > own);
}

static void hear(const oriel_port_t *group, uint64_t topic, uint64_t deadline, int rank,
                 oriel_attendance_t *attendance)
{
    oriel_wait_t wait = oriel_wait_briefly(group->net);
    oriel_port_status_t status;
    while (!oriel_query_take_answer(oriel_port_peer(group, rank), topic, &status)) {
        if (oriel_now() >= deadline) {
            oriel_rank_sample_add(&attendance->silent, rank);
            return;
        }
        oriel_wait_step_locked(&wait);
    }
    if (!has_reached(status.barriers, oriel_peek(&group->collectives))) {
        oriel_rank_sample_add(&attendance->late, rank);
    }
}

oriel_attendance_t oriel_attendance_take(const oriel_port_t *group, uint64_t topic,
                                         uint64_t deadline)
{
    oriel_attendance_t attendance = {0};
    oriel_lane_enter(oriel_net_lane(group->net));
    /* Otherwise the wait is for an agreement or for the last fence, which are not counted. */
    if (!group->finished && !group->net->disconnected) {
        attendance.count = group->size < RANKS_ASKED_MAX ? group->size : RANKS_ASKED_MAX;
        int first = group->rank > attendance.count / 2 ? group->rank - attendance.count / 2 : 0;
        attendance.first = (int)oriel_min((size_t)first, (size_t)(group->size - attendance.count));
    }
    int end = attendance.first + attendance.count;
    const oriel_query_t query = {.kind = ORIEL_QUERY_GROUP, .port_id = group->members.id};
    for (int rank = attendance.first; rank < end; rank++) {
        if (rank != group->rank) {
            oriel_query_send(oriel_port_peer(group, rank), query, topic);
        }
    }
    for (int rank = attendance.first; rank < end; rank++) {
        if (rank != group->rank) {
            hear(group, topic, deadline, rank, &attendance);
        }
    }
    oriel_lane_leave(oriel_net_lane(group->net));
    return attendance;
}
