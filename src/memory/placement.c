#include "memory/placement.h"

#include "base/error.h"
#include "base/value.h"

#include <errno.h>
#include <string.h>

oriel_status_t oriel_topology_load(hwloc_topology_t *topology_p)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0) {
        return oriel_fail(ORIEL_ERR_SYSTEM, "hwloc could not start: %s", strerror(errno));
    }
    /* CPUs and NUMA nodes always stay; looking for the rest only takes time. */
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) != 0) {
        oriel_error_set("hwloc could not read the machine's topology: %s", strerror(errno));
        hwloc_topology_destroy(topology);
        return ORIEL_ERR_SYSTEM;
    }
    *topology_p = topology;
    return ORIEL_OK;
}

oriel_status_t oriel_place(hwloc_topology_t topology, void *address, size_t size, int numa)
{
    /* The owner touches its pages first, which makes them local unless numactl says otherwise. */
    if (numa == ORIEL_NUMA_LOCAL) {
        return ORIEL_OK;
    }
    hwloc_const_nodeset_t nodes = hwloc_topology_get_allowed_nodeset(topology);
    hwloc_membind_policy_t policy = HWLOC_MEMBIND_INTERLEAVE;
    if (numa != ORIEL_NUMA_INTERLEAVE) {
        hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topology, (unsigned)numa);
        if (node == NULL) {
            char known[128];
            hwloc_bitmap_list_snprintf(known, sizeof(known), nodes);
            return oriel_fail(ORIEL_ERR_SETTING,
                              "there is no NUMA node %d; this process may use node %s", numa,
                              known);
        }
        nodes = node->nodeset;
        policy = HWLOC_MEMBIND_BIND;
    }
    /* A kernel built without NUMA lacks the call. It has one node, where the pages go anyway. */
    if (hwloc_set_area_membind(topology, address, size, nodes, policy,
                               HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT) != 0 &&
        errno != ENOSYS) {
        return oriel_fail(ORIEL_ERR_SYSTEM, "hwloc could not apply the numa setting: %s",
                          strerror(errno));
    }
    return ORIEL_OK;
}

void oriel_unplace(hwloc_topology_t topology, void *address, size_t size, int numa)
{
    if (numa != ORIEL_NUMA_LOCAL) {
        hwloc_set_area_membind(topology, address, size,
                               hwloc_topology_get_allowed_nodeset(topology), HWLOC_MEMBIND_DEFAULT,
                               HWLOC_MEMBIND_BYNODESET);
    }
}
