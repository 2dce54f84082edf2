/* What ucp_init() receives. */
#include "../harness/interpose.h"
#include "base/bytes.h"
#include "cases.h"
#include "memory/domain.h"

static ucp_params_t received;
static char users_endpoints[16];

ucs_status_t ucp_init_version(unsigned api_major_version, unsigned api_minor_version,
                              const ucp_params_t *params, const ucp_config_t *config,
                              ucp_context_h *context_p)
{
    FIND_REAL(ucp_init_version);
    received = *params;
    CHECK(oriel_ucx_setting((void *)oriel_at(config, 0), "NUM_EPS", users_endpoints,
                            sizeof(users_endpoints)));
    return real(api_major_version, api_minor_version, params, config, context_p);
}

static void check_estimates(const oriel_context_params_t *params, int endpoints, int per_node)
{
    CHECK_OK(job_leave_context(job_enter_context(params)));
    CHECK((received.field_mask & UCP_PARAM_FIELD_ESTIMATED_NUM_EPS) != 0);
    CHECK((received.field_mask & UCP_PARAM_FIELD_ESTIMATED_NUM_PPN) != 0);
    CHECK_EQ(received.estimated_num_eps, endpoints);
    CHECK_EQ(received.estimated_num_ppn, per_node);
}

static void ucx_is_told_the_size_of_the_job(void)
{
    int known = job.kind == JOB_LAUNCHED ? job.size : 1;
    oriel_context_params_t params = {.job_size = 100000, .ranks_per_node = 128};
    check_estimates(&params, known, known);
    params.field_mask = ORIEL_CONTEXT_FIELD_JOB_SIZE;
    check_estimates(&params, 100000, 128);
    params.ranks_per_node = 0;
    check_estimates(&params, 100000, known);
}

/* UCX prefers its setting to the parameter. */
static void the_users_estimate_stands(void)
{
    CHECK_TEXT(users_endpoints, "auto");
    setenv("UCX_NUM_EPS", "7", 1);
    CHECK_OK(job_leave_context(job_enter_context(NULL)));
    unsetenv("UCX_NUM_EPS");
    CHECK_TEXT(users_endpoints, "7");
    CHECK_OK(job_leave_context(job_enter_context(NULL)));
}

static void a_negative_size_is_refused(void)
{
    const oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_JOB_SIZE |
                                                         ORIEL_CONTEXT_FIELD_HOSTED,
                                           .hosted = 1,
                                           .job_size = -3};
    oriel_context_t *context = NULL;
    CHECK_REFUSED(oriel_context_open(&params, &context), ORIEL_ERR_ARGUMENT);
    CHECK_SAYS("job_size is -3");
}

const test_case_t start_cases[] = {
    {CASE(ucx_is_told_the_size_of_the_job)},
    {CASE(the_users_estimate_stands)},
    {CASE(a_negative_size_is_refused)},
    {0},
};
