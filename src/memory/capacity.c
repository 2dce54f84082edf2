#include "memory/capacity.h"

#include "base/bytes.h"
#include "base/file.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_MAX = 4096 };

typedef struct hierarchy {
    const char *mark; /* of its line in /proc/self/cgroup, up to the start of the group's path */
    const char *mount;
    const char *limit;
    const char *anonymous; /* these two are labels in memory.stat */
    const char *shared;
} hierarchy_t;

/* Versions 2 and 1 of control groups. */
static const hierarchy_t hierarchies[] = {
    {"0::/", "sys/fs/cgroup", "memory.max", "anon ", "shmem "},
    {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ", "total_shmem "},
};

/* What follows `label` on the line that starts with it, or NULL. */
static const char *after_label(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    while (found != NULL && found != text && found[-1] != '\n') {
        found = strstr(found + 1, label);
    }
    return found != NULL ? found + strlen(label) : NULL;
}

static size_t number_after(const char *text, const char *label)
{
    const char *number = after_label(text, label);
    return number != NULL ? strtoull(number, NULL, 10) : 0;
}

static void read_file(const char *folder, const char *name, char *text)
{
    char path[PATH_MAX];
    text[0] = '\0';
    if (snprintf(path, sizeof(path), "%s/%s", folder, name) < (int)sizeof(path)) {
        oriel_file_read(path, text, TEXT_MAX);
    }
}

static size_t machine_available(const char *root)
{
    char text[TEXT_MAX];
    read_file(root, "proc/meminfo", text);
    if (after_label(text, "MemAvailable:") == NULL) {
        return SIZE_MAX;
    }
    return (number_after(text, "MemAvailable:") + number_after(text, "SwapFree:")) * ORIEL_KIB;
}

/* Cached files are left out of what is used, since the kernel drops them at need. */
static size_t group_available(const hierarchy_t *hierarchy, const char *folder)
{
    char text[TEXT_MAX];
    read_file(folder, hierarchy->limit, text);
    if (!isdigit((unsigned char)text[0])) {
        return SIZE_MAX;
    }
    size_t limit = strtoull(text, NULL, 10);
    read_file(folder, "memory.stat", text);
    size_t used = number_after(text, hierarchy->anonymous) + number_after(text, hierarchy->shared);
    return limit - oriel_min(limit, used);
}

/* The least that the process's group or any group above it allows. */
static size_t hierarchy_available(const char *root, const hierarchy_t *hierarchy,
                                  const char *memberships)
{
    const char *mark = strstr(memberships, hierarchy->mark);
    if (mark == NULL) {
        return SIZE_MAX;
    }
    const char *group = strchr(mark, '/');
    size_t available = SIZE_MAX;
    for (size_t length = 0, end = strcspn(group, "\n"); length <= end; length++) {
        if (length == end || group[length] == '/') {
            char folder[PATH_MAX];
            snprintf(folder, sizeof(folder), "%s/%s%.*s", root, hierarchy->mount, (int)length,
                     group);
            available = oriel_min(available, group_available(hierarchy, folder));
        }
    }
    return available;
}

size_t oriel_memory_available_under(const char *root)
{
    size_t available = machine_available(root);
    char memberships[TEXT_MAX];
    read_file(root, "proc/self/cgroup", memberships);
    for (size_t i = 0; i < ORIEL_COUNT_OF(hierarchies); i++) {
        available = oriel_min(available, hierarchy_available(root, &hierarchies[i], memberships));
    }
    return available;
}

size_t oriel_memory_available(void)
{
    return oriel_memory_available_under("");
}
