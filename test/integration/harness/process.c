#include "process.h"

#include "check.h"
#include "job.h"

#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MAPS_LINE_MAX = 4352 };

static size_t count_entries(const char *path)
{
    DIR *directory = opendir(path);
    CHECK(directory != NULL);
    size_t count = 0;
    while (readdir(directory) != NULL) {
        count++;
    }
    closedir(directory);
    return count;
}

size_t process_count_mappings(const char *text)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps != NULL);
    size_t count = 0;
    char line[MAPS_LINE_MAX];
    while (fgets(line, sizeof(line), maps) != NULL) {
        count += strstr(line, text) != NULL;
    }
    fclose(maps);
    return count;
}

__attribute__((no_sanitize("thread"), noinline)) int64_t process_snoop(const int64_t *word)
{
    return *(const volatile int64_t *)word;
}

static bool page_holds(const void *start, size_t size, const char *text)
{
    int64_t *copy = blank_buffer(size);
    for (size_t i = 0; i < size / sizeof(*copy); i++) {
        copy[i] = process_snoop((const int64_t *)start + i);
    }
    bool found = memmem(copy, size, text, strlen(text)) != NULL;
    free(copy);
    return found;
}

/* Reads only the pages that exist, since a mapping may be sparse or longer than its file. */
static bool pages_hold(char *start, size_t size, const char *text)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *present = blank_buffer(size / page);
    bool known = mincore(start, size, present) == 0;
    bool found = false;
    for (size_t i = 0; known && !found && i < size / page; i++) {
        found = (present[i] & 1) != 0 && page_holds(start + i * page, page, text);
    }
    free(present);
    return found;
}

bool process_shares_text(const char *text)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps != NULL);
    bool found = false;
    char line[MAPS_LINE_MAX];
    while (!found && fgets(line, sizeof(line), maps) != NULL) {
        char *rest = NULL;
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = strtoul(rest + 1, &rest, 16);
        found = strncmp(rest, " rw-s", 5) == 0 && pages_hold((char *)start, end - start, text);
    }
    fclose(maps);
    return found;
}

static size_t resident_bytes(void)
{
    FILE *statm = fopen("/proc/self/statm", "re");
    char line[256];
    CHECK(statm != NULL && fgets(line, sizeof(line), statm) != NULL);
    fclose(statm);
    const char *second_field = line + strcspn(line, " ");
    return strtoul(second_field, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

usage_t process_usage(void)
{
    usage_t usage = {.descriptors = count_entries("/proc/self/fd"),
                     .threads = count_entries("/proc/self/task")};
    if (!SANITIZED) {
        struct mallinfo2 heap = mallinfo2();
        usage.heap = heap.uordblks + heap.hblkhd;
        usage.resident = resident_bytes();
        usage.mappings = process_count_mappings("");
    }
    return usage;
}

bool process_forbid_cross_memory(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    struct sock_fprog program = {.len = COUNT_OF(filter), .filter = filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

bool process_can_cross_memory(void)
{
    /* In another PID namespace, the next rank's pid may be this rank's own. */
    char byte = (char)job.rank;
    char copy = MAX_RANKS;
    struct {
        struct iovec memory;
        long pid;
    } mine = {{&byte, 1}, getpid()}, all[MAX_RANKS];
    allgather(&mine, sizeof(mine), all);
    ssize_t copied = process_vm_readv((pid_t)all[job.next].pid, &(struct iovec){&copy, 1}, 1,
                                      &all[job.next].memory, 1, 0);
    return on_all_ranks(copied == 1 && copy == job.next);
}
