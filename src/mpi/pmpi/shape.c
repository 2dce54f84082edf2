/* A datatype's shape is the arguments of all the constructors that made it. */
#include "mpi/type_contents.h"

#include <string.h>

/* It ends the last word with zeros. */
static bool add_bytes(osc_shape_t *shape, const void *bytes, size_t size)
{
    size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    if (words > OSC_COUNT_OF(shape->words) - shape->count) {
        return false;
    }
    if (words > 0) {
        shape->words[shape->count + words - 1] = 0;
        memcpy(&shape->words[shape->count], bytes, size);
        shape->count += words;
    }
    return true;
}

/* The header of a predefined type has its handle. */
static bool add_datatype(osc_shape_t *shape, MPI_Datatype datatype, bool *is_derived)
{
    osc_contents_t contents;
    if (osc_contents_open(datatype, &contents) != MPI_SUCCESS) {
        return false;
    }
    *is_derived = contents.type_count > 0;
    const uint64_t header[] = {(uint64_t)contents.combiner << 1 | (contents.counts != NULL),
                               *is_derived ? contents.number_bytes : (uintptr_t)datatype};
    bool fits = add_bytes(shape, header, sizeof(header)) &&
                add_bytes(shape, contents.numbers, contents.number_bytes);
    for (size_t i = 0; i < contents.type_count && fits; i++) {
        bool unused = false;
        fits = add_datatype(shape, contents.types[i], &unused);
    }
    osc_contents_close(&contents);
    return fits;
}

bool door_take_shape(MPI_Datatype datatype, osc_shape_t *shape)
{
    bool is_derived = false;
    return add_datatype(shape, datatype, &is_derived) && is_derived;
}
