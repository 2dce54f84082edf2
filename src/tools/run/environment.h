/* The variables that oriel-run sets for the program. Each call quits if it fails. */
#ifndef TOOLS_RUN_ENVIRONMENT_H
#define TOOLS_RUN_ENVIRONMENT_H

#include <stdbool.h>

void environment_set(const char *variable, const char *value);

/* Put @p item in front of a list that colons separate, unless the list has it. */
void environment_prepend(const char *variable, const char *item);

/* Have the dynamic linker load @p loader into the program and its children. */
void environment_preload(const char *loader);

/* Whether the race checker is turned on. */
bool environment_has_check(void);

/* Turn the profile on. It goes to @p file, or is printed if that is NULL. */
void environment_profile(const char *file);

#endif
