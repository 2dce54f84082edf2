/* The command line, read into tables of fields. */
#ifndef TOOLS_FLAGS_H
#define TOOLS_FLAGS_H

#include "tools/common/field.h"

typedef struct flag_group {
    const char *heading;
    const field_t *table;
    void *object;
    const field_t *given; /* set to the last of its flags that was used */
} flag_group_t;

/* What a command takes, and its help. */
typedef struct usage {
    const char *synopsis;
    flag_group_t groups[6]; /* up to one with no table */
    const char *examples;
    bool takes_words; /* besides flags */
} usage_t;

/* The words of a command line. */
typedef struct words {
    int count;
    char **at;
} words_t;

/*
 * Read the flags that follow the first word, and leave in words those that are not flags. If --help
 * or --version is among them, whatever else is, it answers once for the job and exits.
 */
bool flags_read(words_t *words, usage_t *usage, problem_t *problem);

/* False if there is any word. */
bool flags_refuse_words(words_t words, problem_t *problem);

#endif
