/* The program's own MPI library, and which ABI it has. */
#ifndef ORIEL_MPI_LOADER_HOST_H
#define ORIEL_MPI_LOADER_HOST_H

typedef struct host {
    void *handle; /* for dlsym() */
    const char *path;
    const char *abi;   /* its name in a sentence */
    const char *layer; /* the name of the layer's file */
} host_t;

/* It stops the process if there is no MPI, or one of an unknown ABI. MPI need not have started. */
host_t host_find(void);

/* The host's own definition of @p symbol. It stops the process if there is none. */
void *host_function(const host_t *host, const char *symbol);

#endif
