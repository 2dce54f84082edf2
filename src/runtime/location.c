#include "runtime/location.h"

#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint64_t hash_namespace(uint64_t hash, const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 ? oriel_hash_number(hash, about.st_ino) : hash;
}

static void find_cpus(uint64_t *words)
{
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!known || CPU_ISSET(cpu, &allowed)) {
            words[cpu / 64 % ORIEL_CPU_WORDS] |= UINT64_C(1) << cpu % 64;
        }
    }
}

/*
 * The kernel is asked, not the launcher: a hosted context has none, a group may span jobs, and
 * containers on one host may be unable to see each other. Of their namespaces only the network's
 * counts, since shared memory is passed over a socket.
 */
void oriel_location_find(oriel_location_t *location)
{
    char boot[64];
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof(host) - 1);
    const char *machine =
        oriel_file_read("/proc/sys/kernel/random/boot_id", boot, sizeof(boot)) ? boot : host;

    *location =
        (oriel_location_t){.machine = oriel_hash(ORIEL_HASH_SEED, machine, strlen(machine))};
    uint64_t node = oriel_hash(location->machine, host, strlen(host));
    node = oriel_hash_number(node, geteuid());
    location->node = hash_namespace(node, "/proc/self/ns/net");
    find_cpus(location->cpus);
}

bool oriel_process_has_ended(int32_t pid)
{
    /* Valgrind lacks pidfd_open and warns at each try, so it is not tried again. */
    static atomic_bool unknown;
    struct pollfd end = {.fd = unknown ? -1 : (int)syscall(SYS_pidfd_open, pid, 0),
                         .events = POLLIN};
    if (end.fd < 0) {
        unknown = unknown || errno == ENOSYS;
        return kill(pid, 0) != 0 && errno == ESRCH;
    }
    bool ended = poll(&end, 1, 0) > 0;
    close(end.fd);
    return ended;
}

bool oriel_census_add(oriel_census_t *census, const oriel_location_t *location)
{
    unsigned cpus = 0;
    for (int i = 0; i < ORIEL_CPU_WORDS; i++) {
        census->cpus[i] |= location->cpus[i];
        cpus += (unsigned)__builtin_popcountll(census->cpus[i]);
    }
    return ++census->processes > cpus;
}
