#ifndef TEST_RIGS_CASES_H
#define TEST_RIGS_CASES_H

#include "../integration/harness/harness.h"

extern const test_case_t outage_cases[];
extern const test_case_t offload_cases[];

#endif
