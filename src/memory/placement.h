/* NUMA placement through hwloc. */
#ifndef ORIEL_MEMORY_PLACEMENT_H
#define ORIEL_MEMORY_PLACEMENT_H

#include <hwloc.h>
#include <oriel/status.h>

oriel_status_t oriel_topology_load(hwloc_topology_t *topology_p);

/* Sets the policy of whole pages that nobody has touched yet. `numa` is as in the setting. */
oriel_status_t oriel_place(hwloc_topology_t topology, void *address, size_t size, int numa);

/* A file remembers the policy of a range, and would hand it to the next user of that range. */
void oriel_unplace(hwloc_topology_t topology, void *address, size_t size, int numa);

#endif
