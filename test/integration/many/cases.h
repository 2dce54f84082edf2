#ifndef TEST_MANY_CASES_H
#define TEST_MANY_CASES_H

#include "../harness/harness.h"

#include "api/context.h"

extern const test_case_t failure_cases[];
extern const test_case_t node_cases[];
extern const test_case_t pmix_cases[];
extern const test_case_t simulation_cases[];

#endif
