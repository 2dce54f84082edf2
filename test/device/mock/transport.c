/* What UCP and UCT say about the NICs' transport. Beneath it is TCP on the loopback device. */
#include "mock.h"

#include <string.h>
#include <sys/eventfd.h>
#include <uct/api/uct.h>

static _Thread_local uct_iface_h nic_interface;

static bool has_nic(void)
{
    return getenv("MOCK_NIC") != NULL;
}

static bool nic_has(const char *variable, bool usually)
{
    const char *value = getenv(variable);
    return has_nic() && (value != NULL ? strcmp(value, "0") != 0 : usually);
}

static const char *nic_name(void)
{
    const char *name = getenv("MOCK_NIC_NAME");
    return name != NULL ? name : "mock";
}

void ucp_context_print_info(ucp_context_h context, FILE *stream)
{
    REAL(ucp_context_print_info)(context, stream);
    if (mock_has_ipc()) {
        fprintf(stream, "#      resource 99 :  md %d dev 9  flags -- cuda_ipc/cuda\n", IPC_DOMAIN);
    }
    for (int nic = 0; has_nic() && nic < NIC_COUNT; nic++) {
        int domain = FIRST_NIC_DOMAIN + nic;
        fprintf(stream, "#     component %d :  tcp\n", domain);
        fprintf(stream, "#            md %d :  component %d tcp \n", domain, domain);
        fprintf(stream, "#      resource %d :  md %d dev %d  flags -- %s/nic%d\n", 100 + nic,
                domain, nic, nic_name(), nic);
    }
}

void ucp_worker_print_info(ucp_worker_h worker, FILE *stream)
{
    if (nic_has("MOCK_NIC_ATOMICS", false)) {
        fprintf(stream, "#                 atomics: 100:%s/nic0\n", nic_name());
    } else {
        REAL(ucp_worker_print_info)(worker, stream);
    }
}

void ucp_ep_print_info(ucp_ep_h ep, FILE *stream)
{
    if (mock_has_ipc()) {
        fputs("# lane[9]: 99:cuda_ipc/cuda.0 md[61] -> md[61]/cuda_ipc/sysdev[255] rma_bw#1\n",
              stream);
    }
    if (!has_nic()) {
        REAL(ucp_ep_print_info)(ep, stream);
        return;
    }
    /* Lanes prove nothing by themselves: UCX also gives rma_bw to TCP, and amo to shared memory. */
    fprintf(stream, "# lane[0]: 100:%s/nic0.0 md[62] -> md[62] rma_bw#0 %sam am_bw#0\n", nic_name(),
            nic_has("MOCK_NIC_ATOMICS_REACH", true) ? "amo#0 " : "");
    if (!mock_has_new_protocols()) {
        fputs("#                  put[0]: 0..<bcopy>..(inf)\n", stream);
    }
}

ucs_status_t uct_md_iface_config_read(uct_md_h md, const char *tl_name, const char *env_prefix,
                                      const char *filename, uct_iface_config_t **config_p)
{
    bool is_nic = has_nic() && tl_name != NULL && strcmp(tl_name, nic_name()) == 0;
    return REAL(uct_md_iface_config_read)(md, is_nic ? "tcp" : tl_name, env_prefix, filename,
                                          config_p);
}

ucs_status_t uct_iface_open(uct_md_h md, uct_worker_h worker, const uct_iface_params_t *params,
                            const uct_iface_config_t *config, uct_iface_h *iface_p)
{
    nic_interface = NULL;
    if (!has_nic() || md == NULL || strcmp(params->mode.device.tl_name, nic_name()) != 0) {
        return REAL(uct_iface_open)(md, worker, params, config, iface_p);
    }
    const char *broken = getenv("MOCK_NIC_BROKEN");
    if (broken != NULL && strstr(broken, params->mode.device.dev_name) != NULL) {
        return UCS_ERR_IO_ERROR;
    }
    uct_iface_params_t real = *params;
    real.mode.device.tl_name = "tcp";
    real.mode.device.dev_name = "lo";
    ucs_status_t status = REAL(uct_iface_open)(md, worker, &real, config, iface_p);
    nic_interface = status == UCS_OK ? *iface_p : NULL;
    return status;
}

ucs_status_t uct_iface_query(uct_iface_h iface, uct_iface_attr_t *iface_attr)
{
    ucs_status_t status = REAL(uct_iface_query)(iface, iface_attr);
    if (iface == nic_interface) {
        iface_attr->cap.flags |= nic_has("MOCK_NIC_RDMA", true) ? UCT_IFACE_FLAG_GET_ZCOPY : 0;
        iface_attr->cap.flags |=
            nic_has("MOCK_NIC_ATOMICS", false) ? UCT_IFACE_FLAG_ATOMIC_DEVICE : 0;
        iface_attr->cap.event_flags &= nic_has("MOCK_NIC_EVENTS", true) ? UINT64_MAX : 0;
    }
    return status;
}

/* Without events, the descriptor never becomes ready. */
ucs_status_t ucp_worker_get_efd(ucp_worker_h worker, int *fd)
{
    if (!has_nic() || nic_has("MOCK_NIC_EVENTS", true)) {
        return REAL(ucp_worker_get_efd)(worker, fd);
    }
    *fd = eventfd(0, EFD_CLOEXEC);
    return *fd >= 0 ? UCS_OK : UCS_ERR_IO_ERROR;
}
