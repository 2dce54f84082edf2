#include "mpi/predefined.h"

#include <float.h>
#include <string.h>

/* The types whose size varies are listed by their narrowest element. */
#define SIGNED ORIEL_INT8
#define UNSIGNED ORIEL_UINT8
#define REAL ORIEL_HALF
#define COMPLEX ORIEL_HALF_COMPLEX
#define REAL_PAIR ORIEL_FLOAT_FLOAT

static const struct {
    MPI_Datatype datatype;
    oriel_element_t element;
} standard_types[] = {
    {MPI_DOUBLE, ORIEL_DOUBLE},
    {MPI_FLOAT, ORIEL_FLOAT},
    {MPI_LONG_DOUBLE, ORIEL_LONG_DOUBLE},
    {MPI_BYTE, UNSIGNED},
    {MPI_PACKED, UNSIGNED},
    {MPI_CHAR, SIGNED},
    {MPI_WCHAR, SIGNED},
    {MPI_INT, SIGNED},
    {MPI_LONG, SIGNED},
    {MPI_LONG_LONG, SIGNED},
    {MPI_SHORT, SIGNED},
    {MPI_SIGNED_CHAR, SIGNED},
    {MPI_AINT, SIGNED},
    {MPI_OFFSET, SIGNED},
    {MPI_COUNT, SIGNED},
    {MPI_INT8_T, SIGNED},
    {MPI_INT16_T, SIGNED},
    {MPI_INT32_T, SIGNED},
    {MPI_INT64_T, SIGNED},
    {MPI_UNSIGNED, UNSIGNED},
    {MPI_UNSIGNED_LONG, UNSIGNED},
    {MPI_UNSIGNED_LONG_LONG, UNSIGNED},
    {MPI_UNSIGNED_SHORT, UNSIGNED},
    {MPI_UNSIGNED_CHAR, UNSIGNED},
    {MPI_UINT8_T, UNSIGNED},
    {MPI_UINT16_T, UNSIGNED},
    {MPI_UINT32_T, UNSIGNED},
    {MPI_UINT64_T, UNSIGNED},
    {MPI_C_BOOL, ORIEL_BOOL},
    {MPI_CXX_BOOL, ORIEL_BOOL},
    {MPI_C_FLOAT_COMPLEX, COMPLEX},
    {MPI_CXX_FLOAT_COMPLEX, COMPLEX},
    {MPI_C_DOUBLE_COMPLEX, COMPLEX},
    {MPI_CXX_DOUBLE_COMPLEX, COMPLEX},
    {MPI_C_LONG_DOUBLE_COMPLEX, ORIEL_LONG_DOUBLE_COMPLEX},
    {MPI_CXX_LONG_DOUBLE_COMPLEX, ORIEL_LONG_DOUBLE_COMPLEX},
    {MPI_2INT, ORIEL_INT_INT},
    {MPI_SHORT_INT, ORIEL_SHORT_INT},
    {MPI_LONG_INT, ORIEL_LONG_INT},
    {MPI_FLOAT_INT, ORIEL_FLOAT_INT},
    {MPI_DOUBLE_INT, ORIEL_DOUBLE_INT},
    {MPI_LONG_DOUBLE_INT, ORIEL_LONG_DOUBLE_INT},
    {MPI_INTEGER, SIGNED},
    {MPI_LOGICAL, SIGNED},
    {MPI_CHARACTER, SIGNED},
    {MPI_REAL, REAL},
    {MPI_DOUBLE_PRECISION, REAL},
    {MPI_COMPLEX, COMPLEX},
    {MPI_DOUBLE_COMPLEX, COMPLEX},
    {MPI_2INTEGER, ORIEL_INT_INT},
    {MPI_2REAL, REAL_PAIR},
    {MPI_2DOUBLE_PRECISION, REAL_PAIR},
};

/* The host may have types that the <mpi.h> of this build lacks, so these go by how names start. */
static const struct {
    const char *prefix;
    oriel_element_t element;
    bool opaque;
} optional_types[] = {
    {"MPI_INTEGER", SIGNED, false},
    {"MPI_LOGICAL", SIGNED, false},
    {"MPI_REAL", REAL, false},
    {"MPI_COMPLEX", COMPLEX, false},
    {"MPI_C_COMPLEX", COMPLEX, false},
    {"MPIX_C_FLOAT16", REAL, false},
    {"MPI_SHORT_FLOAT", REAL, false}, /* Open MPI names these without the X of their macros. */
    {"MPI_C_SHORT_FLOAT_COMPLEX", COMPLEX, false},
    {"MPI_CXX_SHORT_FLOAT_COMPLEX", COMPLEX, false},
    {"MPI_2COMPLEX", COMPLEX, true},
    {"MPI_2DOUBLE_COMPLEX", COMPLEX, true},
};

static oriel_element_t listed_element(MPI_Datatype datatype, bool *opaque)
{
    for (size_t i = 0; i < OSC_COUNT_OF(standard_types); i++) {
        if (standard_types[i].datatype == datatype) {
            return standard_types[i].element;
        }
    }
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length = 0;
    (void)PMPI_Type_get_name(datatype, name, &length);
    for (size_t i = 0; i < OSC_COUNT_OF(optional_types); i++) {
        if (strncmp(name, optional_types[i].prefix, strlen(optional_types[i].prefix)) == 0) {
            *opaque = optional_types[i].opaque;
            return optional_types[i].element;
        }
    }
    return ORIEL_BYTE;
}

/* Whether the precision and range that a Fortran type was made for need just a long double. */
static bool needs_long_double(MPI_Datatype datatype)
{
    int asked[2] = {0};
    MPI_Aint no_address = 0;
    MPI_Datatype no_type = MPI_DATATYPE_NULL;
    (void)PMPI_Type_get_contents(datatype, 2, 0, 0, asked, &no_address, &no_type);
    return (asked[0] > DBL_DIG || asked[1] >= DBL_MAX_10_EXP) && asked[0] <= LDBL_DIG &&
           asked[1] < LDBL_MAX_10_EXP;
}

/* Fortran's other reals of 16 bytes are binary128, even where long double is another format. */
static oriel_element_t widened(oriel_element_t element)
{
    static const oriel_element_t next[ORIEL_QUAD_COMPLEX + 1] = {
        [ORIEL_INT8] = ORIEL_INT16,
        [ORIEL_INT16] = ORIEL_INT32,
        [ORIEL_INT32] = ORIEL_INT64,
        [ORIEL_UINT8] = ORIEL_UINT16,
        [ORIEL_UINT16] = ORIEL_UINT32,
        [ORIEL_UINT32] = ORIEL_UINT64,
        [ORIEL_HALF] = ORIEL_FLOAT,
        [ORIEL_FLOAT] = ORIEL_DOUBLE,
        [ORIEL_DOUBLE] = ORIEL_QUAD,
        [ORIEL_HALF_COMPLEX] = ORIEL_FLOAT_COMPLEX,
        [ORIEL_FLOAT_COMPLEX] = ORIEL_DOUBLE_COMPLEX,
        [ORIEL_DOUBLE_COMPLEX] = ORIEL_QUAD_COMPLEX,
        [ORIEL_FLOAT_FLOAT] = ORIEL_DOUBLE_DOUBLE,
    };
    return next[element];
}

oriel_element_t osc_element_of(MPI_Datatype datatype, int combiner, size_t size, bool *opaque)
{
    *opaque = false;
    oriel_element_t element = ORIEL_BYTE;
    if (combiner == MPI_COMBINER_NAMED) {
        element = listed_element(datatype, opaque);
    } else if (combiner == MPI_COMBINER_F90_INTEGER) {
        element = SIGNED;
    } else if (combiner == MPI_COMBINER_F90_REAL) {
        element = needs_long_double(datatype) ? ORIEL_LONG_DOUBLE : REAL;
    } else if (combiner == MPI_COMBINER_F90_COMPLEX) {
        element = needs_long_double(datatype) ? ORIEL_LONG_DOUBLE_COMPLEX : COMPLEX;
    }
    for (size_t its_size = 0; element != ORIEL_BYTE; element = widened(element)) {
        (void)oriel_datatype_size(oriel_datatype_of(element), &its_size);
        if (its_size == size) {
            break;
        }
    }
    return element;
}
