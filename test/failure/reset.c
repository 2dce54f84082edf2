/*
 * usage: reset
 *
 * A rank dies while the first TCP connection to it waits to be accepted, so the kernel resets the
 * connection before a byte is sent on it. The rank that connects must get an error, and live.
 */
#include "../integration/harness/harness.h"
#include "../integration/harness/interpose.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* The first rank of a node only listens at the start of a barrier, so it would not connect. */
enum { VICTIM, SURVIVOR, RANKS };

static atomic_bool awaits_reset;

/* The victim connects to nobody, so only it gets here. */
int accept(int fd, __SOCKADDR_ARG addr, socklen_t *restrict addr_len)
{
    FIND_REAL(accept);
    CHECK_EQ(raise(SIGKILL), 0);
    return real(fd, addr, addr_len);
}

/* It stands for a caller that loses its core between connect() and send(). */
int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    FIND_REAL(connect);
    int result = real(fd, addr, len);
    int error = errno;
    if (addr.__sockaddr__->sa_family != AF_UNIX && atomic_exchange(&awaits_reset, false)) {
        struct pollfd hang_up = {.fd = fd};
        while (poll(&hang_up, 1, -1) != 1) {
        }
    }
    errno = error;
    return result;
}

int main(void)
{
    job_enter_context(NULL);
    job.rank = oriel_group_rank(job.world);
    job.size = oriel_group_size(job.world);
    CHECK_EQ(job.size, RANKS);
    while (job.rank == VICTIM) {
        pause();
    }

    awaits_reset = true;
    CHECK_REFUSED(oriel_group_barrier(job.world), ORIEL_ERR_PEER_FAILED);
    CHECK_SAYS("rank 0 has failed");
    CHECK(!awaits_reset);
    job_finish();
    printf("rank %d ends well\n", job.rank);
    return EXIT_SUCCESS;
}
