/* Open MPI keeps each datatype as a list of strided blocks and loops, whichever constructors made
 * it. Converting that list gives the very layout that its sends and receives use. */
#include "type_convert.h"

#include <stdlib.h>

/* What every block of a datatype is made of. */
typedef struct leaf {
    oriel_element_t element;
    uint16_t size;

    /* Open MPI lists the value and the int of a pair such as MPI_DOUBLE_INT as two blocks. */
    bool split;
    bool opaque;
} leaf_t;

/* Lists of up to this many parts need no allocation. */
enum { FEW_PARTS = 8 };

/* The arguments of oriel_datatype_struct(), as they are collected. */
typedef struct parts {
    size_t count;
    size_t *lengths;
    ptrdiff_t *offsets;
    const oriel_datatype_t **items;

    /* The items that were made for this list. */
    size_t made_count;
    oriel_datatype_t **made;

    struct {
        size_t lengths[FEW_PARTS];
        ptrdiff_t offsets[FEW_PARTS];
        const oriel_datatype_t *items[FEW_PARTS];
        oriel_datatype_t *made[FEW_PARTS];
    } few;
} parts_t;

static const leaf_t byte_leaf = {.element = ORIEL_BYTE, .size = 1};

static leaf_t integer_leaf(oriel_element_t narrowest, uint16_t size)
{
    unsigned step = (unsigned)__builtin_ctz(size);
    return (leaf_t){.element = (oriel_element_t)(narrowest + step), .size = size};
}

static leaf_t basic_leaf(const opal_datatype_t *basic)
{
    uint16_t size = (uint16_t)basic->size;
    switch (basic->id) {
    case OPAL_DATATYPE_INT1:
    case OPAL_DATATYPE_INT2:
    case OPAL_DATATYPE_INT4:
    case OPAL_DATATYPE_INT8:
    case OPAL_DATATYPE_LONG:
    case OPAL_DATATYPE_WCHAR:
        return integer_leaf(ORIEL_INT8, size);
    case OPAL_DATATYPE_UINT1:
    case OPAL_DATATYPE_UINT2:
    case OPAL_DATATYPE_UINT4:
    case OPAL_DATATYPE_UINT8:
    case OPAL_DATATYPE_UNSIGNED_LONG:
        return integer_leaf(ORIEL_UINT8, size);
    case OPAL_DATATYPE_BOOL:
        return (leaf_t){.element = ORIEL_BOOL, .size = size};
    case OPAL_DATATYPE_FLOAT2:
        return (leaf_t){.element = ORIEL_HALF, .size = size};
    case OPAL_DATATYPE_FLOAT4:
        return (leaf_t){.element = ORIEL_FLOAT, .size = size};
    case OPAL_DATATYPE_FLOAT8:
        return (leaf_t){.element = ORIEL_DOUBLE, .size = size};
    case OPAL_DATATYPE_FLOAT12:
    case OPAL_DATATYPE_FLOAT16:
        return (leaf_t){.element = ORIEL_LONG_DOUBLE, .size = size};
#ifdef OPAL_DATATYPE_SHORT_FLOAT_COMPLEX
    case OPAL_DATATYPE_SHORT_FLOAT_COMPLEX:
        return (leaf_t){.element = ORIEL_HALF_COMPLEX, .size = size};
#endif
    case OPAL_DATATYPE_FLOAT_COMPLEX:
        return (leaf_t){.element = ORIEL_FLOAT_COMPLEX, .size = size};
    case OPAL_DATATYPE_DOUBLE_COMPLEX:
        return (leaf_t){.element = ORIEL_DOUBLE_COMPLEX, .size = size};
    case OPAL_DATATYPE_LONG_DOUBLE_COMPLEX:
        return (leaf_t){.element = ORIEL_LONG_DOUBLE_COMPLEX, .size = size};
    default:
        return byte_leaf;
    }
}

static leaf_t leaf_of(const ompi_datatype_t *predefined)
{
    /* The types that their basic type does not describe. Open MPI's MPI_OFFSET is unsigned, and it
     * takes Fortran's 16-byte reals for long doubles even where the two formats differ. */
    static const struct {
        MPI_Datatype datatype;
        oriel_element_t element;
        enum { WHOLE, SPLIT, OPAQUE } form;
    } exceptions[] = {
        {MPI_OFFSET, ORIEL_INTEGER(MPI_Offset), WHOLE},
        {MPI_2INT, ORIEL_INT_INT, WHOLE},
        {MPI_SHORT_INT, ORIEL_SHORT_INT, SPLIT},
        {MPI_LONG_INT, ORIEL_LONG_INT, SPLIT},
        {MPI_FLOAT_INT, ORIEL_FLOAT_INT, SPLIT},
        {MPI_DOUBLE_INT, ORIEL_DOUBLE_INT, SPLIT},
        {MPI_LONG_DOUBLE_INT, ORIEL_LONG_DOUBLE_INT, SPLIT},
        {MPI_2REAL, ORIEL_FLOAT_FLOAT, WHOLE},
        {MPI_2DOUBLE_PRECISION, ORIEL_DOUBLE_DOUBLE, WHOLE},
        {MPI_2INTEGER, ORIEL_INT_INT, WHOLE},
        {(MPI_Datatype)&ompi_mpi_real16, ORIEL_QUAD, WHOLE},
        {(MPI_Datatype)&ompi_mpi_complex32, ORIEL_QUAD_COMPLEX, WHOLE},
        {MPI_2COMPLEX, ORIEL_QUAD, OPAQUE},
        {MPI_2DOUBLE_COMPLEX, ORIEL_QUAD_COMPLEX, OPAQUE},
    };
    if (predefined == NULL) {
        return byte_leaf;
    }
    leaf_t leaf = basic_leaf(&predefined->super);
    for (size_t i = 0; i < sizeof(exceptions) / sizeof(exceptions[0]); i++) {
        if (exceptions[i].datatype == predefined) {
            leaf = (leaf_t){exceptions[i].element, (uint16_t)predefined->super.size,
                            exceptions[i].form == SPLIT, exceptions[i].form == OPAQUE};
        }
    }

    /* Open MPI may have been built for Fortran types of other sizes than the usual. */
    size_t size = 0;
    (void)oriel_datatype_size(oriel_datatype_of(leaf.element), &size);
    return size == predefined->super.size ? leaf : byte_leaf;
}

static size_t leaves_in(const leaf_t *leaf, const ddt_elem_desc_t *block)
{
    if (leaf->split) {
        return block->common.type == MPI_INT->super.id ? 0 : block->blocklen;
    }
    size_t size = opal_datatype_basicDatatypes[block->common.type]->size;
    /* The usual case does without the division, which is slow. */
    return size == leaf->size ? block->blocklen : block->blocklen * size / leaf->size;
}

static void add_part(parts_t *parts, size_t length, ptrdiff_t offset, const oriel_datatype_t *item)
{
    parts->lengths[parts->count] = length;
    parts->offsets[parts->count] = offset;
    parts->items[parts->count] = item;
    parts->count++;
}

static oriel_status_t add_vector(parts_t *parts, ptrdiff_t offset, size_t count, size_t length,
                                 ptrdiff_t stride, const oriel_datatype_t *item)
{
    oriel_datatype_t *vector = NULL;
    oriel_status_t status = oriel_datatype_vector(count, length, stride, item, &vector);
    if (status == ORIEL_OK) {
        parts->made[parts->made_count++] = vector;
        add_part(parts, 1, offset, vector);
    }
    return status;
}

static oriel_status_t add_block(parts_t *parts, const leaf_t *leaf, const ddt_elem_desc_t *block)
{
    const oriel_datatype_t *item = oriel_datatype_of(leaf->element);
    size_t length = leaves_in(leaf, block);
    if (length == 0) {
        return ORIEL_OK;
    }
    if (block->count == 1) {
        add_part(parts, length, block->disp, item);
        return ORIEL_OK;
    }
    return add_vector(parts, block->disp, block->count, length, block->extent, item);
}

static oriel_status_t join_parts(parts_t *parts, const leaf_t *leaf, oriel_datatype_t **type_p)
{
    if (parts->made_count == 0) {
        return oriel_datatype_indexed(parts->count, parts->lengths, parts->offsets,
                                      oriel_datatype_of(leaf->element), type_p);
    }
    if (parts->count == 1 && parts->offsets[0] == 0) {
        *type_p = parts->made[--parts->made_count];
        return ORIEL_OK;
    }
    return oriel_datatype_struct(parts->count, parts->lengths, parts->offsets, parts->items,
                                 type_p);
}

static bool parts_init(parts_t *parts, size_t capacity)
{
    bool few = capacity <= FEW_PARTS;
    parts->count = 0;
    parts->made_count = 0;
    parts->lengths = few ? parts->few.lengths : malloc(capacity * sizeof(size_t));
    parts->offsets = few ? parts->few.offsets : malloc(capacity * sizeof(ptrdiff_t));
    parts->items = few ? parts->few.items : malloc(capacity * sizeof(oriel_datatype_t *));
    parts->made = few ? parts->few.made : malloc(capacity * sizeof(oriel_datatype_t *));
    return parts->lengths != NULL && parts->offsets != NULL && parts->items != NULL &&
           parts->made != NULL;
}

static void parts_release(parts_t *parts)
{
    for (size_t i = 0; i < parts->made_count; i++) {
        (void)oriel_datatype_free(parts->made[i]);
    }
    if (parts->lengths != parts->few.lengths) {
        free(parts->made);
        free(parts->items);
        free(parts->offsets);
        free(parts->lengths);
    }
}

/* A loop repeats at least twice, so the recursion is no deeper than a size has bits. */
static oriel_status_t convert_list(const leaf_t *leaf, const dt_elem_desc_t *list, size_t count,
                                   oriel_datatype_t **type_p)
{
    parts_t parts;
    oriel_status_t status = parts_init(&parts, count) ? ORIEL_OK : ORIEL_ERR_NO_MEMORY;
    for (size_t i = 0; i < count && status == ORIEL_OK; i++) {
        if (list[i].elem.common.type != OPAL_DATATYPE_LOOP) {
            status = add_block(&parts, leaf, &list[i].elem);
            continue;
        }
        /* The items of a loop are its body and an end mark. */
        const ddt_loop_desc_t *loop = &list[i].loop;
        oriel_datatype_t *body = NULL;
        status = convert_list(leaf, &list[i + 1], loop->items - 1, &body);
        if (status == ORIEL_OK) {
            status = add_vector(&parts, 0, loop->loops, 1, loop->extent, body);
            (void)oriel_datatype_free(body);
        }
        i += loop->items;
    }
    if (status == ORIEL_OK) {
        status = join_parts(&parts, leaf, type_p);
    }
    parts_release(&parts);
    return status;
}

static oriel_status_t convert_layout(const leaf_t *leaf, const opal_datatype_t *source,
                                     oriel_datatype_t **type_p)
{
    /* Neither has a list. A predefined type comes here only if it is made of bytes. */
    if (source->size == 0 || (source->flags & OPAL_DATATYPE_FLAG_PREDEFINED) != 0) {
        return oriel_datatype_contiguous(source->size, oriel_datatype_of(leaf->element), type_p);
    }
    oriel_datatype_t *data = NULL;
    oriel_status_t status = convert_list(leaf, source->desc.desc, source->desc.used, &data);
    if (status != ORIEL_OK) {
        return status;
    }
    ptrdiff_t lower_bound = 0;
    ptrdiff_t extent = 0;
    (void)oriel_datatype_extent(data, &lower_bound, &extent);
    if (lower_bound == source->lb && extent == source->ub - source->lb) {
        *type_p = data;
        return ORIEL_OK;
    }
    status = oriel_datatype_resized(data, source->lb, source->ub - source->lb, type_p);
    (void)oriel_datatype_free(data);
    return status;
}

/* Whether @p datatype is @p predefined or a mere copy of it. */
static bool same_shape(const opal_datatype_t *datatype, const opal_datatype_t *predefined)
{
    return datatype->size == predefined->size && datatype->true_lb == 0 &&
           datatype->ub - datatype->lb == predefined->ub;
}

oriel_status_t osc_type_convert(ompi_datatype_t *datatype, osc_type_t *type_p)
{
    const ompi_datatype_t *predefined =
        ompi_datatype_get_single_predefined_type_from_args(datatype);
    leaf_t leaf = leaf_of(predefined);
    *type_p = (osc_type_t){
        .layout = oriel_datatype_of(leaf.element), .element = leaf.element, .opaque = leaf.opaque};
    if (predefined != NULL && !leaf.opaque && leaf.size == predefined->super.size &&
        same_shape(&datatype->super, &predefined->super)) {
        return ORIEL_OK;
    }
    oriel_status_t status = convert_layout(&leaf, &datatype->super, &type_p->owned);
    type_p->layout = type_p->owned;
    return status;
}

oriel_status_t osc_type_convert_to_bytes(const ompi_datatype_t *datatype, oriel_datatype_t **type_p)
{
    return convert_layout(&byte_leaf, &datatype->super, type_p);
}
