/*
 * Runs a command with a slow loopback: every packet to 127.0.0.1 is held for a fixed time.
 *
 * When a round trip takes milliseconds, an operation's time is its number of round trips, whatever
 * the machine's noise. It changes routing, so it needs a network namespace of its own.
 */
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MTU = 65000, HELD_MAX = 4096, SECOND = 1000000000 };

/* Packets leave through the tunnel, and are local only when they come back out of it. */
static const char ROUTING[] = "set -e\n"
                              "test -z \"$(ip -o link show up | grep -v '^1: lo:')\"\n"
                              "ip link set lo up mtu 65000\n"
                              "ip link set wire up mtu 65000 txqueuelen 10000\n"
                              "cd /proc/sys/net/ipv4/conf\n"
                              "echo 1 | tee wire/accept_local >wire/route_localnet\n"
                              "echo 0 | tee all/rp_filter >wire/rp_filter\n"
                              "ip route add 127.0.0.1 dev wire table 9 src 127.0.0.1\n"
                              "ip rule add pref 1 iif wire lookup local\n"
                              "ip rule add pref 2 lookup 9\n"
                              "ip rule add pref 3 lookup local\n"
                              "ip rule del pref 0\n";

typedef struct packet {
    int64_t due;
    size_t size;
    char bytes[MTU];
} packet_t;

typedef struct wire {
    int tunnel;
    int64_t delay_ns;
    size_t taken; /* These two count packets, and so index the ring. */
    size_t delivered;
    packet_t held[HELD_MAX];
} wire_t;

static int64_t now_ns(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return ((int64_t)t.tv_sec * SECOND) + t.tv_nsec;
}

static void deliver(wire_t *wire)
{
    const packet_t *packet = &wire->held[wire->delivered++ % HELD_MAX];
    if (write(wire->tunnel, packet->bytes, packet->size) < 0) {
        perror("wire: a packet was lost");
    }
}

static void take_within(wire_t *wire, int64_t ns)
{
    struct pollfd event = {.fd = wire->tunnel,
                           .events = wire->taken - wire->delivered < HELD_MAX ? POLLIN : 0};
    const struct timespec limit = {.tv_sec = (time_t)(ns / SECOND), .tv_nsec = (long)(ns % SECOND)};
    packet_t *packet = &wire->held[wire->taken % HELD_MAX];
    ssize_t size = ppoll(&event, 1, &limit, NULL) > 0 ? read(wire->tunnel, packet->bytes, MTU) : 0;
    if (size > 0) {
        packet->size = (size_t)size;
        packet->due = now_ns() + wire->delay_ns;
        wire->taken++;
    }
}

static void *relay(void *argument)
{
    wire_t *wire = argument;
    for (;;) {
        const packet_t *oldest = &wire->held[wire->delivered % HELD_MAX];
        int64_t left = wire->delivered == wire->taken ? SECOND : oldest->due - now_ns();
        if (left > 0) {
            take_within(wire, left);
        } else {
            deliver(wire);
        }
    }
    return NULL;
}

static bool open_tunnel(wire_t *wire)
{
    struct ifreq request = {.ifr_name = "wire", .ifr_flags = IFF_TUN | IFF_NO_PI};
    wire->tunnel = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
    return wire->tunnel >= 0 && ioctl(wire->tunnel, TUNSETIFF, &request) == 0 &&
           system(ROUTING) == 0; /* NOLINT(cert-env33-c): the script is a constant */
}

static int run(char **command)
{
    pid_t child = fork();
    if (child == 0) {
        execvp(command[0], command);
        perror(command[0]);
        _exit(127);
    }
    int status;
    bool exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    return exited ? WEXITSTATUS(status) : 1;
}

int main(int argc, char **argv)
{
    static wire_t wire;
    if (argc < 3) {
        fputs("usage: unshare -rn wire ONE_WAY_MICROSECONDS COMMAND...\n", stderr);
        return 2;
    }
    wire.delay_ns = 1000 * strtoll(argv[1], NULL, 10);
    pthread_t thread;
    if (!open_tunnel(&wire) || pthread_create(&thread, NULL, relay, &wire) != 0) {
        fputs("wire: it needs /dev/net/tun and an empty network namespace\n", stderr);
        return 2;
    }
    return run(argv + 2);
}
