/*
 * A NIC that reaches device memory: UCX's emulated put and get, on the aliases. Without MOCK_NIC
 * they are given the addresses as they come, and so fault on device memory as they would in
 * earnest.
 */
#include "mock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_COUNT = 64 };

/* The unpacked keys of device memory. A packed key says that it is one in a word before UCX's. */
static _Atomic(ucp_rkey_h) device_keys[KEY_COUNT];

static bool has_nic(void)
{
    return getenv("MOCK_NIC") != NULL;
}

void ucp_ep_print_info(ucp_ep_h ep, FILE *stream)
{
    if (has_nic()) {
        fputs("# lane[0]:  1:rc_mock/nic.0 md[1] -> md[1] am am_bw#0\n", stream);
    } else {
        REAL(ucp_ep_print_info)(ep, stream);
    }
}

ucs_status_t ucp_rkey_pack(ucp_context_h context, ucp_mem_h memh, void **rkey_buffer_p,
                           size_t *size_p)
{
    void *real;
    size_t size;
    ucs_status_t status = REAL(ucp_rkey_pack)(context, mock_real_handle(memh), &real, &size);
    if (status == UCS_OK) {
        uint64_t *packed = malloc(sizeof(*packed) + size);
        mock_insist(packed != NULL, "there is memory for a key");
        packed[0] = has_nic() && mock_real_handle(memh) != memh;
        memcpy(packed + 1, real, size);
        REAL(ucp_rkey_buffer_release)(real);
        *rkey_buffer_p = packed;
        *size_p = sizeof(*packed) + size;
    }
    return status;
}

void ucp_rkey_buffer_release(void *rkey_buffer)
{
    free(rkey_buffer);
}

/* Tells whether `old` was among the device keys. */
static bool replace_key(ucp_rkey_h old, ucp_rkey_h new)
{
    for (size_t i = 0; i < KEY_COUNT; i++) {
        ucp_rkey_h expected = old;
        if (atomic_compare_exchange_strong(&device_keys[i], &expected, new)) {
            return true;
        }
    }
    return false;
}

ucs_status_t ucp_ep_rkey_unpack(ucp_ep_h ep, const void *rkey_buffer, ucp_rkey_h *rkey_p)
{
    uint64_t on_device;
    memcpy(&on_device, rkey_buffer, sizeof(on_device));
    ucs_status_t status =
        REAL(ucp_ep_rkey_unpack)(ep, (const char *)rkey_buffer + sizeof(on_device), rkey_p);
    if (status == UCS_OK && on_device != 0) {
        mock_insist(replace_key(NULL, *rkey_p), "keys do not pile up");
    }
    return status;
}

/* UCX calls this on keys of its own too. */
void ucp_rkey_destroy(ucp_rkey_h rkey)
{
    replace_key(rkey, NULL);
    REAL(ucp_rkey_destroy)(rkey);
}

static uint64_t reach_remote(uint64_t address, ucp_rkey_h rkey)
{
    return replace_key(rkey, rkey) ? address + MOCK_CAPACITY : address;
}

static ucp_request_param_t with_real_handle(const ucp_request_param_t *param)
{
    ucp_request_param_t real = *param;
    real.memh = mock_real_handle(param->memh);
    return real;
}

ucs_status_ptr_t ucp_put_nbx(ucp_ep_h ep, const void *buffer, size_t count, uint64_t remote_addr,
                             ucp_rkey_h rkey, const ucp_request_param_t *param)
{
    const ucp_request_param_t real = with_real_handle(param);
    return REAL(ucp_put_nbx)(ep, has_nic() ? mock_reach(buffer, count) : buffer, count,
                             reach_remote(remote_addr, rkey), rkey, &real);
}

ucs_status_ptr_t ucp_get_nbx(ucp_ep_h ep, void *buffer, size_t count, uint64_t remote_addr,
                             ucp_rkey_h rkey, const ucp_request_param_t *param)
{
    const ucp_request_param_t real = with_real_handle(param);
    return REAL(ucp_get_nbx)(ep, has_nic() ? mock_reach(buffer, count) : buffer, count,
                             reach_remote(remote_addr, rkey), rkey, &real);
}
