#include "tools/bench/engine/layout.h"

#include "tools/common/problem.h"

size_t layout_period(const layout_t *layout)
{
    size_t bytes = 0;
    for (size_t i = 0; i < layout->block_count; i++) {
        bytes += layout->blocks[i];
    }
    return bytes;
}

static size_t count_periods(const layout_t *layout, size_t size)
{
    size_t period = layout_period(layout);
    return period > 0 ? size / period : 0;
}

bool layout_has_gaps(const layout_t *layout, side_t side)
{
    layout_kind_t contiguous = side == SIDE_ORIGIN ? LAYOUT_SCATTER : LAYOUT_GATHER;
    return layout->block_count > 0 && layout->kind != contiguous;
}

size_t layout_span(const layout_t *layout, side_t side, size_t size)
{
    if (!layout_has_gaps(layout, side)) {
        return size;
    }

    /* No host holds this much, and a few times as much does not overflow. */
    size_t span = count_periods(layout, size) * layout->block_count * layout->stride;
    return span < SIZE_MAX / 16 ? span : SIZE_MAX / 16;
}

bool layout_next_block(const layout_t *layout, size_t size, block_t *block)
{
    block->index += block->size > 0;
    block->packed += block->size;
    block->size =
        layout->block_count > 0 ? layout->blocks[block->index % layout->block_count] : size;

    size_t spread = block->index * layout->stride;
    block->offset[SIDE_ORIGIN] = layout_has_gaps(layout, SIDE_ORIGIN) ? spread : block->packed;
    block->offset[SIDE_TARGET] = layout_has_gaps(layout, SIDE_TARGET) ? spread : block->packed;
    return block->packed < size;
}

oriel_datatype_t *layout_datatype(const layout_t *layout, side_t side, const value_type_t *type,
                                  size_t size)
{
    const oriel_datatype_t *element = oriel_datatype_of(type->element);
    oriel_datatype_t *whole = NULL;
    if (!layout_has_gaps(layout, side)) {
        require(oriel_datatype_contiguous(size / type->size, element, &whole));
        return whole;
    }

    size_t lengths[MAX_BLOCKS];
    ptrdiff_t offsets[MAX_BLOCKS];
    for (size_t i = 0; i < layout->block_count; i++) {
        lengths[i] = layout->blocks[i] / type->size;
        offsets[i] = (ptrdiff_t)(i * layout->stride);
    }
    oriel_datatype_t *period = NULL;
    require(oriel_datatype_indexed(layout->block_count, lengths, offsets, element, &period));
    require(oriel_datatype_vector(count_periods(layout, size), 1,
                                  (ptrdiff_t)(layout->block_count * layout->stride), period,
                                  &whole));
    require(oriel_datatype_free(period));
    return whole;
}
