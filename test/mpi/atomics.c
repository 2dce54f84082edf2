/* Atomicity and order of the accumulates. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static void tickets_are_unique(const fixture_t *f)
{
    enum { DRAWS = 1000 };
    const int one = 1;
    int total = DRAWS * f->size;
    int mine[DRAWS];
    for (int i = 0; i < DRAWS; i++) {
        MPI_Fetch_and_op(&one, &mine[i], MPI_INT, 0, f->starts[0], MPI_SUM, f->win);
        if (i % 20 == 0) {
            MPI_Win_flush(0, f->win);
        }
    }
    fixture_settle(f);

    int *drawn = allocate((size_t)total * sizeof(int));
    for (int i = 0; i < DRAWS; i++) {
        CHECK(mine[i] >= 0 && mine[i] < total && (i == 0 || mine[i] > mine[i - 1]));
        drawn[mine[i]]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, drawn, total, MPI_INT, MPI_SUM, f->comm);
    for (int ticket = 0; ticket < total; ticket++) {
        CHECK_EQUAL(drawn[ticket], 1);
    }
    CHECK(f->rank != 0 || *(int *)f->base == total);
    free(drawn);
}

/* An atomic read, whose origin arguments are to be ignored, of an element that others replace. */
static void reads_are_whole(const fixture_t *f)
{
    enum { ROUNDS = 200 };
    static const double patterns[2][2] = {{0.0, 0.0}, {-1.5, -1.5}};
    double seen[ROUNDS][2];
    MPI_Datatype type = MPI_C_DOUBLE_COMPLEX;
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Accumulate(patterns[i % 2], 1, type, 0, f->starts[0], 1, type, MPI_REPLACE, f->win);
        MPI_Get_accumulate(NULL, 0, i % 2 ? MPI_BYTE : MPI_DATATYPE_NULL, seen[i], 1, type, 0,
                           f->starts[0], 1, type, MPI_NO_OP, f->win);
    }
    MPI_Win_flush(0, f->win);
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(seen[i][0] == seen[i][1] && (seen[i][0] == 0.0 || seen[i][0] == -1.5));
    }
}

enum { WIDE_BYTES = 48 * 1024 };

/* The elements lie across the ends of pages, where a run of mere bytes may be cut. */
static void replace_and_read(const fixture_t *f, MPI_Datatype type, size_t size)
{
    enum { ROUNDS = 30 };
    static unsigned char pattern[WIDE_BYTES];
    static unsigned char seen[WIDE_BYTES];
    int count = (int)(WIDE_BYTES / size) - 1;
    MPI_Aint disp = f->starts[0] + (MPI_Aint)size / 2;
    for (int round = 0; round < ROUNDS; round++) {
        memset(pattern, 1 + round * f->size + f->rank, sizeof(pattern));
        MPI_Get_accumulate(pattern, count, type, seen, count, type, 0, disp, count, type,
                           MPI_REPLACE, f->win);
        MPI_Win_flush(0, f->win);
        for (size_t at = 0; at < (size_t)count * size; at += size) {
            CHECK(memcmp(&seen[at], &seen[at + 1], size - 1) == 0);
        }
    }
}

static void wide_elements_are_whole(const fixture_t *f)
{
    const MPI_Datatype types[] = {
        MPI_REAL16,
        MPI_COMPLEX32,
#ifdef MPI_2COMPLEX
        MPI_2COMPLEX,
        MPI_2DOUBLE_COMPLEX,
#endif
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!has_type(types[i])) {
            continue;
        }
        int size = 0;
        MPI_Type_size(types[i], &size);
        memset(f->base, 0, WIDE_BYTES);
        fixture_settle(f);
        replace_and_read(f, types[i], (size_t)size);
        fixture_settle(f);
    }
}

static void swap_at(const fixture_t *f, MPI_Datatype type, size_t size, size_t offset)
{
    uint8_t image[16];
    for (size_t i = 0; i < sizeof(image); i++) {
        image[i] = (uint8_t)(i + 1);
    }
    memcpy(f->base, image, sizeof(image));
    fixture_settle(f);

    const uint8_t wrong[8] = {0};
    const uint8_t fresh[8] = {40, 41, 42, 43, 44, 45, 46, 47};
    const uint8_t ones[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    uint8_t fetched[3][8];
    MPI_Aint disp = f->starts[f->right] + (MPI_Aint)offset;
    MPI_Compare_and_swap(ones, wrong, fetched[0], type, f->right, disp, f->win);
    MPI_Compare_and_swap(fresh, &image[offset], fetched[1], type, f->right, disp, f->win);
    MPI_Fetch_and_op(ones, fetched[2], type, f->right, disp, MPI_BXOR, f->win);
    fixture_settle(f);

    CHECK(memcmp(fetched[0], &image[offset], size) == 0);
    CHECK(memcmp(fetched[1], &image[offset], size) == 0);
    CHECK(memcmp(fetched[2], fresh, size) == 0);
    for (size_t i = 0; i < size; i++) {
        image[offset + i] = fresh[i] ^ 1;
    }
    CHECK(memcmp(f->base, image, sizeof(image)) == 0);
}

static void swaps_leave_neighbours(const fixture_t *f)
{
    for (size_t offset = 0; offset < 8; offset++) {
        swap_at(f, MPI_BYTE, 1, offset);
        swap_at(f, MPI_INT16_T, 2, offset);
    }
    swap_at(f, MPI_INTEGER4, 4, 4);
    swap_at(f, MPI_UINT64_T, 8, 8);
}

enum { LARGE = 40000 };

/* A small accumulate must not overtake a large one. */
static void order_across_sizes(const fixture_t *f)
{
    int *values = allocate(LARGE * sizeof(int));
    for (int i = 0; i < LARGE; i++) {
        values[i] = i;
    }
    const int five = 5;
    int seen = 0;
    MPI_Aint start = f->starts[f->right];
    MPI_Aint last = start + (MPI_Aint)sizeof(int) * (LARGE - 1);
    MPI_Accumulate(values, LARGE, MPI_INT, f->right, start, LARGE, MPI_INT, MPI_REPLACE, f->win);
    MPI_Accumulate(&five, 1, MPI_INT, f->right, last, 1, MPI_INT, MPI_SUM, f->win);
    MPI_Fetch_and_op(NULL, &seen, MPI_INT, f->right, last, MPI_NO_OP, f->win);
    fixture_settle(f);
    values[LARGE - 1] += five;
    CHECK_EQUAL(seen, values[LARGE - 1]);
    CHECK(memcmp(f->base, values, LARGE * sizeof(int)) == 0);
    free(values);
}

const test_case_t atomic_cases[] = {
    {"tickets_are_unique", tickets_are_unique, 16, true},
    {"reads_are_whole", reads_are_whole, 16, true},
    {"wide_elements_are_whole", wide_elements_are_whole, WIDE_BYTES, true},
    {"swaps_leave_neighbours", swaps_leave_neighbours, 16, true},
    {"order_across_sizes", order_across_sizes, LARGE * sizeof(int), true},
    {0},
};
