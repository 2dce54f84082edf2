/* The cases of each topic, and the few scenarios that one topic borrows from another. */
#ifndef TEST_INTEGRATION_SUITE_H
#define TEST_INTEGRATION_SUITE_H

#include "harness/harness.h"

extern const test_case_t active_cases[];
extern const test_case_t atomicity_cases[];
extern const test_case_t bad_access_cases[];
extern const test_case_t bad_creation_cases[];
extern const test_case_t bad_sync_cases[];
extern const test_case_t collective_cases[];
extern const test_case_t condition_cases[];
extern const test_case_t context_cases[];
extern const test_case_t datatype_cases[];
extern const test_case_t dynamic_cases[];
extern const test_case_t element_cases[];
extern const test_case_t fairness_cases[];
extern const test_case_t flood_cases[];
extern const test_case_t fork_cases[];
extern const test_case_t group_cases[];
extern const test_case_t hint_cases[];
extern const test_case_t huge_cases[];
extern const test_case_t late_ban_cases[];
extern const test_case_t many_window_cases[];
extern const test_case_t mapping_cases[];
extern const test_case_t memory_cases[];
extern const test_case_t mishap_cases[];
extern const test_case_t mismatch_cases[];
extern const test_case_t notified_cases[];
extern const test_case_t numa_cases[];
extern const test_case_t ordering_cases[];
extern const test_case_t overrun_cases[];
extern const test_case_t page_sharing_cases[];
extern const test_case_t passive_cases[];
extern const test_case_t profile_cases[];
extern const test_case_t profiled_cases[];
extern const test_case_t progress_cases[];
extern const test_case_t request_cases[];
extern const test_case_t scale_cases[];
extern const test_case_t shared_cases[];
extern const test_case_t shared_region_cases[];
extern const test_case_t stall_cases[];
extern const test_case_t thread_cases[];
extern const test_case_t transfer_cases[];
extern const test_case_t turn_cases[];
extern const test_case_t window_cases[];

void use_group(oriel_group_t *group, const int *world_ranks, int count);
void use_irregular_blocks(size_t count);
void use_many_regions(size_t count);
void use_many_requests(size_t count);

#endif
