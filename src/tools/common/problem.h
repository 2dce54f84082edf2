/* Why a program cannot go on: one sentence and an exit status. */
#ifndef TOOLS_PROBLEM_H
#define TOOLS_PROBLEM_H

#include <oriel/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_BAD_INPUT = 2 };

/* Plain data, so that ranks can exchange it. All zeros means that nothing is wrong. */
typedef struct problem {
    int exit_status;
    char text[1020];
} problem_t;

/* These return false, as does the next, which is what their callers then return. */
PRINTF_LIKE(3) bool problem_set(problem_t *problem, int exit_status, const char *format, ...);
#define problem_refuse(problem, ...) problem_set(problem, EXIT_BAD_INPUT, __VA_ARGS__)
#define problem_fail(problem, ...) problem_set(problem, EXIT_FAILURE, __VA_ARGS__)

/* Put the place where it arose, such as a flag or a line, in front of the sentence. */
PRINTF_LIKE(2) bool problem_locate(problem_t *problem, const char *format, ...);

/* Whether a call succeeded that the user's input can make fail. If not, record why. */
bool problem_accept(problem_t *problem, oriel_status_t status);

typedef struct rule {
    bool is_broken;
    const char *text;
} rule_t;

/* The text of the first rule that is broken, or NULL. */
const char *first_broken_rule(const rule_t *rules, size_t count);

/* Print the sentence, if there is one, and return the exit status. */
int problem_print(const problem_t *problem);

/* For failures that one rank meets alone. It exits, and the launcher ends the others. */
PRINTF_LIKE(1) __attribute__((cold, noreturn)) void die(const char *format, ...);

/*
 * Say what this rank does from now on, or with NULL that it is nothing of note. If it dies, it
 * names that and its host; and it dies unless it makes another such call within so many seconds.
 */
void problem_watch(const char *activity, unsigned seconds);

static inline void require(oriel_status_t status)
{
    if (status != ORIEL_OK) {
        die("%s", oriel_last_error());
    }
}

/* Zeroed memory for bookkeeping; never NULL. */
__attribute__((returns_nonnull)) void *allocate_or_die(size_t count, size_t size);

/* For a local pointer to such memory, which is then freed at the end of its block. */
#define SCOPED __attribute__((cleanup(free_scoped)))

static inline void free_scoped(void *pointer_p)
{
    free(*(void **)pointer_p);
}

#endif
