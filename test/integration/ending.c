/* usage: ending SCENARIO
 * Programs that end in unusual ways, for profile.sh. Each use of a window is five puts. */
#include <oriel/oriel.h>

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static oriel_context_t *context;
static char *program;
static struct sigaction earlier;

static void require(bool condition)
{
    if (!condition) {
        fprintf(stderr, "ending: a step failed: %s\n", oriel_last_error());
        _exit(EXIT_FAILURE);
    }
}

static oriel_window_t *use_window(void)
{
    require(context != NULL || oriel_context_open(NULL, &context) == ORIEL_OK);
    oriel_group_t *world = oriel_context_world(context);
    oriel_window_t *window = NULL;
    void *base = NULL;
    require(oriel_window_allocate(world, 8, NULL, &base, &window) == ORIEL_OK);
    require(oriel_fence(window, 0) == ORIEL_OK);
    for (int i = 0; i < 5; i++) {
        int next = (oriel_group_rank(world) + 1) % oriel_group_size(world);
        require(oriel_put(window, "x", 1, next, i) == ORIEL_OK);
    }
    require(oriel_fence(window, 0) == ORIEL_OK);
    return window;
}

static void use_windows(int count)
{
    while (count-- > 0) {
        require(oriel_window_free(use_window()) == ORIEL_OK);
    }
}

static void close_context(void)
{
    require(oriel_context_close(context) == ORIEL_OK);
    context = NULL;
}

static void say_handled(int number, siginfo_t *info, void *unused)
{
    require(number == SIGTERM && info->si_pid == getpid());
    require(write(STDOUT_FILENO, "handled\n", 8) == 8);
    if (earlier.sa_handler != SIG_DFL) {
        earlier.sa_sigaction(number, info, unused);
    }
}

static void install_handler(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_sigaction = say_handled, .sa_flags = SA_SIGINFO},
              &earlier);
}

static void terminated(void)
{
    use_windows(1);
    use_window();
    raise(SIGTERM);
}

static void exits(void)
{
    use_window();
}

static void ignores(void)
{
    signal(SIGTERM, SIG_IGN);
    use_windows(1);
    raise(SIGTERM);
    close_context();
}

static void run_child(void)
{
    char scenario[] = "twice";
    pid_t child = 0;
    int status = -1;
    require(posix_spawn(&child, program, NULL, NULL, (char *[]){program, scenario, NULL},
                        environ) == 0);
    require(waitpid(child, &status, 0) == child && status == 0);
}

/* Its entry first grows in place, and then outgrows a place that lies before a child's entries. */
static void survives(void)
{
    install_handler();
    use_windows(10);
    raise(SIGTERM);
    run_child();
    use_windows(1);
    raise(SIGTERM);
    use_windows(20);
    run_child();
    close_context();
    struct sigaction now;
    sigaction(SIGTERM, NULL, &now);
    require(now.sa_sigaction == say_handled);
}

/* Its handler comes after Oriel's, and calls that. */
static void chains(void)
{
    use_windows(1);
    install_handler();
    use_window();
    raise(SIGTERM);
    _exit(3);
}

static void twice(void)
{
    for (int i = 0; i < 2; i++) {
        use_windows(1);
        close_context();
    }
}

static void locks_the_file(void)
{
    use_window();
    const char *path = getenv("ORIEL_PROFILE");
    require(path != NULL && fcntl(open(path, O_RDWR | O_CLOEXEC), F_OFD_SETLK,
                                  &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0);
    raise(SIGTERM);
}

/* The signal finds it anywhere, and often with a lock of Oriel's or of the C library. */
static void churns(void)
{
    use_windows(1);
    timer_t timer;
    require(timer_create(CLOCK_MONOTONIC,
                         &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM},
                         &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 20000000}, NULL);
    for (;;) {
        use_windows(1);
    }
}

/* Rank 1 never comes to the fence. */
static void hangs(void)
{
    oriel_window_t *window = use_window();
    if (oriel_group_rank(oriel_context_world(context)) != 1) {
        oriel_fence(window, 0);
    }
    for (;;) {
        pause();
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"terminated", terminated},
                     {"exits", exits},
                     {"ignores", ignores},
                     {"survives", survives},
                     {"chains", chains},
                     {"twice", twice},
                     {"locks_the_file", locks_the_file},
                     {"churns", churns},
                     {"hangs", hangs}};
    alarm(60);
    program = argv[0];
    for (size_t i = 0; argc == 2 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
