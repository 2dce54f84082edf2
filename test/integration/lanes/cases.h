#ifndef TEST_INTEGRATION_LANES_CASES_H
#define TEST_INTEGRATION_LANES_CASES_H

#include "probes.h"

extern const test_case_t move_cases[];
extern const test_case_t spread_cases[];
extern const test_case_t flush_cases[];
extern const test_case_t crowd_cases[];

#endif
