/* What operations cost, counted and not timed. */
#ifndef TEST_INTEGRATION_COSTS_H
#define TEST_INTEGRATION_COSTS_H

#include "../harness/harness.h"

typedef struct costs {
    size_t allocations;
    size_t locks;
    size_t polls; /* of a UCX worker */
    size_t messages;
    size_t rdma_calls;
    size_t with_handle; /* of those, the ones that name their buffer's registration */
    const void *last_put_key;
    size_t network_flushes;
    size_t nic_atomics;
    size_t kernel_copies; /* cross-memory calls */
    size_t kernel_bytes;
    size_t yields;
    size_t read_locks;
    size_t lines_read;
} costs_t;

/* What this thread has spent since its last call. */
costs_t take_costs(void);

/* Collective. */
bool ranks_have_a_core_each(void);

/* Makes the cross-memory calls of all threads fail, or work again. */
void refuse_kernel_copies(bool refuse);

/* Likewise for registering memory. */
void refuse_registrations(bool refuse);

/* Likewise for PROCMAP_QUERY, which Linux lacks before 6.11. */
void refuse_map_queries(bool refuse);

/* This rank numbers the keys that it packs from 1. An unpacked key has its owner's number. */
uint64_t latest_key_serial(void);
uint64_t serial_of_key(const void *key);

extern const test_case_t attach_cost_cases[];
extern const test_case_t cooperative_copy_cases[];
extern const test_case_t cross_cost_cases[];
extern const test_case_t direct_cost_cases[];
extern const test_case_t dynamic_cost_cases[];
extern const test_case_t halo_cost_cases[];
extern const test_case_t message_cost_cases[];
extern const test_case_t nic_cost_cases[];
extern const test_case_t node_cost_cases[];
extern const test_case_t page_cost_cases[];
extern const test_case_t rdma_cost_cases[];
extern const test_case_t waking_cases[];
extern const test_case_t yield_cost_cases[];
extern const test_case_t crowded_cases[];

#endif
