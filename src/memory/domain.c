#include "memory/domain.h"

#include "base/capture.h"
#include "memory/ucx_segments.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool user_has_set(const char *name)
{
    char variable[64];
    snprintf(variable, sizeof(variable), "UCX_%s", name);
    return getenv(variable) != NULL;
}

static oriel_status_t set(ucp_config_t *config, const char *name, const char *value)
{
    return oriel_ucx_check(ucp_config_modify(config, name, value), "take a setting");
}

bool oriel_ucx_is_at_least(unsigned wanted_minor)
{
    unsigned major;
    unsigned minor;
    unsigned release;
    ucp_get_version(&major, &minor, &release);
    return major > 1 || minor >= wanted_minor;
}

/* `name` starts with "TCP_". Before 1.17 a transport's settings were matched without that. */
static oriel_status_t set_for_tcp(ucp_config_t *config, const char *name, const char *value)
{
    return set(config, name + (oriel_ucx_is_at_least(17) ? 0 : strlen("TCP_")), value);
}

/* A rank that went on without these would be sent segments that it cannot take. */
static oriel_status_t tune_tcp(ucp_config_t *config, const oriel_settings_t *settings)
{
    oriel_status_t status = ORIEL_OK;
    /* UCX cuts messages into 8 KiB segments, each with a system call of its own. */
    if (!user_has_set("TCP_TX_SEG_SIZE") && !user_has_set("TCP_RX_SEG_SIZE")) {
        char size[32];
        snprintf(size, sizeof(size), "%zu", ORIEL_TCP_SEGMENT);
        status = set_for_tcp(config, "TCP_TX_SEG_SIZE", size);
        oriel_keep_first(&status, set_for_tcp(config, "TCP_RX_SEG_SIZE", size));
    }
    /* An idle connection would break 28 s into an outage that a busy one bears for 15 minutes. */
    if (!user_has_set("TCP_KEEPINTVL") && !user_has_set("TCP_KEEPCNT")) {
        oriel_keep_first(&status, set_for_tcp(config, "TCP_KEEPINTVL", "100s"));
    }
    /* Connecting over a cut link would block for minutes. */
    if (settings->peer_timeout > 0 && !user_has_set("TCP_CONN_NB")) {
        oriel_keep_first(&status, set_for_tcp(config, "TCP_CONN_NB", "y"));
    }
    return status;
}

static oriel_status_t start(const oriel_settings_t *settings, bool with_tcp, ucp_context_h *ucp_p)
{
    ucp_config_t *config;
    oriel_status_t status =
        oriel_ucx_check(ucp_config_read(NULL, NULL, &config), "read its UCX_* settings");
    if (status != ORIEL_OK) {
        return status;
    }
    /* UCX's first choice, System V, is open to the group. Only devices get past mmap. */
    if (!user_has_set("ALLOC_PRIO")) {
        status = set(config, "ALLOC_PRIO", "mmap,md:*,heap");
        oriel_ucx_segments_prefer_sysv(config);
    }
    if (status == ORIEL_OK && with_tcp) {
        status = tune_tcp(config, settings);
    }

    const ucp_params_t params = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED,
        .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 |
                    UCP_FEATURE_WAKEUP,
        .mt_workers_shared = 1, /* memory is registered outside the worker's lock */
    };
    if (status == ORIEL_OK) {
        status = oriel_ucx_check(ucp_init(&params, config, ucp_p),
                                 "start (see UCX_TLS and UCX_NET_DEVICES)");
    }
    ucp_config_release(config);
    return status;
}

static void print_context(void *ucp, FILE *stream)
{
    ucp_context_print_info(ucp, stream);
}

/* UCX names them only in a report, on lines like "# resource 1 : md 1 dev 1 flags -- tcp/lo". */
static oriel_status_t visit_transports(ucp_context_h ucp,
                                       void (*visit)(void *arg, const char *name, unsigned domain),
                                       void *arg)
{
    char *report = oriel_capture(print_context, ucp);
    if (report == NULL) {
        return oriel_fail_no_memory("UCX's list of transports");
    }
    char *rest;
    for (char *line = strtok_r(report, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *domain = strstr(line, " md ");
        if (strstr(line, " resource ") != NULL && domain != NULL) {
            visit(arg, strrchr(line, ' ') + 1,
                  (unsigned)strtoul(domain + strlen(" md "), NULL, 10));
        }
    }
    free(report);
    return ORIEL_OK;
}

static void add_name(void *text, const char *name, unsigned domain)
{
    (void)domain;
    oriel_text_add(text, "%s%s", ((oriel_text_t *)text)->used > 0 ? "," : "", name);
}

oriel_status_t oriel_domain_list_transports(ucp_context_h ucp, oriel_text_t *text)
{
    return visit_transports(ucp, add_name, text);
}

typedef struct search {
    const char *prefix;
    uint64_t domains;
} search_t;

static void add_if_sought(void *arg, const char *name, unsigned domain)
{
    search_t *search = arg;
    if (strncmp(name, search->prefix, strlen(search->prefix)) == 0) {
        search->domains |= UCS_BIT(domain);
    }
}

oriel_status_t oriel_domain_find_transports(ucp_context_h ucp, const char *prefix,
                                            uint64_t *domains_p)
{
    search_t search = {prefix, 0};
    oriel_status_t status = visit_transports(ucp, add_if_sought, &search);
    *domains_p = search.domains;
    return status;
}

oriel_status_t oriel_domain_open(const oriel_settings_t *settings, ucp_context_h *ucp_p)
{
    ucp_context_h ucp;
    oriel_status_t status = start(settings, true, &ucp);
    if (status != ORIEL_OK) {
        return status;
    }
    uint64_t with_tcp;
    status = oriel_domain_find_transports(ucp, "tcp/", &with_tcp);
    if (status == ORIEL_OK && with_tcp != 0) {
        *ucp_p = ucp;
        return ORIEL_OK;
    }
    /* A worker would warn of settings for a transport that it does not have. */
    ucp_cleanup(ucp);
    return status == ORIEL_OK ? start(settings, false, ucp_p) : status;
}
