/* What a context runs on, for people and tools. */
#include "api/context.h"
#include "memory/capacity.h"
#include "memory/domain.h"

static oriel_status_t add_ucx_version(const oriel_context_t *context, oriel_text_t *text)
{
    (void)context;
    oriel_text_add(text, "%s", ucp_get_version_string());
    return ORIEL_OK;
}

static oriel_status_t add_pmix_version(const oriel_context_t *context, oriel_text_t *text)
{
    (void)context;
    const char *version;
    oriel_status_t status = oriel_job_library_version(&version);
    if (status == ORIEL_OK) {
        oriel_text_add(text, "%s", version);
    }
    return status;
}

static oriel_status_t add_hwloc_version(const oriel_context_t *context, oriel_text_t *text)
{
    (void)context;
    oriel_text_add(text, "%s", HWLOC_VERSION);
    return ORIEL_OK;
}

static oriel_status_t add_transports(const oriel_context_t *context, oriel_text_t *text)
{
    return oriel_transports_list(oriel_heap_ucp(&context->heap), text);
}

static oriel_status_t add_memory_kinds(const oriel_context_t *context, oriel_text_t *text)
{
    oriel_kinds_list(oriel_heap_kinds(&context->heap), text);
    return ORIEL_OK;
}

static oriel_status_t add_numa_nodes(const oriel_context_t *context, oriel_text_t *text)
{
    hwloc_const_nodeset_t nodes =
        hwloc_topology_get_allowed_nodeset(oriel_heap_topology(&context->heap));
    for (int node = hwloc_bitmap_first(nodes); node >= 0; node = hwloc_bitmap_next(nodes, node)) {
        oriel_text_add(text, "%s%d", text->used > 0 ? "," : "", node);
    }
    return ORIEL_OK;
}

static oriel_status_t add_cpus(const oriel_context_t *context, oriel_text_t *text)
{
    char list[ORIEL_DESCRIPTION_MAX] = "unknown";
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    if (cpus != NULL &&
        hwloc_get_cpubind(oriel_heap_topology(&context->heap), cpus, HWLOC_CPUBIND_THREAD) == 0) {
        hwloc_bitmap_list_snprintf(list, sizeof(list), cpus);
    }
    hwloc_bitmap_free(cpus);
    oriel_text_add(text, "%s", list);
    return ORIEL_OK;
}

static oriel_status_t add_free_memory(const oriel_context_t *context, oriel_text_t *text)
{
    (void)context;
    oriel_text_add(text, "%zu", oriel_memory_available());
    return ORIEL_OK;
}

static const struct {
    const char *name;
    oriel_status_t (*add)(const oriel_context_t *context, oriel_text_t *text);
} topics[] = {
    {"ucx_version", add_ucx_version},
    {"pmix_version", add_pmix_version},
    {"hwloc_version", add_hwloc_version},
    {"transports", add_transports},
    {"memory_kinds", add_memory_kinds},
    {"numa_nodes", add_numa_nodes},
    {"cpus", add_cpus},
    {"free_memory", add_free_memory},
};

static oriel_status_t describe(const oriel_context_t *context, const char *topic, char *value,
                               size_t size)
{
    if (context == NULL || topic == NULL || value == NULL) {
        return oriel_fail_null("context, topic or value");
    }
    for (size_t i = 0; i < ORIEL_COUNT_OF(topics); i++) {
        if (oriel_word_matches(topic, topics[i].name)) {
            char bytes[ORIEL_DESCRIPTION_MAX];
            oriel_text_t text = oriel_text_in(bytes, sizeof(bytes));
            oriel_status_t status = topics[i].add(context, &text);
            return status == ORIEL_OK ? oriel_text_hand_over(topic, bytes, value, size) : status;
        }
    }
    return oriel_fail(ORIEL_ERR_ARGUMENT, "there is no topic called '%.64s'", topic);
}

oriel_status_t oriel_context_describe(const oriel_context_t *context, const char *topic,
                                      char *value, size_t size)
{
    return oriel_blame(__func__, describe(context, topic, value, size));
}
