/* The datatypes of single elements. */
#include "datatype/datatype.h"
#include "datatype/element_table.h"
#include "datatype/layout.h"

#define INDEX_OFFSET(name) offsetof(struct oriel_pair_##name, index)

/* A row of `head` bytes, and one of `tail` bytes at `offset`, which it takes in if they adjoin. */
#define LAYOUT(head, offset, tail)                                                                 \
    &(const oriel_layout_t)                                                                        \
    {                                                                                              \
        .size = (head) + (tail), .count = (offset) == (head) ? 1 : 2,                              \
        .runs = (const oriel_run_t[]){{0, (head) + ((offset) == (head) ? (tail) : 0), 1, 0},       \
                                      {offset, tail, 1, 0}},                                       \
        .starts = (const size_t[]){0, head},                                                       \
    }

#define PREDEFINED(name, type, head, offset, tail)                                                 \
    [ORIEL_##name] = {                                                                             \
        .size = (head) + (tail),                                                                   \
        .extent = sizeof(type),                                                                    \
        .span = {0, (offset) + (tail)},                                                            \
        .element = ORIEL_##name,                                                                   \
        .contiguous = (offset) == (head),                                                          \
        .alignment = _Alignof(type),                                                               \
        .layout = LAYOUT(head, offset, tail),                                                      \
    },

#define SCALAR(name, type, kind, twin, unused) PREDEFINED(name, type, sizeof(type), sizeof(type), 0)
#define PAIR(name, value_type, index_type)                                                         \
    PREDEFINED(name, struct oriel_pair_##name, sizeof(value_type), INDEX_OFFSET(name),             \
               sizeof(index_type))

const oriel_datatype_t oriel_predefined_types[ORIEL_ELEMENT_COUNT] = {ORIEL_SCALARS(SCALAR, )
                                                                          ORIEL_PAIRS(PAIR)};

const oriel_datatype_t *oriel_datatype_of(oriel_element_t element)
{
    return (unsigned)element < ORIEL_ELEMENT_COUNT ? oriel_datatype_predefined(element) : NULL;
}
