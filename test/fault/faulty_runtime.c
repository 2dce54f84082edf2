/* Stand-ins for PMIx and hwloc. */
#include "fault.h"
#include "holdings.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <pmix.h>
#include <string.h>

STAND_IN(dlsym);
STAND_IN(hwloc_topology_init);
STAND_IN(hwloc_topology_set_all_types_filter);
STAND_IN(hwloc_topology_set_flags);
STAND_IN(hwloc_topology_load);
STAND_IN(hwloc_topology_destroy);
STAND_IN(hwloc_set_area_membind);

static pmix_status_t faulty_PMIx_Init(pmix_proc_t *self, pmix_info_t *info, size_t count)
{
    return fault_strikes("PMIx_Init") ? PMIX_ERR_NOMEM : PMIx_Init(self, info, count);
}

static pmix_status_t faulty_PMIx_Register_event_handler(pmix_status_t *events, size_t event_count,
                                                        pmix_info_t *info, size_t info_count,
                                                        pmix_notification_fn_t handler,
                                                        pmix_hdlr_reg_cbfunc_t callback, void *arg)
{
    return fault_strikes("PMIx_Register_event_handler")
               ? PMIX_ERR_NOMEM
               : PMIx_Register_event_handler(events, event_count, info, info_count, handler,
                                             callback, arg);
}

static pmix_status_t faulty_PMIx_Put(pmix_scope_t scope, const char *key, pmix_value_t *value)
{
    return fault_strikes("PMIx_Put") ? PMIX_ERR_NOMEM : PMIx_Put(scope, key, value);
}

static pmix_status_t faulty_PMIx_Commit(void)
{
    return fault_strikes("PMIx_Commit") ? PMIX_ERR_NOMEM : PMIx_Commit();
}

static pmix_status_t faulty_PMIx_Fence_nb(const pmix_proc_t *ranks, size_t rank_count,
                                          const pmix_info_t *info, size_t info_count,
                                          pmix_op_cbfunc_t callback, void *arg)
{
    return fault_strikes("PMIx_Fence_nb")
               ? PMIX_ERR_NOMEM
               : PMIx_Fence_nb(ranks, rank_count, info, info_count, callback, arg);
}

static pmix_status_t faulty_PMIx_Get(const pmix_proc_t *owner, const char *key,
                                     const pmix_info_t *info, size_t count, pmix_value_t **value_p)
{
    return fault_strikes("PMIx_Get") ? PMIX_ERR_NOMEM : PMIx_Get(owner, key, info, count, value_p);
}

/* The library looks PMIx's calls up by name. */
void *faulty_dlsym(void *restrict handle, const char *restrict name)
{
#define OFFER(function)                                                                            \
    {                                                                                              \
#function, __extension__(void *) faulty_##function                                         \
    }
    const struct {
        const char *name;
        void *stand_in;
    } offers[] = {OFFER(PMIx_Init),     OFFER(PMIx_Register_event_handler),
                  OFFER(PMIx_Put),      OFFER(PMIx_Commit),
                  OFFER(PMIx_Fence_nb), OFFER(PMIx_Get)};
    for (size_t i = 0; i < sizeof(offers) / sizeof(offers[0]); i++) {
        if (strcmp(name, offers[i].name) == 0) {
            return offers[i].stand_in;
        }
    }
    return dlsym(handle, name);
}

int faulty_hwloc_topology_init(hwloc_topology_t *topology_p)
{
    int error = fault_strikes("hwloc_topology_init") ? -1 : hwloc_topology_init(topology_p);
    if (error == 0) {
        HOLD("a topology", *topology_p);
    }
    return error;
}

int faulty_hwloc_topology_set_all_types_filter(hwloc_topology_t topology,
                                               enum hwloc_type_filter_e filter)
{
    return fault_strikes("hwloc_topology_set_all_types_filter")
               ? -1
               : hwloc_topology_set_all_types_filter(topology, filter);
}

int faulty_hwloc_topology_set_flags(hwloc_topology_t topology, unsigned long flags)
{
    return fault_strikes("hwloc_topology_set_flags") ? -1
                                                     : hwloc_topology_set_flags(topology, flags);
}

int faulty_hwloc_topology_load(hwloc_topology_t topology)
{
    return fault_strikes("hwloc_topology_load") ? -1 : hwloc_topology_load(topology);
}

void faulty_hwloc_topology_destroy(hwloc_topology_t topology)
{
    LET_GO("a topology", topology);
    hwloc_topology_destroy(topology);
}

int faulty_hwloc_set_area_membind(hwloc_topology_t topology, const void *address, size_t size,
                                  hwloc_const_bitmap_t nodes, hwloc_membind_policy_t policy,
                                  int flags)
{
    return fault_strikes("hwloc_set_area_membind")
               ? -1
               : hwloc_set_area_membind(topology, address, size, nodes, policy, flags);
}
