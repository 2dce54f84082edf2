#include "cut.h"

#include "../integration/harness/harness.h"

#include <sys/wait.h>
#include <unistd.h>

static double cut_at;

int opposite(void)
{
    int rank = (job.rank + job.size / 2) % job.size;
    CHECK(job_is_on_another_host(rank));
    return rank;
}

static void configure_port(const char *word, const char *value)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        execlp("ip", "ip", "-netns", "switch", "link", "set", "host2", word, value, NULL);
        _exit(EXIT_FAILURE);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

void cut_link(void)
{
    board_barrier(job.context);
    if (job.rank == 0) {
        configure_port("nomaster", NULL);
    }
    board_barrier(job.context);
    cut_at = clock_seconds();
    board_barrier(job.context); /* so that no rank's count starts after another's mending */
}

void mend_link(void)
{
    configure_port("master", "fabric");
}

double seconds_since_cut(void)
{
    return clock_seconds() - cut_at;
}
