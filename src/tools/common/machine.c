#include "tools/common/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Copy the rest of the first line that starts with label. */
static bool read_labelled(const char *path, const char *label, char *text, size_t size)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return false;
    }
    char line[1024];
    bool found = false;
    while (!found && fgets(line, sizeof(line), file) != NULL) {
        found = strncmp(line, label, strlen(label)) == 0;
    }
    fclose(file);

    if (found) {
        const char *value = line + strlen(label);
        value += strspn(value, " \t");
        snprintf(text, size, "%.*s", (int)strcspn(value, "\n"), value);
    }
    return found;
}

static double read_limit(const char *path, const char *label)
{
    char text[64];
    if (!read_labelled(path, label, text, sizeof(text))) {
        return INFINITY;
    }
    char *end = NULL;
    double limit = strtod(text, &end);
    return end != text ? limit : INFINITY;
}

void machine_list_cpus(char *text, size_t size)
{
    if (!read_labelled("/proc/self/status", "Cpus_allowed_list:", text, size)) {
        snprintf(text, size, "unknown");
    }
}

size_t machine_count_cpus(void)
{
    /* The call fails on a host with more CPUs than the set holds. */
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : CPU_SETSIZE;
}

/* A batch system sets its limit on some ancestor of the job's own group. */
static double control_group_limit(void)
{
    char group[1024];
    double limit = INFINITY;
    if (!read_labelled("/proc/self/cgroup", "0::", group, sizeof(group))) {
        return limit;
    }
    for (char *end = strchr(group, '\0'); end != NULL; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof(path), "/sys/fs/cgroup%s/memory.max", group);
        limit = fmin(limit, read_limit(path, ""));
    }
    return limit;
}

double machine_free_bytes(void)
{
    return fmin(read_limit("/proc/meminfo", "MemAvailable:") * 1024, control_group_limit());
}
