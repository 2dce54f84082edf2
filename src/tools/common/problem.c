#include "tools/common/problem.h"

#include "tools/common/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void record(problem_t *problem, int exit_status,
                                                         const char *format, va_list arguments)
{
    problem->exit_status = exit_status;
    vsnprintf(problem->text, sizeof(problem->text), format, arguments);

    /* The sentence quotes the user's input, and must stay one line. */
    text_clean(problem->text);
}

bool problem_refuse(problem_t *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(problem, EXIT_BAD_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_fail(problem_t *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(problem, EXIT_FAILURE, format, arguments);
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

    size_t used = strlen(problem->text);
    snprintf(problem->text + used, sizeof(problem->text) - used, ": %.800s", cause.text);
    text_clean(problem->text);
    return false;
}

bool problem_accept(problem_t *problem, oriel_status_t status)
{
    switch (status) {
    case ORIEL_OK:
        return true;
    case ORIEL_ERR_SETTING:
    case ORIEL_ERR_LIMIT:
    case ORIEL_ERR_MEMORY_KIND:
    case ORIEL_ERR_NO_MEMORY:
    case ORIEL_ERR_SHARED_MEMORY:
        return problem_refuse(problem, "%s", oriel_last_error());
    default:
        return problem_fail(problem, "%s", oriel_last_error());
    }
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

void die(const char *format, ...)
{
    problem_t problem;
    va_list arguments;
    va_start(arguments, format);
    record(&problem, EXIT_FAILURE, format, arguments);
    va_end(arguments);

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
