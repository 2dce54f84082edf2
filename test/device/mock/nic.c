/*
 * Two NICs: UCX's emulated put and get, on the aliases. Where the real UCX would touch device
 * memory with the CPU, or copy it on a thread that may have no context, the process ends.
 */
#include "mock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_COUNT = 64 };

/* The old protocols copy less than this. */
enum { OLD_ZERO_COPY_MIN = 16384 };

/* A device's key has a part for each of its drivers, here the filler, and is the longer for it. */
enum { FILLER_SIZE = 299, FILLER = 0x5A };

/* It stands before the filler and UCX's own key. */
typedef struct key_head {
    uint64_t domains; /* first, as in UCX's */
    uint64_t filler_size;
} key_head_t;

/* The unpacked keys of device memory. */
static _Atomic(ucp_rkey_h) device_keys[KEY_COUNT];

/* Those of them that are for cuda_ipc, and the context that each was unpacked in. */
static struct {
    _Atomic(ucp_rkey_h) key;
    const void *context;
} ipc_keys[KEY_COUNT];

/* Managed memory is not pinned for any. */
static unsigned nics_that_reach(ucs_memory_type_t kind)
{
    const char *reaching = getenv("MOCK_NIC");
    if (reaching == NULL || kind == mock_plain_kind() + 1) {
        return 0;
    }
    return kind == UCS_MEMORY_TYPE_HOST ? NIC_COUNT : (unsigned)strtoul(reaching, NULL, 10);
}

static uint64_t domains_of(unsigned nics)
{
    return (UCS_BIT(nics) - 1) << FIRST_NIC_DOMAIN;
}

ucs_status_t ucp_rkey_pack(ucp_context_h context, ucp_mem_h memh, void **rkey_buffer_p,
                           size_t *size_p)
{
    void *real;
    size_t size;
    ucs_status_t status = REAL(ucp_rkey_pack)(context, mock_real_handle(memh), &real, &size);
    if (status == UCS_OK) {
        ucp_mem_attr_t about = {.field_mask = UCP_MEM_ATTR_FIELD_MEM_TYPE};
        ucp_mem_query(memh, &about);
        bool for_ipc = mock_has_ipc() && about.mem_type == UCS_MEMORY_TYPE_CUDA;
        const key_head_t head = {domains_of(nics_that_reach(about.mem_type)) |
                                     (for_ipc ? UCS_BIT(IPC_DOMAIN) : 0),
                                 about.mem_type != UCS_MEMORY_TYPE_HOST ? FILLER_SIZE : 0};
        *size_p = sizeof(head) + head.filler_size + size;
        char *packed = malloc(*size_p);
        mock_insist(packed != NULL, "there is memory for a key");
        memcpy(packed, &head, sizeof(head));
        memset(packed + sizeof(head), FILLER, head.filler_size);
        memcpy(packed + sizeof(head) + head.filler_size, real, size);
        REAL(ucp_rkey_buffer_release)(real);
        *rkey_buffer_p = packed;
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

/* Returns the place of `old` among the keys for cuda_ipc, or KEY_COUNT. */
static size_t replace_ipc_key(ucp_rkey_h old, ucp_rkey_h new)
{
    size_t i = 0;
    for (ucp_rkey_h expected = old;
         i < KEY_COUNT && !atomic_compare_exchange_strong(&ipc_keys[i].key, &expected, new); i++) {
        expected = old;
    }
    return i;
}

ucs_status_t ucp_ep_rkey_unpack(ucp_ep_h ep, const void *rkey_buffer, ucp_rkey_h *rkey_p)
{
    key_head_t head;
    memcpy(&head, rkey_buffer, sizeof(head));
    const char *filler = (const char *)rkey_buffer + sizeof(head);
    mock_insist(head.filler_size == 0 ||
                    (head.filler_size == FILLER_SIZE && filler[FILLER_SIZE - 1] == FILLER),
                "a key arrives whole");
    bool by_ipc = (head.domains & UCS_BIT(IPC_DOMAIN)) != 0 && mock_ipc_reaches(ep);
    mock_insist(head.filler_size == 0 || by_ipc ||
                    (head.domains & ~UCS_BIT(IPC_DOMAIN)) == domains_of(NIC_COUNT),
                "only device memory that the NICs reach is the target of RDMA");
    ucs_status_t status = REAL(ucp_ep_rkey_unpack)(ep, filler + head.filler_size, rkey_p);
    if (status == UCS_OK && head.filler_size > 0) {
        mock_insist(replace_key(NULL, *rkey_p), "keys do not pile up");
    }
    if (status == UCS_OK && by_ipc) {
        ipc_keys[replace_ipc_key(NULL, *rkey_p)].context = mock_context();
    }
    return status;
}

/* UCX calls this on keys of its own too. */
void ucp_rkey_destroy(ucp_rkey_h rkey)
{
    replace_key(rkey, NULL);
    replace_ipc_key(rkey, NULL);
    REAL(ucp_rkey_destroy)(rkey);
}

static uint64_t reach_remote(uint64_t address, ucp_rkey_h rkey)
{
    return replace_key(rkey, rkey) ? address + MOCK_CAPACITY : address;
}

static void *reach_local(const void *buffer, size_t size)
{
    ucs_memory_type_t kind = mock_kind_at(buffer);
    if (kind != UCS_MEMORY_TYPE_HOST) {
        mock_insist(nics_that_reach(kind) == NIC_COUNT,
                    "only a device buffer that the NICs reach is given to them");
        mock_insist(mock_has_new_protocols() ? mock_kind_for_ucx(buffer) == kind
                                             : size >= OLD_ZERO_COPY_MIN,
                    "UCX is given no device buffer that it would copy with the CPU");
    }
    return mock_reach(buffer, size);
}

static void check_get(const void *buffer, ucp_rkey_h rkey)
{
    bool to_device = mock_kind_at(buffer) != UCS_MEMORY_TYPE_HOST;
    bool emulated = mock_has_new_protocols() && mock_ucx_release() < 19;
    mock_insist(!emulated || (!to_device && !replace_key(rkey, rkey)),
                "no get that UCX emulates has device memory at either end");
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
    size_t ipc = replace_ipc_key(rkey, rkey);
    if (ipc < KEY_COUNT) {
        mock_ipc_put(ep, mock_ipc_admit(buffer, count, ipc_keys[ipc].context), count,
                     reach_remote(remote_addr, rkey), rkey);
        return NULL;
    }
    const ucp_request_param_t real = with_real_handle(param);
    return REAL(ucp_put_nbx)(ep, reach_local(buffer, count), count, reach_remote(remote_addr, rkey),
                             rkey, &real);
}

ucs_status_ptr_t ucp_get_nbx(ucp_ep_h ep, void *buffer, size_t count, uint64_t remote_addr,
                             ucp_rkey_h rkey, const ucp_request_param_t *param)
{
    const ucp_request_param_t real = with_real_handle(param);
    size_t ipc = replace_ipc_key(rkey, rkey);
    void *local = ipc < KEY_COUNT ? mock_ipc_admit(buffer, count, ipc_keys[ipc].context)
                                  : reach_local(buffer, count);
    check_get(buffer, rkey);
    return REAL(ucp_get_nbx)(ep, local, count, reach_remote(remote_addr, rkey), rkey, &real);
}
