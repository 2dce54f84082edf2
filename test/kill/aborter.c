/*
 * usage: aborter STATUS [HOSTED-RANKS]
 *
 * The last rank aborts the job. Rank 0 sleeps meanwhile and the others wait in an all-reduce, and
 * none of them ends by itself. Hosted ranks are forked, and have no launcher to end them.
 */
#include "../integration/harness/harness.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns in each rank. The parent waits for all, which must have one status, and exits with it. */
static void fork_ranks(int size)
{
    job.kind = JOB_HOSTED;
    job.size = size;
    board_create_for_children();
    for (job.rank = 0; job.rank < size; job.rank++) {
        pid_t child = fork();
        CHECK(child >= 0);
        if (child == 0) {
            CHECK_EQ(prctl(PR_SET_PDEATHSIG, SIGKILL), 0);
            return;
        }
    }
    int statuses[MAX_RANKS] = {0};
    for (int i = 0; i < size; i++) {
        CHECK(wait(&statuses[i]) > 0 && WIFEXITED(statuses[i]));
        CHECK_EQ(statuses[i], statuses[0]);
    }
    _exit(WEXITSTATUS(statuses[0]));
}

static void say_exit_handler_ran(void)
{
    puts("an exit handler ran");
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    if (argc > 2) {
        fork_ranks((int)strtol(argv[2], NULL, 10));
    }
    job_start();
    job.flavor = ALLOCATE;
    check_window_works(window_open(MIB));
    if (job.rank == job.size - 1) {
        CHECK_EQ(atexit(say_exit_handler_ran), 0);
        printf("this was buffered");
        oriel_group_abort(job.world, (int)strtol(argv[1], NULL, 10), "100% on purpose");
    }
    if (job.rank > 0) {
        oriel_group_allreduce(job.world, &argc, &argc, 1, ORIEL_INT32, ORIEL_OP_SUM);
    }
    for (;;) {
        pause();
    }
}
