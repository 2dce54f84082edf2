/* The public calls on registered memory. */
#include "api/context.h"
#include "memory/device_copy.h"
#include "memory/survey.h"
#include "window/hints.h"
#include "window/page_sharing.h"

static oriel_status_t check_call(const oriel_context_t *context,
                                 const oriel_memory_params_t *params, oriel_memory_t **memory_p)
{
    if (context == NULL || memory_p == NULL) {
        return oriel_fail_null(context == NULL ? "context" : "memory_p");
    }
    return oriel_check_fields(params != NULL ? params->field_mask : 0,
                              ORIEL_MEMORY_FIELD_ALIGNMENT | ORIEL_MEMORY_FIELD_NUMA |
                                  ORIEL_MEMORY_FIELD_KIND | ORIEL_MEMORY_FIELD_NONBLOCKING);
}

static oriel_status_t take_mapping(const oriel_context_t *context,
                                   const oriel_memory_params_t *params, oriel_mapping_t *mapping)
{
    uint64_t fields = params != NULL ? params->field_mask : 0;
    *mapping = (oriel_mapping_t){.declared = (fields & ORIEL_MEMORY_FIELD_KIND) != 0,
                                 .nonblocking = (fields & ORIEL_MEMORY_FIELD_NONBLOCKING) != 0 &&
                                                params->nonblocking};
    if (!mapping->declared) {
        return ORIEL_OK;
    }
    return params->kind == NULL
               ? oriel_fail_null("kind")
               : oriel_kind_find(oriel_heap_kinds(&context->heap), params->kind, &mapping->kind);
}

static oriel_status_t finish(oriel_context_t *context, const char *call, oriel_status_t status,
                             oriel_memory_t *const *memory_p)
{
    if (status == ORIEL_OK &&
        oriel_kind_is_device(oriel_region_kind(oriel_memory_region(*memory_p)))) {
        oriel_windows_expect_devices(&context->windows);
    }
    return oriel_blame(call, status);
}

static oriel_status_t check_alignment(size_t alignment)
{
    return oriel_is_power_of_two(alignment) && alignment <= ORIEL_GIB
               ? ORIEL_OK
               : oriel_fail(ORIEL_ERR_ARGUMENT,
                            "alignment is %zu, but must be a power of two up to 1 GiB", alignment);
}

static oriel_status_t take_params(const oriel_context_t *context,
                                  const oriel_memory_params_t *params, oriel_block_spec_t *spec)
{
    uint64_t fields = params != NULL ? params->field_mask : 0;
    oriel_settings_t settings = context->settings;
    spec->alignment = (fields & ORIEL_MEMORY_FIELD_ALIGNMENT) != 0 ? params->alignment : 1;
    oriel_status_t status = check_alignment(spec->alignment);
    if (status == ORIEL_OK && (fields & ORIEL_MEMORY_FIELD_NUMA) != 0) {
        status = oriel_settings_set(&settings, "numa", params->numa);
    }
    oriel_mapping_t mapping = {0};
    if (status == ORIEL_OK) {
        status = take_mapping(context, params, &mapping);
    }
    spec->kind = mapping.kind;
    spec->nonblocking = mapping.nonblocking;
    spec->numa = settings.numa;
    spec->shared = settings.shared_memory;
    return status;
}

oriel_status_t oriel_memory_allocate(oriel_context_t *context, size_t size,
                                     const oriel_memory_params_t *params, oriel_memory_t **memory_p)
{
    oriel_block_spec_t spec = {.size = size};
    oriel_status_t status = check_call(context, params, memory_p);
    if (status == ORIEL_OK) {
        status = take_params(context, params, &spec);
    }
    if (status == ORIEL_OK) {
        status = oriel_registry_allocate(&context->registry, &spec, memory_p);
    }
    return finish(context, __func__, status, memory_p);
}

oriel_status_t oriel_memory_register(oriel_context_t *context, void *address, size_t size,
                                     const oriel_memory_params_t *params, oriel_memory_t **memory_p)
{
    oriel_status_t status = check_call(context, params, memory_p);
    if (status == ORIEL_OK) {
        status = oriel_range_check(address, size, "address");
    }
    oriel_mapping_t mapping;
    if (status == ORIEL_OK) {
        status = take_mapping(context, params, &mapping);
    }
    if (status == ORIEL_OK) {
        status = oriel_kind_declare(&context->registry, address, size, &mapping);
    }
    if (status == ORIEL_OK) {
        oriel_pages_hold_still(&context->windows);
        status = oriel_registry_register(&context->registry, address, size, mapping, memory_p);
        oriel_pages_let_go(&context->windows);
    }
    return finish(context, __func__, status, memory_p);
}

void *oriel_memory_address(const oriel_memory_t *memory)
{
    return memory != NULL ? oriel_memory_start(memory) : NULL;
}

const char *oriel_memory_kind(const oriel_memory_t *memory)
{
    return memory != NULL ? oriel_kind_name(oriel_region_kind(oriel_memory_region(memory))) : NULL;
}

oriel_status_t oriel_memory_copy(oriel_context_t *context, void *to, const void *from, size_t size)
{
    if (context == NULL) {
        return oriel_blame(__func__, oriel_fail_null("context"));
    }
    oriel_status_t status = oriel_range_check(to, size, "to");
    if (status == ORIEL_OK) {
        status = oriel_range_check(from, size, "from");
    }
    if (status == ORIEL_OK) {
        status = oriel_device_copy(&context->registry, to, from, size);
    }
    return oriel_blame(__func__, status);
}

oriel_status_t oriel_memory_free(oriel_memory_t *memory)
{
    if (memory == NULL) {
        return oriel_blame(__func__, oriel_fail_null("memory"));
    }
    oriel_context_t *context =
        ORIEL_CONTAINER_OF(oriel_memory_registry(memory), oriel_context_t, registry);
    const oriel_range_t range = oriel_memory_range(memory);
    oriel_registry_free(memory);
    oriel_pages_reclaim(&context->windows, range);
    return ORIEL_OK;
}

oriel_status_t oriel_alloc_mem(oriel_context_t *context, size_t size, size_t alignment,
                               void *base_p)
{
    if (context == NULL || base_p == NULL) {
        return oriel_blame(__func__, oriel_fail_null(context == NULL ? "context" : "base_p"));
    }
    void *base;
    alignment = oriel_max(alignment, 1);
    oriel_status_t status = check_alignment(alignment);
    if (status == ORIEL_OK) {
        status = oriel_allocator_take(&context->allocator, size, alignment, &base);
    }
    if (status == ORIEL_OK) {
        memcpy(base_p, &base, sizeof(base));
    }
    return oriel_blame(__func__, status);
}

oriel_status_t oriel_free_mem(oriel_context_t *context, void *base)
{
    if (context == NULL) {
        return oriel_blame(__func__, oriel_fail_null("context"));
    }
    return oriel_allocator_give_back(&context->allocator, base)
               ? ORIEL_OK
               : oriel_blame(__func__,
                             oriel_fail(ORIEL_ERR_ARGUMENT, "no allocation starts at %p", base));
}
