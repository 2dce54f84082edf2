#include "memory/domain.h"

#include "base/capture.h"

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

static void print_config(void *config, FILE *stream)
{
    fputc('\n', stream);
    ucp_config_print(config, stream, NULL, UCS_CONFIG_PRINT_CONFIG);
}

/* A value may come from ucx.conf, and UCX tells it only in a report. */
bool oriel_ucx_setting(ucp_config_t *config, const char *name, char *value, size_t size)
{
    char label[64];
    size_t skip = (size_t)snprintf(label, sizeof(label), "\nUCX_%s=", name);
    char *report = oriel_capture(print_config, config);
    const char *line = report != NULL ? strstr(report, label) : NULL;
    const char *text = line != NULL ? line + skip : "";
    bool known = report != NULL &&
                 (size_t)snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text) < size;
    free(report);
    return known;
}

/*
 * A POSIX segment has a name in /dev/shm while UCX fills it, and stays there if the process is
 * killed then. Of 1,000 kills at random times while a context opened, 137 left such a file and 2 a
 * System V segment. Without the POSIX transport, none left a file and 4 left a segment (UCX 1.13).
 */
void oriel_ucx_prefer_sysv(ucp_config_t *config)
{
    char transports[512];
    char longer[sizeof(transports) + sizeof(",posix")];
    if (!oriel_ucx_setting(config, "TLS", transports, sizeof(transports))) {
        return;
    }
    if (strcmp(transports, "all") == 0) {
        ucp_config_modify(config, "TLS", "^posix");
    } else if (transports[0] == '^' && strstr(transports, "sysv") == NULL) {
        snprintf(longer, sizeof(longer), "%s,posix", transports);
        ucp_config_modify(config, "TLS", longer);
    }
}

/* `name` starts with "TCP_". Before 1.17 a transport's settings were matched without that. */
static oriel_status_t set_for_tcp(ucp_config_t *config, const char *name, const char *value)
{
    return set(config, name + (oriel_ucx_is_at_least(17) ? 0 : strlen("TCP_")), value);
}

/* A failure is an error, since a rank with smaller segments could not receive from the others. */
static oriel_status_t tune_tcp(ucp_config_t *config)
{
    oriel_status_t status = ORIEL_OK;
    /*
     * UCX cuts messages into segments, each with a system call of its own. A put of 1 MiB and its
     * fence take 45 sends and receives with the default sizes, and 13 with these (UCX 1.13).
     */
    if (!user_has_set("TCP_TX_SEG_SIZE") && !user_has_set("TCP_RX_SEG_SIZE")) {
        char size[32];
        snprintf(size, sizeof(size), "%zu", ORIEL_TCP_SEGMENT);
        status = set_for_tcp(config, "TCP_TX_SEG_SIZE", size);
        oriel_keep_first(&status, set_for_tcp(config, "TCP_RX_SEG_SIZE", size));
    }
    /*
     * A busy connection bears an outage of 15 minutes. With UCX 1.13's default, an idle one between
     * ranks that do not poll breaks in under 30 s. With this interval it outlasts a cut of 60 s.
     */
    if (!user_has_set("TCP_KEEPINTVL") && !user_has_set("TCP_KEEPCNT")) {
        oriel_keep_first(&status, set_for_tcp(config, "TCP_KEEPINTVL", "100s"));
    }
    /*
     * If the peer dies just after a blocking connect(), UCX returns an endpoint that it is about to
     * destroy, and aborts. A blocking connect() also ignores the peer timeout: with one of 2 s, the
     * first call across a cut link fails after 134 s, and with this setting after 2.5 s.
     */
    if (!user_has_set("TCP_CONN_NB")) {
        oriel_keep_first(&status, set_for_tcp(config, "TCP_CONN_NB", "y"));
    }
    return status;
}

static oriel_status_t start(bool with_tcp, ucp_context_h *ucp_p)
{
    ucp_config_t *config;
    oriel_status_t status =
        oriel_ucx_check(ucp_config_read(NULL, NULL, &config), "read its UCX_* settings");
    if (status != ORIEL_OK) {
        return status;
    }
    /*
     * UCX would put each endpoint's staging memory in a System V segment of mode 0660, which the
     * owner's group can read and write. With this order it makes no segment for staging at all.
     */
    if (!user_has_set("ALLOC_PRIO")) {
        status = set(config, "ALLOC_PRIO", "mmap,md:*,heap");
        oriel_ucx_prefer_sysv(config);
    }
    if (status == ORIEL_OK && with_tcp) {
        status = tune_tcp(config);
    }

    const ucp_params_t params = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED,
        .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 |
                    UCP_FEATURE_WAKEUP,
        .mt_workers_shared = 1, /* memory is registered outside the lanes' locks */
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
static oriel_status_t scan_transports(ucp_context_h ucp, const char *prefix, oriel_text_t *names,
                                      uint64_t *domains_p)
{
    char *report = oriel_capture(print_context, ucp);
    if (report == NULL) {
        return oriel_fail_no_memory("UCX's list of transports");
    }
    *domains_p = 0;
    char *rest;
    for (char *line = strtok_r(report, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *domain = strstr(line, " md ");
        if (strstr(line, " resource ") == NULL || domain == NULL) {
            continue;
        }
        const char *name = strrchr(line, ' ') + 1;
        if (strncmp(name, prefix, strlen(prefix)) == 0) {
            *domains_p |= UCS_BIT(strtoul(domain + strlen(" md "), NULL, 10));
        }
        if (names != NULL) {
            oriel_text_add(names, "%s%s", names->used > 0 ? "," : "", name);
        }
    }
    free(report);
    return ORIEL_OK;
}

oriel_status_t oriel_domain_list_transports(ucp_context_h ucp, oriel_text_t *text)
{
    uint64_t domains;
    return scan_transports(ucp, "", text, &domains);
}

oriel_status_t oriel_domain_find_transports(ucp_context_h ucp, const char *prefix,
                                            uint64_t *domains_p)
{
    return scan_transports(ucp, prefix, NULL, domains_p);
}

oriel_status_t oriel_domain_open(ucp_context_h *ucp_p)
{
    ucp_context_h ucp;
    oriel_status_t status = start(true, &ucp);
    if (status != ORIEL_OK) {
        return status;
    }
    uint64_t with_tcp;
    status = oriel_domain_find_transports(ucp, "tcp/", &with_tcp);
    if (status == ORIEL_OK && with_tcp != 0) {
        *ucp_p = ucp;
        return ORIEL_OK;
    }
    /* UCX starts again without the TCP settings, since each worker would warn about them. */
    ucp_cleanup(ucp);
    return status == ORIEL_OK ? start(false, ucp_p) : status;
}
