/* The public calls in which all members of a group take part. */
#include "api/context.h"
#include "api/typed.h"

static oriel_status_t run(const char *name, oriel_group_t *group, const oriel_collective_t *call)
{
    oriel_call_begin(name);
    return oriel_blame(name, group != NULL ? oriel_group_runner(group)(group, call)
                                           : oriel_fail_null("group"));
}

oriel_status_t oriel_group_barrier(oriel_group_t *group)
{
    return run(__func__, group, &(oriel_collective_t){.signature.kind = ORIEL_ALLGATHER});
}

static oriel_status_t check_allgather(const oriel_group_t *group, const void *mine, size_t size,
                                      const void *all)
{
    if (group == NULL) {
        return oriel_fail_null("group");
    }
    if (size > 0 && (mine == NULL || all == NULL)) {
        return oriel_fail_null(mine == NULL ? "mine" : "all");
    }
    if (size > PTRDIFF_MAX / (size_t)oriel_group_size(group)) {
        return oriel_fail(ORIEL_ERR_LIMIT, "%zu bytes from each of %d ranks overflow", size,
                          oriel_group_size(group));
    }
    return ORIEL_OK;
}

oriel_status_t oriel_group_allgather(oriel_group_t *group, const void *mine, size_t size, void *all)
{
    const oriel_collective_t call = {{.kind = ORIEL_ALLGATHER, .count = size},
                                     mine,
                                     all,
                                     check_allgather(group, mine, size, all)};
    if (call.status != ORIEL_OK && (group == NULL || oriel_group_is_hosted(group))) {
        return oriel_blame(__func__, call.status); /* a host's all-gather cannot carry a failure */
    }
    return run(__func__, group, &call);
}

static oriel_status_t check_count(size_t count, oriel_element_t element)
{
    oriel_span_t span;
    size_t size;
    return oriel_datatype_measure(oriel_datatype_predefined(element), count, &span, &size)
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_LIMIT, "%zu elements of %s overflow", count,
                            oriel_elements[element].name);
}

static oriel_status_t check_broadcast(const oriel_group_t *group, const void *buffer, size_t size,
                                      int root)
{
    if (root < 0 || root >= oriel_group_size(group)) {
        return oriel_fail(ORIEL_ERR_RANK,
                          "the root, %d, is not in the group, whose ranks are 0 to %d", root,
                          oriel_group_size(group) - 1);
    }
    return size > 0 && buffer == NULL ? oriel_fail_null("buffer") : check_count(size, ORIEL_BYTE);
}

oriel_status_t oriel_group_broadcast(oriel_group_t *group, void *buffer, size_t size, int root)
{
    bool is_root = root == oriel_group_rank(group);
    const oriel_collective_t call = {{size, root, ORIEL_BROADCAST, ORIEL_BYTE, ORIEL_OP_REPLACE},
                                     is_root ? buffer : NULL,
                                     is_root ? NULL : buffer,
                                     check_broadcast(group, buffer, size, root)};
    return run(__func__, group, &call);
}

static oriel_status_t check_allreduce(const void *source, const void *result, size_t count,
                                      oriel_element_t element, oriel_op_t op)
{
    oriel_status_t status = oriel_element_check(element);
    if (status != ORIEL_OK) {
        return status;
    }
    if (count > 0 && (source == NULL || result == NULL)) {
        return oriel_fail_null(source == NULL ? "source" : "result");
    }
    status = oriel_op_check(ORIEL_ACCESS_ACCUMULATE, element, op);
    return status == ORIEL_OK ? check_count(count, element) : status;
}

oriel_status_t oriel_group_allreduce(oriel_group_t *group, const void *source, void *result,
                                     size_t count, oriel_element_t element, oriel_op_t op)
{
    const oriel_collective_t call = {{count, 0, ORIEL_ALLREDUCE, (uint8_t)element, (uint8_t)op},
                                     source,
                                     result,
                                     check_allreduce(source, result, count, element, op)};
    return run(__func__, group, &call);
}
