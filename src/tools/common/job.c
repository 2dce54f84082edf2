#include "tools/common/job.h"

#include "tools/common/machine.h"
#include "tools/common/quantity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool job_is_speaker(void)
{
    const char *rank = getenv("PMIX_RANK");
    return rank == NULL || strcmp(rank, "0") == 0;
}

void job_open(job_t *job, const oriel_context_params_t *params)
{
    problem_t problem = {0};
    *job = (job_t){0};
    if (!problem_accept(&problem, oriel_context_open(params, &job->context))) {
        /* All ranks see a bad setting. If another failed first, the launcher would end rank 0
         * before it has spoken. */
        bool leave_to_speaker = problem.exit_status == EXIT_BAD_INPUT && !job_is_speaker();
        exit(leave_to_speaker ? EXIT_SUCCESS : problem_print(&problem));
    }
    job->world = oriel_context_world(job->context);
    job->rank = oriel_group_rank(job->world);
    job->size = oriel_group_size(job->world);

    place_t here = {0};
    gethostname(here.host, sizeof(here.host) - 1);
    machine_list_cpus(here.cpus, sizeof(here.cpus));
    job->places = job_gather(job, &here, sizeof(here));
}

int job_close(job_t *job, problem_t *problem)
{
    if (!job_agree(job, problem) && job->rank == 0) {
        problem_print(problem);
    }
    free(job->places);

    /* Closing is collective, so no rank exits before rank 0 has printed. */
    require(oriel_context_close(job->context));
    return problem->exit_status;
}

bool job_agree(const job_t *job, problem_t *problem)
{
    problem_t *problems = job_gather(job, problem, sizeof(*problem));
    for (int rank = job->size - 1; rank >= 0; rank--) {
        if (problems[rank].exit_status != EXIT_SUCCESS) {
            *problem = problems[rank];
        }
    }
    free(problems);
    return problem->exit_status == EXIT_SUCCESS;
}

void *job_gather(const job_t *job, const void *mine, size_t size)
{
    void *all = allocate_or_die((size_t)job->size, size);
    require(oriel_group_allgather(job->world, mine, size, all));
    return all;
}

bool job_can_hold(const job_t *job, double my_bytes, problem_t *problem)
{
    const char *host = job->places[job->rank].host;
    double *bytes = job_gather(job, &my_bytes, sizeof(my_bytes));
    double needed = 0;
    for (int rank = 0; rank < job->size; rank++) {
        needed += strcmp(job->places[rank].host, host) == 0 ? bytes[rank] : 0;
    }
    free(bytes);

    double available = machine_free_bytes();
    if (needed > available) {
        problem_refuse(problem, "the run needs %s of memory on %s, which has %s free",
                       quantity_format_bytes(needed).text, host,
                       quantity_format_bytes(available).text);
    }
    return job_agree(job, problem);
}

setting_value_t job_setting(const job_t *job, const char *name)
{
    setting_value_t value;
    require(oriel_context_get_setting(job->context, name, value.text, sizeof(value.text)));
    return value;
}

description_t job_describe(const job_t *job, const char *topic)
{
    description_t value;
    require(oriel_context_describe(job->context, topic, value.text, sizeof(value.text)));
    return value;
}

route_t route_find(oriel_window_t *window, int target)
{
    route_t route = {0};
    const char *transport = NULL;
    require(oriel_window_path(window, target, &route.path, &transport));
    snprintf(route.transport, sizeof(route.transport), "%s", transport);
    const char *reason = NULL;
    require(oriel_window_path_reason(window, target, &reason));
    snprintf(route.reason, sizeof(route.reason), "%s", reason);
    return route;
}
