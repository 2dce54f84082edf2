/* What Oriel asks of UCX, and what it concludes from the answers. */
#ifndef TEST_INTEGRATION_UCX_CASES_H
#define TEST_INTEGRATION_UCX_CASES_H

#include "../harness/harness.h"

#include <ucp/api/ucp.h>

extern const test_case_t capability_cases[];
extern const test_case_t stray_cases[];
extern const test_case_t attachment_cases[];
extern const test_case_t scatter_cases[];
extern const test_case_t start_cases[];

#endif
