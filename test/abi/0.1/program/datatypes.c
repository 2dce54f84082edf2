/* Every constructor of datatypes. */
#include "program.h"

static void expect_and_free(oriel_datatype_t *type, size_t size, ptrdiff_t lower_bound,
                            ptrdiff_t extent)
{
    size_t its_size = 0;
    ptrdiff_t its_lower_bound = 0;
    ptrdiff_t its_extent = 0;
    OK(oriel_datatype_size(type, &its_size));
    OK(oriel_datatype_extent(type, &its_lower_bound, &its_extent));
    EXPECT(its_size == size && its_lower_bound == lower_bound && its_extent == extent);
    OK(oriel_datatype_free(type));
}

void use_datatypes(void)
{
    const oriel_datatype_t *word = oriel_datatype_of(ORIEL_INTEGER(int32_t));
    const oriel_datatype_t *items[] = {word, oriel_datatype_of(ORIEL_BYTE)};
    const size_t lengths[] = {2, 1};
    const ptrdiff_t offsets[] = {4, 16};
    oriel_datatype_t *type = NULL;

    OK(oriel_datatype_contiguous(3, word, &type));
    expect_and_free(type, 12, 0, 12);
    OK(oriel_datatype_vector(3, 2, 16, word, &type));
    expect_and_free(type, 24, 0, 40);
    OK(oriel_datatype_indexed(2, lengths, offsets, word, &type));
    expect_and_free(type, 12, 4, 16);
    OK(oriel_datatype_struct(2, lengths, offsets, items, &type));
    expect_and_free(type, 9, 4, 16);
    OK(oriel_datatype_resized(word, -4, 32, &type));
    expect_and_free(type, 4, -4, 32);

    const size_t sizes[] = {4, 6};
    const size_t subsizes[] = {2, 3};
    const size_t starts[] = {1, 2};
    OK(oriel_datatype_subarray(2, sizes, subsizes, starts, ORIEL_ORDER_FORTRAN, word, &type));
    expect_and_free(type, 24, 0, 96);
}
