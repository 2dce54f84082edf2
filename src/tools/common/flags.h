/* The command line, read into tables of fields. */
#ifndef TOOLS_FLAGS_H
#define TOOLS_FLAGS_H

#include "tools/common/field.h"

typedef struct flag_group {
    const field_t *table;
    void *object;
    const field_t *given; /* set to the last of its flags that was used */
} flag_group_t;

/* The words of a command line. */
typedef struct words {
    int count;
    char **at;
} words_t;

/* Read the flags that follow the first word, and leave in words those that are not flags. */
bool flags_read(words_t *words, flag_group_t *groups, size_t group_count, problem_t *problem);

/* For a command that takes only flags: false if any other word is left. */
bool flags_refuse_words(words_t words, problem_t *problem);

/* If --help or --version is among the words, whatever else is, answer it once for the job. */
bool flags_answer_questions(words_t words, void (*print_help)(void));

void flags_print_help(const char *heading, const field_t *table);

#endif
