/* UCX's calls that allocate, register and detect memory. */
#include "mock.h"

#include <stdatomic.h>
#include <ucs/memory/memtype_cache.h>

typedef struct mapping {
    ucp_mem_h real;
    void *address;
    ucs_memory_type_t kind; /* as UCX has it */
    bool owns_memory;
    atomic_bool used;
} mapping_t;

enum { MAPPING_COUNT = 256 };

/* The handle of device memory points into this table. */
static mapping_t mappings[MAPPING_COUNT];

static mapping_t *mapping_of(ucp_mem_h handle)
{
    return (uintptr_t)handle - (uintptr_t)mappings < sizeof(mappings) ? (void *)handle : NULL;
}

ucp_mem_h mock_real_handle(ucp_mem_h handle)
{
    return mapping_of(handle) != NULL ? mapping_of(handle)->real : handle;
}

ucs_status_t ucp_context_query(ucp_context_h context_p, ucp_context_attr_t *attr)
{
    ucs_status_t status = REAL(ucp_context_query)(context_p, attr);
    if ((attr->field_mask & UCP_ATTR_FIELD_MEMORY_TYPES) != 0) {
        attr->memory_types |= UCS_BIT(mock_plain_kind()) | UCS_BIT(mock_plain_kind() + 1);
    }
    return status;
}

ucs_status_t ucs_memtype_cache_lookup(const void *address, size_t size, ucs_memory_info_t *mem_info)
{
    mock_add(MOCK_QUERIES, 1);
    if (mock_fails_detection()) {
        return UCS_ERR_UNSUPPORTED;
    }
    *mem_info = (ucs_memory_info_t){.type = mock_kind_for_ucx(address), .alloc_length = size};
    return mem_info->type != UCS_MEMORY_TYPE_HOST ? UCS_OK : UCS_ERR_NO_ELEM;
}

static ucs_status_t map_alias(ucp_context_h context, void *address, size_t size,
                              ucs_memory_type_t kind, bool owns_memory, ucp_mem_h *handle_p)
{
    mapping_t *mapping = mappings;
    while (atomic_exchange(&mapping->used, true)) {
        mock_insist(++mapping < mappings + MAPPING_COUNT, "mappings do not pile up");
    }
    mapping->address = address;
    mapping->kind = kind;
    mapping->owns_memory = owns_memory;
    *handle_p = (void *)mapping;
    const ucp_mem_map_params_t alias = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                      UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                        .address = mock_reach(address, size),
                                        .length = size};
    return REAL(ucp_mem_map)(context, &alias, &mapping->real);
}

ucs_status_t ucp_mem_map(ucp_context_h context, const ucp_mem_map_params_t *params,
                         ucp_mem_h *memh_p)
{
    if (mock_fails_map()) {
        return UCS_ERR_IO_ERROR;
    }
    bool declared = (params->field_mask & UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE) != 0;
    ucs_memory_type_t kind = mock_kind_at(params->address);
    if (params->address == NULL && declared && params->memory_type != UCS_MEMORY_TYPE_HOST) {
        void *address = mock_allocate(params->length, params->memory_type);
        return address != NULL
                   ? map_alias(context, address, params->length, params->memory_type, true, memh_p)
                   : UCS_ERR_NO_MEMORY;
    }
    mock_insist(!declared || params->memory_type == kind, "a declared kind is the memory's");
    if (kind == UCS_MEMORY_TYPE_HOST) {
        return REAL(ucp_mem_map)(context, params, memh_p);
    }
    mock_insist(!mock_needs_context(kind) || mock_context() != NULL,
                "a thread that maps device memory has a context");
    return map_alias(context, params->address, params->length,
                     declared ? kind : mock_kind_for_ucx(params->address), false, memh_p);
}

ucs_status_t ucp_mem_query(ucp_mem_h memh, ucp_mem_attr_t *attr)
{
    const mapping_t *mapping = mapping_of(memh);
    ucs_status_t status = REAL(ucp_mem_query)(mock_real_handle(memh), attr);
    if (mapping != NULL) {
        attr->address = mapping->address;
        attr->mem_type = mapping->kind;
    }
    return status;
}

ucs_status_t ucp_mem_unmap(ucp_context_h context, ucp_mem_h memh)
{
    mapping_t *mapping = mapping_of(memh);
    ucs_status_t status = REAL(ucp_mem_unmap)(context, mock_real_handle(memh));
    if (mapping != NULL) {
        mock_insist(mock_kind_at(mapping->address) != UCS_MEMORY_TYPE_HOST,
                    "memory outlives its registrations");
        if (mapping->owns_memory) {
            mock_free(mapping->address);
        }
        mapping->used = false;
    }
    return status;
}

__attribute__((destructor)) static void check_all_unmapped(void)
{
    for (size_t i = 0; i < MAPPING_COUNT; i++) {
        mock_insist(!mappings[i].used, "all device memory is unmapped");
    }
}
