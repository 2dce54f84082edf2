/* oriel-info: what this installation can do, and how the ranks of a job reach each other. */
#include "tools/common/flags.h"
#include "tools/common/job.h"
#include "tools/info/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_INDENT = 6, LINE_WIDTH = 80 };

static const field_t info_fields[] = {
    {"paths", 0, NULL, "print only the ranks and the paths between them", .read = field_switch},
    {0}};

static void print_wrapped(const char *text)
{
    const size_t room = LINE_WIDTH - HELP_INDENT;
    while (*text != '\0') {
        const char *blank = strlen(text) > room ? memrchr(text, ' ', room + 1) : NULL;
        size_t length = blank != NULL ? (size_t)(blank - text) : strlen(text);
        printf("%*s%.*s\n", HELP_INDENT, "", (int)length, text);
        text += length + (blank != NULL);
    }
}

static void print_installation(const job_t *job)
{
    static const struct {
        const char *title;
        const char *topic;
    } lines[] = {{"UCX", "ucx_version"},           {"PMIx", "pmix_version"},
                 {"hwloc", "hwloc_version"},       {"UCX transports", "transports"},
                 {"Memory kinds", "memory_kinds"}, {"NUMA nodes", "numa_nodes"}};
    printf("\nOn %s\n", job->places[job->rank].host);
    for (size_t i = 0; i < LENGTH_OF(lines); i++) {
        printf("  %-15s %s\n", lines[i].title, job_describe(job, lines[i].topic).text);
    }
}

static void print_setting(const oriel_setting_info_t *info, const char *name, const char *value)
{
    char accepted[256];
    snprintf(accepted, sizeof(accepted), "Values: %s. Default: %s.", info->values,
             info->default_value);
    printf("  %s=%s\n", name, value);
    print_wrapped(info->help);
    print_wrapped(accepted);
}

static void print_settings(const job_t *job)
{
    const oriel_setting_info_t *info = NULL;
    puts("\nSettings");
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->name != NULL) {
            print_setting(info, info->variable, job_setting(job, info->name).text);
        }
    }
    puts("\nWindow hints");
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->hint != NULL) {
            print_setting(info, info->hint,
                          info->name != NULL ? job_setting(job, info->name).text
                                             : info->default_value);
        }
    }
}

int main(int argc, char **argv)
{
    bool only_paths = false;
    usage_t usage = {
        "[LAUNCHER -n N] oriel-info [--paths | --help | --version]\n\n"
        "Prints versions, UCX's transports and memory kinds, the NUMA nodes, and each setting\n"
        "and window hint with its value and help. Under a launcher, also prints the path\n"
        "between each pair of ranks, and why a faster one was not taken.",
        {{"Flags", info_fields, .object = &only_paths}},
        .examples = "  oriel-info\n"
                    "  prterun -n 4 oriel-info --paths\n"
                    "  ORIEL_SHARED_MEMORY=0 prterun -n 2 oriel-info --paths"};
    problem_t problem = {0};
    flags_read(&(words_t){argc, argv}, &usage, &problem);

    job_t job;
    job_open(&job, NULL);
    if (job_agree(&job, &problem)) {
        if (job.rank == 0) {
            printf("Oriel %s\n", oriel_version());
        }
        if (job.rank == 0 && !only_paths) {
            print_installation(&job);
            print_settings(&job);
        }
        if (job.size > 1 || only_paths) {
            paths_print(&job, &problem);
        }
    }
    if (fflush(stdout) != 0) {
        problem_fail(&problem, "cannot write to standard output");
    }
    return job_close(&job, &problem);
}
