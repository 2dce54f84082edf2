#include "common.h"

enum { MAX_TYPES = 256 };

static oriel_datatype_t *types[MAX_TYPES];
static size_t type_count;

static oriel_datatype_t **next_slot(void)
{
    assert_in_range(type_count, 0, MAX_TYPES - 1);
    return &types[type_count];
}

static type_t keep(oriel_status_t status)
{
    if (status != ORIEL_OK) {
        fail_msg("%s", oriel_last_error());
    }
    return types[type_count++];
}

int free_types(void **state)
{
    (void)state;
    for (size_t i = 0; i < type_count; i++) {
        assert_int_equal(oriel_datatype_free(types[i]), ORIEL_OK);
    }
    type_count = 0;
    return 0;
}

type_t of(oriel_element_t element)
{
    return oriel_datatype_of(element);
}

type_t contiguous(size_t count, type_t item)
{
    return keep(oriel_datatype_contiguous(count, item, next_slot()));
}

type_t vector(size_t count, size_t length, ptrdiff_t stride, type_t item)
{
    return keep(oriel_datatype_vector(count, length, stride, item, next_slot()));
}

type_t indexed(size_t count, const size_t *lengths, const ptrdiff_t *offsets, type_t item)
{
    return keep(oriel_datatype_indexed(count, lengths, offsets, item, next_slot()));
}

type_t structure(size_t count, const size_t *lengths, const ptrdiff_t *offsets, const type_t *items)
{
    return keep(oriel_datatype_struct(count, lengths, offsets, items, next_slot()));
}

type_t resized(type_t item, ptrdiff_t lower_bound, ptrdiff_t extent)
{
    return keep(oriel_datatype_resized(item, lower_bound, extent, next_slot()));
}

type_t subarray(size_t dimensions, const size_t *sizes, const size_t *subsizes,
                const size_t *starts, oriel_order_t order, type_t item)
{
    return keep(
        oriel_datatype_subarray(dimensions, sizes, subsizes, starts, order, item, next_slot()));
}

void check_shape(type_t type, size_t size, ptrdiff_t lower_bound, ptrdiff_t extent,
                 const char *file, int line)
{
    size_t seen_size = 0;
    ptrdiff_t seen_bound = 0;
    ptrdiff_t seen_extent = 0;
    assert_int_equal(oriel_datatype_size(type, &seen_size), ORIEL_OK);
    assert_int_equal(oriel_datatype_extent(type, &seen_bound, &seen_extent), ORIEL_OK);
    if (seen_size != size || seen_bound != lower_bound || seen_extent != extent) {
        fail_msg("%s:%d: size, lower bound and extent are %zu, %td and %td, not %zu, %td and %td",
                 file, line, seen_size, seen_bound, seen_extent, size, lower_bound, extent);
    }
}
