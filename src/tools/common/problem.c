#include "tools/common/problem.h"

#include "tools/common/text.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

__attribute__((format(printf, 3, 0))) static void record(problem_t *problem, int exit_status,
                                                         const char *format, va_list arguments)
{
    problem->exit_status = exit_status;
    vsnprintf(problem->text, sizeof(problem->text), format, arguments);

    /* The sentence quotes the user's input, and must stay one line. */
    text_clean(problem->text);
}

bool problem_set(problem_t *problem, int exit_status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(problem, exit_status, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_locate(problem_t *problem, const char *format, ...)
{
    const problem_t cause = *problem;
    va_list arguments;
    va_start(arguments, format);
    record(problem, cause.exit_status, format, arguments);
    va_end(arguments);

    TEXT_APPEND(problem->text, ": %.800s", cause.text);
    text_clean(problem->text);
    return false;
}

bool problem_accept(problem_t *problem, oriel_status_t status)
{
    bool is_input = status == ORIEL_ERR_SETTING || status == ORIEL_ERR_LIMIT ||
                    status == ORIEL_ERR_MEMORY_KIND || status == ORIEL_ERR_NO_MEMORY ||
                    status == ORIEL_ERR_SHARED_MEMORY;
    return status == ORIEL_OK ||
           problem_set(problem, is_input ? EXIT_BAD_INPUT : EXIT_FAILURE, "%s", oriel_last_error());
}

const char *first_broken_rule(const rule_t *rules, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (rules[i].is_broken) {
            return rules[i].text;
        }
    }
    return NULL;
}

int problem_print(const problem_t *problem)
{
    if (problem->exit_status != EXIT_SUCCESS) {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, problem->text);
    }
    return problem->exit_status;
}

/* A signal handler has no other way to find these. */
static problem_t scene;
static char last_words[sizeof(scene.text) + 160];

static void time_out(int signal_number)
{
    (void)signal_number;
    (void)!write(STDERR_FILENO, last_words, strlen(last_words));
    quick_exit(EXIT_FAILURE);
}

void problem_watch(const char *activity, unsigned seconds)
{
    alarm(0);
    scene = (problem_t){0};
    if (activity == NULL) {
        return;
    }
    char host[HOST_NAME_MAX + 1] = "";
    const char *rank = getenv("PMIX_RANK");
    gethostname(host, sizeof(host) - 1);
    problem_fail(&scene, "%s, on %s (rank %s)", activity, host, rank != NULL ? rank : "0");
    snprintf(
        last_words, sizeof(last_words),
        "%.40s: %s: this did not end within %u s; a stall report above may say who is silent\n",
        program_invocation_short_name, scene.text, seconds);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = time_out}, NULL);
    alarm(seconds);
}

void die(const char *format, ...)
{
    problem_t problem;
    va_list arguments;
    va_start(arguments, format);
    record(&problem, EXIT_FAILURE, format, arguments);
    va_end(arguments);

    if (scene.text[0] != '\0') {
        problem_locate(&problem, "%s", scene.text);
    }

    /* Not exit(): it would run UCX's destructors under threads that still use it. */
    quick_exit(problem_print(&problem));
}

void *allocate_or_die(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size > 0 ? size : 1);
    if (memory == NULL) {
        die("there is no memory for %zu items of %zu bytes", count, size);
    }
    return memory;
}
