/*
 * What Open MPI 4 and 5 export about their memory hooks. It is declared here because the layer is
 * built without Open MPI's development headers.
 */
#ifndef ORIEL_MPI_OPAL_H
#define ORIEL_MPI_OPAL_H

#include <stdbool.h>
#include <stddef.h>

enum { OPAL_SUCCESS = 0, OPAL_ERR_NOT_SUPPORTED = -8, OPAL_EXISTS = -14 };

typedef struct mca_base_framework_t mca_base_framework_t;
extern mca_base_framework_t opal_memory_base_framework;

int mca_base_framework_open(mca_base_framework_t *framework, int flags);
int mca_base_framework_close(mca_base_framework_t *framework);

int opal_mem_hooks_register_release(void (*listener)(void *address, size_t size, void *arg,
                                                     bool from_allocator),
                                    void *arg);
void opal_mem_hooks_release_hook(void *address, size_t size, bool from_allocator);

#endif
