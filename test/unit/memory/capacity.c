/* The free memory, from a model of /proc and /sys. */
#include "memory/capacity.h"
#include "unit/unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

static char root[32];

static void write_file(const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    assert_true(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int set_up(void **state)
{
    (void)state;
    snprintf(root, sizeof(root), "/tmp/oriel-capacity-XXXXXX");
    assert_non_null(mkdtemp(root));
    write_file("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 90 kB\nSwapFree: 10 kB\n");
    return 0;
}

static int remove_file(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    return nftw(root, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

static void a_limit_of_cgroup_v2_counts(void **state)
{
    (void)state;
    write_file("proc/self/cgroup", "0::/job/task\n");
    write_file("sys/fs/cgroup/job/task/memory.max", "max\n");
    assert_int_equal(oriel_memory_available_under(root), 100 * ORIEL_KIB);
    write_file("sys/fs/cgroup/job/memory.max", "9000\n");
    write_file("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 5000\nshmem 200\n");
    assert_int_equal(oriel_memory_available_under(root), 7800);
}

static void a_limit_of_cgroup_v1_counts(void **state)
{
    (void)state;
    write_file("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job/task\n0::/\n");
    write_file("sys/fs/cgroup/memory/job/task/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(oriel_memory_available_under(root), 100 * ORIEL_KIB);
    write_file("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9000\n");
    write_file("sys/fs/cgroup/memory/job/memory.stat",
               "rss 1\nshmem 2\ntotal_cache 5000\ntotal_rss 1000\ntotal_shmem 200\n");
    assert_int_equal(oriel_memory_available_under(root), 7800);
}

int test_capacity(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_limit_of_cgroup_v2_counts),
        TEST(a_limit_of_cgroup_v1_counts),
    };
    return RUN_SUITE(tests);
}
