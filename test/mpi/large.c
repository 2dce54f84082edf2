/* The large-count forms of MPI 4.0, where mpi.h has them. */
#include "harness.h"

#include <string.h>

#if HAS_LARGE_COUNTS
enum { CELLS = 64, BYTES = CELLS * sizeof(int) };

static const MPI_Count beyond_int = (MPI_Count)1 << 32;

static void large_count_operations(const fixture_t *f)
{
    const int in[2] = {3, 4};
    int out[4][2] = {{0}};
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Datatype t = MPI_INT;
    MPI_Win win = f->win;
    int to = f->right;
    MPI_Aint at = f->starts[to];
    MPI_Aint next = at + (MPI_Aint)sizeof(in);
    MPI_Put_c(in, 2, t, to, at, 2, t, win);
    MPI_Rput_c(in, 2, t, to, next, 2, t, win, &requests[0]);
    MPI_Win_flush(to, win);
    MPI_Accumulate_c(in, 2, t, to, at, 2, t, MPI_SUM, win);
    MPI_Raccumulate_c(in, 2, t, to, next, 2, t, MPI_PROD, win, &requests[1]);
    MPI_Get_accumulate_c(in, 2, t, out[0], 2, t, to, at, 2, t, MPI_SUM, win);
    MPI_Rget_accumulate_c(in, 2, t, out[1], 2, t, to, next, 2, t, MPI_PROD, win, &requests[2]);
    MPI_Win_flush(to, win);
    MPI_Get_c(out[2], 2, t, to, at, 2, t, win);
    MPI_Rget_c(out[3], 2, t, to, next, 2, t, win, &requests[3]);
    MPI_Waitall(4, requests, statuses);
    MPI_Win_flush(to, win);
    CHECK(memcmp(out, (int[4][2]){{6, 8}, {9, 16}, {9, 12}, {27, 64}}, sizeof(out)) == 0);
}

/* Cut to an int, each count would be 1, and would fit. */
static void counts_are_not_cut(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_ALLOCATE, BYTES);
    const MPI_Count count = beyond_int + 1;
    char byte = 0;
    MPI_Datatype t = MPI_BYTE;
    MPI_Datatype run = MPI_DATATYPE_NULL;
    MPI_Type_contiguous_c(count, t, &run);
    MPI_Type_commit(&run);
    MPI_Win_set_errhandler(f.win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, f.win);
    CHECK_CLASS(MPI_Put_c(&byte, count, t, 0, 0, count, t, f.win), MPI_ERR_RMA_RANGE);
    CHECK_CLASS(MPI_Get_c(&byte, count, t, 0, 0, count, t, f.win), MPI_ERR_RMA_RANGE);
    CHECK_CLASS(MPI_Accumulate_c(&byte, count, t, 0, 0, count, t, MPI_BOR, f.win),
                MPI_ERR_RMA_RANGE);
    CHECK_CLASS(MPI_Put(&byte, 1, run, 0, 0, 1, run, f.win), MPI_ERR_RMA_RANGE);
    CHECK_CLASS(MPI_Put_c(&byte, 1 - beyond_int, t, 0, 0, 1, t, f.win), MPI_ERR_COUNT);
    MPI_Win_unlock_all(f.win);
    MPI_Type_free(&run);
    fixture_close(&f);
}

static void check_unit(const fixture_t *world, MPI_Win win, int *cells)
{
    check_served(win);
    cells[2] = -1;
    int right = (world->rank + 1) % world->size;
    MPI_Win_fence(0, win);
    MPI_Put(&right, 1, MPI_INT, right, 1, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(cells[2], world->rank);
    MPI_Win_free(&win);
}

static void large_count_windows(const fixture_t *world)
{
    const MPI_Aint unit = sizeof(int[2]);
    int own[CELLS];
    int *cells = NULL;
    MPI_Win win = MPI_WIN_NULL;
    MPI_Win_create_c(own, BYTES, unit, MPI_INFO_NULL, world->comm, &win);
    check_unit(world, win, own);
    MPI_Win_allocate_c(BYTES, unit, MPI_INFO_NULL, world->comm, &cells, &win);
    check_unit(world, win, cells);

    MPI_Win_allocate_shared_c(BYTES, unit, MPI_INFO_NULL, world->comm, &cells, &win);
    MPI_Aint size = 0;
    MPI_Aint found_unit = -1;
    int *found = NULL;
    MPI_Win_shared_query_c(win, world->rank, &size, &found_unit, &found);
    CHECK(size == BYTES && found_unit == unit && found == cells);
    check_unit(world, win, cells);
}

enum { CONSTRUCTORS = 11 };

static MPI_Datatype construct(int which, MPI_Datatype item)
{
    MPI_Count lower = 0;
    MPI_Count step = 0;
    MPI_Type_get_extent_c(item, &lower, &step);
    const MPI_Count lengths[] = {2, 1};
    const MPI_Count places[] = {3, 1};
    const MPI_Count offsets[] = {3 * step, step};
    const MPI_Datatype items[] = {item, item};
    const MPI_Count sizes[] = {3, 4};
    const MPI_Count starts[] = {1, 2};
    const int spreads[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    const int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 1};
    const int grid[] = {2, 2};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    switch (which) {
    case 0:
        MPI_Type_contiguous_c(3, item, &type);
        break;
    case 1:
        MPI_Type_vector_c(3, 2, 4, item, &type);
        break;
    case 2:
        MPI_Type_create_hvector_c(3, 1, 2 * step, item, &type);
        break;
    case 3:
        MPI_Type_indexed_c(2, lengths, places, item, &type);
        break;
    case 4:
        MPI_Type_create_hindexed_c(2, lengths, offsets, item, &type);
        break;
    case 5:
        MPI_Type_create_indexed_block_c(2, 2, places, item, &type);
        break;
    case 6:
        MPI_Type_create_hindexed_block_c(2, 2, offsets, item, &type);
        break;
    case 7:
        MPI_Type_create_struct_c(2, lengths, offsets, items, &type);
        break;
    case 8:
        MPI_Type_create_resized_c(item, lower - step, 3 * step, &type);
        break;
    case 9:
        MPI_Type_create_subarray_c(2, sizes, lengths, starts, MPI_ORDER_C, item, &type);
        break;
    default:
        MPI_Type_create_darray_c(4, 1, 2, sizes, spreads, blocks, grid, MPI_ORDER_C, item, &type);
        break;
    }
    return type;
}

/* Each constructor inside an ordinary one, and around one. */
static void large_count_constructors(const fixture_t *world)
{
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_CREATE, INT_TYPE_BYTES);
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 3, MPI_INT, &spaced);
    MPI_Win_lock_all(0, f.win);
    for (int which = 0; which < CONSTRUCTORS; which++) {
        describe("large-count constructor %d", which);
        MPI_Datatype inner = construct(which, MPI_INT);
        MPI_Datatype outer = MPI_DATATYPE_NULL;
        MPI_Type_vector(2, 1, 2, inner, &outer);
        check_int_type(&f, inner);
        check_int_type(&f, outer);
        check_int_type(&f, construct(which, spaced));
    }
    MPI_Win_unlock_all(f.win);
    MPI_Type_free(&spaced);
    fixture_close(&f);
}
#endif

const test_case_t large_count_cases[] = {
#if HAS_LARGE_COUNTS
    {"large_count_operations", large_count_operations, BYTES, true},
    {"counts_are_not_cut", counts_are_not_cut, 0, false},
    {"large_count_windows", large_count_windows, 0, false},
    {"large_count_constructors", large_count_constructors, 0, false},
#endif
    {0},
};
