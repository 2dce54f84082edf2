#include "memory/pin.h"

#include "base/bytes.h"

#include <stdlib.h>

oriel_pin_t *oriel_pin_create(ucp_context_h ucp, const void *address, size_t size)
{
    oriel_pin_t *pin = malloc(sizeof(*pin));
    if (pin == NULL) {
        return NULL;
    }
    const ucp_mem_map_params_t params = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                      UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE,
        .address = oriel_at(address, 0),
        .length = size,
        .memory_type = UCS_MEMORY_TYPE_HOST,
    };
    ucp_mem_h handle;
    *pin = (oriel_pin_t){ucp, ucp_mem_map(ucp, &params, &handle) == UCS_OK ? handle : NULL, 1};
    return pin;
}

void oriel_pin_release(oriel_pin_t *pin)
{
    if (pin == NULL || --pin->users > 0) {
        return;
    }
    if (pin->handle != NULL) {
        ucp_mem_unmap(pin->ucp, pin->handle);
    }
    free(pin);
}
