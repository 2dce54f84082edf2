/* The RDMA path: UCX's puts, gets and atomics, which a NIC carries out without the target's CPU. */
#ifndef ORIEL_PATH_RDMA_RDMA_H
#define ORIEL_PATH_RDMA_RDMA_H

#include "link/operation.h"
#include "path/path.h"

extern const oriel_path_ops_t oriel_rdma_path;

/* These two reach every target, even this rank, in a window whose ranks have agreed on them. */
extern const oriel_path_ops_t oriel_nic_atomics_path;
extern const oriel_path_ops_t oriel_nic_control_path;

/* Whether the access is one for UCX's put or get, if one of its sides is `on_device` or not. */
bool oriel_rdma_takes(const oriel_access_t *access, bool on_device);

static inline bool oriel_rdma_takes_work(oriel_work_t work)
{
    return work == ORIEL_WORK_CONTIGUOUS || work == ORIEL_WORK_LONG_ROWS;
}

/* The hull of such an access's buffer. */
oriel_hull_t oriel_rdma_hull(const oriel_access_t *access);

/* Refuses an accumulate that breaks the promise of oriel_nic_atomics. It has been located. */
oriel_status_t oriel_nic_atomics_check(const oriel_target_t *target, const oriel_access_t *access);

/* Like oriel_transfer_aim(), but it refuses an atomic that would not be coherent with the others.
 */
oriel_status_t oriel_rdma_aim_atomic(oriel_transfer_t *atomic, const oriel_target_t *target,
                                     oriel_link_t *link, oriel_key_use_t use);

/* Where the access's stream starts in the target's process. */
static inline uint64_t oriel_rdma_address(const oriel_target_t *target,
                                          const oriel_access_t *access)
{
    return oriel_target_descriptor(target)->base + (uint64_t)access->offset;
}

static inline oriel_way_t oriel_rdma_way(const oriel_access_t *access)
{
    return access->kind == ORIEL_ACCESS_PUT ? ORIEL_WAY_UCX_WRITE : ORIEL_WAY_UCX_READ;
}

/* Fills in a transfer, but for its key, with what is contiguous on both sides from `position` on.
 */
void oriel_rdma_cut_row(const oriel_target_t *target, const oriel_access_t *access, size_t position,
                        oriel_transfer_t *row);

/* The packed key to the target's memory. */
const void *oriel_rdma_key(const oriel_target_t *target);

#endif
