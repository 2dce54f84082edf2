/* The kinds of value that a setting can have, to and from the text that people type. */
#ifndef ORIEL_BASE_VALUE_H
#define ORIEL_BASE_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NUMA placements; a value from 0 up names a node. */
enum { ORIEL_NUMA_LOCAL = -1, ORIEL_NUMA_INTERLEAVE = -2 };

enum { ORIEL_OUTPUT_FILE = 2 };

/* Room for the longest value in an info object of Open MPI. */
enum { ORIEL_TEXT_VALUE_MAX = 257 };

typedef enum oriel_value_kind {
    ORIEL_VALUE_BOOL,
    ORIEL_VALUE_CHOICE,    /* the index of one of the words */
    ORIEL_VALUE_SET,       /* a bit for each of the words in a list, or "none" */
    ORIEL_VALUE_SIZE,      /* a number, perhaps with k, M or G */
    ORIEL_VALUE_ALIGNMENT, /* a size that is a power of two */
    ORIEL_VALUE_NUMA,
    ORIEL_VALUE_TEXT,    /* kept as it is, for a higher layer to read */
    ORIEL_VALUE_SECONDS, /* perhaps with a fraction; the value is in nanoseconds */
    ORIEL_VALUE_OUTPUT   /* yes, no, or ORIEL_OUTPUT_FILE for a name that ends in .json */
} oriel_value_kind_t;

typedef struct oriel_value_type {
    oriel_value_kind_t kind;
    const char *const *words; /* ends with NULL */
    int64_t least;            /* the range of a size */
    int64_t most;
} oriel_value_type_t;

/* Compares as people mean it: no case, no surrounding blanks, and '-' the same as '_'. */
bool oriel_word_matches(const char *text, const char *word);

/* Copies `text` without its surrounding blanks to the `size` bytes at `to`. */
void oriel_word_copy(char *to, size_t size, const char *text);

bool oriel_value_parse(const oriel_value_type_t *type, const char *text, int64_t *value_p);

/* `text` has ORIEL_SETTING_VALUE_MAX bytes. */
void oriel_value_format(const oriel_value_type_t *type, int64_t value, char *text);

#endif
