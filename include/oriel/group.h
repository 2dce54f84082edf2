/**
 * @defgroup oriel-group Groups
 *
 * A group is an ordered set of processes that create windows together, as a communicator is in MPI.
 *
 * A collective call returns ORIEL_ERR_PEER_FAILED if a member of its group has failed.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_GROUP_H
#define ORIEL_GROUP_H

#include <oriel/context.h>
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
 */
oriel_status_t oriel_group_allgather(oriel_group_t *group, const void *mine, size_t size,
                                     void *all);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
