/*
 * The pages behind oriel_alloc_mem(). An area is a large allocation in the registry that gets its
 * pages at first touch, and is not registered. A plot is some whole pages of an area. The caller
 * serialises the calls.
 */
#ifndef ORIEL_MEMORY_AREA_H
#define ORIEL_MEMORY_AREA_H

#include "memory/registry.h"

#include <sys/types.h>

typedef struct oriel_areas {
    oriel_registry_t *registry;
    oriel_block_spec_t spec;
    oriel_list_t *snapshots; /* which the shared ones join */
    pid_t pid;               /* any other process is a child, and must leave the heap alone */
    oriel_range_tree_t by_address;
    size_t room_in_file; /* that they take together, if they are shared */
} oriel_areas_t;

/* It is embedded in whatever has the pages. */
typedef struct oriel_plot {
    oriel_range_node_t node; /* its offsets in the area */
    struct oriel_area *area;
    char *address;
} oriel_plot_t;

void oriel_areas_init(oriel_areas_t *areas, oriel_registry_t *registry,
                      const oriel_settings_t *settings, oriel_list_t *snapshots);

/* Areas that still have plots stay mapped for good. `forget` is called for each of those plots. */
void oriel_areas_close(oriel_areas_t *areas, void (*forget)(oriel_plot_t *plot));

/* Finds room for `size` bytes, in a new area if need be. The alignment is a power of two. */
oriel_status_t oriel_areas_place(oriel_areas_t *areas, size_t size, size_t alignment,
                                 oriel_plot_t *plot);

/* Gives the plot's pages back to the system, and its area too if that is then empty. */
void oriel_areas_vacate(oriel_areas_t *areas, oriel_plot_t *plot);

/* The plot that has `address`, or NULL. */
oriel_plot_t *oriel_areas_find(const oriel_areas_t *areas, const void *address);

static inline size_t oriel_plot_size(const oriel_plot_t *plot)
{
    return plot->node.range.high - plot->node.range.low;
}

#endif
