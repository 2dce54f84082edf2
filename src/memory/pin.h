/* One registration of host memory that many sends share. Its users hold one lock. */
#ifndef ORIEL_MEMORY_PIN_H
#define ORIEL_MEMORY_PIN_H

#include <ucp/api/ucp.h>

typedef struct oriel_pin {
    ucp_context_h ucp;
    ucp_mem_h handle; /* NULL if UCX refused */
    size_t users;
} oriel_pin_t;

/*
 * The caller is its first user. Without a pin or a handle UCX registers each send by itself, so a
 * failure costs only time, and the other calls take NULL too.
 */
oriel_pin_t *oriel_pin_create(ucp_context_h ucp, const void *address, size_t size);
void oriel_pin_release(oriel_pin_t *pin);

static inline oriel_pin_t *oriel_pin_retain(oriel_pin_t *pin)
{
    if (pin != NULL) {
        pin->users++;
    }
    return pin;
}

static inline ucp_mem_h oriel_pin_handle(const oriel_pin_t *pin)
{
    return pin != NULL ? pin->handle : NULL;
}

#endif
