/* Stand-ins for the calls that make and destroy UCX's objects. */
#include "fault.h"
#include "holdings.h"

#include <ucp/api/ucp.h>

STAND_IN(ucp_config_read);
STAND_IN(ucp_config_modify);
STAND_IN(ucp_config_release);
STAND_IN(ucp_init_version);
STAND_IN(ucp_context_query);
STAND_IN(ucp_cleanup);
STAND_IN(ucp_mem_map);
STAND_IN(ucp_mem_query);
STAND_IN(ucp_mem_unmap);
STAND_IN(ucp_rkey_pack);
STAND_IN(ucp_rkey_buffer_release);
STAND_IN(ucp_worker_get_address);
STAND_IN(ucp_worker_release_address);
STAND_IN(ucp_worker_set_am_recv_handler);
STAND_IN(ucp_worker_get_efd);
STAND_IN(ucp_ep_create);
STAND_IN(ucp_ep_rkey_unpack);
STAND_IN(ucp_rkey_destroy);

#define CALL(function, ...) (fault_strikes(#function) ? UCS_ERR_NO_MEMORY : function(__VA_ARGS__))
#define HOLD_IF_OK(status, kind, key) ((status) == UCS_OK ? HOLD(kind, key) : (void)0)

ucs_status_t faulty_ucp_config_read(const char *prefix, const char *file, ucp_config_t **config_p)
{
    ucs_status_t status = CALL(ucp_config_read, prefix, file, config_p);
    HOLD_IF_OK(status, "a configuration", *config_p);
    return status;
}

ucs_status_t faulty_ucp_config_modify(ucp_config_t *config, const char *name, const char *value)
{
    return CALL(ucp_config_modify, config, name, value);
}

void faulty_ucp_config_release(ucp_config_t *config)
{
    LET_GO("a configuration", config);
    ucp_config_release(config);
}

ucs_status_t faulty_ucp_init_version(unsigned major, unsigned minor, const ucp_params_t *params,
                                     const ucp_config_t *config, ucp_context_h *context_p)
{
    ucs_status_t status = CALL(ucp_init_version, major, minor, params, config, context_p);
    HOLD_IF_OK(status, "a UCP context", *context_p);
    return status;
}

ucs_status_t faulty_ucp_context_query(ucp_context_h context, ucp_context_attr_t *about)
{
    return CALL(ucp_context_query, context, about);
}

void faulty_ucp_cleanup(ucp_context_h context)
{
    LET_GO("a UCP context", context);
    ucp_cleanup(context);
}

ucs_status_t faulty_ucp_mem_map(ucp_context_h context, const ucp_mem_map_params_t *params,
                                ucp_mem_h *handle_p)
{
    ucs_status_t status = CALL(ucp_mem_map, context, params, handle_p);
    HOLD_IF_OK(status, "a registration", *handle_p);
    return status;
}

ucs_status_t faulty_ucp_mem_query(ucp_mem_h handle, ucp_mem_attr_t *about)
{
    return CALL(ucp_mem_query, handle, about);
}

ucs_status_t faulty_ucp_mem_unmap(ucp_context_h context, ucp_mem_h handle)
{
    LET_GO("a registration", handle);
    return ucp_mem_unmap(context, handle);
}

ucs_status_t faulty_ucp_rkey_pack(ucp_context_h context, ucp_mem_h handle, void **key_p,
                                  size_t *size_p)
{
    ucs_status_t status = CALL(ucp_rkey_pack, context, handle, key_p, size_p);
    HOLD_IF_OK(status, "a packed key", *key_p);
    return status;
}

void faulty_ucp_rkey_buffer_release(void *key)
{
    LET_GO("a packed key", key);
    ucp_rkey_buffer_release(key);
}

ucs_status_t faulty_ucp_worker_get_address(ucp_worker_h worker, ucp_address_t **address_p,
                                           size_t *size_p)
{
    ucs_status_t status = CALL(ucp_worker_get_address, worker, address_p, size_p);
    HOLD_IF_OK(status, "an address", *address_p);
    return status;
}

void faulty_ucp_worker_release_address(ucp_worker_h worker, ucp_address_t *address)
{
    LET_GO("an address", address);
    ucp_worker_release_address(worker, address);
}

ucs_status_t faulty_ucp_worker_set_am_recv_handler(ucp_worker_h worker,
                                                   const ucp_am_handler_param_t *handler)
{
    return CALL(ucp_worker_set_am_recv_handler, worker, handler);
}

ucs_status_t faulty_ucp_worker_get_efd(ucp_worker_h worker, int *fd_p)
{
    return CALL(ucp_worker_get_efd, worker, fd_p);
}

ucs_status_t faulty_ucp_ep_create(ucp_worker_h worker, const ucp_ep_params_t *params,
                                  ucp_ep_h *ep_p)
{
    return CALL(ucp_ep_create, worker, params, ep_p);
}

ucs_status_t faulty_ucp_ep_rkey_unpack(ucp_ep_h ep, const void *packed, ucp_rkey_h *key_p)
{
    ucs_status_t status = CALL(ucp_ep_rkey_unpack, ep, packed, key_p);
    HOLD_IF_OK(status, "a key", *key_p);
    return status;
}

void faulty_ucp_rkey_destroy(ucp_rkey_h key)
{
    LET_GO("a key", key);
    ucp_rkey_destroy(key);
}
