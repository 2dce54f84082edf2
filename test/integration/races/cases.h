#ifndef TEST_RACES_CASES_H
#define TEST_RACES_CASES_H

#include "scenario.h"

extern const test_case_t buffer_cases[];
extern const test_case_t conflict_cases[];
extern const test_case_t host_cases[];
extern const test_case_t lifetime_cases[];
extern const test_case_t order_cases[];
extern const test_case_t promise_cases[];
extern const test_case_t sanitizer_cases[];
extern const test_case_t thread_cases[];

#endif
