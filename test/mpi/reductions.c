/* Each predefined operation on each predefined type that it applies to, C's and Fortran's. */
#include "../support/reals.h"
#include "harness.h"

#include <float.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

enum { COUNT = 100, WIDEST = 32, BYTES = COUNT * WIDEST, GAP_BYTE = 0x5A };

/* What a type is, which decides both its values and its operations. */
typedef enum kind {
    SIGNED = 1 << 0,
    UNSIGNED = 1 << 1,
    FORTRAN_INTEGER = 1 << 2,
    REAL = 1 << 3,
    COMPLEX = 1 << 4,
    LOGICAL = 1 << 5,
    BYTE = 1 << 6,
    INTEGER_AND_INT = 1 << 7,
    REAL_AND_INT = 1 << 8,
    TWO_REALS = 1 << 9,
    OPAQUE = 1 << 10,

    C_INTEGER = SIGNED | UNSIGNED,
    INTEGER = C_INTEGER | FORTRAN_INTEGER,
    PAIR = INTEGER_AND_INT | REAL_AND_INT | TWO_REALS,
    ANY = (OPAQUE << 1) - 1
} kind_t;

typedef struct typed {
    MPI_Datatype datatype;
    kind_t kind;
} typed_t;

static const typed_t types[] = {
    {MPI_SIGNED_CHAR, SIGNED},
    {MPI_SHORT, SIGNED},
    {MPI_INT, SIGNED},
    {MPI_LONG, SIGNED},
    {MPI_LONG_LONG, SIGNED},
    {MPI_INT8_T, SIGNED},
    {MPI_INT16_T, SIGNED},
    {MPI_INT32_T, SIGNED},
    {MPI_INT64_T, SIGNED},
    {MPI_AINT, SIGNED},
    {MPI_COUNT, SIGNED},
    {MPI_OFFSET, SIGNED},
    {MPI_UNSIGNED_CHAR, UNSIGNED},
    {MPI_UNSIGNED_SHORT, UNSIGNED},
    {MPI_UNSIGNED, UNSIGNED},
    {MPI_UNSIGNED_LONG, UNSIGNED},
    {MPI_UNSIGNED_LONG_LONG, UNSIGNED},
    {MPI_UINT8_T, UNSIGNED},
    {MPI_UINT16_T, UNSIGNED},
    {MPI_UINT32_T, UNSIGNED},
    {MPI_UINT64_T, UNSIGNED},
    {MPI_INTEGER, FORTRAN_INTEGER},
    {MPI_INTEGER1, FORTRAN_INTEGER},
    {MPI_INTEGER2, FORTRAN_INTEGER},
    {MPI_INTEGER4, FORTRAN_INTEGER},
    {MPI_INTEGER8, FORTRAN_INTEGER},
    {MPI_FLOAT, REAL},
    {MPI_DOUBLE, REAL},
    {MPI_LONG_DOUBLE, REAL},
    {MPI_REAL, REAL},
    {MPI_DOUBLE_PRECISION, REAL},
    {MPI_REAL4, REAL},
    {MPI_REAL8, REAL},
    {MPI_REAL16, REAL},
#ifdef MPI_REAL2
    {MPI_REAL2, REAL},
#endif
#ifdef MPI_COMPLEX4
    {MPI_COMPLEX4, COMPLEX},
#endif
/* MPICH 4.0 gives a type that is derived from it the size 0. */
#if defined(MPIX_C_FLOAT16) && !IS_MPICH_4
    {MPIX_C_FLOAT16, REAL},
#endif
#ifdef MPIX_SHORT_FLOAT
    {MPIX_SHORT_FLOAT, REAL},
    {MPIX_C_SHORT_FLOAT_COMPLEX, COMPLEX},
    {MPIX_CXX_SHORT_FLOAT_COMPLEX, COMPLEX},
#endif
    {MPI_C_FLOAT_COMPLEX, COMPLEX},
    {MPI_C_DOUBLE_COMPLEX, COMPLEX},
    {MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX},
    {MPI_CXX_FLOAT_COMPLEX, COMPLEX},
    {MPI_CXX_DOUBLE_COMPLEX, COMPLEX},
    {MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX},
    {MPI_COMPLEX, COMPLEX},
    {MPI_DOUBLE_COMPLEX, COMPLEX},
    {MPI_COMPLEX8, COMPLEX},
    {MPI_COMPLEX16, COMPLEX},
    {MPI_COMPLEX32, COMPLEX},
    {MPI_C_BOOL, LOGICAL},
    {MPI_CXX_BOOL, LOGICAL},
    {MPI_LOGICAL, LOGICAL},
#ifdef MPI_LOGICAL1
    {MPI_LOGICAL1, LOGICAL},
    {MPI_LOGICAL2, LOGICAL},
    {MPI_LOGICAL4, LOGICAL},
    {MPI_LOGICAL8, LOGICAL},
#endif
    {MPI_BYTE, BYTE},
    {MPI_2INT, INTEGER_AND_INT},
    {MPI_2INTEGER, INTEGER_AND_INT},
    {MPI_SHORT_INT, INTEGER_AND_INT},
    {MPI_LONG_INT, INTEGER_AND_INT},
    {MPI_FLOAT_INT, REAL_AND_INT},
    {MPI_DOUBLE_INT, REAL_AND_INT},
    {MPI_LONG_DOUBLE_INT, REAL_AND_INT},
    {MPI_2REAL, TWO_REALS},
    {MPI_2DOUBLE_PRECISION, TWO_REALS},
    {MPI_CHAR, OPAQUE},
    {MPI_WCHAR, OPAQUE},
    {MPI_CHARACTER, OPAQUE},
    {MPI_PACKED, OPAQUE},
#ifdef MPI_2COMPLEX
    {MPI_2COMPLEX, OPAQUE},
    {MPI_2DOUBLE_COMPLEX, OPAQUE},
#endif
};

static const struct {
    MPI_Op op;
    unsigned kinds;
} operations[] = {
    {MPI_SUM, INTEGER | REAL | COMPLEX},
    {MPI_PROD, INTEGER | REAL | COMPLEX},
    {MPI_MIN, INTEGER | REAL},
    {MPI_MAX, INTEGER | REAL},
    {MPI_LAND, C_INTEGER | LOGICAL},
    {MPI_LOR, C_INTEGER | LOGICAL},
    {MPI_LXOR, C_INTEGER | LOGICAL},
    {MPI_BAND, INTEGER | BYTE},
    {MPI_BOR, INTEGER | BYTE},
    {MPI_BXOR, INTEGER | BYTE},
    {MPI_MINLOC, PAIR},
    {MPI_MAXLOC, PAIR},
    {MPI_REPLACE, ANY},
    {MPI_NO_OP, ANY},
};

/* An element of any type, as small whole numbers: a value, and an imaginary part or an index. */
typedef struct value {
    int first;
    int second;
} value_t;

static value_t sample(kind_t kind, int seed)
{
    return (value_t){kind == LOGICAL ? seed % 3 == 0 : seed * 7 % 11 - 5, seed * 5 % 7};
}

static bool less(kind_t kind, int a, int b)
{
    return kind == UNSIGNED ? (unsigned)a < (unsigned)b : a < b;
}

static value_t select_value(MPI_Op op, kind_t kind, value_t old, value_t operand)
{
    if (old.first == operand.first) {
        return old.second < operand.second ? old : operand;
    }
    bool wants_less = op == MPI_MIN || op == MPI_MINLOC;
    return less(kind, old.first, operand.first) == wants_less ? old : operand;
}

static value_t combine(MPI_Op op, kind_t kind, value_t old, value_t operand)
{
    int a = old.first;
    int b = operand.first;
    int imaginary_product = kind == COMPLEX ? old.second * operand.second : 0;
    const struct {
        MPI_Op op;
        value_t result;
    } results[] = {
        {MPI_SUM, {a + b, old.second + operand.second}},
        {MPI_PROD, {a * b - imaginary_product, a * operand.second + b * old.second}},
        {MPI_LAND, {a && b, 0}},
        {MPI_LOR, {a || b, 0}},
        {MPI_LXOR, {!a != !b, 0}},
        {MPI_BAND, {a & b, 0}},
        {MPI_BOR, {a | b, 0}},
        {MPI_BXOR, {a ^ b, 0}},
        {MPI_REPLACE, operand},
        {MPI_NO_OP, old},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (results[i].op == op) {
            return results[i].result;
        }
    }
    return select_value(op, kind, old, operand);
}

/* The size does not tell a quad from a long double. */
typedef enum format { TWOS_COMPLEMENT, FLOATING, QUAD } format_t;

static format_t format_of(const typed_t *type)
{
    if (type->datatype == MPI_REAL16 || type->datatype == MPI_COMPLEX32) {
        return QUAD;
    }
    return type->kind & (REAL | COMPLEX | REAL_AND_INT | TWO_REALS) ? FLOATING : TWOS_COMPLEMENT;
}

/* Stores @p number in the @p size bytes at @p at, or with @p verify checks that it is there. */
static void visit_number(char *at, size_t size, format_t format, int number, bool verify)
{
    bool real = format != TWOS_COMPLEMENT;
    if (format == QUAD) {
        CHECK(!verify || *(binary128_t *)at == number);
        *(binary128_t *)at = number;
    } else if (real && size == sizeof(uint16_t)) {
        CHECK(!verify || half_value(*(uint16_t *)at) == number);
        *(uint16_t *)at = half_nearest(number);
    } else if (real && size == sizeof(float)) {
        CHECK(!verify || *(float *)at == (float)number);
        *(float *)at = (float)number;
    } else if (real && size == sizeof(double)) {
        CHECK(!verify || *(double *)at == number);
        *(double *)at = number;
    } else if (real) {
        CHECK(!verify || *(long double *)at == number);
        *(long double *)at = number;
    } else {
        /* The low bytes of a wider integer, on a little-endian machine. */
        const int64_t wide[WIDEST / 8] = {number, number, number, number};
        CHECK(!verify || memcmp(at, wide, size) == 0);
        memcpy(at, wide, size);
    }
}

static void visit(const typed_t *type, char *buffer, int index, value_t value, bool verify)
{
    int data_size = 0;
    MPI_Aint lower = 0;
    MPI_Aint extent = 0;
    MPI_Type_size(type->datatype, &data_size);
    MPI_Type_get_extent(type->datatype, &lower, &extent);
    char *at = buffer + index * extent;
    size_t size = (size_t)data_size;
    format_t format = format_of(type);
    if (type->kind & (COMPLEX | TWO_REALS)) {
        visit_number(at, size / 2, format, value.first, verify);
        visit_number(at + size / 2, size / 2, format, value.second, verify);
    } else if (type->kind & PAIR) {
        visit_number(at, size - sizeof(int), format, value.first, verify);
        visit_number(at + extent / 2, sizeof(int), TWOS_COMPLEMENT, value.second, verify);
        CHECK(extent / 2 == sizeof(int) || at[extent - 1] == GAP_BYTE);
    } else {
        visit_number(at, size, format, value.first, verify);
    }
}

/* The first element goes by fetch-and-op, the rest by get-accumulate and a derived type. */
static void check_operation(const fixture_t *f, const typed_t *type, MPI_Op op)
{
    static _Alignas(max_align_t) char operands[BYTES];
    static _Alignas(max_align_t) char fetched[BYTES];
    memset(operands, GAP_BYTE, BYTES);
    memset(fetched, GAP_BYTE, BYTES);
    memset(f->base, GAP_BYTE, BYTES);
    for (int i = 0; i < COUNT; i++) {
        visit(type, f->base, i, sample(type->kind, i), false);
        visit(type, operands, i, sample(type->kind, i / 2 + 3), false);
    }
    MPI_Datatype rest = MPI_DATATYPE_NULL;
    MPI_Type_indexed(1, (int[]){COUNT - 1}, (int[]){1}, type->datatype, &rest);
    MPI_Type_commit(&rest);

    MPI_Aint disp = f->starts[f->right];
    MPI_Win_fence(0, f->win);
    MPI_Fetch_and_op(operands, fetched, type->datatype, f->right, disp, op, f->win);
    MPI_Get_accumulate(operands, 1, rest, fetched, 1, rest, f->right, disp, 1, rest, op, f->win);
    MPI_Type_free(&rest);
    MPI_Win_fence(0, f->win);

    for (int i = 0; i < COUNT; i++) {
        value_t old = sample(type->kind, i);
        visit(type, fetched, i, old, true);
        visit(type, f->base, i, combine(op, type->kind, old, sample(type->kind, i / 2 + 3)), true);
    }
}

static void check_type(const fixture_t *f, const typed_t *type)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    MPI_Type_get_name(type->datatype, name, &length);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (operations[i].kinds & type->kind) {
            describe("operation %zu on %s", i, name);
            check_operation(f, type, operations[i].op);
        }
    }
}

static void predefined_types(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_ALLOCATE, BYTES);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (has_type(types[i].datatype)) {
            check_type(&f, &types[i]);
        }
    }

    typed_t by_precision[] = {{.kind = FORTRAN_INTEGER},
                              {.kind = REAL},
                              {.kind = COMPLEX},
                              {.kind = REAL},
                              {.kind = COMPLEX}};
    MPI_Type_create_f90_integer(4, &by_precision[0].datatype);
    MPI_Type_create_f90_real(10, MPI_UNDEFINED, &by_precision[1].datatype);
    MPI_Type_create_f90_complex(5, MPI_UNDEFINED, &by_precision[2].datatype);

    /* MPICH 4.0 has no type of long double's precision. */
    set_last_resort(MPI_ERRORS_RETURN);
    bool has_long = MPI_Type_create_f90_real(LDBL_DIG, MPI_UNDEFINED, &by_precision[3].datatype) ==
                        MPI_SUCCESS &&
                    MPI_Type_create_f90_complex(LDBL_DIG, MPI_UNDEFINED,
                                                &by_precision[4].datatype) == MPI_SUCCESS;
    set_last_resort(MPI_ERRORS_ARE_FATAL);
    for (size_t i = 0; i < COUNT_OF(by_precision) - (has_long ? 0 : 2); i++) {
        check_type(&f, &by_precision[i]);
    }
    fixture_close(&f);
}

const test_case_t reduction_cases[] = {
    {"predefined_types", predefined_types, 0, false},
    {0},
};
