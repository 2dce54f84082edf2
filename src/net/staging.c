#include "net/staging.h"

#include "base/bytes.h"

enum { HEADER_ROOM = 256 };

size_t oriel_packet_capacity(size_t fragment_size)
{
    return oriel_align_up(fragment_size, ORIEL_CACHE_LINE) + HEADER_ROOM;
}

size_t oriel_staging_packets(size_t size, size_t fragment_size)
{
    return oriel_max(1, size / ORIEL_PACKET_KIND_COUNT / fragment_size);
}

oriel_status_t oriel_staging_create(oriel_staging_t *staging, ucp_context_h ucp, size_t size,
                                    size_t fragment_size)
{
    size_t count = oriel_staging_packets(size, fragment_size);
    size_t stride = ORIEL_CACHE_LINE + oriel_packet_capacity(fragment_size);
    oriel_status_t status =
        oriel_region_map(&staging->region, ucp, NULL, ORIEL_PACKET_KIND_COUNT * count * stride,
                         (oriel_mapping_t){.declared = true});
    for (size_t kind = 0; status == ORIEL_OK && kind < ORIEL_PACKET_KIND_COUNT; kind++) {
        oriel_pool_init(&staging->pools[kind],
                        (char *)oriel_region_address(&staging->region) + kind * count * stride,
                        stride, count);
    }
    return status;
}

void oriel_staging_destroy(oriel_staging_t *staging)
{
    oriel_region_release(&staging->region);
}
