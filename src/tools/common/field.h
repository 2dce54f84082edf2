/* Tables of named values. One row serves a flag, its line of help, and a key in a file. */
#ifndef TOOLS_FIELD_H
#define TOOLS_FIELD_H

#include "tools/common/problem.h"

#include <stdint.h>

enum { WORD_SIZE = 32 };

typedef struct field field_t;

/* Reads text into value, which lies field->offset bytes into the object that the table is for. */
typedef bool field_reader_t(const field_t *field, const char *text, void *value,
                            problem_t *problem);

/* A table ends with a row that has no name. */
struct field {
    const char *name;
    char letter;          /* the short flag, or 0 */
    const char *argument; /* NULL for a switch; in brackets if it may be left out */
    const char *help;     /* NULL hides the row */
    field_reader_t *read;
    size_t offset;
    uint64_t min; /* for numbers */
    uint64_t max;
    const char *const *choices; /* for field_choice; ends with NULL */
    field_reader_t *read_item;  /* for field_list */
};

field_reader_t field_switch;   /* bool */
field_reader_t field_text;     /* const char *, not copied */
field_reader_t field_word;     /* char[WORD_SIZE] */
field_reader_t field_choice;   /* an enum, whose values index the choices */
field_reader_t field_count;    /* uint64_t */
field_reader_t field_size;     /* uint64_t, in bytes */
field_reader_t field_duration; /* uint64_t, in nanoseconds */
field_reader_t field_percent;  /* double */
field_reader_t field_list;     /* what read_item makes of each item that commas separate */

/* Compare names, whatever their letter case, surrounding blanks and choice of '-', '_' or ' '. */
bool name_matches(const char *text, const char *name);

/* The row called name, or NULL. */
const field_t *field_find(const field_t *table, const char *name);

bool field_set(const field_t *field, const char *text, void *object, problem_t *problem);

#endif
