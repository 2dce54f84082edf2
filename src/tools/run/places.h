/* Where this installation's files are, even if it has been moved. Each call quits if it fails. */
#ifndef TOOLS_RUN_PLACES_H
#define TOOLS_RUN_PLACES_H

#define LOADER_NAME "liboriel-loader.so"
#define CHECK_LOADER_NAME "liboriel-check-loader.so"

/* The absolute path of oriel-run, which the caller frees. */
char *places_find_self(void);

/* The absolute path of the loader @p name that belongs to @p self, which the caller frees. */
char *places_find_loader(const char *self, const char *name);

#endif
