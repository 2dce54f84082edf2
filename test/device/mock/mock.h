/*
 * A GPU for machines without one. Preloaded, this library plays CUDA's driver and gives UCX the
 * kinds cuda and cuda-managed. Their pages fault when the CPU touches them; the bytes are in a
 * second mapping, the alias. Variables change it:
 *
 *   MOCK_ROCM  The kinds are rocm and rocm-managed, which only UCX can detect and copy.
 *   MOCK_NIC   Every endpoint poses as RDMA hardware. Of the two NICs, this many reach the device.
 *              MOCK_NIC_NAME names their transport. MOCK_NIC_RDMA=0 takes RDMA away,
 *              MOCK_NIC_EVENTS=0 the wake-up events, and MOCK_NIC_ATOMICS=1 adds atomics.
 *              MOCK_NIC_BROKEN lists those of nic0 and nic1 that UCT cannot open.
 *   MOCK_IPC   UCX has the transport cuda_ipc.
 *   MOCK_UCX   UCX poses as release 1.MOCK_UCX, and keeps to what that does with device memory.
 *   MOCK_OLD   It has been set to use its old protocols.
 *   MOCK_NEW   It keeps to its new protocols, whatever the program asks for.
 */
#ifndef TEST_DEVICE_MOCK_H
#define TEST_DEVICE_MOCK_H

#include "../controls.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucp/api/ucp.h>

/* The device's size, and the distance from each of its bytes to the alias. */
#define MOCK_CAPACITY ((size_t)4 << 30)

enum { IPC_DOMAIN = 61, FIRST_NIC_DOMAIN = 62, NIC_COUNT = 2 };

/* The definition of `name` that this library hides. */
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* Ends the process, saying which rule was broken, unless `kept`. */
static inline void mock_insist(bool kept, const char *rule)
{
    if (!kept) {
        fprintf(stderr, "mock device: broken rule: %s\n", rule);
        abort();
    }
}

/* NULL if there is no room. */
void *mock_allocate(size_t size, ucs_memory_type_t kind);
void mock_free(void *address);
ucs_memory_type_t mock_kind_at(const void *address);
mock_source_t mock_source_at(const void *address);

/* The size of the allocation that holds `address`, and its start; 0 and NULL for the host's. */
size_t mock_allocation_at(const void *address, char **start_p);

/* The kind of the device's plain memory. That of its managed memory is the next. */
static inline ucs_memory_type_t mock_plain_kind(void)
{
    return getenv("MOCK_ROCM") != NULL ? UCS_MEMORY_TYPE_ROCM : UCS_MEMORY_TYPE_CUDA;
}

/* What UCX's own detection makes of it. */
ucs_memory_type_t mock_kind_for_ucx(const void *address);

/* The minor number of UCX's release, and whether that uses the new protocols. */
unsigned mock_ucx_release(void);
bool mock_has_new_protocols(void);

/* Where the CPU can reach the `size` bytes at `address`, which may be the host's. */
void *mock_reach(const void *address, size_t size);

/* This thread's current CUDA context, or NULL. */
const void *mock_context(void);

/* The context of the device that has that memory. */
const void *mock_context_at(const void *address);

/* Whether UCX would need one for memory of that kind. */
bool mock_needs_context(ucs_memory_type_t kind);

/* Whether the call that asks is to fail. */
bool mock_fails_copy(void);
bool mock_fails_detection(void);
bool mock_fails_map(void);

void mock_add(mock_counter_t counter, long amount);

/* UCX's own handle, which for device memory is that of the alias. */
ucp_mem_h mock_real_handle(ucp_mem_h handle);

bool mock_has_ipc(void);
bool mock_ipc_reaches(ucp_ep_h ep);

/* Checks the buffer of a put or get whose key was unpacked in `context`, and returns its alias. */
void *mock_ipc_admit(const void *buffer, size_t size, const void *context);
void mock_ipc_put(ucp_ep_h ep, const void *bytes, size_t size, uint64_t remote, ucp_rkey_h key);

#endif
