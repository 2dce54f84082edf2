/**
 * @defgroup oriel-memory Registered memory
 *
 * Registered memory, which the network reads and writes without a copy.
 *
 * @see @ref oriel "oriel(3)"
 * @{
 */
#ifndef ORIEL_MEMORY_H
#define ORIEL_MEMORY_H

#include <oriel/context.h>
#include <oriel/status.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An allocation or a registration. It belongs to its context. */
typedef struct oriel_memory oriel_memory_t;

/** Bits of oriel_memory_params_t::field_mask. */
enum oriel_memory_field {
    ORIEL_MEMORY_FIELD_ALIGNMENT = 1 << 0,  /**< alignment */
    ORIEL_MEMORY_FIELD_NUMA = 1 << 1,       /**< numa */
    ORIEL_MEMORY_FIELD_KIND = 1 << 2,       /**< kind */
    ORIEL_MEMORY_FIELD_NONBLOCKING = 1 << 3 /**< nonblocking */
};

/**
 * @brief Parameters of an allocation or a registration. A registration ignores alignment and numa.
 */
typedef struct oriel_memory_params {
    /** The fields that are set, as bits of ::oriel_memory_field. */
    uint64_t field_mask;

    /** A power of two. Memory is always aligned to 64 bytes or more. */
    size_t alignment;

    /** One of "local", "interleave" or a NUMA node's number. The default is the setting `numa`. */
    const char *numa;

    /**
     * One of UCX's memory types, such as "host", "cuda", "cuda-managed" or "rocm". By default host
     * memory is allocated, and the kind of the caller's memory is detected.
     */
    const char *kind;

    /** Non-zero to allocate and register each page at its first use, where UCX supports that. */
    int nonblocking;
} oriel_memory_params_t;

/**
 * @brief Allocate @p size bytes of registered memory, with undefined contents. Local.
 *
 * If oriel_window_create() or oriel_window_attach() exposes this memory, ranks on the node reach it
 * by loads and stores (the direct path), as they reach the memory of oriel_window_allocate().
 *
 * @retval ORIEL_ERR_NO_MEMORY      The machine has too little free memory.
 * @retval ORIEL_ERR_SHARED_MEMORY  A limit on shared memory was reached.
 * @retval ORIEL_ERR_SETTING        There is no such NUMA node.
 * @retval ORIEL_ERR_MEMORY_KIND    UCX does not support the kind.
 */
oriel_status_t oriel_memory_allocate(oriel_context_t *context, size_t size,
                                     const oriel_memory_params_t *params,
                                     oriel_memory_t **memory_p);

/**
 * @brief Register the caller's @p size bytes at @p address. Local.
 *
 * An operation can use any buffer. Registering the buffer in advance saves UCX from registering or
 * copying it for each operation on the RDMA path. Registrations may overlap.
 *
 * @retval ORIEL_ERR_MEMORY_KIND  UCX does not support the kind, or the bytes are of several kinds.
 * @retval ORIEL_ERR_TRANSPORT    UCX could not register it.
 */
oriel_status_t oriel_memory_register(oriel_context_t *context, void *address, size_t size,
                                     const oriel_memory_params_t *params,
                                     oriel_memory_t **memory_p);

/** @brief The first byte of @p memory; NULL if it was allocated with size 0. */
void *oriel_memory_address(const oriel_memory_t *memory);

/**
 * @brief Free allocated memory, or end a registration.
 *
 * No window may still expose the memory, and no operation may still use it.
 */
oriel_status_t oriel_memory_free(oriel_memory_t *memory);

/**
 * @brief Allocate @p size bytes that behave like malloc()'s, and that windows can share. Local.
 *
 * This is MPI_Alloc_mem(). If a create window exposes the memory, or a dynamic window has it
 * attached, ranks on the node reach it by loads and stores (the direct path). The contents are
 * undefined. Thread safe.
 *
 * A page is allocated at its first use, and registered when a window or a transfer needs that. The
 * child of a fork() gets a private copy, which it may free. Memory that has not been freed when the
 * context closes stays valid until the process ends.
 *
 * @param context    The context whose windows may share the memory.
 * @param size       Number of bytes. With 0, the address is still unique and can be freed.
 * @param alignment  A power of two up to 1 GiB, or 0. Memory is always aligned to 64 bytes or more.
 * @param base_p     The address of a pointer, which is set to the first byte.
 *
 * @retval ORIEL_ERR_NO_MEMORY      The machine has too little memory.
 * @retval ORIEL_ERR_SHARED_MEMORY  A limit on shared memory was reached.
 */
oriel_status_t oriel_alloc_mem(oriel_context_t *context, size_t size, size_t alignment,
                               void *base_p);

/**
 * @brief Free memory from oriel_alloc_mem(). Local and thread safe.
 *
 * No window may still expose the memory, and no operation may still use it.
 *
 * @retval ORIEL_ERR_ARGUMENT  No such allocation of this context starts at @p base. Nothing has
 *                             changed, so a caller may go on to try another allocator.
 */
oriel_status_t oriel_free_mem(oriel_context_t *context, void *base);

/** @brief The kind of @p memory, such as "host" or "cuda"; NULL if @p memory is NULL. */
const char *oriel_memory_kind(const oriel_memory_t *memory);

/**
 * @brief Copy @p size bytes between two of this process's buffers, of any kinds. Local.
 *
 * Each buffer's kind is that of its registration or its window, and is detected otherwise. The
 * buffers must not overlap. The copy is complete on return. Thread safe.
 *
 * @retval ORIEL_ERR_TRANSPORT  A kind could not be detected, or the device could not copy.
 */
oriel_status_t oriel_memory_copy(oriel_context_t *context, void *to, const void *from, size_t size);

#ifdef __cplusplus
}
#endif

#endif
/** @} */
