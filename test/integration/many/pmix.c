/* How much a rank reads from PMIx, which keeps it all in that rank's memory. */
#include "cases.h"

#include "../harness/interpose.h"

#include <pmix.h>

static int values_read;

pmix_status_t PMIx_Get(const pmix_proc_t *proc, const char key[], const pmix_info_t info[],
                       size_t ninfo, pmix_value_t **val)
{
    FIND_REAL(PMIx_Get);
    pmix_status_t status = real(proc, key, info, ninfo, val);
    values_read += status == PMIX_SUCCESS && strncmp(key, "oriel.", strlen("oriel.")) == 0;
    return status;
}

/* Only in a job of more than 128 ranks do the greetings pass through rank 0 too. */
static void only_leaders_read_every_rank(void)
{
    enum { VOTES = 3, INVITATIONS = 1 };
    values_read = 0;
    session_t earlier = job_enter_context_with("small_group", "1");
    window_close(window_open(8));
    CHECK(job.rank == 0 || values_read == job.size + VOTES + INVITATIONS);
    CHECK_OK(job_leave_context(earlier));
}

const test_case_t pmix_cases[] = {
    {CASE(only_leaders_read_every_rank), .flavors = ALLOCATE, .min_ranks = 2},
    {0},
};
