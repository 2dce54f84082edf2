/* A site is a place in the program that calls Oriel. Sites last as long as the process. */
#ifndef ORIEL_CHECK_SITE_H
#define ORIEL_CHECK_SITE_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct oriel_site {
    uint64_t key;              /* the same in every process */
    const char *text;          /* "MPI_Put at halo.c:56" */
    atomic_bool shares_buffer; /* its buffer has been found in use by another call */
} oriel_site_t;

/* Where this thread has made `call`. Neither function returns NULL. */
oriel_site_t *oriel_site_here(const char *call);

/* Another process's site, whose text has `length` bytes and no terminator. */
oriel_site_t *oriel_site_from(uint64_t key, const char *text, size_t length);

#endif
