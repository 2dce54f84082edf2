/* Moves data between a datatype's layout and packed bytes. */
#include "base/bytes.h"
#include "base/compiler.h"
#include "datatype/rows.h"
#include "datatype/walk.h"

typedef struct packer {
    oriel_visitor_t visitor;
    const void *base;
    char *packed;
} packer_t;

typedef struct unpacker {
    oriel_visitor_t visitor;
    void *base;
    const char *packed;
} unpacker_t;

static bool pack_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile)
{
    packer_t *packer = ORIEL_CONTAINER_OF(visitor, packer_t, visitor);
    char *packed = packer->packed;
    for (size_t copy = 0; copy < tile->copies; copy++) {
        const char *base = oriel_at(packer->base, oriel_tile_offset(tile, copy));
        for (const oriel_run_t *run = tile->runs; run != tile->end; run++) {
            packed = oriel_run_gather(*run, base, packed);
        }
    }
    packer->packed = packed;
    return true;
}

static bool unpack_tile(oriel_visitor_t *visitor, const oriel_tile_t *tile)
{
    unpacker_t *unpacker = ORIEL_CONTAINER_OF(visitor, unpacker_t, visitor);
    const char *packed = unpacker->packed;
    for (size_t copy = 0; copy < tile->copies; copy++) {
        char *base = oriel_at(unpacker->base, oriel_tile_offset(tile, copy));
        for (const oriel_run_t *run = tile->runs; run != tile->end; run++) {
            packed = oriel_run_scatter(*run, base, packed);
        }
    }
    unpacker->packed = packed;
    return true;
}

void oriel_datatype_pack(const oriel_datatype_t *type, const void *base, size_t position,
                         size_t length, void *packed)
{
    if (length == 0) {
        return;
    }
    oriel_run_t run;
    if (oriel_walk_shortcut(type, position, length, &run)) {
        oriel_run_gather(run, base, packed);
    } else {
        packer_t packer = {{pack_tile}, base, packed};
        oriel_walk(type, position, length, &packer.visitor);
    }
}

void oriel_datatype_unpack(const oriel_datatype_t *type, void *base, size_t position, size_t length,
                           const void *packed)
{
    if (length == 0) {
        return;
    }
    oriel_run_t run;
    if (oriel_walk_shortcut(type, position, length, &run)) {
        oriel_run_scatter(run, base, packed);
    } else {
        unpacker_t unpacker = {{unpack_tile}, base, packed};
        oriel_walk(type, position, length, &unpacker.visitor);
    }
}
