#include "tools/common/job.h"

#include "tools/common/quantity.h"
#include "tools/common/text.h"

#include <unistd.h>

bool job_is_speaker(void)
{
    const char *rank = getenv("PMIX_RANK");
    return rank == NULL || strcmp(rank, "0") == 0;
}

void job_expect_within(unsigned seconds)
{
    char half[16];
    snprintf(half, sizeof(half), "%u", (seconds + 1) / 2);
    setenv("ORIEL_STALL_SECONDS", half, false);
    problem_watch("the start", seconds);
}

/* A rank is usually on the host that was seen last, so the search starts there. */
static void number_hosts(job_t *job)
{
    job->leaders = allocate_or_die((size_t)job->size, sizeof(int));
    for (int rank = 0; rank < job->size; rank++) {
        place_t *place = &job->places[rank];
        int host = job->host_count - 1;
        while (host >= 0 && strcmp(job->places[job->leaders[host]].host, place->host) != 0) {
            host--;
        }
        if (host < 0) {
            host = job->host_count++;
            job->leaders[host] = rank;
        }
        place->host_number = host;
    }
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
    text_clean(here.host);
    TEXT_APPEND(here.cpus, "%.119s", job_describe(job, "cpus").text);
    job->places = job_gather(job, &here, sizeof(here));
    number_hosts(job);
}

int job_close(job_t *job, problem_t *problem)
{
    if (!job_agree(job, problem) && job->rank == 0) {
        problem_print(problem);
    }
    free(job->leaders);
    free(job->places);

    /* Closing is collective, so no rank exits before rank 0 has printed. */
    require(oriel_context_close(job->context));
    problem_watch(NULL, 0);
    return problem->exit_status;
}

bool job_agree(const job_t *job, problem_t *problem)
{
    int first = problem->exit_status != EXIT_SUCCESS ? job->rank : job->size;
    job_reduce(job, &first, 1, ORIEL_INTEGER(int), ORIEL_OP_MIN);
    if (first < job->size) {
        require(oriel_group_broadcast(job->world, problem, sizeof(*problem), first));
    }
    return first == job->size;
}

void *job_gather(const job_t *job, const void *mine, size_t size)
{
    void *all = allocate_or_die((size_t)job->size, size);
    require(oriel_group_allgather(job->world, mine, size, all));
    return all;
}

void job_reduce(const job_t *job, void *values, size_t count, oriel_element_t element,
                oriel_op_t op)
{
    require(oriel_group_allreduce(job->world, values, values, count, element, op));
}

void job_merge(const job_t *job, void *data, size_t size)
{
    job_reduce(job, data, size, ORIEL_BYTE, ORIEL_OP_BOR);
}

bool job_can_hold(const job_t *job, double my_bytes, problem_t *problem)
{
    const place_t *here = &job->places[job->rank];
    SCOPED double *bytes = allocate_or_die((size_t)job->host_count, sizeof(*bytes));
    bytes[here->host_number] = my_bytes;
    job_reduce(job, bytes, (size_t)job->host_count, ORIEL_DOUBLE, ORIEL_OP_SUM);
    double needed = bytes[here->host_number];

    double available = strtod(job_describe(job, "free_memory").text, NULL);
    if (needed > available) {
        problem_refuse(problem, "the run needs %s of memory on %s, which has %s free",
                       quantity_format_bytes(needed).text, here->host,
                       quantity_format_bytes(available).text);
    }
    return job_agree(job, problem);
}

description_t job_name(const job_t *job, int rank)
{
    description_t name;
    snprintf(name.text, sizeof(name.text), "%s (rank %d)", job->places[rank].host, rank);
    return name;
}

description_t job_setting(const job_t *job, const char *name)
{
    description_t value;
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
