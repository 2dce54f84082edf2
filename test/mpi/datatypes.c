/* Derived datatypes. The host's own packing says where the data of each belongs. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

/* Types may reach to either side of the middle of an array of CELLS ints. */
enum { BYTES = INT_TYPE_BYTES, CELLS = BYTES / sizeof(int), MIDDLE = CELLS / 2, ITEMS = 2 };

static void number(int *cells, int first)
{
    for (int i = 0; i < CELLS; i++) {
        cells[i] = first + i;
    }
}

static void copy(const void *from, int from_count, MPI_Datatype from_type, void *to, int to_count,
                 MPI_Datatype to_type)
{
    static char packed[BYTES];
    int end = 0;
    int position = 0;
    MPI_Pack(from, from_count, from_type, packed, BYTES, &end, MPI_COMM_SELF);
    MPI_Unpack(packed, end, &position, to, to_count, to_type, MPI_COMM_SELF);
}

void check_int_type(const fixture_t *f, MPI_Datatype type)
{
    static int source[CELLS];
    static int sums[CELLS];
    static int expected[CELLS];
    static int fetched[CELLS];
    int size = 0;
    MPI_Type_commit(&type);
    MPI_Type_size(type, &size);
    int ints = ITEMS * size / (int)sizeof(int);
    number(source, 1);
    number(expected, -CELLS);
    number(fetched, -CELLS);
    number(f->base, -CELLS);
    for (int i = 0; i < ints; i++) {
        sums[i] = 2 * source[i];
    }
    copy(sums, ints, MPI_INT, &expected[MIDDLE], ITEMS, type);

    MPI_Aint disp = f->starts[f->right] + BYTES / 2;
    fixture_settle(f);
    MPI_Put(source, ints, MPI_INT, f->right, disp, ITEMS, type, f->win);
    MPI_Win_flush(f->right, f->win);
    MPI_Accumulate(source, ints, MPI_INT, f->right, disp, ITEMS, type, MPI_SUM, f->win);
    MPI_Win_flush(f->right, f->win);
    MPI_Get(&fetched[MIDDLE], ITEMS, type, f->right, disp, ITEMS, type, f->win);
    MPI_Type_free(&type);
    fixture_settle(f);
    CHECK(memcmp(f->base, expected, BYTES) == 0);
    CHECK(memcmp(fetched, expected, BYTES) == 0);
}

enum { CONSTRUCTORS = 14 };

/* Applies constructor @p which to @p item, such that no two of its items overlap. */
static MPI_Datatype construct(int which, MPI_Datatype item)
{
    MPI_Aint lower = 0;
    MPI_Aint step = 0;
    MPI_Type_get_extent(item, &lower, &step);
    const int lengths[] = {2, 0, 1};
    const int places[] = {3, 9, -1};
    const MPI_Aint offsets[] = {3 * step, 9 * step, -step};
    const MPI_Datatype items[] = {item, item, item};
    const int sizes[] = {3, 5};
    const int parts[] = {2, 2};
    const int starts[] = {1, 2};
    const int spreads[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    const int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    switch (which) {
    case 0:
        MPI_Type_dup(item, &type);
        break;
    case 1:
        MPI_Type_contiguous(3, item, &type);
        break;
    case 2:
        MPI_Type_vector(3, 2, 4, item, &type);
        break;
    case 3:
        MPI_Type_create_hvector(3, 1, -2 * step, item, &type);
        break;
    case 4:
        MPI_Type_indexed(3, lengths, places, item, &type);
        break;
    case 5:
        MPI_Type_create_hindexed(3, lengths, offsets, item, &type);
        break;
    case 6:
        MPI_Type_create_indexed_block(1, 1, places, item, &type);
        break;
    case 7:
        MPI_Type_create_hindexed_block(3, 2, offsets, item, &type);
        break;
    case 8:
        MPI_Type_create_struct(3, lengths, offsets, items, &type);
        break;
    case 9:
        MPI_Type_create_resized(item, lower - step, 3 * step, &type);
        break;
    case 10:
        MPI_Type_create_subarray(2, sizes, parts, starts, MPI_ORDER_C, item, &type);
        break;
    case 11:
        MPI_Type_create_subarray(2, sizes, parts, starts, MPI_ORDER_FORTRAN, item, &type);
        break;
    case 12:
        MPI_Type_create_darray(4, 0, 2, sizes, spreads, blocks, parts, MPI_ORDER_C, item, &type);
        break;
    default:
        MPI_Type_contiguous(0, item, &type);
        break;
    }
    return type;
}

/* Each constructor applied to each but the empty one, which Open MPI's darray refuses. A freed
 * type's address soon belongs to another layout. */
static void nested_constructors(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_CREATE, BYTES);
    MPI_Win_lock_all(0, f.win);
    for (int inner = 0; inner < CONSTRUCTORS - 1; inner++) {
        MPI_Datatype item = construct(inner, MPI_INT);
        for (int outer = 0; outer < CONSTRUCTORS; outer++) {
            describe("constructor %d of constructor %d", outer, inner);
            check_int_type(&f, construct(outer, item));
        }
        MPI_Type_free(&item);
    }
    MPI_Win_unlock_all(f.win);
    fixture_close(&f);
}

/* The rank's share is one item of a partial block, whose true lower bound MPICH gets wrong. */
static void darray_of_one_item(const fixture_t *f)
{
    MPI_Datatype item = construct(6, MPI_INT);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_darray(2, 1, 1, (int[]){3}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2},
                           (int[]){2}, MPI_ORDER_C, item, &type);
    MPI_Type_free(&item);
    check_int_type(f, type);
}

/* Deeper than Oriel's own constructors nest. */
static void deep_nesting(const fixture_t *f)
{
    MPI_Datatype type = construct(2, MPI_INT);
    for (int depth = 0; depth < 200; depth++) {
        MPI_Datatype outer = MPI_DATATYPE_NULL;
        MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){sizeof(int)}, type, &outer);
        MPI_Type_free(&type);
        type = outer;
    }
    check_int_type(f, type);
}

static void mixed_struct(const fixture_t *f)
{
    static int source[CELLS];
    static int expected[CELLS];
    const int lengths[] = {3, 2, 1, 2};
    const MPI_Aint offsets[] = {1, 8, 28, 32};
    const MPI_Datatype members[] = {MPI_CHAR, MPI_DOUBLE, MPI_SHORT, MPI_SHORT_INT};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_struct(4, lengths, offsets, members, &type);
    MPI_Type_commit(&type);
    number(source, 0x01020304);
    memset(expected, 0, BYTES);
    copy(source, 50, type, expected, 50, type);
    MPI_Put(source, 50, type, f->right, f->starts[f->right], 50, type, f->win);
    MPI_Type_free(&type);
    fixture_settle(f);
    CHECK(memcmp(f->base, expected, BYTES) == 0);
}

/* All ranks add to rank 0 from absolute addresses, then fetch into a buffer with gaps. */
static void absolute_addresses(const fixture_t *f)
{
    const double first = 1.0;
    static const double second = 2.0;
    MPI_Aint addresses[2];
    MPI_Get_address(&first, &addresses[0]);
    MPI_Get_address(&second, &addresses[1]);
    MPI_Datatype types[3];
    MPI_Type_create_hindexed_block(2, 1, addresses, MPI_DOUBLE, &types[0]);
    MPI_Type_create_indexed_block(2, 1, (int[]){5, 1}, MPI_DOUBLE, &types[1]);
    MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &types[2]);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        MPI_Type_commit(&types[i]);
    }
    MPI_Accumulate(MPI_BOTTOM, 1, types[0], 0, f->starts[0], 1, types[1], MPI_SUM, f->win);
    fixture_settle(f);
    double fetched[] = {-1.0, -1.0, -1.0};
    MPI_Get_accumulate(MPI_BOTTOM, 1, types[0], fetched, 1, types[2], 0, f->starts[0], 1, types[1],
                       MPI_MAX, f->win);
    MPI_Win_flush(0, f->win);
    CHECK(fetched[0] == f->size && fetched[1] == -1.0 && fetched[2] == 2.0 * f->size);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        MPI_Type_free(&types[i]);
    }
}

enum { MOST_BLOCKS = 1 << 17, SPREAD = 3 };

/* One int in each SPREAD, at no regular stride, so that the description grows with the count. */
static void check_blocks(const fixture_t *f, int count)
{
    int *places = allocate((size_t)count * sizeof(int));
    int *fetched = allocate((size_t)count * sizeof(int));
    for (int i = 0; i < count; i++) {
        places[i] = SPREAD * i + __builtin_parity((unsigned)i);
    }
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(count, 1, places, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Aint disp = f->starts[f->right];
    MPI_Put(places, count, MPI_INT, f->right, disp, 1, type, f->win);
    MPI_Win_flush(f->right, f->win);
    MPI_Accumulate(places, count, MPI_INT, f->right, disp, 1, type, MPI_SUM, f->win);
    MPI_Win_flush(f->right, f->win);
    MPI_Get(fetched, count, MPI_INT, f->right, disp, 1, type, f->win);
    fixture_settle(f);
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(fetched[i], 2 * places[i]);
        CHECK_EQUAL(((int *)f->base)[places[i]], 2 * places[i]);
    }
    fixture_settle(f);
    MPI_Type_free(&type);
    free(fetched);
    free(places);
}

static void many_blocks(const fixture_t *f)
{
    for (int count = 2; count <= MOST_BLOCKS; count *= 4) {
        check_blocks(f, count);
    }
}

enum { LIVE_TYPES = 10000 };

/* More types than the component's table has slots, each used twice. The component gives its own
 * attribute at once to a type that has another. */
static void many_live_types(const fixture_t *f)
{
    static MPI_Datatype types[LIVE_TYPES];
    static int values[LIVE_TYPES];
    int keyval = MPI_KEYVAL_INVALID;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
    for (int i = 0; i < LIVE_TYPES; i++) {
        values[i] = i;
        MPI_Type_create_indexed_block(1, 1, &i, MPI_INT, &types[i]);
        MPI_Type_commit(&types[i]);
        MPI_Type_set_attr(types[i], keyval, NULL);
    }
    for (int use = 0; use < 2 * LIVE_TYPES; use++) {
        int i = use % LIVE_TYPES;
        MPI_Accumulate(&values[i], 1, MPI_INT, f->right, f->starts[f->right], 1, types[i], MPI_SUM,
                       f->win);
    }
    fixture_settle(f);
    for (int i = 0; i < LIVE_TYPES; i++) {
        CHECK_EQUAL(((int *)f->base)[i], 2 * i);
        MPI_Type_free(&types[i]);
    }
    MPI_Type_free_keyval(&keyval);
}

enum { TRAITS = 6, VARIANTS = 150, SHAPE_CELLS = 1 << 14 };

/* Planes of rows. Two variants of a trait have the same size, and differ in little else. */
static MPI_Datatype vary(int trait, int variant)
{
    const MPI_Aint cell = sizeof(int);
    MPI_Aint traits[TRAITS] = {3, 700, 0, 3000};
    traits[trait] += variant;
    MPI_Datatype types[4];
    int rows = traits[4] % 2 == 0 ? 2 : 3;
    MPI_Type_vector(rows, 6 / rows, (int)traits[0] + 1, MPI_INT, &types[0]);
    MPI_Type_create_hvector(3, 1, traits[1] * cell, types[0], &types[1]);
    MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){traits[2] * cell}, types[1], &types[2]);
    MPI_Type_create_resized(types[2], -traits[5] * cell, traits[3] * cell, &types[3]);
    for (int i = 0; i < 3; i++) {
        MPI_Type_free(&types[i]);
    }
    MPI_Type_commit(&types[3]);
    return types[3];
}

/* The component keeps conversions by shape. These shapes outnumber its entries, so they meet there,
 * and also within one call. */
static void similar_shapes(const fixture_t *f)
{
    static int expected[SHAPE_CELLS];
    static int fetched[SHAPE_CELLS];
    int *cells = f->base;
    for (int i = 0; i < SHAPE_CELLS; i++) {
        cells[i] = i;
    }
    fixture_settle(f);
    for (int use = 0; use < TRAITS * VARIANTS; use++) {
        int trait = use / VARIANTS;
        MPI_Datatype local = vary(trait, use % VARIANTS);
        MPI_Datatype remote = vary(trait, use * 7 % VARIANTS);
        copy(cells, ITEMS, remote, expected, ITEMS, local);
        MPI_Get(fetched, ITEMS, local, f->right, f->starts[f->right], ITEMS, remote, f->win);
        MPI_Type_free(&local);
        MPI_Type_free(&remote);
        MPI_Win_flush(f->right, f->win);
        CHECK(memcmp(fetched, expected, sizeof(fetched)) == 0);
    }
}

/* Here conversions are evicted while the gets that use them still await their data. */
static void shapes_outlast_their_entries(const fixture_t *f)
{
    enum { USES = 200 };
    int(*expected)[SHAPE_CELLS] = calloc(2 * (size_t)USES, sizeof(*expected));
    CHECK(expected != NULL);
    int(*fetched)[SHAPE_CELLS] = expected + USES;
    int *cells = f->base;
    for (int i = 0; i < SHAPE_CELLS; i++) {
        cells[i] = i;
    }
    fixture_settle(f);
    for (int use = 0; use < USES; use++) {
        MPI_Datatype type = vary(use % TRAITS, use / TRAITS);
        copy(cells, ITEMS, type, expected[use], ITEMS, type);
        MPI_Get(fetched[use], ITEMS, type, f->right, f->starts[f->right], ITEMS, type, f->win);
        MPI_Type_free(&type);
    }
    MPI_Win_flush(f->right, f->win);
    CHECK(memcmp(fetched, expected, sizeof(*expected) * USES) == 0);
    free(expected);
}

/* Open MPI describes the two alike, but for their predefined types. */
static void same_blocks_of_other_elements(const fixture_t *f)
{
    const MPI_Datatype elements[] = {MPI_INT, MPI_2INT};
    const MPI_Op ops[] = {MPI_SUM, MPI_MAXLOC};
    for (int use = 0; use < 2 * VARIANTS; use++) {
        const int source[] = {use, 1, use, 1};
        int ints = 1 + use % 2;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(4 / ints, elements[use % 2], &type);
        MPI_Type_commit(&type);
        MPI_Accumulate(source, 4 / ints, elements[use % 2], f->right, f->starts[f->right], 1, type,
                       ops[use % 2], f->win);
        MPI_Type_free(&type);
        MPI_Win_flush(f->right, f->win);
    }
}

/* A type that stays in use changes from the conversion of its shape to one of its own. */
static void lasting_type(const fixture_t *f)
{
    enum { USES = 1000 };
    static const int ones[] = {1, 1};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    for (int use = 0; use < USES; use++) {
        MPI_Accumulate(ones, 2, MPI_INT, f->right, f->starts[f->right], 1, type, MPI_SUM, f->win);
    }
    MPI_Type_free(&type);
    fixture_settle(f);
    CHECK(memcmp(f->base, (int[]){USES, 0, USES}, sizeof(int[3])) == 0);
}

const test_case_t datatype_cases[] = {
    {"nested_constructors", nested_constructors, 0, false},
    {"darray_of_one_item", darray_of_one_item, BYTES, true},
    {"deep_nesting", deep_nesting, BYTES, true},
    {"mixed_struct", mixed_struct, BYTES, true},
    {"absolute_addresses", absolute_addresses, BYTES, true},
    {"many_blocks", many_blocks, sizeof(int) * SPREAD *MOST_BLOCKS, true},
    {"many_live_types", many_live_types, sizeof(int) * LIVE_TYPES, true},
    {"similar_shapes", similar_shapes, sizeof(int) * SHAPE_CELLS, true},
    {"shapes_outlast_their_entries", shapes_outlast_their_entries, sizeof(int) * SHAPE_CELLS, true},
    {"same_blocks_of_other_elements", same_blocks_of_other_elements, BYTES, true},
    {"lasting_type", lasting_type, BYTES, true},
    {0},
};
