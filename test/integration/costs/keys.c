/* UCX's emulation ignores keys. So each gets a serial number here, by which a stale one shows. */
#include "../harness/interpose.h"
#include "costs.h"

#include <stdatomic.h>
#include <ucp/api/ucp.h>

static atomic_bool refusing;
static _Atomic uint64_t keys_made;

static _Thread_local struct {
    const void *key;
    uint64_t serial;
} unpacked[64];
static _Thread_local size_t unpacked_count;

void refuse_registrations(bool refuse)
{
    refusing = refuse;
}

uint64_t latest_key_serial(void)
{
    return keys_made;
}

uint64_t serial_of_key(const void *key)
{
    for (size_t age = 1; age <= COUNT_OF(unpacked); age++) {
        size_t i = (unpacked_count - age) % COUNT_OF(unpacked);
        if (unpacked[i].key == key) {
            return unpacked[i].serial;
        }
    }
    return 0;
}

#if !SANITIZED

static atomic_size_t key_size; /* which is the same for all host memory */

ucs_status_t ucp_mem_map(ucp_context_h context, const ucp_mem_map_params_t *params,
                         ucp_mem_h *memh_p)
{
    FIND_REAL(ucp_mem_map);
    return refusing ? UCS_ERR_IO_ERROR : real(context, params, memh_p);
}

/* UCX frees a packed key with free(). */
ucs_status_t ucp_rkey_pack(ucp_context_h context, ucp_mem_h memh, void **rkey_buffer_p,
                           size_t *size_p)
{
    FIND_REAL(ucp_rkey_pack);
    ucs_status_t status = real(context, memh, rkey_buffer_p, size_p);
    if (status == UCS_OK) {
        const uint64_t serial = ++keys_made;
        char *longer = realloc(*rkey_buffer_p, *size_p + sizeof(serial));
        CHECK(longer != NULL && (key_size == 0 || key_size == *size_p));
        key_size = *size_p;
        memcpy(longer + *size_p, &serial, sizeof(serial));
        *rkey_buffer_p = longer;
        *size_p += sizeof(serial);
    }
    return status;
}

ucs_status_t ucp_ep_rkey_unpack(ucp_ep_h ep, const void *rkey_buffer, ucp_rkey_h *rkey_p)
{
    FIND_REAL(ucp_ep_rkey_unpack);
    ucs_status_t status = real(ep, rkey_buffer, rkey_p);
    if (status == UCS_OK) {
        size_t i = unpacked_count++ % COUNT_OF(unpacked);
        unpacked[i].key = *rkey_p;
        memcpy(&unpacked[i].serial, (const char *)rkey_buffer + key_size, sizeof(uint64_t));
    }
    return status;
}

#endif
