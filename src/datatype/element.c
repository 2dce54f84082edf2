#include "datatype/element.h"

#include "datatype/element_table.h"

#include <float.h>
#include <string.h>

#define SCALAR_INFO(element, type, kind, twin, unused)                                             \
    [ORIEL_##element] = {                                                                          \
        .name = "ORIEL_" #element,                                                                 \
        .size = sizeof(type),                                                                      \
        .swappable =                                                                               \
            ORIEL_##element != ORIEL_LONG_DOUBLE && ORIEL_##element != ORIEL_LONG_DOUBLE_COMPLEX,  \
    },

#define PAIR_INFO(element, value_type, index_type)                                                 \
    [ORIEL_##element] = {                                                                          \
        .name = "ORIEL_" #element,                                                                 \
        .size = sizeof(value_type) + sizeof(index_type),                                           \
        .padded = sizeof(value_type) + sizeof(index_type) < sizeof(struct oriel_pair_##element),   \
        .swappable =                                                                               \
            sizeof(value_type) + sizeof(index_type) == sizeof(struct oriel_pair_##element),        \
    },

const oriel_element_info_t oriel_elements[ORIEL_ELEMENT_COUNT] = {ORIEL_SCALARS(SCALAR_INFO, )
                                                                      ORIEL_PAIRS(PAIR_INFO)};

void oriel_elements_clear_padding(oriel_element_t element, char *packed, size_t size)
{
    enum { X87_DIGITS = 64, X87_BYTES = 10 };
    const size_t used = LDBL_MANT_DIG == X87_DIGITS ? X87_BYTES : sizeof(long double);
    if (element != ORIEL_LONG_DOUBLE && element != ORIEL_LONG_DOUBLE_COMPLEX &&
        element != ORIEL_LONG_DOUBLE_INT) {
        return;
    }
    size_t stride =
        element == ORIEL_LONG_DOUBLE_INT ? oriel_elements[element].size : sizeof(long double);
    for (size_t at = 0; at < size; at += stride) {
        memset(packed + at + used, 0, sizeof(long double) - used);
    }
}

const char *oriel_op_name(oriel_op_t op)
{
    static const char *const names[ORIEL_OP_COUNT] = {
        [ORIEL_OP_REPLACE] = "ORIEL_OP_REPLACE", [ORIEL_OP_NO_OP] = "ORIEL_OP_NO_OP",
        [ORIEL_OP_SUM] = "ORIEL_OP_SUM",         [ORIEL_OP_PROD] = "ORIEL_OP_PROD",
        [ORIEL_OP_MIN] = "ORIEL_OP_MIN",         [ORIEL_OP_MAX] = "ORIEL_OP_MAX",
        [ORIEL_OP_LAND] = "ORIEL_OP_LAND",       [ORIEL_OP_LOR] = "ORIEL_OP_LOR",
        [ORIEL_OP_LXOR] = "ORIEL_OP_LXOR",       [ORIEL_OP_BAND] = "ORIEL_OP_BAND",
        [ORIEL_OP_BOR] = "ORIEL_OP_BOR",         [ORIEL_OP_BXOR] = "ORIEL_OP_BXOR",
        [ORIEL_OP_MINLOC] = "ORIEL_OP_MINLOC",   [ORIEL_OP_MAXLOC] = "ORIEL_OP_MAXLOC",
    };
    return names[op];
}
