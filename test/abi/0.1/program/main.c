/* The context, its settings and its groups. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void expect(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s is false; last error: %s\n", file, line, text,
                oriel_last_error());
        exit(EXIT_FAILURE);
    }
}

static void use_settings(const job_t *job)
{
    const oriel_setting_info_t *info = NULL;
    size_t index = 0;
    do {
        info = oriel_setting_info(index++);
        EXPECT(info != NULL);
    } while (info->name == NULL || strcmp(info->name, "numa") != 0);
    EXPECT(strcmp(info->variable, "ORIEL_NUMA") == 0);
    EXPECT(strcmp(info->hint, "oriel_numa") == 0);
    EXPECT(strstr(info->values, "interleave") != NULL);
    EXPECT(info->default_value[0] != '\0' && info->help[0] != '\0');

    char value[ORIEL_SETTING_VALUE_MAX];
    OK(oriel_context_get_setting(job->context, "profile", value, sizeof(value)));
    EXPECT(strcmp(value, "true") == 0);
    EXPECT(oriel_context_get_setting(job->context, "?", value, sizeof(value)) == ORIEL_ERR_SETTING);
}

static void use_descriptions(const job_t *job)
{
    static const char *const topics[] = {"ucx_version", "pmix_version", "hwloc_version",
                                         "transports",  "memory_kinds", "numa_nodes"};
    for (size_t i = 0; i < sizeof(topics) / sizeof(topics[0]); i++) {
        char value[ORIEL_DESCRIPTION_MAX] = "";
        OK(oriel_context_describe(job->context, topics[i], value, sizeof(value)));
        EXPECT(value[0] != '\0');
    }

    char version[32];
    snprintf(version, sizeof(version), "%d.%d.%d", ORIEL_VERSION_MAJOR, ORIEL_VERSION_MINOR,
             ORIEL_VERSION_PATCH);
    EXPECT(strcmp(oriel_version(), version) == 0);
    EXPECT(strcmp(oriel_status_name(ORIEL_ERR_RANGE), "ORIEL_ERR_RANGE") == 0);
}

static void use_groups(const job_t *job)
{
    const int reversed[RANKS] = {1, 0};
    oriel_group_t *subset = NULL;
    OK(oriel_group_create_subset(job->world, reversed, RANKS, 7, &subset));
    EXPECT(oriel_group_rank(subset) == job->peer);

    int gathered[RANKS];
    OK(oriel_group_allgather(subset, &job->rank, sizeof(int), gathered));
    EXPECT(memcmp(gathered, reversed, sizeof(gathered)) == 0);
    OK(oriel_group_check_rank(subset, 0));
    EXPECT(oriel_group_check_rank(subset, RANKS) == ORIEL_ERR_RANK);
    OK(oriel_group_free(subset));
}

static void count_line(void *count, const char *line)
{
    *(int *)count += line[0] != '\0';
}

static void drive_guest(void *arg)
{
    const job_t *job = arg;
    if (job->guest != NULL) {
        oriel_progress(job->guest);
    }
}

int main(void)
{
    job_t job = {0};
    int lines = 0;
    const oriel_setting_t settings[] = {{.name = "profile", .value = "true"}};
    const oriel_context_params_t params = {
        .field_mask =
            ORIEL_CONTEXT_FIELD_SETTINGS | ORIEL_CONTEXT_FIELD_PROGRESS | ORIEL_CONTEXT_FIELD_LOG,
        .settings = settings,
        .setting_count = 1,
        .progress = drive_guest,
        .progress_arg = &job,
        .log = count_line,
        .log_arg = &lines,
    };
    OK(oriel_context_open(&params, &job.context));
    job.world = oriel_context_world(job.context);
    EXPECT(oriel_group_size(job.world) == RANKS);
    job.rank = oriel_group_rank(job.world);
    job.peer = 1 - job.rank;

    use_settings(&job);
    use_descriptions(&job);
    use_groups(&job);
    use_datatypes();
    use_windows(&job);
    use_operations(&job);
    use_hosting(&job);

    OK(oriel_context_close(job.context));
    EXPECT(job.rank != 0 || lines > 0); /* The profile, which only one rank prints since 0.2. */
    printf("rank %d is done\n", job.rank);
    return EXIT_SUCCESS;
}
