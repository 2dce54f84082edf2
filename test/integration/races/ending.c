/* usage: checked-ending SCENARIO STATUS
 * A program of one rank for ending.sh, which ends with STATUS unless the checker changes that. */
#include <oriel/oriel.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static oriel_window_t *window;

static void require(bool condition)
{
    if (!condition) {
        fprintf(stderr, "checked-ending: a step failed: %s\n", oriel_last_error());
        _exit(EXIT_FAILURE);
    }
}

static void put(void)
{
    require(oriel_put(window, "x", 1, 0, 0) == ORIEL_OK);
}

static void fence(unsigned asserts)
{
    require(oriel_fence(window, asserts) == ORIEL_OK);
}

static void is_legal(void)
{
    put();
    fence(0);
}

static void races(void)
{
    put();
    put();
    fence(0);
}

static void warns(void)
{
    put();
    fence(ORIEL_MODE_MAYBE_NOPRECEDE);
}

/* A child has found nothing, and so keeps its status. */
static void forks(void)
{
    races();
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        exit(EXIT_SUCCESS);
    }
    require(waitpid(child, &status, 0) == child && status == 0);
}

/* It completes its put only once standard input has a line, or ends. */
static void holds(void)
{
    put();
    (void)getchar();
    fence(0);
}

static void say_early(void)
{
    printf("early handler\n");
}

static void say_late(void)
{
    printf("late handler, ");
}

static void run(void (*scenario)(void))
{
    oriel_context_t *context = NULL;
    void *base = NULL;
    require(oriel_context_open(NULL, &context) == ORIEL_OK);
    require(oriel_window_allocate(oriel_context_world(context), 1, NULL, &base, &window) ==
            ORIEL_OK);
    fence(0);
    scenario();
    require(*(char *)base == 'x');
    require(oriel_window_free(window) == ORIEL_OK && oriel_context_close(context) == ORIEL_OK);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"is_legal", is_legal},
                     {"races", races},
                     {"warns", warns},
                     {"forks", forks},
                     {"holds", holds}};
    alarm(60);
    for (size_t i = 0; argc == 3 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            require(atexit(say_early) == 0);
            run(scenarios[i].run);
            require(atexit(say_late) == 0);
            return (int)strtol(argv[2], NULL, 10);
        }
    }
    return EXIT_FAILURE;
}
