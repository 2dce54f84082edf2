/**
 * @defgroup oriel-window Windows
 *
 * A window is memory that each rank of a group exposes to the others.
 *
 * As in MPI, a window has one of four flavors, named after the call that makes it: allocate,
 * shared, create or dynamic.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_WINDOW_H
#define ORIEL_WINDOW_H

#include <oriel/group.h>
#include <oriel/settings.h>
#include <oriel/status.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One rank's handle on a window. It belongs to the context of its group. */
typedef struct oriel_window oriel_window_t;

/** For oriel_window_shared_query(): the lowest rank whose memory is not empty. */
#define ORIEL_FIRST_NONEMPTY (-1)

/** Bits of oriel_window_params_t::field_mask. */
enum oriel_window_field {
    ORIEL_WINDOW_FIELD_DISP_UNIT = 1 << 0, /**< disp_unit */
    ORIEL_WINDOW_FIELD_HINTS = 1 << 1,     /**< hints and hint_count */
    ORIEL_WINDOW_FIELD_NAME = 1 << 2       /**< name */
};

/** @brief Parameters of the calls that make a window. */
typedef struct oriel_window_params {
    /** The fields that are set, as bits of ::oriel_window_field. */
    uint64_t field_mask;

    /** The displacement unit of this rank's memory, in bytes. The default is 1. */
    size_t disp_unit;

    /** Hints, named as in oriel_setting_info_t::hint. Unknown names are ignored, as in MPI. */
    const oriel_setting_t *hints;
    size_t hint_count; /**< How many hints there are. */

    /** As for oriel_window_set_name(). */
    const char *name;
} oriel_window_params_t;

/** A path: the way in which an operation reaches a target. */
typedef enum oriel_path {
    ORIEL_PATH_DIRECT = 0,       /**< Loads and stores: the origin maps the target's memory. */
    ORIEL_PATH_CROSS_MEMORY = 1, /**< The kernel copies; small data goes as a message if faster. */
    ORIEL_PATH_RDMA = 2,         /**< UCX's put, get and atomics. */
    ORIEL_PATH_MESSAGE = 3       /**< Batched active messages, which the target applies. */
} oriel_path_t;

/** The kinds of work that may take different paths to one target. */
typedef enum oriel_work {
    ORIEL_WORK_CONTIGUOUS = 0, /**< A put or get of contiguous data. */
    ORIEL_WORK_LONG_ROWS = 1,  /**< A strided put or get whose rows average 1 KiB or more. */
    ORIEL_WORK_SHORT_ROWS = 2, /**< Any other put or get. */
    ORIEL_WORK_ACCUMULATE = 3, /**< A contiguous accumulate, on other elements than the next. */
    ORIEL_WORK_WORD = 4,       /**< An accumulate on one aligned 32- or 64-bit integer. */
    ORIEL_WORK_LOCK = 5,       /**< A lock or an unlock. */
    ORIEL_WORK_POST = 6        /**< A post, or a complete that has no messages to follow. */
} oriel_work_t;

/**
 * @brief Make a window over @p size new bytes, whose contents are undefined.
 *
 * Collective, like every call that makes a window. Sizes, units and hints may differ by rank, and a
 * size may be 0. If the call fails on one rank it fails on all, with the same status.
 *
 * @param base_p  Points to a pointer of any type, which receives the memory's address: aligned to
 *                64 bytes or more, or NULL for a size of 0.
 *
 * @retval ORIEL_ERR_ARGUMENT       The displacement unit is 0.
 * @retval ORIEL_ERR_FLAVOR         The ranks asked for different flavors.
 * @retval ORIEL_ERR_SETTING        A hint has a bad value, or asserts something false.
 * @retval ORIEL_ERR_NO_MEMORY      The machine has too little free memory.
 * @retval ORIEL_ERR_SHARED_MEMORY  A limit on shared memory was reached.
 * @retval ORIEL_ERR_MEMORY_KIND    A hint names a kind of memory that UCX does not support.
 */
oriel_status_t oriel_window_allocate(oriel_group_t *group, size_t size,
                                     const oriel_window_params_t *params, void *base_p,
                                     oriel_window_t **window_p);

/**
 * @brief Make a window whose memory all ranks can load and store; see oriel_window_shared_query().
 *
 * The ranks' parts are contiguous in rank order, and only the first is aligned, unless every rank
 * gives the hint `alloc_shared_noncontig`.
 *
 * @retval ORIEL_ERR_SHARED_MEMORY  The ranks are not on one node.
 */
oriel_status_t oriel_window_allocate_shared(oriel_group_t *group, size_t size,
                                            const oriel_window_params_t *params, void *base_p,
                                            oriel_window_t **window_p);

/**
 * @brief Make a window over the caller's @p size bytes at @p base, which must outlive the window.
 *
 * @retval ORIEL_ERR_MEMORY_KIND  The bytes are not all in one kind of memory.
 */
oriel_status_t oriel_window_create(oriel_group_t *group, void *base, size_t size,
                                   const oriel_window_params_t *params, oriel_window_t **window_p);

/**
 * @brief Make a window with no memory yet; see oriel_window_attach().
 *
 * A displacement into it is an address in the target, and its unit is always 1.
 */
oriel_status_t oriel_window_create_dynamic(oriel_group_t *group,
                                           const oriel_window_params_t *params,
                                           oriel_window_t **window_p);

/**
 * @brief Free a window, with the memory that it allocated. Collective.
 *
 * Once a member has failed, the window is revoked: operations and synchronisation return
 * ORIEL_ERR_PEER_FAILED. This call is then collective over the survivors, and legal in any epoch.
 * The buffers of unfinished operations are in use until it returns. The window is freed whatever
 * the status, except for ORIEL_ERR_SYNC.
 *
 * @retval ORIEL_ERR_SYNC  This rank has an epoch open. The window stays usable, and the other ranks
 *                         wait until this one ends the epoch and calls again.
 */
oriel_status_t oriel_window_free(oriel_window_t *window);

/**
 * @brief Expose @p size bytes at @p base in a dynamic window. Local; any number of regions.
 *
 * If some member can use RDMA, the region is registered with the NIC. One that cannot be
 * registered is attached all the same, and is reached by messages. Ranks on the node reach a region
 * from oriel_alloc_mem() or oriel_memory_allocate() by loads and stores (the direct path).
 *
 * @retval ORIEL_ERR_FLAVOR  The window is not dynamic.
 * @retval ORIEL_ERR_ATTACH  The bytes overlap an attached region, or start where one does.
 * @retval ORIEL_ERR_MEMORY_KIND  They are device memory, but the window was made with the hint
 *                                `mpi_assert_memory_alloc_kinds` for host memory alone.
 * @retval ORIEL_ERR_TRANSPORT  Their kind could not be detected.
 */
oriel_status_t oriel_window_attach(oriel_window_t *window, void *base, size_t size);

/**
 * @brief Detach the region that was attached at @p base. Local.
 *
 * Every access to the region must be complete. One that is still on its way by RDMA can break its
 * connection, so that the origin and this rank count each other as failed.
 *
 * @retval ORIEL_ERR_FLAVOR  The window is not dynamic.
 * @retval ORIEL_ERR_ATTACH  No region starts there.
 */
oriel_status_t oriel_window_detach(oriel_window_t *window, const void *base);

/**
 * @brief Find where the memory of @p rank can be loaded and stored by the caller. Local.
 *
 * In an allocate or create window, the caller may be unable to map that memory. The call then
 * reports size 0 and address NULL.
 *
 * @param rank    A rank, or ORIEL_FIRST_NONEMPTY.
 * @param base_p  Points to a pointer of any type.
 *
 * @retval ORIEL_ERR_FLAVOR  The window is dynamic.
 */
oriel_status_t oriel_window_shared_query(oriel_window_t *window, int rank, size_t *size_p,
                                         size_t *disp_unit_p, void *base_p);

/**
 * @brief Find how contiguous data reaches @p target, connecting to it if need be.
 *
 * With page sharing (`ORIEL_SHARE_PAGES`) the path is reported as direct, although the partial
 * pages at the window's ends take another path. In a dynamic window each region has its own path,
 * and this is the slowest among those that are attached now.
 *
 * @param transport_p  Receives the UCX transport and device, such as "tcp/lo", or "none" where UCX
 *                     carries no data. The text lives as long as the context.
 */
oriel_status_t oriel_window_path(oriel_window_t *window, int target, oriel_path_t *path_p,
                                 const char **transport_p);

/** @brief Like oriel_window_path(), for any kind of @p work. */
oriel_status_t oriel_window_path_of(oriel_window_t *window, int target, oriel_work_t work,
                                    oriel_path_t *path_p);

/**
 * @brief Find why @p target is not reached by a faster path.
 *
 * @param reason_p  Receives the reason as static text with no final full stop. It is empty for the
 *                  direct path.
 */
oriel_status_t oriel_window_path_reason(oriel_window_t *window, int target, const char **reason_p);

/** @brief The name of @p path: "direct", "cross-memory", "rdma", "message", or else "unknown". */
const char *oriel_path_name(oriel_path_t path);

/**
 * @brief Write the value in effect of hint @p name to the @p size bytes at @p value.
 *
 * @retval ORIEL_ERR_SETTING   There is no such hint.
 * @retval ORIEL_ERR_TRUNCATE  The value does not fit; see ORIEL_SETTING_VALUE_MAX.
 */
oriel_status_t oriel_window_get_hint(oriel_window_t *window, const char *name, char *value,
                                     size_t size);

/**
 * @brief Change a hint on this rank.
 *
 * Only `no_locks`, `accumulate_ordering`, `accumulate_ops` and `mpi_assert_memory_alloc_kinds` can
 * change. Other hints keep the value that they had at creation, and unknown names are ignored.
 *
 * @retval ORIEL_ERR_SETTING  The value is bad.
 */
oriel_status_t oriel_window_set_hint(oriel_window_t *window, const char *name, const char *value);

/**
 * @brief Name the window in this rank's error messages, stall reports and profile. Local.
 *
 * @param name  Its first 63 bytes are kept. If it is empty, the window is identified by a number.
 */
oriel_status_t oriel_window_set_name(oriel_window_t *window, const char *name);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
