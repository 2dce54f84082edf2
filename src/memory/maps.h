/* What the kernel has mapped at an address of this process. */
#ifndef ORIEL_MEMORY_MAPS_H
#define ORIEL_MEMORY_MAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A virtual memory area: one line of /proc/self/maps. */
typedef struct oriel_vma {
    uintptr_t start;
    uintptr_t end;
    char access[4]; /* such as rw-p */
    size_t offset;
    size_t inode; /* 0 if it is anonymous */
    bool is_stack;
} oriel_vma_t;

typedef struct oriel_maps {
    FILE *file;
    bool reads_text;  /* since the kernel has refused a query */
    oriel_vma_t line; /* the last that was read */
    char text[4096];  /* stdio's own buffer would take four times the system calls */
} oriel_maps_t;

bool oriel_maps_open(oriel_maps_t *maps);
void oriel_maps_close(oriel_maps_t *maps);

/*
 * Finds the first area that ends above `address`, which must not be lower than in the last call.
 * If there is none, the result starts and ends at UINTPTR_MAX. False if the kernel does not tell.
 */
bool oriel_maps_find(oriel_maps_t *maps, uintptr_t address, oriel_vma_t *vma_p);

#endif
