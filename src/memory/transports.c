#include "memory/transports.h"

#include "base/capture.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <ucs/async/async_fwd.h>
#include <uct/api/uct.h>

/* A transport on one device. */
typedef struct resource {
    unsigned domain;
    char transport[16];
    char device[64];
} resource_t;

/* Opening a NIC's memory domain is slow, so its transports, five on mlx5, share one opening. */
typedef struct domain {
    uct_md_h handle; /* or NULL */
    unsigned index;
    bool is_of_network;
} domain_t;

/* It is safe to take any transport for a network that has only messages and must be polled. */
enum { UNKNOWN = ORIEL_CAN_NETWORK | ORIEL_CAN_UNKNOWN };

static void print_context(void *ucp, FILE *stream)
{
    ucp_context_print_info(ucp, stream);
}

/*
 * UCP names them only in a report, on lines like "# resource 1 : md 1 dev 1 flags -- tcp/lo". Reads
 * the first after `text`, and returns where to go on from, or NULL.
 */
static const char *next_resource(const char *text, resource_t *resource)
{
    const char *line = strstr(text, " resource ");
    char domain[8];
    if (line == NULL || sscanf(line, " resource %*s : md %7s dev %*s flags %*s %15[^/]/%63s",
                               domain, resource->transport, resource->device) != 3) {
        return NULL;
    }
    resource->domain = (unsigned)strtoul(domain, NULL, 10);
    return line + 1;
}

/* The rest of the report's line "# `what` `index` : ...", or "". */
static const char *find_entry(const char *report, const char *what, unsigned long index)
{
    char label[32];
    int length = snprintf(label, sizeof(label), "  %s %-2lu :  ", what, index);
    const char *line = strstr(report, label);
    return line != NULL ? line + length : "";
}

static uct_component_h find_component(const char *name)
{
    uct_component_h *components;
    unsigned count;
    if (uct_query_components(&components, &count) != UCS_OK) {
        return NULL;
    }
    uct_component_h found = NULL;
    for (unsigned i = 0; found == NULL && i < count; i++) {
        uct_component_attr_t about = {.field_mask = UCT_COMPONENT_ATTR_FIELD_NAME};
        if (uct_component_query(components[i], &about) == UCS_OK && strcmp(about.name, name) == 0) {
            found = components[i];
        }
    }
    uct_release_component_list(components);
    return found;
}

/* The report has "# md 1 : component 3 mlx5_0" and "# component 3 : ib". */
static uct_md_h open_domain(const char *report, unsigned index)
{
    char number[8];
    char name[32];
    char family[32];
    if (sscanf(find_entry(report, "md", index), "component %7s %31s", number, name) != 2 ||
        sscanf(find_entry(report, "component", strtoul(number, NULL, 10)), "%31s", family) != 1) {
        return NULL;
    }
    uct_component_h component = find_component(family);
    uct_md_config_t *config;
    if (component == NULL || uct_md_config_read(component, NULL, NULL, &config) != UCS_OK) {
        return NULL;
    }
    uct_md_h domain;
    ucs_status_t status = uct_md_open(component, name, config, &domain);
    uct_config_release(config);
    return status == UCS_OK ? domain : NULL;
}

static void leave_domain(domain_t *domain)
{
    if (domain->handle != NULL) {
        uct_md_close(domain->handle);
        domain->handle = NULL;
    }
}

static bool enter_domain(domain_t *domain, const char *report, unsigned index)
{
    if (domain->handle != NULL && domain->index == index) {
        return true;
    }
    leave_domain(domain);
    *domain = (domain_t){.handle = open_domain(report, index), .index = index};
    uct_tl_resource_desc_t *resources;
    unsigned count;
    if (domain->handle == NULL ||
        uct_md_query_tl_resources(domain->handle, &resources, &count) != UCS_OK) {
        leave_domain(domain);
        return false;
    }
    domain->is_of_network = count > 0 && resources[0].dev_type == UCT_DEVICE_TYPE_NET;
    uct_release_tl_resource_list(resources);
    return true;
}

static bool has_all(uint64_t flags, uint64_t wanted)
{
    return (flags & wanted) == wanted;
}

/* This and the next three return UNKNOWN if UCT does not answer. */
static unsigned query_interface(uct_iface_h interface)
{
    /* The struct has no field mask, and grows in releases that are newer than the headers. */
    uct_iface_attr_t about[2];
    if (uct_iface_query(interface, about) != UCS_OK) {
        return UNKNOWN;
    }
    /* TCP offers puts too, which the target's CPU carries out, but no gets. */
    bool rdma = has_all(about->cap.flags, UCT_IFACE_FLAG_PUT_ZCOPY | UCT_IFACE_FLAG_GET_ZCOPY);
    bool wakes =
        has_all(about->cap.event_flags, UCT_IFACE_FLAG_EVENT_RECV | UCT_IFACE_FLAG_EVENT_FD);
    bool atomics = (about->cap.flags & UCT_IFACE_FLAG_ATOMIC_DEVICE) != 0;
    return ORIEL_CAN_NETWORK | (rdma ? ORIEL_CAN_RDMA : 0U) | (atomics ? ORIEL_CAN_ATOMICS : 0U) |
           (wakes ? ORIEL_CAN_WAKE : 0U);
}

static unsigned probe_interface(uct_md_h domain, uct_worker_h worker, const resource_t *resource)
{
    uct_iface_config_t *config;
    if (uct_md_iface_config_read(domain, resource->transport, NULL, NULL, &config) != UCS_OK) {
        return UNKNOWN;
    }
    const uct_iface_params_t params = {
        .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE |
                      UCT_IFACE_PARAM_FIELD_STATS_ROOT | UCT_IFACE_PARAM_FIELD_RX_HEADROOM |
                      UCT_IFACE_PARAM_FIELD_CPU_MASK,
        .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
        .mode.device = {.tl_name = resource->transport, .dev_name = resource->device},
    };
    uct_iface_h interface;
    unsigned capabilities = UNKNOWN;
    if (uct_iface_open(domain, worker, &params, config, &interface) == UCS_OK) {
        capabilities = query_interface(interface);
        uct_iface_close(interface);
    }
    uct_config_release(config);
    return capabilities;
}

static unsigned probe_on_worker(uct_md_h domain, const resource_t *resource)
{
    unsigned capabilities = UNKNOWN;
    ucs_async_context_t *async;
    /* In this mode UCX starts no thread, and handles no event unless it is asked to. */
    if (ucs_async_context_create(UCS_ASYNC_MODE_POLL, &async) == UCS_OK) {
        uct_worker_h worker;
        if (uct_worker_create(async, UCS_THREAD_MODE_SINGLE, &worker) == UCS_OK) {
            capabilities = probe_interface(domain, worker, resource);
            uct_worker_destroy(worker);
        }
        ucs_async_context_destroy(async);
    }
    return capabilities;
}

static unsigned probe(domain_t *domain, const char *report, const resource_t *resource)
{
    /* By its capabilities it is cuda_copy's equal, which reaches no other process. */
    if (strcmp(resource->transport, "cuda_ipc") == 0) {
        return ORIEL_CAN_CUDA_IPC;
    }
    if (!enter_domain(domain, report, resource->domain)) {
        return UNKNOWN;
    }
    return domain->is_of_network ? probe_on_worker(domain->handle, resource) : 0;
}

/* Returns `count` if there is none. */
static size_t index_of(const oriel_transports_t *transports, const char *name)
{
    size_t length = strcspn(name, "/");
    size_t index = 0;
    while (index < transports->count && (strlen(transports->all[index].name) != length ||
                                         memcmp(transports->all[index].name, name, length) != 0)) {
        index++;
    }
    return index;
}

oriel_status_t oriel_transports_survey(oriel_transports_t *transports, ucp_context_h ucp)
{
    char *report = oriel_capture(print_context, ucp);
    if (report == NULL) {
        return oriel_fail_no_memory("UCX's list of transports");
    }
    transports->count = 0;
    domain_t domain = {0};
    resource_t resource;
    for (const char *rest = report; (rest = next_resource(rest, &resource)) != NULL;) {
        size_t index = index_of(transports, resource.transport);
        if (index == ORIEL_COUNT_OF(transports->all)) {
            continue;
        }
        oriel_transport_t *transport = &transports->all[index];
        if (index == transports->count) {
            transports->count++;
            *transport = (oriel_transport_t){.capabilities = UNKNOWN};
            memcpy(transport->name, resource.transport, sizeof(transport->name));
        }
        if (transport->capabilities == UNKNOWN) {
            transport->capabilities = probe(&domain, report, &resource);
        }
        transport->domains |= UCS_BIT(resource.domain);
    }
    leave_domain(&domain);
    free(report);
    return ORIEL_OK;
}

void oriel_transports_warn(const oriel_transports_t *transports, const oriel_log_t *log)
{
    if (transports->count == 0) {
        oriel_log(log, "cannot read this UCX's list of transports, so there will be no RDMA");
    }
    for (size_t i = 0; i < transports->count; i++) {
        if (transports->all[i].capabilities == UNKNOWN) {
            oriel_log(log, "cannot find out what UCX's transport %s can do, so it gets no RDMA",
                      transports->all[i].name);
        }
    }
}

bool oriel_transports_include(const oriel_transports_t *transports, const char *name)
{
    return index_of(transports, name) < transports->count;
}

unsigned oriel_transport_capabilities(const oriel_transports_t *transports, const char *name)
{
    size_t index = index_of(transports, name);
    return index < transports->count ? transports->all[index].capabilities : 0;
}

uint64_t oriel_transports_find(const oriel_transports_t *transports, unsigned with,
                               unsigned without)
{
    uint64_t domains = 0;
    for (size_t i = 0; i < transports->count; i++) {
        if ((transports->all[i].capabilities & (with | without)) == with) {
            domains |= transports->all[i].domains;
        }
    }
    return domains;
}

static void print_worker(void *worker, FILE *stream)
{
    ucp_worker_print_info(worker, stream);
}

/*
 * The line reads "# atomics: 3:rc_mlx5/mlx5_0:1, 5:dc_mlx5/mlx5_0:1". UCP lists either one NIC's
 * transports, if they have all its operations in both sizes, or those whose atomics are the CPU's.
 */
oriel_status_t oriel_transports_query_atomics(const oriel_transports_t *transports,
                                              ucp_worker_h worker, bool *on_nic_p)
{
    char *report = oriel_capture(print_worker, worker);
    if (report == NULL) {
        return oriel_fail_no_memory("UCX's report on a worker");
    }
    const char *line = strstr(report, " atomics: ");
    char first[16];
    *on_nic_p = line != NULL && sscanf(line, " atomics:%*[ ]%*[0-9]:%15[^/]", first) == 1 &&
                (oriel_transport_capabilities(transports, first) & ORIEL_CAN_ATOMICS) != 0;
    free(report);
    return ORIEL_OK;
}

oriel_status_t oriel_transports_list(ucp_context_h ucp, oriel_text_t *text)
{
    char *report = oriel_capture(print_context, ucp);
    if (report == NULL) {
        return oriel_fail_no_memory("UCX's list of transports");
    }
    resource_t resource;
    for (const char *rest = report; (rest = next_resource(rest, &resource)) != NULL;) {
        oriel_text_add(text, "%s%s/%s", text->used > 0 ? "," : "", resource.transport,
                       resource.device);
    }
    free(report);
    return ORIEL_OK;
}
