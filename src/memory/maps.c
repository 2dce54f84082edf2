/*
 * From 6.11 on, Linux looks up an address. An older kernel only lists the areas from the lowest up,
 * so there a search takes time for each area below the address.
 */
#include "memory/maps.h"

#include "base/bytes.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

/* A thread's stack shows only by the small, closed area just below it. */
#define GUARD_MAX (64 * ORIEL_KIB)

/* The argument of PROCMAP_QUERY, which the headers may lack although the kernel has it. */
typedef struct query {
    uint64_t size;
    uint64_t flags;
    uint64_t address;
    uint64_t start;
    uint64_t end;
    uint64_t access;
    uint64_t page_size;
    uint64_t offset;
    uint64_t inode;
    uint32_t device[2];
    uint32_t name_size;
    uint32_t build_id_size;
    uint64_t name;
    uint64_t build_id;
} query_t;

#define QUERY _IOWR('f', 17, query_t)
enum { READABLE = 1, WRITABLE = 2, EXECUTABLE = 4, SHARED = 8, COVERING_OR_NEXT = 16 };

static const oriel_vma_t none = {.start = UINTPTR_MAX, .end = UINTPTR_MAX};

static bool names_a_stack(const char *name)
{
    return strstr(name, "[stack") != NULL;
}

static bool guards(const oriel_vma_t *below, const oriel_vma_t *vma)
{
    return below->end == vma->start && below->access[0] == '-' && below->inode == 0 &&
           below->end - below->start <= GUARD_MAX;
}

static bool ask_kernel(FILE *file, uintptr_t address, oriel_vma_t *vma)
{
    char name[PATH_MAX] = "";
    query_t query = {.size = sizeof(query),
                     .flags = COVERING_OR_NEXT,
                     .address = address,
                     .name_size = sizeof(name),
                     .name = (uintptr_t)name};
    if (ioctl(fileno(file), QUERY, &query) != 0) {
        *vma = none;
        return errno == ENOENT;
    }
    *vma = (oriel_vma_t){.start = (uintptr_t)query.start,
                         .end = (uintptr_t)query.end,
                         .access = {(query.access & READABLE) != 0 ? 'r' : '-',
                                    (query.access & WRITABLE) != 0 ? 'w' : '-',
                                    (query.access & EXECUTABLE) != 0 ? 'x' : '-',
                                    (query.access & SHARED) != 0 ? 's' : 'p'},
                         .offset = (size_t)query.offset,
                         .inode = (size_t)query.inode,
                         .is_stack = names_a_stack(name)};
    return true;
}

static bool find_by_query(FILE *file, uintptr_t address, oriel_vma_t *vma)
{
    oriel_vma_t below;
    if (!ask_kernel(file, address, vma) || !ask_kernel(file, vma->start - 1, &below)) {
        return false;
    }
    vma->is_stack |= guards(&below, vma);
    return true;
}

/* Keeps the start of the next line. Nothing is allocated, as pages must come back in a shortage. */
static bool next_line(FILE *file, char *line, int size)
{
    if (fgets(line, size, file) == NULL) {
        return false;
    }
    for (int last = (unsigned char)line[strlen(line) - 1]; last != '\n' && last != EOF;) {
        last = getc(file);
    }
    return true;
}

static oriel_vma_t parse(const char *line, const oriel_vma_t *below)
{
    oriel_vma_t vma;
    char *rest;
    vma.start = strtoull(line, &rest, 16);
    vma.end = strtoull(rest + 1, &rest, 16);
    memcpy(vma.access, rest + 1, sizeof(vma.access));
    vma.offset = strtoull(rest + 1 + sizeof(vma.access), &rest, 16);
    rest += 1 + strcspn(rest + 1, " ");
    vma.inode = strtoull(rest, &rest, 10);
    vma.is_stack = names_a_stack(rest) || guards(below, &vma);
    return vma;
}

static bool find_in_text(oriel_maps_t *maps, uintptr_t address, oriel_vma_t *vma)
{
    char line[256];
    while (maps->line.end <= address) {
        if (!next_line(maps->file, line, sizeof(line))) {
            *vma = none;
            return feof(maps->file) != 0;
        }
        maps->line = parse(line, &maps->line);
    }
    *vma = maps->line;
    return true;
}

bool oriel_maps_open(oriel_maps_t *maps)
{
    *maps = (oriel_maps_t){.file = fopen("/proc/self/maps", "re")};
    if (maps->file == NULL) {
        return false;
    }
    setvbuf(maps->file, maps->text, _IOFBF, sizeof(maps->text));
    return true;
}

void oriel_maps_close(oriel_maps_t *maps)
{
    fclose(maps->file);
}

bool oriel_maps_find(oriel_maps_t *maps, uintptr_t address, oriel_vma_t *vma_p)
{
    maps->reads_text = maps->reads_text || !find_by_query(maps->file, address, vma_p);
    return !maps->reads_text || find_in_text(maps, address, vma_p);
}
