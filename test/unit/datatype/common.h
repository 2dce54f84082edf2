/* What the datatype tests share. Types made with these are freed by free_types(), a teardown. */
#ifndef TEST_UNIT_DATATYPE_COMMON_H
#define TEST_UNIT_DATATYPE_COMMON_H

#include "base/bytes.h"
#include "datatype/datatype.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef const oriel_datatype_t *type_t;

#define LENGTHS(...) ((const size_t[]){__VA_ARGS__})
#define OFFSETS(...) ((const ptrdiff_t[]){__VA_ARGS__})
#define ITEMS(...) ((const type_t[]){__VA_ARGS__})

#define TEST(name) cmocka_unit_test_teardown(name, free_types)

#define assert_shape(type, size, lower_bound, extent)                                              \
    check_shape(type, size, lower_bound, extent, __FILE__, __LINE__)

type_t of(oriel_element_t element);
type_t contiguous(size_t count, type_t item);
type_t vector(size_t count, size_t length, ptrdiff_t stride, type_t item);
type_t indexed(size_t count, const size_t *lengths, const ptrdiff_t *offsets, type_t item);
type_t structure(size_t count, const size_t *lengths, const ptrdiff_t *offsets,
                 const type_t *items);
type_t resized(type_t item, ptrdiff_t lower_bound, ptrdiff_t extent);
type_t subarray(size_t dimensions, const size_t *sizes, const size_t *subsizes,
                const size_t *starts, oriel_order_t order, type_t item);
int free_types(void **state);

void check_shape(type_t type, size_t size, ptrdiff_t lower_bound, ptrdiff_t extent,
                 const char *file, int line);

#endif
