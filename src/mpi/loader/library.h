/* What the dynamic section of a loaded library says. */
#ifndef ORIEL_MPI_LOADER_LIBRARY_H
#define ORIEL_MPI_LOADER_LIBRARY_H

#include <link.h>
#include <stdbool.h>

typedef struct link_map library_t;

/* The library that holds @p address, or NULL. */
const library_t *library_at(const void *address);

/* Its SONAME, or "" if it has none. */
const char *library_soname(const library_t *library);

/* Whether @p text is part of the name of a symbol that it defines or uses. */
bool library_mentions(const library_t *library, const char *text);

#endif
