/*
 * The profile's file. Each context puts its own entry there under a lock, so that none depends on
 * another that may hang or be dead. The file is valid JSON after every system call.
 */
#ifndef ORIEL_PROFILE_FILE_H
#define ORIEL_PROFILE_FILE_H

#include "base/text.h"

#include <stdbool.h>
#include <sys/types.h>

typedef struct oriel_profile_file {
    int fd;
    off_t at;       /* of this context's entry */
    size_t room;    /* which is 0 until there is one */
    char head[160]; /* how the entry begins, to know it again */
} oriel_profile_file_t;

/* Empties the file, unless this run has written it. */
oriel_status_t oriel_profile_file_open(oriel_profile_file_t *file, const char *path);
void oriel_profile_file_close(oriel_profile_file_t *file);

/* The rest allocate nothing, and set errno if they fail. Threads share the lock. */
bool oriel_profile_file_lock(const oriel_profile_file_t *file, bool wait);
void oriel_profile_file_unlock(const oriel_profile_file_t *file);

/*
 * Adds the entry, or replaces the earlier one. Unless it is the `last`, it gets room to grow by a
 * quarter, which its buffer must have too. The buffer is overwritten. Needs the lock.
 */
bool oriel_profile_file_put(oriel_profile_file_t *file, oriel_text_t *entry, bool last);

#endif
