/* The public calls that make groups, free them and ask about them. */
#include "api/context.h"
#include "group/bootstrap.h"
#include "net/wait.h"

oriel_group_t *oriel_context_world(oriel_context_t *context)
{
    return context != NULL ? context->world : NULL;
}

static oriel_status_t check_host(const oriel_group_params_t *params)
{
    const uint64_t required = ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER;
    oriel_status_t status =
        oriel_check_fields(params->field_mask, required | ORIEL_GROUP_FIELD_WAIT_AT_CLOSE);
    if (status != ORIEL_OK) {
        return status;
    }
    if ((params->field_mask & required) != required) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "field_mask must name the rank and the all-gather");
    }
    if (params->allgather == NULL) {
        return oriel_fail_null("allgather");
    }
    return params->rank >= 0 && params->rank < params->size
               ? ORIEL_OK
               : oriel_fail_rank(params->rank, params->size);
}

static oriel_status_t create_hosted(oriel_context_t *context, const oriel_group_params_t *params,
                                    oriel_group_t **group_p)
{
    oriel_status_t status = params != NULL ? check_host(params) : oriel_fail_null("params");
    if (status != ORIEL_OK) {
        return status;
    }
    /* From here on the others can be told of a failure. */
    bool usable = context != NULL && group_p != NULL;
    const oriel_bootstrap_t bootstrap = {NULL, params->allgather, params->allgather_arg,
                                         usable ? &context->funnel : NULL};
    oriel_group_t *group;
    status = oriel_group_bootstrap(usable ? &context->net : NULL,
                                   usable ? ORIEL_OK : oriel_fail_null("context or group_p"),
                                   params->rank, params->size, bootstrap, &group);
    if (status == ORIEL_OK && usable) {
        oriel_group_set_add(&context->groups, group,
                            (params->field_mask & ORIEL_GROUP_FIELD_WAIT_AT_CLOSE) != 0 &&
                                params->wait_at_close != 0);
        oriel_checker_add_group(context->checker, group);
        *group_p = group;
    }
    return status;
}

oriel_status_t oriel_group_create_hosted(oriel_context_t *context,
                                         const oriel_group_params_t *params,
                                         oriel_group_t **group_p)
{
    oriel_call_begin(__func__);
    return oriel_blame(__func__, create_hosted(context, params, group_p));
}

oriel_status_t oriel_group_create_subset(oriel_group_t *parent, const int *ranks, size_t count,
                                         uint64_t tag, oriel_group_t **group_p)
{
    if (parent == NULL || group_p == NULL) {
        return oriel_blame(__func__, oriel_fail_null(parent == NULL ? "parent" : "group_p"));
    }
    return oriel_blame(__func__, oriel_group_subset(parent, ranks, count, tag, group_p));
}

oriel_status_t oriel_group_split_node(oriel_group_t *parent, uint64_t tag, oriel_group_t **group_p)
{
    if (parent == NULL || group_p == NULL) {
        return oriel_blame(__func__, oriel_fail_null(parent == NULL ? "parent" : "group_p"));
    }
    return oriel_blame(__func__, oriel_group_near_subset(parent, tag, group_p));
}

oriel_status_t oriel_group_free(oriel_group_t *group)
{
    if (group == NULL) {
        return oriel_blame(__func__, oriel_fail_null("group"));
    }
    if (group == oriel_group_context(group)->world) {
        return oriel_blame(
            __func__, oriel_fail(ORIEL_ERR_ARGUMENT, "the world group belongs to its context"));
    }
    oriel_group_drop(group);
    return ORIEL_OK;
}

int oriel_group_rank(const oriel_group_t *group)
{
    return group != NULL ? oriel_port_rank(oriel_group_port(group)) : -1;
}

int oriel_group_size(const oriel_group_t *group)
{
    return group != NULL ? oriel_port_size(oriel_group_port(group)) : 0;
}

static oriel_status_t check_rank(oriel_group_t *group, int rank)
{
    if (group == NULL) {
        return oriel_fail_null("group");
    }
    oriel_status_t status = oriel_ranks_check(&rank, 1, oriel_group_size(group));
    if (status != ORIEL_OK) {
        return status;
    }
    oriel_peer_t *peer = oriel_port_peer(oriel_group_port(group), rank);
    oriel_lane_glance(oriel_net_lane(&oriel_group_context(group)->net));
    oriel_peer_expect(peer);
    return oriel_peer_check(peer, rank);
}

oriel_status_t oriel_group_check_rank(oriel_group_t *group, int rank)
{
    return oriel_blame(__func__, check_rank(group, rank));
}
