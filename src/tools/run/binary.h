/* What an ELF file says about whether a preloaded library can take its calls to MPI. */
#ifndef TOOLS_RUN_BINARY_H
#define TOOLS_RUN_BINARY_H

#include <stdbool.h>
#include <stddef.h>

/* The contents of a file. */
typedef struct bytes {
    const char *start;
    size_t size;
} bytes_t;

typedef enum binary_kind {
    BINARY_NONE, /* not an ELF program, or a damaged one */
    BINARY_FOREIGN,
    BINARY_STATIC,
    BINARY_HOLDS_MPI,
    BINARY_DYNAMIC
} binary_kind_t;

/* It trusts no offset or size in @p file. */
binary_kind_t binary_classify(bytes_t file);

/* Whether it was built with -fsanitize=thread. */
bool binary_has_thread_sanitizer(bytes_t file);

bool binary_has_openmp(bytes_t file);

#endif
