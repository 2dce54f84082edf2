#include "memory/domain.h"

#include "base/bytes.h"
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

/*
 * On an endpoint with error handling, the new protocols put and get through a NIC only if that can
 * revoke keys, which few can and only rendezvous needs. From 1.19.1 it is enough to turn rendezvous
 * off, and Oriel never uses it. Before 1.19 they emulate gets on any NIC. The old ones do neither.
 */
static oriel_status_t choose_protocols(ucp_config_t *config, bool with_rdma, bool *new_p)
{
    oriel_status_t status = ORIEL_OK;
    if (oriel_ucx_is_at_least(19)) {
        status = set(config, "RNDV_THRESH", "inf");
    } else if (with_rdma && !user_has_set("PROTO_ENABLE")) {
        status = set(config, "PROTO_ENABLE", "n");
    }
    char enabled[8];
    if (status == ORIEL_OK &&
        !oriel_ucx_setting(config, "PROTO_ENABLE", enabled, sizeof(enabled))) {
        status = oriel_fail_no_memory("UCX's list of settings");
    }
    *new_p = status == ORIEL_OK && enabled[0] != 'n';
    return status;
}

static oriel_status_t start(oriel_job_shape_t shape, bool with_tcp, bool with_rdma,
                            oriel_transports_t *transports, ucp_context_h *ucp_p)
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
    if (status == ORIEL_OK) {
        status = choose_protocols(config, with_rdma, &transports->new_protocols);
    }

    const ucp_params_t params = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED |
                      UCP_PARAM_FIELD_ESTIMATED_NUM_EPS | UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
        .features = UCP_FEATURE_AM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 |
                    UCP_FEATURE_WAKEUP,
        .mt_workers_shared = 1, /* memory is registered outside the lanes' locks */
        /* UCX_NUM_EPS and UCX_NUM_PPN override these, and 1 is UCX's default for both. */
        .estimated_num_eps = oriel_max(shape.ranks, 1),
        .estimated_num_ppn = oriel_max(shape.ranks_per_node, 1),
    };
    if (status == ORIEL_OK) {
        status = oriel_ucx_check(ucp_init(&params, config, ucp_p),
                                 "start (see UCX_TLS and UCX_NET_DEVICES)");
    }
    ucp_config_release(config);
    return status;
}

/* Only a context tells which transports there are, so UCX starts again if the guess was wrong. */
oriel_status_t oriel_domain_open(oriel_job_shape_t shape, oriel_transports_t *transports,
                                 ucp_context_h *ucp_p)
{
    ucp_context_h ucp;
    oriel_status_t status = start(shape, true, false, transports, &ucp);
    if (status != ORIEL_OK) {
        return status;
    }
    status = oriel_transports_survey(transports, ucp);
    if (status != ORIEL_OK) {
        ucp_cleanup(ucp);
        return status;
    }
    /* Without TCP, each worker would warn about its settings. */
    bool with_tcp = oriel_transports_include(transports, "tcp");
    bool with_rdma = oriel_transports_find(transports, ORIEL_CAN_RDMA, 0) != 0;
    if (with_tcp && !(with_rdma && transports->new_protocols && !oriel_ucx_is_at_least(19))) {
        *ucp_p = ucp;
        return ORIEL_OK;
    }
    ucp_cleanup(ucp);
    return start(shape, with_tcp, with_rdma, transports, ucp_p);
}
