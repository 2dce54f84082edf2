/* A datatype's shape is the content of Open MPI's description, which is quicker to read than the
 * arguments of its constructors. Its structs have padding, and cannot be compared as they are. */
#include "host.h"
#include "mpi/door.h"

enum { WORDS_PER_ITEM = 4 };

static inline void add_item(osc_shape_t *shape, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    uint64_t *words = &shape->words[shape->count];
    words[0] = a;
    words[1] = b;
    words[2] = c;
    words[3] = d;
    shape->count += WORDS_PER_ITEM;
}

/* Most of an attribute's cost is the table that a datatype's first attribute makes. */
static bool goes_by_shape(ompi_datatype_t *datatype, const osc_shape_t *shape)
{
    return !ompi_datatype_is_predefined(datatype) &&
           datatype->super.desc.used < OSC_COUNT_OF(shape->words) / WORDS_PER_ITEM &&
           __atomic_load_n(&datatype->d_keyhash, __ATOMIC_RELAXED) == NULL;
}

bool door_take_shape(MPI_Datatype datatype, osc_shape_t *shape)
{
    if (!goes_by_shape(datatype, shape)) {
        return false;
    }
    const opal_datatype_t *source = &datatype->super;
    uintptr_t predefined = (uintptr_t)ompi_datatype_get_single_predefined_type_from_args(datatype);
    add_item(shape, predefined, source->size, (uint64_t)source->lb, (uint64_t)source->ub);
    for (size_t i = 0; i < source->desc.used; i++) {
        const ddt_elem_desc_t *block = &source->desc.desc[i].elem;
        const ddt_loop_desc_t *loop = &source->desc.desc[i].loop;
        uint64_t kind = block->common.type;
        if (kind == OPAL_DATATYPE_LOOP) {
            add_item(shape, kind, loop->loops, (uint64_t)loop->extent, loop->items);
        } else if (kind != OPAL_DATATYPE_END_LOOP) {
            add_item(shape, kind | (uint64_t)block->count << 16, block->blocklen,
                     (uint64_t)block->extent, (uint64_t)block->disp);
        }
    }
    return true;
}
