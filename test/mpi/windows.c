/* Making windows: flavors, sizes, units, alignment and communicators. */
#include "harness.h"

#include <stdlib.h>

/* Each rank puts its number to its right neighbour. */
static void pass_ranks(const fixture_t *f)
{
    int value = f->rank + 1;
    MPI_Win_fence(0, f->win);
    MPI_Put(&value, 1, MPI_INT, f->right, f->starts[f->right], 1, MPI_INT, f->win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, f->win);
    CHECK_EQUAL(*(int *)f->base, f->left + 1);
}

static void attributes(const fixture_t *f)
{
    int *value = NULL;
    int found = 0;
    MPI_Win_get_attr(f->win, MPI_WIN_MODEL, &value, &found);
    CHECK(found && *value == MPI_WIN_UNIFIED);
    MPI_Win_get_attr(f->win, MPI_WIN_CREATE_FLAVOR, &value, &found);
    CHECK(found && *value == f->flavor);
    MPI_Win_get_attr(f->win, MPI_WIN_BASE, &value, &found);
    CHECK(found && value == (f->flavor == MPI_WIN_FLAVOR_DYNAMIC ? MPI_BOTTOM : f->base));
}

static void empty_windows(const fixture_t *world)
{
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        fixture_t f = fixture_open(world->comm, flavors[i], world->rank == 0 ? sizeof(int) : 0);
        if (f.rank == 0) {
            *(int *)f.base = 7;
        }
        MPI_Barrier(f.comm);
        int value = 0;
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, f.win);
        MPI_Win_flush(0, f.win);
        MPI_Get(&value, 1, MPI_INT, 0, f.starts[0], 1, MPI_INT, f.win);
        MPI_Win_unlock(0, f.win);
        CHECK_EQUAL(value, 7);
        fixture_close(&f);

        f = fixture_open(world->comm, flavors[i], 0);
        MPI_Win_fence(0, f.win);
        MPI_Put(NULL, 0, MPI_INT, f.right, 0, 0, MPI_INT, f.win);
        MPI_Get(NULL, 0, MPI_INT, f.right, 0, 0, MPI_BYTE, f.win);
        MPI_Accumulate(NULL, 0, MPI_INT, f.right, 0, 0, MPI_INT, MPI_SUM, f.win);
        MPI_Win_fence(0, f.win);
        fixture_close(&f);
    }
}

static void communicators(const fixture_t *world)
{
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        MPI_Comm comms[3] = {MPI_COMM_SELF};
        MPI_Comm_split(world->comm, world->rank % 2, -world->rank, &comms[1]);
        MPI_Comm_split(world->comm, 0, -world->rank, &comms[2]);
        for (size_t c = 0; c < COUNT_OF(comms); c++) {
            fixture_t f = fixture_open(comms[c], flavors[i], sizeof(int));

            /* A duplicate must not share its parent's group, and a window outlives both. */
            MPI_Comm copy = MPI_COMM_NULL;
            MPI_Comm_dup(comms[c], &copy);
            if (comms[c] != MPI_COMM_SELF) {
                MPI_Comm_free(&comms[c]);
            }
            fixture_t second = fixture_open(copy, flavors[i], sizeof(int));
            MPI_Comm_free(&copy);

            pass_ranks(&f);
            pass_ranks(&second);
            fixture_close(&f);
            fixture_close(&second);
        }
    }
}

static void units_differ(const fixture_t *world)
{
    int cells[64] = {0};
    int right = (world->rank + 1) % world->size;
    int stride = world->rank % 8 + 1;
    MPI_Win win = MPI_WIN_NULL;
    MPI_Win_create(cells, sizeof(cells), stride * (int)sizeof(int), MPI_INFO_NULL, world->comm,
                   &win);
    check_served(win);
    MPI_Win_fence(0, win);
    MPI_Put(&right, 1, MPI_INT, right, 3, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    for (int i = 0; i < (int)COUNT_OF(cells); i++) {
        CHECK_EQUAL(cells[i], i == 3 * stride ? world->rank : 0);
    }
    MPI_Win_free(&win);
}

/* The even ranks have no memory. */
static void shared_parts_adjoin(const fixture_t *world)
{
    enum { PART = 24 };
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_SHARED, world->rank % 2 ? PART : 0);
    char *first = NULL;
    MPI_Aint size = -1;
    int unit = 0;
    MPI_Win_shared_query(f.win, MPI_PROC_NULL, &size, &unit, &first);
    CHECK_EQUAL(size, f.size > 1 ? PART : 0);
    for (int rank = 0; f.size > 1 && rank < f.size; rank++) {
        char *part = NULL;
        MPI_Win_shared_query(f.win, rank, &size, &unit, &part);
        CHECK_EQUAL(size, rank % 2 * PART);
        CHECK_EQUAL(unit, 1);
        CHECK_EQUAL(part - first, rank / 2 * PART);
        CHECK(rank != f.rank || part == f.base);
    }
    MPI_Win_fence(0, f.win);
    if (f.rank % 2) {
        *(char *)f.base = (char)f.rank;
    }
    MPI_Win_fence(0, f.win);
    for (int rank = 1; rank < f.size; rank += 2) {
        CHECK_EQUAL(first[(ptrdiff_t)(rank / 2) * PART], rank);
    }
    fixture_close(&f);
}

static void alignment(const fixture_t *world)
{
    static const struct {
        const char *hint;
        uintptr_t bytes;
    } requests[] = {{NULL, _Alignof(max_align_t)}, {"64", 64}, {"4096", 4096}};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        if (requests[i].hint != NULL) {
            MPI_Info_set(info, "mpi_minimum_memory_alignment", requests[i].hint);
        }
        void *bases[2];
        MPI_Win wins[2];
        MPI_Aint size = 17 + 2 * world->rank;
        MPI_Win_allocate(size, 1, info, world->comm, &bases[0], &wins[0]);
        MPI_Win_allocate_shared(size, 1, info, world->comm, &bases[1], &wins[1]);
        MPI_Info_free(&info);
        CHECK_EQUAL((uintptr_t)bases[0] % requests[i].bytes, 0);
        CHECK(world->rank > 0 || (uintptr_t)bases[1] % requests[i].bytes == 0);
        for (size_t w = 0; w < COUNT_OF(wins); w++) {
            check_served(wins[w]);
            MPI_Win_free(&wins[w]);
        }
    }
}

enum { REGIONS = 600 };

/* Region i is cell 2i, which holds i. */
static void read_regions(const fixture_t *f, MPI_Aint first, int step)
{
    int values[REGIONS] = {0};
    fixture_settle(f);
    for (int i = 0; i < REGIONS; i += step) {
        MPI_Aint disp = first + (MPI_Aint)sizeof(int[2]) * i;
        MPI_Get(&values[i], 1, MPI_INT, f->right, disp, 1, MPI_INT, f->win);
    }
    fixture_settle(f);
    for (int i = 0; i < REGIONS; i += step) {
        CHECK_EQUAL(values[i], i);
    }
}

/* The window is freed with half of them still attached. */
static void many_regions(const fixture_t *world)
{
    static int cells[REGIONS][2];
    fixture_t f = fixture_open(world->comm, MPI_WIN_FLAVOR_DYNAMIC, 1);
    for (int i = 0; i < REGIONS; i++) {
        cells[i][0] = i;
        MPI_Win_attach(f.win, cells[i], sizeof(int));
    }
    MPI_Aint first = (MPI_Aint)cells;
    MPI_Sendrecv_replace(&first, 1, MPI_AINT, f.left, 0, f.right, 0, f.comm, MPI_STATUS_IGNORE);
    MPI_Win_lock_all(0, f.win);
    read_regions(&f, first, 1);
    for (int i = 1; i < REGIONS; i += 2) {
        MPI_Win_detach(f.win, cells[i]);
    }
    read_regions(&f, first, 2);
    MPI_Win_unlock_all(f.win);
    fixture_close(&f);
}

const test_case_t window_cases[] = {
    {"attributes", attributes, 8, false},
    {"empty_windows", empty_windows, 0, false},
    {"communicators", communicators, 0, false},
    {"units_differ", units_differ, 0, false},
    {"shared_parts_adjoin", shared_parts_adjoin, 0, false},
    {"alignment", alignment, 0, false},
    {"many_regions", many_regions, 0, false},
    {0},
};
