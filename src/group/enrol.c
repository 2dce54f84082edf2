#include "group/enrol.h"

#include "base/error.h"
#include "group/allgather.h"

/* What a leader tells the ranks of its node. */
typedef struct invitation {
    uint64_t group; /* its id, or 0 if there is no offer */
    oriel_roster_offer_t offer;
} invitation_t;

static oriel_status_t vote(oriel_group_t *group, oriel_status_t status)
{
    return oriel_group_exchange(group, status, sizeof(oriel_vote_t));
}

/* One exchange carries the votes and the records. */
static oriel_status_t gather_with_votes(oriel_group_t *group, oriel_status_t status,
                                        const void *mine, size_t size, oriel_roster_t *roster)
{
    size_t stride = sizeof(oriel_vote_t) + size;
    if (status == ORIEL_OK) {
        memcpy((oriel_vote_t *)oriel_group_own_record(group) + 1, mine, size);
    }
    status = oriel_group_exchange(group, status, stride);
    for (int rank = 0; status == ORIEL_OK && rank < group->size; rank++) {
        memcpy(oriel_roster_records(roster) + (size_t)rank * size,
               (const oriel_vote_t *)oriel_group_record(group, rank, stride) + 1, size);
    }
    return status;
}

static oriel_status_t enrol_privately(oriel_group_t *group, oriel_status_t status, const void *mine,
                                      oriel_roster_shape_t shape, oriel_roster_t **roster_p)
{
    if (status == ORIEL_OK) {
        status = oriel_roster_create(shape, roster_p);
    }
    if (sizeof(oriel_vote_t) + shape.size <= oriel_group_record_max(group)) {
        status = gather_with_votes(group, status, mine, shape.size, *roster_p);
    } else if ((status = vote(group, status)) == ORIEL_OK) {
        status = oriel_group_gather_all(group, mine, shape.size, oriel_roster_records(*roster_p));
    }
    if (status == ORIEL_OK) {
        oriel_roster_seal(*roster_p);
    }
    return status;
}

/*
 * The leader makes the node's roster, and the other ranks attach to it. Whoever cannot, or is not
 * `able` to try, is left without one. That is no failure, so the error message stays as it is.
 */
static oriel_status_t share(oriel_group_t *group, bool able, oriel_roster_shape_t shape,
                            oriel_roster_t **roster_p)
{
    const oriel_team_t *near = &group->nodes.near;
    bool follows = able && near->own != 0;
    invitation_t own = {0};
    invitation_t leaders = {0};
    oriel_saved_error_t earlier;
    oriel_error_save(&earlier);
    if (able && !follows && near->count > 1 &&
        oriel_roster_create_shared(oriel_net_heap(group->net), shape, &own.offer, roster_p) ==
            ORIEL_OK) {
        own.group = group->id;
    }
    const oriel_wanted_t wanted = {follows ? near->ranks[0] : 0, follows, (char *)&leaders};
    oriel_status_t status = oriel_group_gather_some(group, &own, sizeof(own), wanted);
    if (status != ORIEL_OK) {
        return status;
    }
    if (follows && leaders.group == group->id) {
        oriel_roster_attach(&leaders.offer, shape, roster_p);
    }
    oriel_error_restore(&earlier);
    return ORIEL_OK;
}

/* The last vote also shows that the leaders have sealed their rosters. */
static oriel_status_t enrol_by_node(oriel_group_t *group, oriel_status_t own, const void *mine,
                                    oriel_roster_shape_t shape, oriel_roster_t **roster_p)
{
    oriel_status_t status = share(group, own == ORIEL_OK, shape, roster_p);
    bool writes = *roster_p == NULL || group->nodes.near.own == 0;
    if (status == ORIEL_OK && own == ORIEL_OK && *roster_p == NULL) {
        own = oriel_roster_create(shape, roster_p);
    }
    oriel_wanted_t wanted = {0};
    if (status == ORIEL_OK && own == ORIEL_OK && writes) {
        wanted = (oriel_wanted_t){0, group->size, oriel_roster_records(*roster_p)};
    }
    if (status == ORIEL_OK) {
        status = oriel_group_gather_some(group, mine, shape.size, wanted);
    }
    if (status != ORIEL_OK && *roster_p != NULL) {
        oriel_roster_pin(*roster_p);
    }
    if (status == ORIEL_OK && wanted.count > 0) {
        oriel_roster_seal(*roster_p);
    }
    return status == ORIEL_OK ? vote(group, own) : status;
}

oriel_status_t oriel_group_enrol(oriel_group_t *group, oriel_status_t status, const void *mine,
                                 size_t size, bool indexed, oriel_roster_t **roster_p)
{
    const oriel_roster_shape_t shape = {group->size, size, indexed};
    oriel_roster_t *roster = NULL;
    if (!oriel_group_is_large(group)) {
        status = enrol_privately(group, status, mine, shape, &roster);
    } else if (size <= oriel_group_record_max(group)) {
        /* A rank that has failed gives whatever is in its scratch space. */
        mine = status == ORIEL_OK ? mine : oriel_group_own_record(group);
        status = enrol_by_node(group, status, mine, shape, &roster);
    } else if ((status = vote(group, status)) == ORIEL_OK) {
        status = enrol_by_node(group, status, mine, shape, &roster);
    }
    oriel_group_shrink_scratch(group);
    if (status != ORIEL_OK) {
        oriel_roster_release(roster);
        return status;
    }
    *roster_p = roster;
    return ORIEL_OK;
}
