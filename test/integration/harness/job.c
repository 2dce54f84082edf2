#include "job.h"

#include "board.h"
#include "check.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

job_t job = {.case_name = "start-up"};

const char *flavor_name(flavor_t flavor)
{
    static const char *const names[ALL_FLAVORS + 1] = {[NO_FLAVOR] = "-",
                                                       [ALLOCATE] = "allocate",
                                                       [CREATE] = "create",
                                                       [SHARED] = "shared",
                                                       [DYNAMIC] = "dynamic"};
    return names[flavor];
}

const char *sync_name(sync_mode_t sync)
{
    static const char *const names[ALL_SYNCS + 1] = {[NO_SYNC] = "-",
                                                     [FENCE] = "fence",
                                                     [POST_START] = "post-start",
                                                     [LOCK] = "lock",
                                                     [LOCK_ALL] = "lock-all"};
    return names[sync];
}

/* Leaving at the first failure ends the other children too, by their parent-death signal. */
static _Noreturn void supervise(int children)
{
    int status = 0;
    for (int left = children; left > 0; left--) {
        CHECK(wait(&status) > 0);
        if (status != 0) {
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
        }
    }
    _exit(EXIT_SUCCESS);
}

void job_fork(job_kind_t kind, int size)
{
    const char *vfs = getenv("UCX_VFS_ENABLE");
    CHECK(vfs != NULL && strcmp(vfs, "n") == 0);
    job.kind = kind;
    job.size = size;
    board_create_for_children();
    pid_t parent = getpid();
    for (int rank = 0; rank < size; rank++) {
        pid_t child = fork();
        CHECK(child >= 0);
        if (child == 0) {
            job.rank = rank;
            CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent);
            return;
        }
    }
    supervise(size);
}

session_t job_enter_context(const oriel_context_params_t *params)
{
    session_t earlier = {job.context, job.world};
    oriel_context_params_t all = params != NULL ? *params : (oriel_context_params_t){0};
    if (job.kind == JOB_HOSTED) {
        all.field_mask |= ORIEL_CONTEXT_FIELD_HOSTED;
        all.hosted = 1;
    }
    CHECK_OK(oriel_context_open(all.field_mask != 0 ? &all : NULL, &job.context));
    if (job.kind == JOB_LAUNCHED) {
        job.world = oriel_context_world(job.context);
    } else {
        oriel_group_params_t group = board_group_params();
        CHECK_OK(oriel_group_create_hosted(job.context, &group, &job.world));
    }
    return earlier;
}

session_t job_enter_context_with(const char *setting, const char *value)
{
    oriel_context_params_t params = {.field_mask = ORIEL_CONTEXT_FIELD_SETTINGS,
                                     .settings = &(oriel_setting_t){setting, value},
                                     .setting_count = 1};
    return job_enter_context(&params);
}

oriel_status_t job_leave_context(session_t earlier)
{
    if (job.kind != JOB_LAUNCHED) {
        board_barrier(job.context);
    }
    oriel_status_t status = oriel_context_close(job.context);
    job.context = earlier.context;
    job.world = earlier.world;
    return status;
}

static void find_hosts(void)
{
    char mine[HOST_NAME_MAX + 1] = "";
    char all[MAX_RANKS][sizeof(mine)];
    CHECK(gethostname(mine, sizeof(mine)) == 0);
    allgather(mine, sizeof(mine), all);
    for (int rank = 0; rank < job.size; rank++) {
        job.on_other_hosts |= strcmp(all[rank], mine) != 0 ? 1U << rank : 0;
    }
}

void job_start(void)
{
    job_enter_context(NULL);
    job.rank = oriel_group_rank(job.world);
    job.size = oriel_group_size(job.world);
    CHECK(job.size >= 1 && job.size <= MAX_RANKS);
    job.next = (job.rank + 1) % job.size;
    job.previous = (job.rank + job.size - 1) % job.size;
    if (job.kind == JOB_LAUNCHED) {
        board_create();
        find_hosts();
    }
}

void job_finish(void)
{
    job.case_name = "shut-down";
    CHECK_OK(job_leave_context((session_t){0}));
}

bool job_is_on_another_host(int rank)
{
    return (job.on_other_hosts >> rank & 1) != 0;
}

flavor_t job_possible_flavors(flavor_t flavors)
{
    return job.on_other_hosts != 0 ? flavors & ~(unsigned)SHARED : flavors;
}

bool job_setting_is(const char *name, const char *value)
{
    char actual[ORIEL_SETTING_VALUE_MAX];
    CHECK_OK(oriel_context_get_setting(job.context, name, actual, sizeof(actual)));
    return strcmp(actual, value) == 0;
}

void barrier(void)
{
    CHECK_OK(oriel_group_barrier(job.world));
}

void allgather(const void *mine, size_t size, void *all)
{
    CHECK_OK(oriel_group_allgather(job.world, mine, size, all));
}

bool on_all_ranks(bool condition)
{
    bool all[MAX_RANKS];
    allgather(&condition, sizeof(condition), all);
    return memchr(all, false, (size_t)job.size) == NULL;
}

oriel_group_t *group_of_self(void)
{
    oriel_group_t *group = NULL;
    CHECK_OK(oriel_group_create_subset(job.world, &job.rank, 1, 0, &group));
    return group;
}

void dawdle(void)
{
    usleep(1000);
}
