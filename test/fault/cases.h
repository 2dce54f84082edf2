#ifndef TEST_FAULT_CASES_H
#define TEST_FAULT_CASES_H

#include "trial.h"

extern const test_case_t context_cases[];
extern const test_case_t lane_cases[];
extern const test_case_t local_cases[];
extern const test_case_t window_cases[];
extern const test_case_t operation_cases[];

/* Collective. Disarms, and shows that a new window on `group` moves data. */
void prove_group(oriel_group_t *group);

#endif
