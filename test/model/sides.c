#include "sides.h"

#include "../integration/harness/harness.h"
#include "../integration/reference.h"

static bool find_indexes(shape_t *shape, oriel_element_t element)
{
    size_t packed = 0;
    CHECK_OK(oriel_datatype_size(oriel_datatype_of(element), &packed));
    ptrdiff_t extent = (ptrdiff_t)reference_extent(element);
    shape->length = shape->random.size / packed;
    shape->indexes = blank_buffer(shape->length * sizeof(*shape->indexes));
    shape->step = shape->random.extent / extent;
    shape->lowest = PTRDIFF_MAX;
    shape->highest = PTRDIFF_MIN;

    bool on_grid = shape->random.extent % extent == 0;
    for (size_t i = 0; on_grid && i < shape->length; i++) {
        ptrdiff_t offset = shape->random.offsets[i * packed];
        ptrdiff_t index = offset / extent;
        on_grid = offset % extent == 0;
        shape->indexes[i] = index;
        shape->lowest = index < shape->lowest ? index : shape->lowest;
        shape->highest = index > shape->highest ? index : shape->highest;
    }
    return on_grid;
}

shape_t shape_random(uint64_t *seed, oriel_element_t element)
{
    for (;;) {
        shape_t shape = {.random = random_type_disjoint(seed, element)};
        if (find_indexes(&shape, element)) {
            return shape;
        }
        shape_free(&shape);
    }
}

void shape_free(shape_t *shape)
{
    random_type_free(&shape->random);
    free(shape->indexes);
}

static side_t row(size_t count)
{
    return (side_t){.items = count, .count = count, .reach = count};
}

static side_t side_of(const shape_t *shape, size_t items)
{
    ptrdiff_t last = (ptrdiff_t)(items - 1) * shape->step;
    ptrdiff_t lowest = shape->lowest + (last < 0 ? last : 0);
    ptrdiff_t highest = shape->highest + (last > 0 ? last : 0);
    ptrdiff_t start = lowest < 0 ? -lowest : 0;
    return (side_t){.shape = shape,
                    .items = items,
                    .count = items * shape->length,
                    .start = (size_t)start,
                    .reach = (size_t)(start + (highest > 0 ? highest : 0) + 1)};
}

side_t side_of_at_most(const shape_t *shape, size_t count, size_t room)
{
    for (size_t items = shape != NULL ? count / shape->length : 0; items > 0; items /= 2) {
        side_t side = side_of(shape, items);
        if (side.reach <= room) {
            return side;
        }
    }
    return row(count);
}

side_t side_of_at_least(const shape_t *shape, size_t count, size_t room)
{
    if (shape == NULL) {
        return row(count);
    }
    side_t side = side_of(shape, (count + shape->length - 1) / shape->length);
    return side.reach <= room ? side : row(count);
}

size_t side_index(const side_t *side, size_t position)
{
    const shape_t *shape = side->shape;
    if (shape == NULL) {
        return side->start + position;
    }
    return side->start + (size_t)((ptrdiff_t)(position / shape->length) * shape->step +
                                  shape->indexes[position % shape->length]);
}

const oriel_datatype_t *side_type(const side_t *side, oriel_element_t element)
{
    return side->shape != NULL ? side->shape->random.type : oriel_datatype_of(element);
}
