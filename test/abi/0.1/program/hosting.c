/* A second context, to which this program is the host. */
#include "program.h"

typedef struct host {
    const job_t *job;
    int gathers;
} host_t;

static void drive_host(void *host)
{
    oriel_progress(((host_t *)host)->job->context);
}

/* The first context drives the guest while it waits. */
static int gather(void *arg, const void *mine, size_t size, void *all)
{
    host_t *host = arg;
    host->gathers++;
    return oriel_group_allgather(host->job->world, mine, size, all) != ORIEL_OK;
}

void use_hosting(job_t *job)
{
    host_t host = {.job = job};
    const oriel_context_params_t context_params = {
        .field_mask = ORIEL_CONTEXT_FIELD_HOSTED | ORIEL_CONTEXT_FIELD_PROGRESS,
        .hosted = 1,
        .progress = drive_host,
        .progress_arg = &host,
    };
    OK(oriel_context_open(&context_params, &job->guest));
    EXPECT(oriel_context_world(job->guest) == NULL);

    const oriel_group_params_t group_params = {
        .field_mask = ORIEL_GROUP_FIELD_RANK | ORIEL_GROUP_FIELD_ALLGATHER,
        .rank = job->rank,
        .size = RANKS,
        .allgather = gather,
        .allgather_arg = &host,
    };
    oriel_group_t *group = NULL;
    OK(oriel_group_create_hosted(job->guest, &group_params, &group));
    EXPECT(host.gathers > 0);

    int *inbox = NULL;
    oriel_window_t *window = NULL;
    OK(oriel_window_allocate(group, sizeof(int), NULL, &inbox, &window));
    *inbox = -1;
    OK(oriel_fence(window, 0));
    OK(oriel_put(window, &job->rank, sizeof(int), job->peer, 0));
    OK(oriel_fence(window, 0));
    EXPECT(*inbox == job->peer);

    OK(oriel_window_free(window));
    OK(oriel_group_free(group));
    OK(oriel_group_barrier(job->world));
    OK(oriel_context_close(job->guest));
    job->guest = NULL;
}
