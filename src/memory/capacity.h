/* How much memory this process could still fill without meeting the OOM killer. */
#ifndef ORIEL_MEMORY_CAPACITY_H
#define ORIEL_MEMORY_CAPACITY_H

#include <stddef.h>

/* The lesser of what the machine and the process's control groups allow; SIZE_MAX if unknown. */
size_t oriel_memory_available(void);

/* The same from the `proc` and `sys` in another folder. */
size_t oriel_memory_available_under(const char *root);

#endif
