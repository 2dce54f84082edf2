/* The release that UCX poses as. */
#include "mock.h"

#include <string.h>

static bool asked_for_old;

static unsigned real_release(void)
{
    unsigned major;
    unsigned minor;
    unsigned patch;
    REAL(ucp_get_version)(&major, &minor, &patch);
    return minor;
}

unsigned mock_ucx_release(void)
{
    const char *posed = getenv("MOCK_UCX");
    return posed != NULL ? (unsigned)strtoul(posed, NULL, 10) : real_release();
}

bool mock_has_new_protocols(void)
{
    return mock_ucx_release() >= 16 && getenv("MOCK_OLD") == NULL && !asked_for_old;
}

bool mock_needs_context(ucs_memory_type_t kind)
{
    return (kind == UCS_MEMORY_TYPE_CUDA || kind == UCS_MEMORY_TYPE_CUDA_MANAGED) &&
           mock_ucx_release() < 19;
}

void ucp_get_version(unsigned *major_version, unsigned *minor_version, unsigned *release_number)
{
    REAL(ucp_get_version)(major_version, minor_version, release_number);
    *minor_version = mock_ucx_release();
}

void ucp_config_print(const ucp_config_t *config, FILE *stream, const char *title,
                      ucs_config_print_flags_t print_flags)
{
    if (mock_ucx_release() == real_release() && getenv("MOCK_OLD") == NULL &&
        getenv("MOCK_NEW") == NULL) {
        REAL(ucp_config_print)(config, stream, title, print_flags);
    } else {
        fprintf(stream, "UCX_PROTO_ENABLE=%s\n", mock_has_new_protocols() ? "y" : "n");
    }
}

/* The settings of TCP got their prefix in 1.17, and the real release needs its own spelling. */
ucs_status_t ucp_config_modify(ucp_config_t *config, const char *name, const char *value)
{
    static const char *const names[] = {"TCP_TX_SEG_SIZE", "TCP_RX_SEG_SIZE", "TCP_KEEPINTVL",
                                        "TCP_CONN_NB"};
    if (strcmp(name, "PROTO_ENABLE") == 0) {
        asked_for_old = getenv("MOCK_NEW") == NULL;
        if (mock_ucx_release() != real_release() || !asked_for_old) {
            return UCS_OK; /* the real release may have no old protocols to put and get with */
        }
    }
    for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
        const char *bare = names[i] + strlen("TCP_");
        if (strcmp(name, mock_ucx_release() < 17 ? bare : names[i]) == 0) {
            return REAL(ucp_config_modify)(config, real_release() < 17 ? bare : names[i], value);
        }
    }
    return REAL(ucp_config_modify)(config, name, value);
}
