#include "memory/region.h"

#include "memory/domain.h"

oriel_status_t oriel_range_check(const void *address, size_t size, const char *name)
{
    if (address == NULL && size > 0) {
        return oriel_fail_null(name);
    }
    if (size > PTRDIFF_MAX || size > UINTPTR_MAX - (uintptr_t)address) {
        return oriel_fail(ORIEL_ERR_ARGUMENT, "%zu bytes at %p pass the end of the address space",
                          size, address);
    }
    return ORIEL_OK;
}

static oriel_status_t describe(oriel_region_t *region)
{
    ucp_mem_attr_t about = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS | UCP_MEM_ATTR_FIELD_MEM_TYPE};
    oriel_status_t status = oriel_ucx_check(ucp_mem_query(region->handle, &about), "query memory");
    if (status != ORIEL_OK) {
        return status;
    }
    region->kind = about.mem_type;
    /* For the caller's memory, UCX may report a wider range than was asked for. */
    if (region->address == NULL) {
        region->address = about.address;
    }
    return oriel_ucx_check(
        ucp_rkey_pack(region->ucp, region->handle, &region->key, &region->key_size), "pack a key");
}

oriel_status_t oriel_region_map(oriel_region_t *region, ucp_context_h ucp, void *address,
                                size_t size, oriel_mapping_t mapping)
{
    *region = (oriel_region_t){.kind = mapping.kind};
    if (size == 0) {
        return ORIEL_OK;
    }
    const ucp_mem_map_params_t params = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                      UCP_MEM_MAP_PARAM_FIELD_FLAGS |
                      (mapping.declared ? UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE : 0),
        .address = address,
        .length = size,
        .flags = (address == NULL ? UCP_MEM_MAP_ALLOCATE : 0U) |
                 (mapping.nonblocking ? UCP_MEM_MAP_NONBLOCK : 0U),
        .memory_type = mapping.kind,
    };
    ucp_mem_h handle;
    oriel_status_t status = oriel_ucx_check(ucp_mem_map(ucp, &params, &handle), "map memory");
    if (status != ORIEL_OK) {
        return oriel_fail(status, "%s (%zu bytes of %s memory; %s)", oriel_last_error(), size,
                          oriel_kind_name(mapping.kind),
                          oriel_kind_is_device(mapping.kind)
                              ? "is the device full, or has this thread not chosen one?"
                              : "is `ulimit -l` too low?");
    }
    *region = (oriel_region_t){.ucp = ucp, .handle = handle, .address = address, .size = size};
    status = describe(region);
    if (status != ORIEL_OK) {
        oriel_region_release(region);
    }
    return status;
}

void oriel_region_release(oriel_region_t *region)
{
    if (region->key != NULL) {
        ucp_rkey_buffer_release(region->key);
    }
    if (region->handle != NULL) {
        ucp_mem_unmap(region->ucp, region->handle);
    }
    *region = (oriel_region_t){0};
}
