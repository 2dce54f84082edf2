#include "tools/bench/results/record.h"

#include "tools/common/text.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

json_t *record_text(const char *text)
{
    SCOPED char *copy = memcpy(allocate_or_die(strlen(text) + 1, 1), text, strlen(text));
    text_clean(copy);
    return json_string(copy);
}

static json_t *record_date(void)
{
    char text[32];
    struct tm fields;
    time_t now = time(NULL);
    strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &fields));
    return json_string(text);
}

static json_t *record_versions(const job_t *job)
{
    return json_pack("{s:s, s:o, s:o, s:o}", "oriel", oriel_version(), "ucx",
                     record_text(job_describe(job, "ucx_version").text), "pmix",
                     record_text(job_describe(job, "pmix_version").text), "hwloc",
                     record_text(job_describe(job, "hwloc_version").text));
}

static json_t *record_settings(const job_t *job)
{
    json_t *settings = json_object();
    const oriel_setting_info_t *info = NULL;
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->name != NULL) {
            json_object_set_new(settings, info->name,
                                record_text(job_setting(job, info->name).text));
        }
    }
    return settings;
}

static json_t *record_ucx_variables(void)
{
    json_t *variables = json_object();
    for (char **entry = environ; *entry != NULL; entry++) {
        const char *equals = strchr(*entry, '=');
        if (strncmp(*entry, "UCX_", 4) == 0 && equals != NULL) {
            json_object_setn_new(variables, *entry, (size_t)(equals - *entry),
                                 record_text(equals + 1));
        }
    }
    return variables;
}

static json_t *record_ranks(const job_t *job)
{
    json_t *ranks = json_array();
    for (int rank = 0; rank < job->size; rank++) {
        const place_t *place = &job->places[rank];
        json_array_append_new(ranks, json_pack("{s:i, s:s, s:s}", "rank", rank, "host", place->host,
                                               "cpus", place->cpus));
    }
    return ranks;
}

json_t *record_job(const job_t *job)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "date", record_date(), "versions",
                     record_versions(job), "settings", record_settings(job), "environment",
                     record_ucx_variables(), "ranks", record_ranks(job));
}

json_t *record_pair(const job_t *job, int origin, int target, const route_t *route)
{
    return json_pack("{s:i, s:i, s:s, s:s, s:s, s:o}", "origin", origin, "target", target,
                     "origin_host", job->places[origin].host, "target_host",
                     job->places[target].host, "path", oriel_path_name(route->path), "transport",
                     record_text(route->transport));
}
