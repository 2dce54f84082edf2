/* The variables that oriel-run sets for the program. Each call quits if it fails. */
#ifndef TOOLS_RUN_ENVIRONMENT_H
#define TOOLS_RUN_ENVIRONMENT_H

void environment_set(const char *variable, const char *value);

/* Have the dynamic linker load @p loader into the program and its children. */
void environment_preload(const char *loader);

/* Turn the profile on. It goes to @p file, or is printed if that is NULL. */
void environment_profile(const char *file);

#endif
