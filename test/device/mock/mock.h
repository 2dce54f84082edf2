/*
 * A GPU for machines without one. Preloaded, this library plays CUDA's driver and gives UCX the
 * kinds cuda and cuda-managed. Their pages fault when the CPU touches them; the bytes are in a
 * second mapping, the alias. With MOCK_NIC set, every endpoint also poses as RDMA hardware.
 */
#ifndef TEST_DEVICE_MOCK_H
#define TEST_DEVICE_MOCK_H

#include "../faults.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucp/api/ucp.h>

/* The device's size, and the distance from each of its bytes to the alias. */
#define MOCK_CAPACITY ((size_t)4 << 30)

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

/* Where the CPU can reach the `size` bytes at `address`, which may be the host's. */
void *mock_reach(const void *address, size_t size);

/* Whether this thread has a current CUDA context. */
bool mock_has_context(void);

/* Whether the call that asks is to fail. */
bool mock_fails_copy(void);
bool mock_fails_map(void);

/* UCX's own handle, which for device memory is that of the alias. */
ucp_mem_h mock_real_handle(ucp_mem_h handle);

#endif
