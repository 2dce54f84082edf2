/**
 * @defgroup oriel-group Groups
 *
 * A group is an ordered set of processes that create windows together, as a communicator is in MPI.
 *
 * All members make a group's collective calls in the same order. Such a call returns only once
 * every member has made it, and completes no operation on any window. Its buffers are in host
 * memory. It returns ORIEL_ERR_PEER_FAILED if a member of its group has failed.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_GROUP_H
#define ORIEL_GROUP_H

#include <oriel/context.h>
#include <oriel/datatype.h>
#include <oriel/status.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An ordered set of processes, ranked from 0. */
typedef struct oriel_group oriel_group_t;

/** Bits of oriel_group_params_t::field_mask. */
enum oriel_group_field {
    ORIEL_GROUP_FIELD_RANK = 1 << 0,         /**< rank and size */
    ORIEL_GROUP_FIELD_ALLGATHER = 1 << 1,    /**< allgather and allgather_arg */
    ORIEL_GROUP_FIELD_WAIT_AT_CLOSE = 1 << 2 /**< wait_at_close */
};

/** @brief Parameters of oriel_group_create_hosted(). Rank, size and all-gather are required. */
typedef struct oriel_group_params {
    /** The fields that are set, as bits of ::oriel_group_field. */
    uint64_t field_mask;

    int rank; /**< The caller's rank. */
    int size; /**< The number of members. */

    /**
     * Gathers @p size bytes from every member into @p all, in rank order, and returns 0, or another
     * value if it failed. It must block until it is done, and call oriel_progress() meanwhile.
     *
     * Oriel calls it only from collective calls that are given this group, on the calling thread.
     * A window that has been made never needs it again, not even to be freed.
     */
    int (*allgather)(void *arg, const void *mine, size_t size, void *all);
    void *allgather_arg; /**< Passed to allgather. */

    /**
     * Set it non-zero, on all members or on none, if the host runs no barrier over the members
     * before it closes its context. oriel_context_close() then goes on serving the windows of this
     * group that were left open, until the other members close too.
     */
    int wait_at_close;
} oriel_group_params_t;

/** @brief The group of all ranks of the job, which the context owns; NULL for a hosted context. */
oriel_group_t *oriel_context_world(oriel_context_t *context);

/**
 * @brief Make a group from a communicator of the host, the library that embeds Oriel.
 *
 * Collective over the members, which may belong to different jobs. It takes a few all-gathers, so
 * keep the group for later windows.
 *
 * @retval ORIEL_ERR_RANK     The rank is not between 0 and size - 1.
 * @retval ORIEL_ERR_SETTING  The members disagree on a setting that must match.
 * @retval ORIEL_ERR_RUNTIME  The all-gather failed.
 */
oriel_status_t oriel_group_create_hosted(oriel_context_t *context,
                                         const oriel_group_params_t *params,
                                         oriel_group_t **group_p);

/**
 * @brief Make the group of @p count ranks of @p parent, in the order listed.
 *
 * Each listed rank calls it with the same list and tag, and no other rank does. It does not
 * communicate. Collective calls on different groups may run at once in different threads; for
 * that, groups with the same parent and list need different tags.
 *
 * @retval ORIEL_ERR_RANK  A rank is not in @p parent or is listed twice, or the caller is missing.
 */
oriel_status_t oriel_group_create_subset(oriel_group_t *parent, const int *ranks, size_t count,
                                         uint64_t tag, oriel_group_t **group_p);

/**
 * @brief Make the group of the ranks of @p parent that can share memory with the caller.
 *
 * These are the ranks of the caller's node, in their order in @p parent, and a shared window can be
 * made on them. Apart from the list, it is oriel_group_create_subset(): it does not communicate,
 * the ranks of a node give the same @p tag, and oriel_group_free() frees the group.
 */
oriel_status_t oriel_group_split_node(oriel_group_t *parent, uint64_t tag, oriel_group_t **group_p);

/**
 * @brief Free a group. Local; the windows and subsets that were made from it stay valid.
 *
 * @retval ORIEL_ERR_ARGUMENT  It is the world group.
 */
oriel_status_t oriel_group_free(oriel_group_t *group);

/** @brief The caller's rank in @p group, or -1 if it is NULL. */
int oriel_group_rank(const oriel_group_t *group);

/** @brief The number of ranks in @p group, or 0 if it is NULL. */
int oriel_group_size(const oriel_group_t *group);

/**
 * @brief Tell whether @p rank of @p group is known to have failed. Local; it does not wait.
 *
 * Survivors use it to list the members of a subset in which they continue. A failure is permanent,
 * but ranks may hear of it at different times.
 *
 * @retval ORIEL_OK               The caller knows of no failure of @p rank.
 * @retval ORIEL_ERR_PEER_FAILED  It has failed; oriel_last_error() says how.
 * @retval ORIEL_ERR_RANK         @p rank is not in the group.
 */
oriel_status_t oriel_group_check_rank(oriel_group_t *group, int rank);

/** @brief Wait until every member has called this. It completes no operation on any window. */
oriel_status_t oriel_group_barrier(oriel_group_t *group);

/**
 * @brief Gather @p size bytes from every member into @p all, in rank order. Collective.
 *
 * All members must give the same size. Meant for set-up data, such as addresses in a dynamic
 * window.
 *
 * If a member has a bad argument other than @p group, the call fails on all, and the group stays
 * usable. But on a hosted group only that member is refused, and the others go on waiting.
 */
oriel_status_t oriel_group_allgather(oriel_group_t *group, const void *mine, size_t size,
                                     void *all);

/**
 * @brief Copy @p size bytes from @p buffer on rank @p root to @p buffer on the others. Collective.
 *
 * If the members disagree, or any has a bad argument other than @p group, the call fails on all and
 * writes nothing, and the group stays usable. The error message names the rank and the cause.
 *
 * @retval ORIEL_ERR_ARGUMENT  The members disagree on the size or the root.
 * @retval ORIEL_ERR_RANK      A member's @p root is not in the group.
 */
oriel_status_t oriel_group_broadcast(oriel_group_t *group, void *buffer, size_t size, int root);

/**
 * @brief Combine the members' arrays element by element, and give all the result. Collective.
 *
 * It takes the element types and operations that oriel_accumulate() does; ORIEL_OP_REPLACE gives
 * the array of one member. Every member gets the same bits, provided that all round in the same
 * mode. The order in which the arrays are combined depends only on which ranks share a node, so a
 * job that is placed alike gives the same bits in every run.
 *
 * If the members disagree, or any has a bad argument other than @p group, the call fails on all and
 * writes nothing, and the group stays usable. The error message names the rank and the cause.
 *
 * @param group    The members.
 * @param source   This member's @p count elements.
 * @param result   Room for @p count elements. It is either @p source, or does not overlap it.
 * @param count    Number of elements, which may be 0.
 * @param element  Their type.
 * @param op       How to combine them.
 *
 * @retval ORIEL_ERR_ARGUMENT  The members disagree on the count, the type or the operation.
 * @retval ORIEL_ERR_TYPE      A member's @p element is not an element type.
 * @retval ORIEL_ERR_OP        A member's @p op does not apply to its type, or is ORIEL_OP_NO_OP.
 */
oriel_status_t oriel_group_allreduce(oriel_group_t *group, const void *source, void *result,
                                     size_t count, oriel_element_t element, oriel_op_t op);

/**
 * @brief Print @p message and end every process of the job. Local; it does not return.
 *
 * Any thread may call it, whatever the others and the other ranks are doing. It flushes standard
 * output and standard error, but runs no exit handlers.
 *
 * If Oriel or its host has connected the process to a PMIx launcher, that is asked to end the job.
 * If there is none, or it does not, the abort spreads from each rank to the members of its groups,
 * which exit with the same status. A rank with no progress thread does so in its next call.
 *
 * @param group        Any group of the caller's. With NULL, only a launcher ends the other ranks.
 * @param exit_status  That of the job, from 1 to 255. Any other value gives 1.
 * @param message      The reason; may be NULL.
 */
#ifdef __GNUC__
__attribute__((noreturn))
#endif
void oriel_group_abort(oriel_group_t *group, int exit_status, const char *message);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
