#include "memory/capacity.h"

#include "base/bytes.h"
#include "base/file.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_MAX = 4096 };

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

static size_t machine_available(void)
{
    char text[TEXT_MAX];
    oriel_file_read("/proc/meminfo", text, sizeof(text));
    if (after_label(text, "MemAvailable:") == NULL) {
        return SIZE_MAX;
    }
    return (number_after(text, "MemAvailable:") + number_after(text, "SwapFree:")) * ORIEL_KIB;
}

static void read_group_file(const char *group, size_t length, const char *name, char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "/sys/fs/cgroup%.*s/%s", (int)length, group, name);
    oriel_file_read(path, text, TEXT_MAX);
}

/* Cached files are left out of what is used, since the kernel drops them at need. */
static size_t group_available(const char *group, size_t length)
{
    char text[TEXT_MAX];
    read_group_file(group, length, "memory.max", text);
    if (!isdigit((unsigned char)text[0])) {
        return SIZE_MAX;
    }
    size_t limit = strtoull(text, NULL, 10);
    read_group_file(group, length, "memory.stat", text);
    return limit - oriel_min(limit, number_after(text, "anon ") + number_after(text, "shmem "));
}

size_t oriel_memory_available(void)
{
    size_t available = machine_available();
    char text[TEXT_MAX];
    oriel_file_read("/proc/self/cgroup", text, sizeof(text));
    const char *group = after_label(text, "0::");
    size_t end = group != NULL ? strcspn(group, "\n") : 0;
    for (size_t length = 0; group != NULL && length <= end; length++) {
        if (length == end || group[length] == '/') {
            available = oriel_min(available, group_available(group, length));
        }
    }
    return available;
}
