#include "tools/common/flags.h"

#include "tools/common/job.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FLAGS = 64, FIRST_LONG_CODE = 256 };

/* The tables in getopt's terms. Its code for a flag is the letter, if there is one. */
typedef struct syntax {
    size_t count;
    struct option options[MAX_FLAGS + 1];
    const field_t *fields[MAX_FLAGS];
    flag_group_t *groups[MAX_FLAGS];
    char letters[3 * MAX_FLAGS + 2];
} syntax_t;

static int argument_rule(const field_t *field)
{
    if (field->argument == NULL) {
        return no_argument;
    }
    return field->argument[0] == '[' ? optional_argument : required_argument;
}

static void syntax_add(syntax_t *syntax, flag_group_t *group, const field_t *field)
{
    size_t index = syntax->count++;
    if (index == MAX_FLAGS) {
        die("a command has more than %d flags", MAX_FLAGS);
    }
    int rule = argument_rule(field);
    int code = field->letter != 0 ? field->letter : FIRST_LONG_CODE + (int)index;
    syntax->options[index] = (struct option){field->name, rule, NULL, code};
    syntax->fields[index] = field;
    syntax->groups[index] = group;

    if (field->letter != 0) {
        char *end = strchr(syntax->letters, '\0');
        *end = field->letter;
        memset(end + 1, ':', (size_t)rule);
    }
}

static bool refuse_flag(const syntax_t *syntax, int code, const char *word, problem_t *problem)
{
    if (code == ':') {
        return problem_refuse(problem, "%.60s needs a value", word);
    }
    for (size_t i = 0; i < syntax->count; i++) {
        if (syntax->options[i].val == optopt) {
            return problem_refuse(problem, "--%s takes no value", syntax->options[i].name);
        }
    }
    if (optopt != 0) {
        return problem_refuse(problem, "-%c is not a flag of this command; try --help", optopt);
    }
    return problem_refuse(problem, "%.60s is not a flag of this command; try --help", word);
}

static const char *take_argument(const field_t *field, words_t words)
{
    if (field->argument == NULL) {
        return "true";
    }
    if (optarg != NULL) {
        return optarg;
    }

    /* getopt wants an optional value to touch its flag, but people write "-z 50,99". */
    bool follows = optind < words.count && isdigit((unsigned char)words.at[optind][0]);
    return follows ? words.at[optind++] : "";
}

static bool apply(const syntax_t *syntax, int code, words_t words, problem_t *problem)
{
    for (size_t i = 0; i < syntax->count; i++) {
        if (syntax->options[i].val != code) {
            continue;
        }
        const field_t *field = syntax->fields[i];
        syntax->groups[i]->given = field;
        if (field_set(field, take_argument(field, words), syntax->groups[i]->object, problem)) {
            return true;
        }
        return field->letter != 0 ? problem_locate(problem, "-%c (--%s)", code, field->name)
                                  : problem_locate(problem, "--%s", field->name);
    }
    return refuse_flag(syntax, code, words.at[optind - 1], problem);
}

static bool contain(words_t words, const char *short_flag, const char *long_flag)
{
    for (int i = 0; i < words.count && strcmp(words.at[i], "--") != 0; i++) {
        if (strcmp(words.at[i], short_flag) == 0 || strcmp(words.at[i], long_flag) == 0) {
            return true;
        }
    }
    return false;
}

static void print_flag(const field_t *field)
{
    const char short_flag[] = {'-', field->letter, ',', '\0'};
    char long_flag[64];
    snprintf(long_flag, sizeof(long_flag), "--%s %s", field->name,
             field->argument != NULL ? field->argument : "");
    printf("  %3s %-25s %s\n", field->letter != 0 ? short_flag : "", long_flag, field->help);
}

static void print_help(const usage_t *usage)
{
    printf("usage: %s\n", usage->synopsis);
    for (const flag_group_t *group = usage->groups; group->table != NULL; group++) {
        printf("\n%s:\n", group->heading);
        for (const field_t *field = group->table; field->name != NULL; field++) {
            if (field->help != NULL) {
                print_flag(field);
            }
        }
    }
    printf("\nExamples:\n%s\n", usage->examples);
}

bool flags_read(words_t *words, usage_t *usage, problem_t *problem)
{
    bool wants_help = contain(*words, "-h", "--help");
    if (wants_help || contain(*words, "-v", "--version")) {
        if (job_is_speaker() && wants_help) {
            print_help(usage);
        } else if (job_is_speaker()) {
            printf("%s %s\n", program_invocation_short_name, oriel_version());
        }
        exit(EXIT_SUCCESS);
    }
    syntax_t syntax = {.letters = ":"};
    for (flag_group_t *group = usage->groups; group->table != NULL; group++) {
        for (const field_t *field = group->table; field->name != NULL; field++) {
            syntax_add(&syntax, group, field);
        }
    }

    optind = 0;
    int code = 0;
    while ((code = getopt_long(words->count, words->at, syntax.letters, syntax.options, NULL)) >=
           0) {
        if (!apply(&syntax, code, *words, problem)) {
            return false;
        }
    }
    *words = (words_t){words->count - optind, words->at + optind};
    return usage->takes_words || flags_refuse_words(*words, problem);
}

bool flags_refuse_words(words_t words, problem_t *problem)
{
    return words.count <= 0 ||
           problem_refuse(problem, "'%.60s' is not expected here; try --help", words.at[0]);
}
