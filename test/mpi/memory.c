/* Memory from MPI_Alloc_mem, in windows and outside them. */
#include "harness.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *alloc_mem(size_t size)
{
    void *memory = NULL;
    MPI_Alloc_mem((MPI_Aint)size, MPI_INFO_NULL, &memory);
    CHECK_EQUAL((uintptr_t)memory % _Alignof(max_align_t), 0);
    return memory;
}

/* Each rank adds to the first cell of its right neighbour, whose displacement is @p own there. */
static void add_to_right(const fixture_t *world, MPI_Win win, MPI_Aint own, const int *cell)
{
    int right = (world->rank + 1) % world->size;
    int left = (world->rank + world->size - 1) % world->size;
    const int before = *cell;
    const int addend = 1 + world->rank;
    MPI_Sendrecv_replace(&own, 1, MPI_AINT, left, 0, right, 0, world->comm, MPI_STATUS_IGNORE);
    check_served(win);
    MPI_Win_fence(0, win);
    MPI_Accumulate(&addend, 1, MPI_INT, right, own, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_EQUAL(*cell, before + 1 + left);
}

/* Two windows share the second half of a block, which keeps its contents throughout. */
static void check_windows_on(const fixture_t *world, size_t count)
{
    int *cells = NULL;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "same_size", "true"); /* A hint that is meant for the window. */
    MPI_Alloc_mem((MPI_Aint)(count * sizeof(int)), info, &cells);
    MPI_Info_free(&info);
    int *half = &cells[count / 2];
    MPI_Aint bytes = (MPI_Aint)((count - count / 2) * sizeof(int));
    for (size_t i = 0; i < count; i++) {
        cells[i] = (int)i;
    }
    MPI_Win created = MPI_WIN_NULL;
    MPI_Win attached = MPI_WIN_NULL;
    MPI_Win_create(half, bytes, 1, MPI_INFO_NULL, world->comm, &created);
    MPI_Win_set_name(created, "created");
    MPI_Win_create_dynamic(MPI_INFO_NULL, world->comm, &attached);
    MPI_Win_set_name(attached, "attached");
    MPI_Win_attach(attached, half, bytes);
    add_to_right(world, created, 0, half);
    MPI_Win_free(&created);
    add_to_right(world, attached, (MPI_Aint)half, half);
    MPI_Win_detach(attached, half);
    MPI_Win_free(&attached);

    *half -= 2 * (1 + (world->rank + world->size - 1) % world->size);
    for (size_t i = 0; i < count; i++) {
        CHECK_EQUAL(cells[i], i);
    }
    MPI_Free_mem(cells);
}

/* diagnosis.sh looks for these windows in the profile. */
static void windows_on_alloc_mem(const fixture_t *world)
{
    check_windows_on(world, 1);
    check_windows_on(world, 5000);
    check_windows_on(world, 1 << 20);
}

/* More blocks than a process may have mappings or descriptors. */
static void many_small_allocations(const fixture_t *world)
{
    enum { BLOCKS = 70000 };
    static int *blocks[BLOCKS];
    for (int step = 1; step <= 2; step++) {
        for (int i = 0; i < BLOCKS; i += step) {
            size_t count = 1 + (size_t)(i * step) % 50;
            blocks[i] = alloc_mem(count * sizeof(int));
            blocks[i][0] = blocks[i][count - 1] = i;
        }
        for (int i = 0; step == 1 && i < BLOCKS; i += 2) {
            MPI_Free_mem(blocks[i]);
        }
    }
    int *last = blocks[BLOCKS - 1];
    MPI_Win win = MPI_WIN_NULL;
    MPI_Win_create(last, sizeof(int), 1, MPI_INFO_NULL, world->comm, &win);
    add_to_right(world, win, 0, last);
    MPI_Win_free(&win);
    *last = BLOCKS - 1;
    for (int i = 0; i < BLOCKS; i++) {
        CHECK_EQUAL(blocks[i][0], i);
        MPI_Free_mem(blocks[i]);
    }
}

static void empty_and_negative_sizes(const fixture_t *world)
{
    (void)world;
    void *memory = NULL;
    MPI_Alloc_mem(0, MPI_INFO_NULL, &memory);
    MPI_Free_mem(memory);

    set_last_resort(MPI_ERRORS_RETURN);
    CHECK(MPI_Alloc_mem(-1, MPI_INFO_NULL, &memory) != MPI_SUCCESS);
    set_last_resort(MPI_ERRORS_ARE_FATAL);
}

/* After a fork, parent and child each write the cell, and neither sees the other's value. */
static void check_private(int *cell)
{
    int written[2];
    char signal = 0;
    CHECK(pipe(written) == 0);
    *cell = 1;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        bool kept = read(written[0], &signal, 1) == 1 && *cell == 1;
        *(volatile int *)cell = 3;
        _exit(kept ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    *cell = 2;
    int status = -1;
    CHECK(write(written[1], &signal, 1) == 1 && waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
    CHECK_EQUAL(*cell, 2);
    CHECK(close(written[0]) == 0 && close(written[1]) == 0);
}

/* One of the blocks is allocated just before one that is in a window. */
static void fork_copies_other_memory(const fixture_t *world)
{
    int *large = alloc_mem(1 << 20);
    int *small = alloc_mem(sizeof(int));
    int *exposed = alloc_mem(sizeof(int));
    *exposed = 0;
    check_private(small);
    MPI_Win win = MPI_WIN_NULL;
    MPI_Win_create(exposed, sizeof(int), 1, MPI_INFO_NULL, world->comm, &win);
    check_private(small);
    check_private(large);
    add_to_right(world, win, 0, exposed);
    MPI_Win_free(&win);
    MPI_Free_mem(exposed);
    MPI_Free_mem(small);
    MPI_Free_mem(large);
}

const test_case_t memory_cases[] = {
    {"windows_on_alloc_mem", windows_on_alloc_mem, 0, false},
    {"many_small_allocations", many_small_allocations, 0, false},
    {"empty_and_negative_sizes", empty_and_negative_sizes, 0, false},
    {"fork_copies_other_memory", fork_copies_other_memory, 0, false},
    {0},
};
