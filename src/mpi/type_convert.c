/*
 * A datatype is taken apart into a list of parts. An item that occurs once in its constructor adds
 * its own parts to the same list. So Oriel's types nest only where MPI's at least double in size,
 * however long a chain of constructors the program has built.
 */
#include "mpi/type_convert.h"

#include "mpi/error.h"
#include "mpi/predefined.h"
#include "mpi/type_construct.h"

#include <stdlib.h>

typedef struct part {
    size_t length;
    ptrdiff_t offset;
    osc_type_t item;
} part_t;

typedef struct list {
    part_t *parts;
    size_t count;
    size_t capacity;
    bool as_bytes;
    bool *mixed; /* set if the parts of some list have different elements */
} list_t;

static int add_datatype(list_t *list, MPI_Datatype datatype, ptrdiff_t offset);
static int convert(const list_t *outer, MPI_Datatype datatype, osc_type_t *type_p);

static size_t size_of(MPI_Datatype datatype)
{
    MPI_Count size = 0;
    (void)PMPI_Type_size_x(datatype, &size);
    return (size_t)size;
}

/* Where the data starts and how far it reaches. */
typedef struct span {
    MPI_Count start;
    MPI_Count width;
} span_t;

static span_t span_of(MPI_Datatype datatype)
{
    span_t span = {0};
    (void)PMPI_Type_get_true_extent_x(datatype, &span.start, &span.width);
    return span;
}

static osc_type_t type_of(oriel_element_t element)
{
    return (osc_type_t){.layout = oriel_datatype_of(element), .element = element};
}

/* Takes over @p item, even if it fails. */
static int add_part(list_t *list, size_t length, ptrdiff_t offset, osc_type_t item)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity > 0 ? 2 * list->capacity : 4;
        part_t *parts = reallocarray(list->parts, capacity, sizeof(*parts));
        if (parts == NULL) {
            osc_type_destroy(&item);
            return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a datatype of %zu parts",
                            capacity);
        }
        list->parts = parts;
        list->capacity = capacity;
    }
    *list->mixed |= list->count > 0 && item.element != list->parts[0].item.element;
    list->parts[list->count++] = (part_t){length, offset, item};
    return MPI_SUCCESS;
}

static int add_predefined(list_t *list, MPI_Datatype datatype, int combiner, ptrdiff_t offset)
{
    size_t size = size_of(datatype);
    bool opaque = false;
    osc_type_t item =
        type_of(list->as_bytes ? ORIEL_BYTE : osc_element_of(datatype, combiner, size, &opaque));
    if (item.element != ORIEL_BYTE) {
        item.opaque = opaque;
        return add_part(list, 1, offset, item);
    }
    /* Only MPI_SHORT_INT has a gap within it, which comes before the int. */
    size_t width = (size_t)span_of(datatype).width;
    if (width <= size) {
        return add_part(list, size, offset, item);
    }
    int result = add_part(list, size - sizeof(int), offset, item);
    return result == MPI_SUCCESS
               ? add_part(list, sizeof(int), offset + (ptrdiff_t)(width - sizeof(int)), item)
               : result;
}

static int add_field(list_t *list, MPI_Datatype datatype, size_t length, ptrdiff_t offset)
{
    if (length == 0 || size_of(datatype) == 0) {
        return MPI_SUCCESS;
    }
    if (length == 1) {
        return add_datatype(list, datatype, offset);
    }
    osc_type_t item;
    int result = convert(list, datatype, &item);
    return result == MPI_SUCCESS ? add_part(list, length, offset, item) : result;
}

static int add_struct(list_t *list, osc_contents_t lengths, ptrdiff_t offset)
{
    size_t count = (size_t)osc_next_count(&lengths);
    osc_contents_t offsets = lengths;
    for (size_t i = 0; i < count; i++) {
        (void)osc_next_count(&offsets);
    }
    int result = MPI_SUCCESS;
    for (size_t i = 0; i < count && result == MPI_SUCCESS; i++) {
        result = add_field(list, lengths.types[i], (size_t)osc_next_count(&lengths),
                           offset + osc_next_address(&offsets));
    }
    return result;
}

/* MPI 4.1 has pairs of any value and index. The index ends the pair. */
static int add_pair(list_t *list, MPI_Datatype datatype, const MPI_Datatype *halves,
                    ptrdiff_t offset)
{
    ptrdiff_t index = (ptrdiff_t)span_of(datatype).width - (ptrdiff_t)size_of(halves[1]);
    int result = add_datatype(list, halves[0], offset);
    return result == MPI_SUCCESS ? add_datatype(list, halves[1], offset + index) : result;
}

static int add_repeated(list_t *list, MPI_Datatype datatype, const osc_contents_t *contents,
                        ptrdiff_t offset)
{
    MPI_Datatype inner = contents->types[0];
    /* MPICH misplaces the true lower bound of some distributed arrays. */
    if (contents->combiner != MPI_COMBINER_DARRAY && size_of(inner) == size_of(datatype)) {
        ptrdiff_t shift = (ptrdiff_t)(span_of(datatype).start - span_of(inner).start);
        return add_datatype(list, inner, offset + shift);
    }
    osc_type_t item;
    int result = convert(list, inner, &item);
    if (result != MPI_SUCCESS) {
        return result;
    }
    osc_type_t whole = item;
    result = osc_type_construct(*contents, item.layout, &whole.owned);
    osc_type_destroy(&item);
    whole.layout = whole.owned;
    return result == MPI_SUCCESS ? add_part(list, 1, offset, whole) : result;
}

/* @p datatype has some data. */
static int add_datatype(list_t *list, MPI_Datatype datatype, ptrdiff_t offset)
{
    osc_contents_t contents;
    int result = osc_contents_open(datatype, &contents);
    if (result != MPI_SUCCESS) {
        return result;
    }
    if (contents.type_count == 0) {
        result = add_predefined(list, datatype, contents.combiner, offset);
    } else if (contents.combiner == MPI_COMBINER_STRUCT) {
        result = add_struct(list, contents, offset);
    } else if (contents.type_count == 2) {
        result = add_pair(list, datatype, contents.types, offset);
    } else {
        result = add_repeated(list, datatype, &contents, offset);
    }
    osc_contents_close(&contents);
    return result;
}

static int join_parts(list_t *list, osc_type_t *type_p)
{
    size_t count = list->count;
    *type_p = count > 0 ? list->parts[0].item : type_of(ORIEL_BYTE);
    if (count == 1 && list->parts[0].length == 1 && list->parts[0].offset == 0) {
        list->count = 0;
        return MPI_SUCCESS;
    }
    size_t *lengths = malloc((count + 1) * (sizeof(size_t) + sizeof(ptrdiff_t) + sizeof(void *)));
    if (lengths == NULL) {
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory for a datatype of %zu parts", count);
    }
    ptrdiff_t *offsets = (ptrdiff_t *)(lengths + count);
    const oriel_datatype_t **items = (const oriel_datatype_t **)(offsets + count);
    for (size_t i = 0; i < count; i++) {
        lengths[i] = list->parts[i].length;
        offsets[i] = list->parts[i].offset;
        items[i] = list->parts[i].item.layout;
    }
    int result = osc_result(oriel_datatype_struct(count, lengths, offsets, items, &type_p->owned));
    type_p->layout = type_p->owned;
    free(lengths);
    return result;
}

/* MPI libraries pad and bound their types in different ways, so the host has the last word. */
static int copy_extent(MPI_Datatype datatype, osc_type_t *type)
{
    MPI_Count lower_bound = 0;
    MPI_Count extent = 0;
    ptrdiff_t own_lower_bound = 0;
    ptrdiff_t own_extent = 0;
    (void)PMPI_Type_get_extent_x(datatype, &lower_bound, &extent);
    (void)oriel_datatype_extent(type->layout, &own_lower_bound, &own_extent);
    if (own_extent == extent) {
        return MPI_SUCCESS;
    }
    osc_type_t unsized = *type;
    int result = osc_result(oriel_datatype_resized(unsized.layout, (ptrdiff_t)lower_bound,
                                                   (ptrdiff_t)extent, &type->owned));
    type->layout = type->owned;
    osc_type_destroy(&unsized);
    return result;
}

static int convert(const list_t *outer, MPI_Datatype datatype, osc_type_t *type_p)
{
    list_t list = {.as_bytes = outer->as_bytes, .mixed = outer->mixed};
    int result = add_field(&list, datatype, 1, 0);
    if (result == MPI_SUCCESS) {
        result = join_parts(&list, type_p);
    }
    for (size_t i = 0; i < list.count; i++) {
        osc_type_destroy(&list.parts[i].item);
    }
    free(list.parts);
    return result == MPI_SUCCESS ? copy_extent(datatype, type_p) : result;
}

int osc_type_convert_to_bytes(MPI_Datatype datatype, osc_type_t *type_p)
{
    bool mixed = false;
    return convert(&(list_t){.as_bytes = true, .mixed = &mixed}, datatype, type_p);
}

int osc_type_convert(MPI_Datatype datatype, osc_type_t *type_p)
{
    bool mixed = false;
    int result = convert(&(list_t){.mixed = &mixed}, datatype, type_p);
    if (result == MPI_SUCCESS && mixed) {
        osc_type_destroy(type_p);
        return osc_type_convert_to_bytes(datatype, type_p);
    }
    if (result == MPI_SUCCESS && type_p->owned == NULL) {
        ptrdiff_t lower_bound = 0;
        ptrdiff_t extent = 0;
        (void)oriel_datatype_extent(type_p->layout, &lower_bound, &extent);
        type_p->dense_size = size_of(datatype) == (size_t)extent ? (size_t)extent : 0;
    }
    return result;
}
