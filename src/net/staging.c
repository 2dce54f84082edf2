#include "net/staging.h"

#include "base/bytes.h"

enum { HEADER_ROOM = 256, CELL_MIN = 1024 };

size_t oriel_packet_capacity(size_t fragment_size)
{
    return oriel_align_up(fragment_size, ORIEL_CACHE_LINE) + HEADER_ROOM;
}

static size_t whole_size(size_t fragment_size)
{
    return ORIEL_CELL_HEAD + oriel_packet_capacity(fragment_size);
}

size_t oriel_staging_share(size_t size, size_t fragment_size)
{
    return oriel_max(1, size / ORIEL_PACKET_KIND_COUNT / fragment_size) * whole_size(fragment_size);
}

static void init_cells(oriel_cells_t *cells, char *memory, size_t size, size_t whole)
{
    *cells = (oriel_cells_t){.sizes = {whole}, .size = size};
    oriel_pool_init(&cells->whole, memory, whole, size / whole);
    for (unsigned n = 1; n <= ORIEL_HALVINGS_MAX && cells->sizes[n - 1] / 2 >= CELL_MIN; n++) {
        cells->sizes[n] = oriel_align_down(cells->sizes[n - 1] / 2, ORIEL_CACHE_LINE);
        oriel_list_init(&cells->parts[n]);
        cells->halvings_max = n;
    }
}

oriel_status_t oriel_staging_create(oriel_staging_t *staging, ucp_context_h ucp, size_t size,
                                    size_t fragment_size)
{
    size_t share = oriel_staging_share(size, fragment_size);
    oriel_status_t status =
        oriel_region_map(&staging->region, ucp, NULL, ORIEL_PACKET_KIND_COUNT * share,
                         (oriel_mapping_t){.declared = true});
    for (size_t kind = 0; status == ORIEL_OK && kind < ORIEL_PACKET_KIND_COUNT; kind++) {
        init_cells(&staging->cells[kind],
                   (char *)oriel_region_address(&staging->region) + kind * share, share,
                   whole_size(fragment_size));
    }
    return status;
}

void oriel_staging_destroy(oriel_staging_t *staging)
{
    oriel_region_release(&staging->region);
}

/* The other half of what the cell was cut from, or the first part of that half. */
static oriel_cell_t *buddy_of(const oriel_cells_t *cells, oriel_cell_t *cell)
{
    ptrdiff_t size = (ptrdiff_t)cells->sizes[cell->halvings];
    return (void *)oriel_at(cell, (cell->upper >> cell->halvings & 1) != 0 ? -size : size);
}

oriel_cell_t *oriel_cell_take(oriel_cells_t *cells, unsigned halvings)
{
    unsigned found = halvings;
    while (found > 0 && oriel_list_is_empty(&cells->parts[found])) {
        found--;
    }
    oriel_cell_t *cell;
    if (found > 0) {
        cell = ORIEL_CONTAINER_OF(cells->parts[found].next, oriel_cell_t, node);
        oriel_list_remove(&cell->node);
        cell->free = false;
    } else if ((cell = oriel_pool_take(&cells->whole)) != NULL) {
        *cell = (oriel_cell_t){0};
    } else {
        return NULL;
    }
    while (cell->halvings < halvings) {
        cell->halvings++;
        oriel_cell_t *buddy = buddy_of(cells, cell);
        *buddy = (oriel_cell_t){.free = true,
                                .halvings = cell->halvings,
                                .upper = (uint16_t)(cell->upper | 1U << cell->halvings)};
        oriel_list_append(&cells->parts[cell->halvings], &buddy->node);
    }
    cells->taken++;
    cells->used += cells->sizes[halvings];
    return cell;
}

void oriel_cell_give(oriel_cells_t *cells, oriel_cell_t *cell)
{
    cells->taken--;
    cells->used -= cells->sizes[cell->halvings];
    while (cell->halvings > 0) {
        oriel_cell_t *buddy = buddy_of(cells, cell);
        if (!buddy->free || buddy->halvings != cell->halvings) {
            cell->free = true;
            oriel_list_append(&cells->parts[cell->halvings], &cell->node);
            return;
        }
        oriel_list_remove(&buddy->node);
        cell = buddy < cell ? buddy : cell;
        cell->halvings--;
    }
    oriel_pool_give(&cells->whole, cell);
}
