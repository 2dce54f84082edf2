/*
 * What the machine itself takes for the work behind each case, with no library. Prints
 * "NAME NANOSECONDS" for each. The state is static so that a step holds nothing but its work.
 */
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

enum { WORDS = 1 << 17, ROWS = 256, COLS = 8, PITCH = 64, ROUNDS = 9 };

typedef struct mailbox {
    _Alignas(128) atomic_long ping;
    _Alignas(128) atomic_long pong;
} mailbox_t;

static _Alignas(4096) double from[WORDS];
static _Alignas(4096) double to[WORDS];
static mailbox_t *mailbox;
static pid_t answerer;
static int wire;
static bool failed;

static void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

/* Prints the fastest round. */
static void report(const char *name, void (*step)(void), int steps)
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int i = 0; i < steps; i++) {
            step();
            __asm__ volatile("" ::"r"(from), "r"(to) : "memory");
        }
        double ns = (now() - start) / steps;
        best = ns < best ? ns : best;
    }
    if (failed) {
        printf("%s failed\n", name);
    } else {
        printf("%s %.1f\n", name, best);
    }
    failed = false;
}

static void store_fence(void)
{
    to[0] = from[0];
    atomic_thread_fence(memory_order_seq_cst);
}

static void copy_1MiB(void)
{
    memcpy(to, from, sizeof(to));
}

static void add_64KiB(void)
{
    for (int i = 0; i < 8192; i++) {
        to[i] += from[i];
    }
}

static void copy_patch(void)
{
    for (size_t row = 0; row < ROWS; row++) {
        memcpy(to + (row * PITCH), from + (row * COLS), COLS * sizeof(double));
    }
}

static void add_patch(void)
{
    for (int row = 0; row < ROWS; row++) {
        for (int col = 0; col < COLS; col++) {
            to[(row * PITCH) + col] += from[(row * COLS) + col];
        }
    }
}

static void cross(size_t bytes)
{
    struct iovec local = {from, bytes};
    struct iovec remote = {to, bytes};
    failed |= process_vm_writev(answerer, &local, 1, &remote, 1, 0) < 0;
}

static void cross_8B(void)
{
    cross(8);
}

static void cross_1MiB(void)
{
    cross(sizeof(to));
}

static void memory_ask(void)
{
    long turn = ++mailbox->ping;
    while (mailbox->pong != turn) {
    }
}

static void memory_answer(void)
{
    while (mailbox->ping == mailbox->pong) {
    }
    mailbox->pong++;
}

static void tcp_read(void)
{
    char word[8];
    while (recv(wire, word, sizeof(word), MSG_DONTWAIT) != sizeof(word)) {
    }
}

static void tcp_write(void)
{
    const char word[8] = {0};
    failed |= send(wire, word, sizeof(word), 0) != sizeof(word);
}

static void tcp_ask(void)
{
    tcp_write();
    tcp_read();
}

static void tcp_answer(void)
{
    tcp_read();
    tcp_write();
}

static void tcp_wake_and_answer(void)
{
    char word[8];
    recv(wire, word, sizeof(word), MSG_WAITALL);
    tcp_write();
}

static void compute(void)
{
    __asm__ volatile("");
}

static void pin(size_t cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    require(sched_setaffinity(0, sizeof(set), &set) == 0, "binding to CPUs 0 and 1");
}

/* Starts a process that repeats a step on the other CPU. */
static pid_t start_child(void (*step)(void))
{
    fflush(stdout);
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child > 0) {
        return child;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pin(1);
    for (;;) {
        step();
    }
}

static void stop_child(pid_t child)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void report_between_processes(void)
{
    mailbox =
        mmap(NULL, sizeof(*mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(mailbox != MAP_FAILED, "mmap");
    answerer = start_child(memory_answer);
    report("cross_memory_8B", cross_8B, 20000);
    report("cross_memory_1MiB", cross_1MiB, 100);
    report("memory_round_trip", memory_ask, 50000);
    stop_child(answerer);
}

static void connect_over_loopback(int ends[static 2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof(address);
    int server = socket(AF_INET, SOCK_STREAM, 0);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    require(server >= 0 && ends[0] >= 0, "socket");
    require(bind(server, (struct sockaddr *)&address, length) == 0, "bind");
    require(listen(server, 1) == 0, "listen");
    require(getsockname(server, (struct sockaddr *)&address, &length) == 0, "getsockname");
    require(connect(ends[0], (struct sockaddr *)&address, length) == 0, "connect");
    ends[1] = accept(server, NULL, NULL);
    require(ends[1] >= 0, "accept");
    close(server);
    for (int i = 0; i < 2; i++) {
        setsockopt(ends[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
}

static void report_tcp(const char *name, const int ends[static 2], void (*answer)(void), int steps)
{
    wire = ends[1];
    answerer = start_child(answer);
    wire = ends[0];
    report(name, tcp_ask, steps);
    stop_child(answerer);
}

int main(void)
{
    /* Find out now if the children's CPU is out of reach: later, nobody would answer. */
    pin(1);
    pin(0);
    memset(from, 0, sizeof(from));
    memset(to, 0, sizeof(to));
    report("store_fence", store_fence, 1000000);
    report("copy_1MiB", copy_1MiB, 200);
    report("add_64KiB", add_64KiB, 5000);
    report("copy_patch", copy_patch, 10000);
    report("add_patch", add_patch, 10000);
    report_between_processes();

    int ends[2];
    connect_over_loopback(ends);
    report_tcp("tcp_round_trip", ends, tcp_answer, 2000);

    /* The answerer sleeps, and shares its core with a process that computes. */
    pid_t busy = start_child(compute);
    report_tcp("tcp_round_trip_busy", ends, tcp_wake_and_answer, 500);
    stop_child(busy);
    return EXIT_SUCCESS;
}
